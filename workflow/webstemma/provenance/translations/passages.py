"""From beads to passages: weigh each bead, and give each sentence of a child to its best source."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from webstemma.core.arrays.buffers import Integers, bounds_of
from webstemma.core.arrays.kernels import kernel
from webstemma.provenance.translations.alignment import Reals, align_regions
from webstemma.provenance.translations.regions import EDGES
from webstemma.provenance.translations.vectors import Weighted

Flags = NDArray[np.bool_]

_WEIGHTS = {
    "margin": 7.3,
    "linked": 9.0,
    "adjacent": 14.3,
    "identical": -13.5,
    "displaced": -11.0,
    "has_split_words": 1.5,
}
_IN_CHARACTERS = ["ja", "zh"]
"""These are tokenized by character. Beside a language whose tokens are words, even a true
translation has few tokens that are each other's nearest, and its bead `has_split_words`."""
_MERGE_WEIGHT, _USUAL_TOKENS, _MOST_TOKENS = -0.8, 25, 60
_TOKENS = pl.col("child_tokens") + pl.col("parent_tokens")
_SIZE = 2 * pl.col("child_tokens") * pl.col("parent_tokens") / _TOKENS.clip(1)
_MERGES = pl.col("child_stop") - pl.col("child") + pl.col("parent_stop") - pl.col("parent") - 2
_NO_MARGIN = 15 * (pl.col("margin") - 0.1).clip(upper_bound=0)
"""Among sentences that are all alike, as in a reference manual, some line up by chance."""
_LOG_ODDS = (
    pl.sum_horizontal(_NO_MARGIN, *(pl.col(name) * weight for name, weight in _WEIGHTS.items()))
    * (_SIZE.clip(0, _MOST_TOKENS) / _USUAL_TOKENS).sqrt()
    + _MERGE_WEIGHT * _MERGES
)
"""The evidence that a bead is a translation. The weights were fitted to the tuning pages of the
evaluation."""

_SAME_TEXT = 0.8
"""A bead with this share of identical tokens, such as code or names, is no evidence either way."""
_PASSAGE_COST, _CUT_COST, _GAP_COST = 8.0, 4.0, 0.1
"""In log odds: of a passage, of an edge within a paragraph, and of each token that it skips."""
_MOST_SKIPPED = 3


@kernel
def _best_runs(gains: Reals, joining: Reals, opening: Reals, closing: Reals) -> Integers:
    """Choose the runs of beads with the most gain less costs. Number them, with -1 for the rest."""
    inside, outside = -np.inf, 0.0
    goes_on, closes = np.zeros(len(gains), np.bool_), np.zeros(len(gains), np.bool_)
    for bead in range(len(gains)):
        joined, anew = inside - joining[bead], outside - opening[bead]
        goes_on[bead], inside = joined >= anew, max(joined, anew) + gains[bead]
        closes[bead] = inside - closing[bead] > outside
        # Only the difference is carried on, so that rounding is the same in any batch.
        inside, outside = min(inside, closing[bead]), 0.0
    runs, run, is_inside = np.full(len(gains), -1), 0, False
    for bead in range(len(gains) - 1, -1, -1):
        if is_inside or closes[bead]:
            run += not is_inside
            runs[bead], is_inside = run, goes_on[bead]
    return runs


def _in_runs(beads: pl.DataFrame, sentences: pl.DataFrame, text: Weighted) -> pl.DataFrame:
    """Return the beads that are in a good `run`. Only those of one `chain` can share a run."""
    ids, goes_on = sentences["id"].to_numpy(), ~sentences["opens_paragraph"].to_numpy()
    # The next row may be of another page, which says nothing of how this one's paragraph ends.
    is_continued = np.append(goes_on[1:] & (np.diff(ids) == 1), False)
    is_joined = (beads["chain"] == beads["chain"].shift()).fill_null(False).to_numpy(writable=True)
    joining, opening, closing = np.zeros((3, len(beads)))
    for side in ("child", "parent"):
        first, stop = beads[side].to_numpy(), beads[f"{side}_stop"].to_numpy()
        before = np.roll(stop, 1)
        skipped = ids[first] - ids[before - 1] - 1
        is_joined &= (skipped >= 0) & (skipped <= _MOST_SKIPPED)
        joining += _GAP_COST * (text.bounds[first] - text.bounds[before])
        opening += _CUT_COST / 2 * goes_on[first]
        closing += _CUT_COST / 2 * is_continued[stop - 1]
    gains = beads["evidence"].to_numpy(writable=True)
    runs = _best_runs(gains, np.where(is_joined, joining, np.inf), opening + _PASSAGE_COST, closing)
    return beads.with_columns(run=runs).filter(runs >= 0)


@kernel
def _claim(firsts: Integers, stops: Integers, count: int) -> Flags:
    """Grant each range in turn, unless an earlier one has a part of it."""
    is_taken, granted = np.zeros(count, np.bool_), np.zeros(len(firsts), np.bool_)
    for row in range(len(firsts)):
        if not is_taken[firsts[row] : stops[row]].any():
            is_taken[firsts[row] : stops[row]] = granted[row] = True
    return granted


def weighed_beads(sentences: pl.DataFrame, text: Weighted, regions: pl.DataFrame) -> pl.DataFrame:
    """Align the regions. `sentences` has all of theirs, sorted by `id`, and `text` their tokens."""
    rows = np.searchsorted(sentences["id"].to_numpy(), regions[list(EDGES)].to_numpy())
    beads = align_regions(text, np.ascontiguousarray(rows))
    sizes = {
        f"{side}_tokens": text.bounds[beads[f"{side}_stop"]] - text.bounds[beads[side]]
        for side in ("child", "parent")
    }
    return beads.with_columns(**sizes)


def choose_beads(
    beads: pl.DataFrame, sentences: pl.DataFrame, text: Weighted, min_words: int
) -> pl.DataFrame:
    """Return the beads of the translated passages, in order, with the `run` that they are in."""
    run, words = pl.col("run"), bounds_of(sentences["words"].to_numpy())
    child, parent = (sentences["language"].gather(beads[side]) for side in ("child", "parent"))
    is_same = (pl.col("identical") >= _SAME_TEXT) | (child == parent)
    beads = beads.with_columns(
        has_split_words=child.is_in(_IN_CHARACTERS) != parent.is_in(_IN_CHARACTERS)
    )
    beads = beads.with_columns(evidence=pl.when(is_same).then(-0.5).otherwise(_LOG_ODDS))
    beads = _in_runs(beads, sentences, text)
    beads = beads.with_columns(is_later=~sentences["is_earlier"].gather(beads["parent"]))
    beads = beads.sort("is_later", -pl.col("evidence").sum().over(run), "parent", "child", "chain")
    firsts, stops = (beads[edge].to_numpy(writable=True) for edge in ("child", "child_stop"))
    beads = beads.filter(_claim(firsts, stops, len(sentences))).sort("child")
    # What is left of a run must stand on its own, and the runs of overlapping regions may join.
    beads = _in_runs(beads.with_columns(chain=0), sentences, text)
    first, stop = pl.min("child").over(run), pl.max("child_stop").over(run)
    length = pl.lit(pl.Series(words)).gather(stop) - pl.lit(pl.Series(words)).gather(first)
    return beads.with_columns(passage_words=length).filter(pl.col("passage_words") >= min_words)


def as_passages(beads: pl.DataFrame, sentences: pl.DataFrame) -> pl.DataFrame:
    """Return a row for each run, with the `id` of each side's first sentence.

    `similarity` is the share of the tokens' weight that has a counterpart on the other side.
    """
    words = bounds_of(sentences["words"].to_numpy())
    columns: dict[str, pl.Series | Integers] = {}
    for side in ("parent", "child"):
        first, last = sentences[beads[side]], sentences[beads[f"{side}_stop"] - 1]
        columns |= {
            f"{side}_id": first["id"],
            f"{side}_start": first["start"].cast(pl.Int64),
            f"{side}_end": last["end"].cast(pl.Int64),
            f"{side}_language": first["language"],
            f"{side}_words": words[beads[f"{side}_stop"]] - words[beads[side]],
        }
    languages = pl.col("^.*_language$")
    is_across = pl.col("parent_language") != pl.col("child_language")
    weight = (_TOKENS * is_across).sum().over("run", "parent_language", "child_language")
    return (
        beads.with_columns(**columns)
        .with_columns(weight=weight)
        .group_by("run", maintain_order=True)
        .agg(
            pl.first("parent_id", "child_id", "parent_start", "child_start"),
            pl.last("parent_end", "child_end"),
            languages.get(pl.col("weight").arg_max()),
            pl.sum("parent_words", "child_words"),
            words=pl.first("passage_words"),
            similarity=((pl.col("linked") * _TOKENS).sum() / _TOKENS.sum()).round(3).clip(0, 0.99),
        )
        .with_columns(shared_words="words", kind=pl.lit("translation"))
        .drop("run")
    )
