"""Passages that were drawn by words from eight corpora, and model-labelled with a category."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from benchmarks.evaluation.table import Row
from benchmarks.evaluation.workbench import Workbench
from webstemma.core import urls
from webstemma.core.storage.store import Study
from webstemma.corpus.schemas import DOCUMENTS
from webstemma.meaning.owners.domains import domains_of
from webstemma.provenance.schemas import PASSAGES

LABELS = Path(__file__).with_name("category_labels.tsv")
CRAWLS = ("sites", "openweb", "terms")

_SIDES = {"parent": "old", "child": "new"}
_WEIGHT, _IS_REUSE = pl.col("weight"), pl.col("label") == "reuse"


def read_labels() -> pl.DataFrame:
    snapshots = dict.fromkeys(_SIDES.values(), pl.String)
    labels = pl.read_csv(LABELS, separator="\t", quote_char=None, schema_overrides=snapshots)
    return labels.filter(pl.col("label") != "cannot_tell")


def without_spaces(study: Study, passages: pl.DataFrame) -> pl.DataFrame:
    """Count the offsets without white space, so that they outlast changes to the text's layout."""
    texts = study.scan(DOCUMENTS).select("snapshot", "url", "text")
    rows = passages.lazy()
    for role, when in _SIDES.items():
        before = (pl.col("text").str.head(pl.col(f"{role}_{end}")) for end in ("start", "end"))
        start, end = (text.str.replace_all(r"\s+", "").str.len_chars() for text in before)
        rows = (
            rows.join(texts, left_on=[when, f"{role}_url"], right_on=["snapshot", "url"])
            .with_columns(start.alias(f"{role}_start"), end.alias(f"{role}_end"))
            .drop("text")
        )
    return rows.collect().cast({pl.UInt32: pl.Int64})


def with_answers(labels: pl.DataFrame, study: Study) -> pl.DataFrame:
    """Give each label the columns of the passage between its two pages that overlaps it most.

    The study may have taken either page as the parent. Labels without a passage are left out.
    """
    ends = pl.concat([labels["parent_url"], labels["child_url"]]).implode()
    near = study.scan(PASSAGES).filter(pl.col(f"{role}_url").is_in(ends) for role in _SIDES)
    passages = without_spaces(study, near.collect())
    ways = pl.concat(
        passages.select(
            *("category", "reason", "same_owner", "direction"),
            source=pl.lit("parent" if one == "parent" else "child"),  # In the label's roles.
            parent_url=f"{one}_url",
            child_url=f"{other}_url",
            new=_SIDES[other],
            start=f"{other}_start",
            end=f"{other}_end",
        )
        for one, other in (("parent", "child"), ("child", "parent"))
    )
    overlap = pl.min_horizontal("end", "child_end") - pl.max_horizontal("start", "child_start")
    return (
        labels.join(ways, on=["parent_url", "child_url", "new"])
        .filter(overlap > 0)
        .sort(overlap, "start", descending=True)
        .unique("id", keep="first")
    )


def reuse_scores(rows: pl.DataFrame, called: pl.Expr) -> str:
    """The precision and the recall of `reuse`, by words."""
    right = _WEIGHT.filter(called & _IS_REUSE).sum()
    shares = rows.select(
        precision=right / _WEIGHT.filter(called).sum(),
        recall=right / _WEIGHT.filter(_IS_REUSE).sum(),
    )
    return " / ".join(
        "–" if share is None else f"{share:.2f}" for share in shares.fill_nan(None).row(0)
    )


def joined(rows: pl.DataFrame, label: str) -> str:
    """Of the passages between two domains with this `label_same_owner`, those given one owner."""
    sites = rows.select(urls.site(pl.col(f"{role}_url")).alias(role) for role in _SIDES)
    own = rows.filter(domains_of(sites["parent"]) != domains_of(sites["child"]))
    answers = own.filter(label_same_owner=label)["same_owner"]
    return f"{answers.sum()} of {len(answers)}"


def evaluate(bench: Workbench) -> Iterator[Row]:
    labels, answers, unclear = read_labels(), {}, []
    for (corpus,), own in labels.partition_by("corpus", as_dict=True).items():
        study = (bench.crawl_study if corpus in CRAWLS else bench.document_study)(
            corpus, "passages"
        )
        answers[corpus] = with_answers(own, study)
        words = pl.col("words").cast(pl.Int64)
        share = words.filter(category="unclear").sum() / words.sum()
        unclear.append(study.scan(PASSAGES).select(share).collect().item())
    everything = pl.concat(answers.values())
    for name, rows in (answers | {"all corpora": everything}).items():
        yield Row(
            measure=f"Precision / recall of `reuse`, {name}",
            ours=reuse_scores(rows, pl.col("category") == "reuse"),
            baseline=reuse_scores(rows, pl.col("across_sites")),
            tuned=True,
        )
    right = _WEIGHT.filter(pl.col("category") == pl.col("label")).sum() / _WEIGHT.sum()
    figures = {
        "The same, by the rules of 0.2": reuse_scores(
            everything, pl.col("category_in_0_2") == "reuse"
        ),
        "Words in the right category": everything.select(right).item(),
        "Largest share of a corpus's shared words that is `unclear`": max(unclear),
        "Labels that have a passage": f"{len(everything)} of {len(labels)}",
        "Two domains of one owner that were joined": joined(everything, "yes"),
        "Two domains of two owners that were joined": joined(everything, "no"),
    }
    for measure, figure in figures.items():
        yield Row(measure=measure, ours=figure, tuned=True)
