"""The periods between snapshots, and which of them may be pooled."""

import itertools
from dataclasses import dataclass

import polars as pl

POOLED = "comparable periods"


@dataclass(frozen=True)
class Period:
    name: str
    ends: list[str]
    """The snapshots whose added text it covers."""
    comparable: bool


def first_period(snapshots: list[str]) -> Period:
    return Period(f"up to {snapshots[0]}", snapshots[:1], False)


def periods(snapshots: list[str], coverage: pl.DataFrame) -> list[Period]:
    """The first crawl, and then each pair of adjacent ones."""
    enough = set(coverage.filter("enough")["old", "new"].rows())
    later = [
        Period(f"{old} to {new}", [new], (old, new) in enough)
        for old, new in itertools.pairwise(snapshots)
    ]
    return [first_period(snapshots), *later]


def pooled(each: list[Period]) -> Period:
    """Crawls that overlap too little would count as added whatever one of them missed."""
    return Period(POOLED, [period.ends[0] for period in each if period.comparable], True)
