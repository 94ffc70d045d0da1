"""The scorer, on cases worked by hand from the paper's formulas."""

import pytest

from benchmarks.evaluation.plagdet import Case, score

TRUE = Case("a", "b", 0, 100, 200, 300)


def at(*edges):
    return Case("a", "b", *edges)


@pytest.mark.parametrize(
    ("cases", "detections", "expected"),
    [
        ([TRUE], [TRUE], (1, 1, 1, 1)),
        ([TRUE], [], (0, 0, 1, 0)),
        ([], [TRUE], (0, 0, 1, 0)),
        ([], [], (1, 1, 1, 1)),
        # 50 + 100 of the case's 200 characters, in a detection of 100 + 200.
        ([TRUE], [at(50, 150, 150, 350)], (1 / 2, 3 / 4, 1, 0.6)),
        # All of it, in three parts that overlap: 1 / log2(4).
        (
            [TRUE],
            [at(0, 50, 200, 250), at(10, 20, 210, 220), at(40, 100, 240, 300)],
            (1, 1, 3, 0.5),
        ),
        # Right in one text only, or in another pair, is wrong.
        ([TRUE], [at(100, 200, 200, 300), TRUE._replace(parent="c")], (0, 0, 1, 0)),
        # A long case counts no more than a short one, and a missed one not for granularity.
        ([TRUE, at(1000, 9000, 1000, 9000)], [TRUE], (1, 1 / 2, 1, 2 / 3)),
        # One detection of 600 characters over two cases of 200.
        ([TRUE, at(200, 300, 400, 500)], [at(0, 300, 200, 500)], (2 / 3, 1, 1, 0.8)),
    ],
)
def test_precision_recall_granularity_and_plagdet(cases, detections, expected):
    scores = score(cases, detections)
    assert (*scores, scores.plagdet) == pytest.approx(expected)
