"""The two questions that the index answers: which versions match, and when that changed."""

from datetime import timedelta

import numpy as np
import polars as pl

from webstemma.core.dates import FOREVER
from webstemma.temporal import algebra
from webstemma.temporal.algebra import START
from webstemma.temporal.index.fulltext import BLOCK, PAGE, Matcher, Selection, positive_phrases
from webstemma.temporal.index.reader import idf
from webstemma.temporal.index.snippets import snippet
from webstemma.temporal.periods import Period
from webstemma.temporal.query.views import Views, as_pages

HALF_LIFE = timedelta(days=365)
"""Age can halve a version's score at most. After this time, it has lost half of that."""


def search(views: Views, wanted: Selection, in_block: bool, period: Period) -> pl.LazyFrame:
    """Return the matching page versions that were valid in the period, best first."""
    start, end = period.edges
    valid = views.timeline.select(algebra.valid_in(start, end)).to_series()
    in_period = pl.lit(valid).gather(pl.col("version"))
    match = Matcher(views.index)
    hits = match(wanted, BLOCK if in_block else PAGE).filter(in_period)
    weights = [
        idf(blocks.filter(in_period)["version"].n_unique(), int(valid.sum()))
        for blocks in match.found.values()
    ]
    weight = pl.lit(pl.Series(weights)).gather(pl.col("phrase"))
    best = (
        hits.with_columns(score=weight * pl.col("frequency") * (1 + pl.col("importance")))
        # Scores are rounded, since their last digits depend on how the index was built.
        .sort(pl.col("score").round(4), "position", "phrase", descending=[True, False, False])
        .unique(["version", "phrase"], keep="first", maintain_order=True)
        .group_by("version")
        .agg(pl.col("score").sum(), pl.col("number").first())
    )
    now = views.horizon if period.end == FOREVER else end
    age = (now - START).dt.total_seconds() / HALF_LIFE.total_seconds()
    ranked = (
        views.versions_of(best)
        .hstack(best.drop("version"))
        .with_columns((pl.col("score") * (0.5 + 0.5 * 0.5**age)).round(3))
        .sort("score", "version", descending=[True, False])
    )
    found = as_pages(ranked.lazy(), "score", snippet(views.index, positive_phrases(wanted)))
    return algebra.during(found, period)


def changes(views: Views, wanted: Selection, in_block: bool) -> pl.LazyFrame:
    """Return each capture at which a page began or ceased to match, oldest first."""
    hits = Matcher(views.index)(wanted, BLOCK if in_block else PAGE)
    first_hits = hits.sort("version", "position").unique("version", keep="first")
    timeline = views.timeline
    # An extra last element stands for "no version", before the first and after the last.
    number = np.full(len(timeline) + 1, -1)
    number[first_hits["version"].to_numpy()] = first_hits["number"].to_numpy()
    goes_on = np.append((timeline["valid_to"].is_not_null() & ~timeline["gone"]).to_numpy(), False)
    # A truncated capture that lacks the phrase does not show that it was removed.
    for version in timeline["truncated"].arg_true():
        if number[version] < 0 and goes_on[version - 1]:
            number[version] = number[version - 1]

    holding = np.flatnonzero(number >= 0)
    added = holding[~(goes_on[holding - 1] & (number[holding - 1] >= 0))]
    edited = holding[goes_on[holding] & (number[holding + 1] < 0)]
    vanished = holding[timeline["gone"].to_numpy()[holding]]
    kinds = np.repeat([0, 1, 2], [len(added), len(edited), len(vanished)])
    shown = np.concatenate((added, edited, vanished))
    events = pl.DataFrame({"version": shown + (kinds == 1), "kind": kinds, "number": number[shown]})
    events = events.with_columns(pl.col("version").cast(pl.UInt32))

    is_added, gone = pl.col("kind") == 0, pl.col("kind") == 2
    rows = (
        views.versions_of(events)
        .hstack(events.drop("version"))
        .with_columns(
            at=pl.when(gone).then("valid_to").otherwise(START),
            change=pl.when(is_added).then(pl.lit("added")).otherwise(pl.lit("removed")),
            first_sighting=is_added & timeline["first"].gather(events["version"]),
            page_gone=gone,
            source=pl.when(gone).then("gone_source").otherwise("source"),
            offset=pl.when(gone).then("gone_offset").otherwise("offset"),
        )
        .sort("at", "url")
    )
    return rows.lazy().select(
        *("url", "at", "change", "first_sighting", snippet(views.index, positive_phrases(wanted))),
        *("page_gone", "site", "source", "offset", "page", "version"),
    )
