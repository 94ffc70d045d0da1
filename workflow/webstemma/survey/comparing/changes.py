"""How much each site changed from one of its snapshots to the next, and in what."""

from collections.abc import Iterator

import polars as pl

from webstemma.core.arrays.factorize import Factorization, sum_by
from webstemma.core.statistics.shares import ratio
from webstemma.core.storage.store import Study
from webstemma.corpus.identity.page_keys import common_key
from webstemma.survey.comparing.topics import with_forms
from webstemma.survey.measuring.formulas import keyness
from webstemma.survey.regrouping import Best, regrouped
from webstemma.survey.schemas import OUTSIDE, PAGES, REDIRECTS, SIGNALS, TAGS, WORDS
from webstemma.survey.settings import Topics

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


def site_steps(survey: pl.DataFrame) -> pl.DataFrame:
    """Pair each snapshot of a site (`new`) with its last one before (`old`), as a numbered `step`.

    The rows of `survey` must be in time order.
    """
    return (
        survey.select("site", pl.col("snapshot").shift().over("site").alias("old"), new="snapshot")
        .drop_nulls()
        .with_row_index("step")
    )


def _side_by_side(
    study: Study, rows: pl.LazyFrame, item: str, steps: pl.DataFrame
) -> Iterator[pl.DataFrame]:
    """Yield each item's `old_count` and `new_count` in each `step`, with the step's two totals."""
    sample = pl.struct("site", "snapshot").hash()
    rows = rows.select(item, pl.col("count").cast(pl.Int64), sample=sample)
    totals = rows.group_by("sample").agg(pl.sum("count")).collect()
    # A sample is one site in one snapshot. It is the old side of at most one step, and the new side
    # of at most one.
    old, new = (
        Factorization(steps.select(pl.struct("site", snapshot=side).hash()).to_series())
        for side in ("old", "new")
    )

    def old_and_new(counts: pl.DataFrame, *keys: str) -> pl.DataFrame:
        count, nothing = pl.col("count"), pl.lit(0, pl.Int64)
        sides = [
            counts.select(
                *keys, step=old.find(counts["sample"]), old_count=count, new_count=nothing
            ),
            counts.select(
                *keys, step=new.find(counts["sample"]), old_count=nothing, new_count=count
            ),
        ]
        both = pl.concat(sides).filter(pl.col("step") >= 0).cast({"step": pl.UInt32})
        return sum_by(both, ["step", *keys], ["old_count", "new_count"])

    totals = old_and_new(totals).rename({"old_count": "old_total", "new_count": "new_total"})
    for partition in regrouped(study, rows, item):
        yield old_and_new(partition, item).join(totals, on="step")


def _difference(
    study: Study, rows: pl.LazyFrame, item: str, steps: pl.DataFrame, of_old: bool = False
) -> pl.Series:
    """Return how much the items differ in each step, from 0 to 1, or null if neither side has any.

    The difference is one minus the sum of each item's smaller share. With `of_old`, it is instead
    the share of the old items that the new side lacks.
    """
    old, new = (pl.col(f"{s}_count") / pl.col(f"{s}_total").clip(1) for s in ("old", "new"))
    old_count, new_count = pl.col("old_count"), pl.col("new_count")
    old_is_less = new_count > 0 if of_old else old <= new
    sums = pl.concat(
        partition.group_by("step", "old_total", "new_total").agg(
            (old_count * old_is_less).sum(), (new_count * ~old_is_less).sum()
        )
        for partition in _side_by_side(study, rows, item, steps)
    )
    sums = sums.group_by("step", "old_total", "new_total").sum()
    difference = sums.select("step", difference=(1 - old - new).round(9).clip(0))
    return steps.join(difference, on="step", how="left", maintain_order="left")["difference"]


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
    study: Study, survey: pl.DataFrame, tables: dict[str, pl.LazyFrame]
) -> pl.DataFrame:
    """Score how much each site changed in each step, and say in words what changed most.

    `tables` has the same sites' rows of the other surveyed tables, by name.
    """
    steps, pages = site_steps(survey), tables[PAGES.name]
    pages = pages.with_columns(page=common_key(pages), count=1)
    changes = steps.with_columns(
        urls=_difference(study, pages, "page", steps, of_old=True),
        urls_moved=_moved_share(pages, tables[REDIRECTS.name], steps),
        words=_difference(study, tables[WORDS.name], "word", steps),
        markup=_difference(study, tables[TAGS.name], "tag", steps),
        outside_links=_difference(study, tables[OUTSIDE.name], "target_site", steps),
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


def trends(
    study: Study, survey: pl.DataFrame, terms: pl.LazyFrame, settings: Topics
) -> pl.DataFrame:
    """Return the stems whose share of a site's text rose and fell the most."""
    steps = site_steps(survey)
    signed = keyness(*map(pl.col, ("new_count", "new_total", "old_count", "old_total")))
    rose = pl.col("keyness") > 0
    best = Best("keyness", "stem", ["step", "kind"], settings.topics)
    for partition in _side_by_side(study, terms, "stem", steps):
        best.add(
            partition.with_columns(keyness=signed)
            .filter(pl.col("keyness").abs() >= settings.min_keyness)
            .with_columns(
                pl.col("keyness").abs(),
                kind=pl.when(rose).then(pl.lit("rose")).otherwise(pl.lit("fell")),
            )
        )
    # A stem's word forms are taken from the snapshot in which it is more common.
    snapshot = pl.when(pl.col("kind") == "rose").then("new").otherwise("old")
    chosen = best.ranked().join(steps, on="step").with_columns(snapshot=snapshot)
    return with_forms(chosen, terms, ["site", "snapshot", "stem"]).sort(
        "site", "step", "kind", "rank"
    )
