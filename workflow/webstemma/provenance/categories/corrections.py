"""Find the passages that the researcher's labels cover, and correct them."""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from webstemma.core.hashing import stable_hash
from webstemma.core.schemas import WHOLE
from webstemma.core.storage.store import Study
from webstemma.core.text.words import words_in
from webstemma.corpus.lookup import Lookup
from webstemma.meaning.labels import PAIRS, as_labelled, pairs_as_labelled, read_labels
from webstemma.provenance.schemas import CORRECTED, LABEL_MATCHES, LINK

_PLACE = pl.concat_str(*LINK, "child_start", "child_end", separator=" ")
ID = ("p" + stable_hash(_PLACE).cast(pl.String)).alias("id")
"""A passage's name. The letter keeps a spreadsheet from rounding it."""

SAME_TEXT_SHARE = 0.5
"""A label follows its text to a passage that has this share of the shorter one's runs of words."""

_WAYS = pl.Enum(["id", "text", *PAIRS])
"""How a label finds a passage. Where several labels find one, the earlier way wins."""
_HIT = {"number": pl.UInt32, "row": pl.UInt32, "likeness": pl.Float64}


def _runs(text: str) -> set[tuple[str, ...]]:
    words = words_in(text)
    return set(zip(words, words[1:], words[2:], strict=False))


def _by_text(study: Study, labels: pl.DataFrame, passages: pl.DataFrame) -> pl.DataFrame:
    """For labels whose passage has shifted, grown or split since the sheet was written."""
    near = passages.join(labels, on="pages", how="semi")
    rows = []
    if len(near):
        own = (
            Lookup(study)
            .quoted(near.drop("parent_share", "child_share", strict=False))
            .select("pages", "row", "child_text")
        )
        pairs = labels.join(own, on="pages").select("number", "row", "text", "child_text")
        for number, row, *texts in pairs.iter_rows():
            labelled, found = map(_runs, texts)
            shared = len(labelled & found)
            if shared and shared >= SAME_TEXT_SHARE * min(len(labelled), len(found)):
                rows.append((number, row, shared / len(labelled | found)))
    return pl.DataFrame(rows, _HIT, orient="row")


def _hits(study: Study, labels: pl.DataFrame, passages: pl.DataFrame) -> pl.DataFrame:
    """Each label's `number` beside the `row` of each passage that it covers, the best first."""

    def alike(chosen: pl.DataFrame, key: str) -> pl.DataFrame:
        return chosen.join(passages, on=key).select("number", "row", likeness=1.0)

    ways = {"id": alike(labels, "id")}
    shifted = labels.join(ways["id"], on="number", how="anti").drop_nulls("text")
    ways["text"] = _by_text(study, shifted, passages)
    ways |= {name: alike(labels.filter(covers=name), name) for name in PAIRS}
    hits = pl.concat(rows.with_columns(way=pl.lit(way, _WAYS)) for way, rows in ways.items())
    return (
        hits.sort("way", -pl.col("likeness"), "number", "row")
        .join(labels.select("number", "label"), on="number", maintain_order="left")
        .join(passages.select("row", "category", "counted_words"), on="row", maintain_order="left")
    )


def _matches(labels: pl.DataFrame, hits: pl.DataFrame, changes: pl.DataFrame) -> pl.DataFrame:
    counts = hits.group_by("number").agg(
        pl.first("way", "row", "category", "counted_words"), passages=pl.n_unique("row")
    )
    return (
        labels.join(counts, on="number", how="left")
        .join(changes.group_by("number").len("corrected"), on="number", how="left")
        .sort("number")
        .with_columns(pl.col("passages", "corrected").fill_null(0))
        .with_columns(
            # Only a passage that was drawn is evidence, and only once.
            pl.when(pl.col("way").is_in(["id", "text"]), pl.col("weight").is_not_null()).then("row")
        )
        .with_columns(
            pl.when(pl.col("row").is_not_null(), pl.col("row").is_first_distinct()).then("weight")
        )
    )


class Corrections(NamedTuple):
    passages: pl.LazyFrame
    """They gain `ruled`, `label` and `weight`, as `ADDED_WORDS` has them."""
    matches: pl.DataFrame
    changed: pl.DataFrame
    """These two are the rows of `LABEL_MATCHES` and of `CORRECTED`."""


def corrections(study: Study, passages: pl.LazyFrame, labels: pl.DataFrame) -> Corrections:
    """Give the passages the categories of their labels, of which `unrelated` is one."""
    passages = passages.with_columns(ruled="category")
    if labels.is_empty():
        blank = {"label": pl.lit(None, pl.UInt32), "weight": pl.lit(None, pl.Float64)}
        return Corrections(passages.with_columns(**blank), LABEL_MATCHES.empty(), CORRECTED.empty())
    passages = passages.with_row_index("row")
    named = (pl.col(key).is_in(labels[key].implode()) for key in ("id", "sites"))
    near = (
        passages.with_columns(ID, sites=PAIRS["sites"]).filter(pl.any_horizontal(named)).collect()
    )
    hits = _hits(study, labels, near.with_columns(pages=pairs_as_labelled(labels)["pages"]))
    changes = hits.unique("row", keep="first").filter(pl.col("label") != pl.col("category"))
    matches = _matches(labels, hits, changes)
    changes = changes.select("row", "label")
    # The hits of a passage are in order from the narrowest label to the widest.
    widest = hits.unique("row", keep="last").select("row", label="number")
    drawn = matches.drop_nulls("weight").select("row", "weight")
    for added in (changes.rename({"label": "correction"}), widest, drawn):
        passages = passages.join(added.lazy(), on="row", how="left", maintain_order="left")
    passages = passages.with_columns(**as_labelled(pl.coalesce("correction", "category")))
    return Corrections(passages, matches, near.join(changes, on="row").sort("row"))


def corrected(study: Study, passages: pl.LazyFrame, files: Sequence[str]) -> pl.LazyFrame:
    """Apply the labels and record the changes, so that precision can be measured without them."""
    found = corrections(study, passages, read_labels(files))
    study.write(LABEL_MATCHES, WHOLE, found.matches)
    study.write(CORRECTED, WHOLE, found.changed)
    return found.passages
