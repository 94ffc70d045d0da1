"""Do our arrows between owners agree with the source that the labels of `categories` name?"""

from collections.abc import Iterator

import polars as pl

from benchmarks.evaluation.categories import CRAWLS, read_labels, with_answers
from benchmarks.evaluation.table import Row
from benchmarks.evaluation.workbench import Workbench
from webstemma.provenance.schemas import DIRECTED

_LABEL, _OURS = pl.col("label_source"), pl.col("source")


def _tally(arrows: pl.DataFrame) -> str:
    verdicts = (
        _LABEL == _OURS,
        _LABEL.is_in(["parent", "child"]) & (_LABEL != _OURS),
        _LABEL == "outside",
        _LABEL == "unknown",
    )
    return " / ".join(str(len(arrows.filter(verdict))) for verdict in verdicts)


def rows(answers: pl.DataFrame) -> Iterator[Row]:
    """The baseline draws an arrow from the parent of every passage that two owners share."""
    between = answers.filter(~pl.col("same_owner"))
    arrows = between.filter(DIRECTED)
    for name, chosen in (("reuse", pl.col("category") == "reuse"), ("any category", pl.lit(True))):
        yield Row(
            measure=f"Arrows between owners, {name}: agree / reversed / outside / label unknown",
            ours=_tally(arrows.filter(chosen)),
            baseline=_tally(between.filter(chosen)),
            tuned=True,
        )


def evaluate(bench: Workbench) -> Iterator[Row]:
    answers = []
    for (corpus,), labels in read_labels().partition_by("corpus", as_dict=True).items():
        study = bench.crawl_study if corpus in CRAWLS else bench.document_study
        answers.append(with_answers(labels, study(corpus, "passages")))
    yield from rows(pl.concat(answers))
