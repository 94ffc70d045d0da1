"""Made-up pairs of pages, after public reports of bugs in tools that read the web."""

from collections.abc import Iterator

import polars as pl

from benchmarks.evaluation.table import Row
from benchmarks.evaluation.workbench import Workbench
from webstemma.corpus.schemas import DOCUMENTS
from webstemma.provenance.schemas import DIRECTED, PASSAGES

_COVERS = 0.9
"""A passage covers a page if it has this share of its text, which leaves room for a heading."""


def _is_right(answer: str, passages: pl.DataFrame) -> bool:
    """Judge the passages of one case by the answer that `cases.tsv` gives in words."""
    from_source = pl.col("parent_site").str.starts_with("source-")
    share = (pl.col("child_end") - pl.col("child_start")) / pl.col("child_characters")
    checks = {
        "The source is the parent, `dated`": (from_source & (pl.col("direction") == "dated")).any(),
        "The source is the parent, `credited`": (
            from_source & (pl.col("direction") == "credited")
        ).any(),
        "No `reuse` with a known direction": ~(DIRECTED & (pl.col("category") == "reuse")).any(),
        "The copy is never the parent with a known direction": ~(DIRECTED & ~from_source).any(),
        "One passage covers the copy, with similarity 0.95 or more": (
            (share >= _COVERS) & (pl.col("similarity") >= 0.95)
        ).any(),
    }
    return bool(passages.select(checks[answer]).item())


def evaluate(bench: Workbench) -> Iterator[Row]:
    study = bench.crawl_study("cases", "passages")
    lengths = study.scan(DOCUMENTS).select(
        new="snapshot", child_url="url", child_characters=pl.col("text").str.len_chars()
    )
    passages = study.scan(PASSAGES).join(lengths, on=["new", "child_url"]).collect()
    wrong = []
    for hosts, _, answer in (cases := bench.truth("cases/cases.tsv")).rows():
        if not _is_right(answer, passages.filter(pl.col("child_site").str.ends_with(hosts[1:]))):
            wrong.append(hosts)
            print(f"Wrong: {hosts}. {answer}")
    right = f"{len(cases) - len(wrong)} of {len(cases)}"
    yield Row(measure="Pairs with the right answer", ours=right, tuned=True)
