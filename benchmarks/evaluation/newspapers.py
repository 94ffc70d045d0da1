"""Three days of US front pages from 1916, read by OCR, which share wire stories."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping

import numpy as np
import polars as pl

from benchmarks.evaluation.ngram_runs import Run, shared_runs
from benchmarks.evaluation.offsets import in_given_texts
from benchmarks.evaluation.table import Row
from benchmarks.evaluation.workbench import Workbench
from webstemma.provenance.schemas import PASSAGES

RUN = ["parent_url", "child_url", "parent_start", "parent_end", "child_start", "child_end"]


def is_held_out(url: str) -> bool:
    """Half of the newspapers are kept out of tuning."""
    return hashlib.sha256(url.split("/")[2].encode()).digest()[0] % 2 == 1


def covered_share(windows: pl.DataFrame, runs: Iterable[Run], texts: Mapping[str, str]) -> float:
    """Return the share of windows of which at least half lies in some run, on either side of it."""
    is_shared = {url: np.zeros(len(text), bool) for url, text in texts.items()}
    for parent, child, a, b, c, d in runs:
        is_shared[parent][a:b] = is_shared[child][c:d] = True
    rows = windows["url", "start", "end"].rows()
    return float(np.mean([is_shared[url][start:end].mean() >= 0.5 for url, start, end in rows]))


def evaluate(bench: Workbench) -> Iterator[Row]:
    documents = bench.documents("newspapers").sort("date", "url")
    texts, dates = (dict(documents["url", name].rows()) for name in ("text", "date"))
    study = bench.document_study("newspapers", "passages")
    ours = in_given_texts(study, study.scan(PASSAGES).collect(), texts)[RUN].rows()
    plain = list(shared_runs(texts))
    windows = bench.truth("documents/newspapers/truth.tsv")
    for part, held_out in (("held-out papers", True), ("the other papers", False)):
        own = windows.filter([is_held_out(url) == held_out for url in windows["url"]])
        yield Row(
            measure=f"Shared windows covered, {part}",
            ours=covered_share(own, ours, texts),
            baseline=covered_share(own, plain, texts),
            tuned=not held_out,
        )
    late, plainly_late = (
        f"{sum(dates[run[0]] > dates[run[1]] for run in runs):,} of {len(runs):,}"
        for runs in (ours, plain)
    )
    measure = "Passages whose parent is dated after the child"
    yield Row(measure=measure, ours=late, baseline=plainly_late, tuned=False)
