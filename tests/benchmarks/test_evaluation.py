"""The parts that the labelled sets share."""

from benchmarks.evaluation.ngram_runs import shared_runs
from benchmarks.evaluation.offsets import given_places
from benchmarks.evaluation.table import Row, with_rows
from tests.support import prose


def test_a_set_rewrites_only_its_own_rows():
    head, other = "Before\n\n| Set | Measure |\n|---|--:|\n", "| `pan` | kept |\n"
    page = f"{head}| `news` | old |\n| `news` | older |\n{other}\nAfter\n"
    row = Row(measure="F1", ours=0.5, published="0.73", tuned=False)
    new = "| `news` | F1 | 0.500 | – | 0.73 | no |\n"
    assert with_rows(page, "news", [row]) == f"{head}{new}{other}\nAfter\n"


def test_offsets_are_carried_past_dropped_line_numbers_and_hyphens():
    read, given = "😀 The committee shall meet", "😀\r\n1  The commit-\n2  tee shall\n3  meet"
    places = given_places(read, given)
    assert [given[places[at]] for at, own in enumerate(read) if own != " "] == [
        *read.replace(" ", "")
    ]
    assert given[places[read.index("shall")] :].startswith("shall")


def test_the_baseline_finds_a_planted_copy():
    copy = prose("copy", 4)[:-1]
    texts = {"a": f"{prose(1)} {copy} {prose(2)}", "b": f"{prose(3)} {copy} {prose(4)}"}
    ((parent, child, a, b, c, d),) = shared_runs(texts)
    assert (parent, child, texts["a"][a:b], texts["b"][c:d]) == ("a", "b", copy, copy)
