"""Blogs that repost each other, where the posts' own credit lines say which came first."""

from collections.abc import Iterator

import polars as pl

from benchmarks.evaluation.table import Row
from benchmarks.evaluation.workbench import Workbench
from webstemma.core import urls
from webstemma.meaning.credit.schemas import CREDITS
from webstemma.provenance.schemas import DIRECTED, PASSAGES

_PAIR = ["parent_url", "child_url"]
_REVERSED = {"parent_url": "child_url", "child_url": "parent_url"}


def _found(pairs: pl.DataFrame, arrows: pl.DataFrame) -> tuple[int, int]:
    """Count the pairs that have an arrow from parent to child, and those that have the reverse."""
    forth, back = (pairs.join(a, on=_PAIR, how="semi") for a in (arrows, arrows.rename(_REVERSED)))
    return len(forth), len(back)


def _by_earlier_date(pairs: pl.DataFrame) -> pl.DataFrame:
    """The baseline is given the true pairs, and takes the earlier post for the source."""
    days = pl.col("days")
    back = pairs.filter(days < 0).rename(_REVERSED)
    return pl.concat([pairs.filter(days > 0)[_PAIR], back[_PAIR]])


def _passages(bench: Workbench, name: str, file: str = "documents") -> pl.DataFrame:
    return bench.document_study(name, "passages", file=file).scan(PASSAGES).collect()


def _copies(measure: str, copies: pl.DataFrame, passages: pl.DataFrame, tuned: bool) -> Row:
    ours, baseline = (
        "{} of {total}; {}".format(*_found(copies, arrows), total=len(copies))
        for arrows in (passages.filter(DIRECTED), _by_earlier_date(copies))
    )
    measure = f"{measure}: the right direction; the wrong one"
    return Row(measure=measure, ours=ours, baseline=baseline, tuned=tuned)


def _outside(truth: pl.DataFrame, credits: pl.DataFrame) -> str:
    """Count the posts for which a credit line is read as leading to the right site."""
    lines = credits.filter(pl.col("kind").is_in(["page", "nearby"]))
    read = lines.select(child_url="url", site=urls.site(pl.col("source_url")))
    posts = truth.filter(kind="outside").with_columns(site=urls.site(pl.col("parent_url")))
    return f"{len(posts.join(read, on=['child_url', 'site'], how='semi'))} of {len(posts)}"


def evaluate(bench: Workbench) -> Iterator[Row]:
    names = ("blogs", "science-blogs")
    truth = pl.concat(bench.truth(f"documents/{name}/truth.tsv") for name in names)
    passages = pl.concat(_passages(bench, name) for name in names)
    yield _copies("Credited cross-posts", truth.filter(kind="copy"), passages, tuned=True)
    blind = bench.truth("documents/blogs/truth.tsv").filter(kind="copy")
    measure = "Those of `blogs` without their credit lines"
    yield _copies(measure, blind, _passages(bench, "blogs", "blind"), tuned=True)
    mutual = truth.filter(kind="mutual")
    ours, baseline = (
        f"{len(mutual) - sum(_found(mutual, arrows))} of {len(mutual)}"
        for arrows in (passages.filter(DIRECTED), _by_earlier_date(mutual))
    )
    yield Row(measure="Joint posts with no direction", ours=ours, baseline=baseline, tuned=True)
    credits = pl.concat(bench.document_study(n, "passages").scan(CREDITS).collect() for n in names)
    yield Row(measure="Outside sources read", ours=_outside(truth, credits), tuned=True)
