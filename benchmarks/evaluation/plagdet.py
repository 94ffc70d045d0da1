"""The measures of Potthast, Stein, Barrón-Cedeño and Rosso (COLING 2010), macro-averaged."""

import math
from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean
from typing import NamedTuple


class Case(NamedTuple):
    """A passage, true or detected, as characters of two named texts."""

    parent: str
    child: str
    parent_start: int
    parent_end: int
    child_start: int
    child_end: int

    def overlaps(self, other: "Case") -> bool:
        """In both texts, which must be the same two."""
        in_parent = self.parent_start < other.parent_end and other.parent_start < self.parent_end
        in_child = self.child_start < other.child_end and other.child_start < self.child_end
        return in_parent and in_child


class Scores(NamedTuple):
    precision: float
    recall: float
    granularity: float
    """Into how many detections a detected case is cut."""

    @property
    def plagdet(self) -> float:
        total = self.precision + self.recall
        f1 = 2 * self.precision * self.recall / total if total else 0
        return f1 / math.log2(1 + self.granularity)


def score(cases: list[Case], detections: list[Case]) -> Scores:
    if not cases or not detections:
        nothing_missed = float(cases == detections)
        return Scores(nothing_missed, nothing_missed, 1)
    found, true = _overlapping(cases, detections), _overlapping(detections, cases)
    return Scores(
        precision=fmean(map(_share_covered, detections, true)),
        recall=fmean(map(_share_covered, cases, found)),
        granularity=fmean([len(parts) for parts in found if parts] or [1]),
    )


def _overlapping(cases: list[Case], others: list[Case]) -> list[list[Case]]:
    by_pair = defaultdict(list)
    for other in others:
        by_pair[other.parent, other.child].append(other)
    return [list(filter(case.overlaps, by_pair[case.parent, case.child])) for case in cases]


def _share_covered(case: Case, others: list[Case]) -> float:
    parent = _covered(case.parent_start, case.parent_end, (o[2:4] for o in others))
    child = _covered(case.child_start, case.child_end, (o[4:6] for o in others))
    size = case.parent_end - case.parent_start + case.child_end - case.child_start
    return (parent + child) / size


def _covered(start: int, end: int, spans: Iterable[tuple[int, int]]) -> int:
    """The characters from start to end that are in some span."""
    count = 0
    for first, last in sorted(spans):
        count += max(0, min(last, end) - max(first, start))
        start = max(start, last)
    return count
