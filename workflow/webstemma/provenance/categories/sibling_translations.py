"""Two translations of one original are alike, but the later was not made from the earlier."""

import polars as pl

from webstemma.provenance.schemas import DIRECTED

_IS_TRANSLATION = pl.col("kind") == "translation"


def _capture(snapshot: str, url: str) -> pl.Expr:
    return pl.concat_str(snapshot, url, separator=" ").alias("capture")


def _doubtful_pages(translations: pl.LazyFrame) -> pl.Series:
    """Return the captures that may be translations themselves.

    One may be if it has text in common with a page in another language that is earlier, or is of
    the same snapshot and not known to be later. Its whole text is then in doubt, since a loose
    translation is found only in parts. So is the rest of a site's edition in one language, if that
    holds for most of its matched pages.
    """
    is_unordered = ~DIRECTED & (pl.col("old") == pl.col("new"))
    sides = pl.concat(
        translations.select(
            _capture(snapshot, f"{role}_url"),
            edition=pl.concat_str(snapshot, f"{role}_site", f"{role}_language", separator=" "),
            is_doubtful=is_doubtful,
        )
        for role, snapshot, is_doubtful in (("parent", "old", is_unordered), ("child", "new", True))
    )
    doubt = pl.col("is_doubtful")
    pages = sides.group_by("capture", "edition").agg(doubt.any())
    return pages.filter(doubt | (doubt.mean().over("edition") > 0.5)).collect()["capture"]


def without_sibling_directions(passages: pl.LazyFrame) -> pl.LazyFrame:
    """Take back the direction that dates alone gave a translation, if its parent may be one too."""
    if (doubtful := _doubtful_pages(passages.filter(_IS_TRANSLATION))).is_empty():
        return passages
    by_dates = (pl.col("direction") == "dated") & pl.col("credit").ne_missing("parent")
    in_doubt = _capture("old", "parent_url").is_in(doubtful.implode())
    unknown = pl.when(_IS_TRANSLATION & by_dates & in_doubt).then(pl.lit("unknown"))
    return passages.with_columns(direction=unknown.otherwise("direction"))
