"""How much each site changed from one of its snapshots to the next, and in what."""

import numpy as np
import polars as pl

from webstemma.core.statistics.shares import ratio
from webstemma.core.storage.store import Study
from webstemma.corpus.identity.page_keys import common_key
from webstemma.survey.comparing.history import History, Samples, Timeline
from webstemma.survey.regrouping import regrouped
from webstemma.survey.schemas import OUTSIDE, PAGES, REDIRECTS, SIGNALS, TAGS, WORDS

REDESIGN_MEASURES = (
    *("pages", "bytes_per_page", "tokens_per_page", "links_per_page", "link_errors_per_page"),
    *("headings_per_page", "scripts_per_page", "forms", "theoretical_vocabulary", "mean_distance"),
)
"""The measures whose changes count towards the redesign score."""
NOTABLE_CHANGE = 0.25
"""A change of at least this share is named in the column `moved`."""
SMALL_SITE = 10
"""A site of this many pages has its score halved, since small sites differ easily."""

_SIGNAL_PHRASES = {
    "urls_moved": "of pages moved to new URLs",
    "urls_gone": "of URLs gone",
    "words": "of words differ",
    "markup": "of tags differ",
    "outside_links": "of outside links differ",
}


def _difference(
    study: Study, rows: pl.LazyFrame, item: str, samples: Samples, of_old: bool = False
) -> pl.Series:
    """Return how much the items differ in each step, from 0 to 1, or null if neither side has any.

    The difference is one minus the sum of each item's smaller share. With `of_old`, it is instead
    the share of the old items that the new side lacks.
    """
    new_total = samples.totals(rows)
    old_total = new_total[samples.before]
    old_sum, new_sum = np.zeros((2, len(new_total)))
    for partition in regrouped(study, rows.select("site", "snapshot", item, "count"), item):
        for step in History(partition, item, samples).steps():
            old, new, sample = (
                step[name].to_numpy() for name in ("old_count", "new_count", "sample")
            )
            is_less = (
                new > 0
                if of_old
                else (old / old_total.clip(1)[sample] <= new / new_total.clip(1)[sample])
            )
            old_sum += np.bincount(sample, old * is_less, len(old_sum))
            new_sum += np.bincount(sample, new * ~is_less, len(new_sum))
    difference = pl.Series(1 - old_sum / old_total.clip(1) - new_sum / new_total.clip(1))
    difference.scatter(np.flatnonzero(old_total + new_total == 0), None)
    return difference.round(9).clip(0).gather(samples.steps["step"])


def _moved_share(pages: pl.LazyFrame, redirects: pl.LazyFrame, steps: pl.DataFrame) -> pl.Series:
    """Return the share of each step's old pages that redirect, or whose text has a new URL."""

    def side(name: str, rows: pl.LazyFrame) -> pl.LazyFrame:
        return rows.join(steps.lazy(), left_on=["site", "snapshot"], right_on=["site", name])

    old, new = (
        side(name, pages).select("step", "page", "key", "version") for name in ("old", "new")
    )
    left = old.join(new, on=["step", "page"], how="anti")
    arrived = new.join(old, on=["step", "page"], how="anti")
    moved = pl.concat(
        left.join(rows, on=["step", key], how="semi")
        for rows, key in ((side("new", redirects), "key"), (arrived, "version"))
    )
    counts = old.group_by("step").len("of").join(moved.unique().group_by("step").len(), on="step")
    shares = counts.select("step", share=pl.col("len") / pl.col("of")).collect()
    return steps.join(shares, on="step", how="left", maintain_order="left")["share"].fill_null(0)


def score_changes(
    study: Study, survey: pl.DataFrame, tables: dict[str, pl.LazyFrame], timeline: Timeline
) -> pl.DataFrame:
    """Score how much each site changed in each step, and say in words what changed most.

    `tables` has the same sites' rows of the other surveyed tables, by name.
    """
    samples = Samples(survey, timeline.of_whole_counts())
    steps, pages = samples.steps, tables[PAGES.name]
    pages = pages.with_columns(page=common_key(pages), count=1)
    changes = steps.with_columns(
        urls=_difference(study, pages, "page", samples, of_old=True),
        urls_moved=_moved_share(pages, tables[REDIRECTS.name], steps),
        words=_difference(study, tables[WORDS.name], "word", Samples(survey, timeline)),
        markup=_difference(study, tables[TAGS.name], "tag", samples),
        outside_links=_difference(study, tables[OUTSIDE.name], "target_site", samples),
    ).with_columns(urls_gone=pl.col("urls") - pl.col("urls_moved"))
    for side in ("old", "new"):
        measures = pl.col(REDESIGN_MEASURES).name.prefix(f"{side}_")
        changes = changes.join(
            survey.select("site", measures, pl.col("snapshot").alias(side)), on=["site", side]
        )

    moves = {
        name: _relative_change(pl.col(f"old_{name}"), pl.col(f"new_{name}"))
        for name in REDESIGN_MEASURES
    }
    size = pl.min_horizontal("old_pages", "new_pages")
    # The root mean square makes one complete change count for more than many small ones.
    strength = _mean(pl.col(SIGNALS) ** 2).sqrt()
    phrases = [
        pl.when(pl.col(name) >= NOTABLE_CHANGE).then(
            pl.format(f"{{}}% {phrase}", (100 * pl.col(name)).round().cast(pl.Int64))
        )
        for name, phrase in _SIGNAL_PHRASES.items()
    ]
    phrases += [
        pl.when(move >= NOTABLE_CHANGE).then(_from_to(name)) for name, move in moves.items()
    ]
    return (
        changes.with_columns(measures=_mean(*moves.values()))
        .with_columns(
            score=(strength * size / (size + SMALL_SITE)).round(9),
            moved=pl.concat_str(phrases, separator="; ", ignore_nulls=True),
        )
        .select("site", "old", "new", "score", *SIGNALS, "moved")
    )


def _mean(*values: pl.Expr) -> pl.Expr:
    """Average the values in each row.

    `mean_horizontal`'s last digit depends on the thread count.
    """
    return pl.concat_list(values).list.eval(pl.element().drop_nulls()).list.mean().round(9)


def _relative_change(old: pl.Expr, new: pl.Expr) -> pl.Expr:
    """Return the change relative to the larger value, from 0 to 1, or null if both are zero."""
    return ratio((new - old).abs(), pl.max_horizontal(old, new))


def _from_to(measure: str) -> pl.Expr:
    def printed(side: str) -> pl.Expr:
        value = pl.col(f"{side}_{measure}").cast(pl.Float64)
        rounded = pl.when(value < 100).then(value.round_sig_figs(2)).otherwise(value.round())
        return rounded.cast(pl.String).str.strip_suffix(".0")

    return pl.format(f"{measure.replace('_', ' ')} {{}} to {{}}", printed("old"), printed("new"))
