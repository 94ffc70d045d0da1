"""The rules that say whether the child took a passage from the parent.

Having a text earlier does not make a page its source, so the rules that doubt come first. They read
the columns of `credit.passages.with_credit` and `provenance.categories.directions`.
"""

import polars as pl

from webstemma.meaning.dates import lag_days, published_before

_CREDIT, _PARENT_CREDIT = pl.col("credit"), pl.col("parent_credit")
_IS_NEW, _ACROSS = pl.col("child_is_new"), pl.col("parent_site") != pl.col("child_site")
_PUBLISHED = pl.col("child_published_at")
_DAY = pl.duration(days=1)

_WEAK_RULES = ["link_to_parent", "hint_at_parent"]
_CREDITS_PARENT = _CREDIT == "parent"
_STATES_PARENT = _CREDITS_PARENT & ~pl.col("credit_rule").is_in(_WEAK_RULES)
_STATES_CHILD = (_PARENT_CREDIT == "parent") & ~pl.col("parent_credit_rule").is_in(_WEAK_RULES)
_KNOWS_CHILD = _ACROSS & pl.any_horizontal(
    "parent_links", "parent_mentions", _PARENT_CREDIT == "parent"
)

# The snapshot that a table's row is in says nothing that its date does not.
_FROM_TABLES = _IS_NEW & pl.all_horizontal(pl.col("^.*_dated_by$").eq_missing("table"))
# A page's date says nothing of the text that it gained later.
_PARENT_FIRST = _IS_NEW & pl.col("parent_as_published") & published_before()
_CHILD_FIRST = _IS_NEW & _ACROSS & (lag_days() < 0)
_AFTER_CAPTURE = _IS_NEW & ~_FROM_TABLES & (_PUBLISHED - pl.col("parent_captured_at") >= _DAY)
# An earlier crawl of the child's site may only have missed a page that was there.
_WAS_MISSED = _IS_NEW & _ACROSS & ~_FROM_TABLES & pl.col("parent_links")
_CLAIMS_TO_BE_OLDER = _IS_NEW & _ACROSS & (pl.col("lacked_at") - _PUBLISHED >= _DAY)
_WAS_LACKED = pl.col("lacked_at").is_not_null() & ~_FROM_TABLES
_PARENT_TIMES = pl.col("parent_published_at", "parent_captured_at")
_NAMED_AS_SOURCE = pl.col("parent_is_reference") & pl.all_horizontal(_PARENT_TIMES.is_null())

RULES: dict[str, tuple[str, pl.Expr]] = {
    "outside_source": ("unknown", _CREDIT == "outside"),
    "parent_credits_child": ("unknown", _STATES_CHILD),
    "parent_is_a_copy": ("unknown", (_PARENT_CREDIT == "outside") & ~_CREDITS_PARENT),
    "posted_on_both": ("unknown", pl.all_horizontal("^.*_crossposts$") & ~_STATES_PARENT),
    "child_is_older": ("unknown", _CHILD_FIRST & ~_STATES_PARENT),
    "parent_linked_to_child": ("unknown", _WAS_MISSED & ~_STATES_PARENT),
    "published_later": ("dated", _PARENT_FIRST),
    "published_after_capture": ("dated", _AFTER_CAPTURE),
    "crawled_without": ("dated", _WAS_LACKED & ~_CLAIMS_TO_BE_OLDER.fill_null(False)),
    "credited": ("credited", _STATES_PARENT | (_CREDITS_PARENT & ~_KNOWS_CHILD)),
    "undated_reference": ("declared", _NAMED_AS_SOURCE),
}
"""The first rule that holds decides. If none does, the direction is unknown."""


def direction() -> pl.Expr:
    verdicts = (pl.when(holds).then(pl.lit(verdict)) for verdict, holds in RULES.values())
    return pl.coalesce(*verdicts, pl.lit("unknown")).alias("direction")
