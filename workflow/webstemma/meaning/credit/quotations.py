"""Find the stretches of pages that are quoted or embedded, and where they are from."""

import polars as pl

_OPENING = (' "', " “", "\n“", '\n"', "„", " «", "「", "：“")
_CLOSING = ('"', "“", "”", "»", "」")
_SHORTEST, _LONGEST = 40, 3000
"""Fewer characters make no passage, and more lie between marks that do not belong together."""
_CITATION_WITHIN = 10
"""A quotation's source is a link that ends it, or that follows it within so many characters."""


def _between_marks(pages: pl.DataFrame) -> pl.DataFrame:
    marks, text, start = [*_OPENING, *_CLOSING], pl.col("text"), pl.col("start")
    found = pages.select("page", "text", start=text.str.find_many(marks, leftmost=True))
    found = found.filter(start.list.len() > 1).select(
        "page", "start", mark=text.str.extract_many(marks, leftmost=True)
    )
    opens = pl.col("mark").is_in(_OPENING)
    return (
        found.explode("start", "mark", empty_as_null=False)
        .with_columns(start.cast(pl.Int64), end=start.shift(-1).cast(pl.Int64))
        .filter(opens, ~opens.shift(-1), pl.col("page") == pl.col("page").shift(-1))
        .filter((pl.col("end") - start).is_between(_SHORTEST, _LONGEST))
        .select("page", "start", "end")
    )


def quotations(pages: pl.DataFrame, blocks: pl.DataFrame, links: pl.DataFrame) -> pl.DataFrame:
    """Return the `page`, `start`, `end` and `source_url` of each quotation, in characters.

    `blocks` are the pages' <blockquote> elements, and `links` their links to other sites.
    """
    start, end = pl.col("start"), pl.col("end")
    blocks = blocks.filter(end - start >= _SHORTEST)
    cited = links.select("page", "source_url", link_start="start", link_end="end")
    found = (
        pl.concat([blocks, _between_marks(pages)])
        .with_columns(reach=end + _CITATION_WITHIN)
        .sort("reach", "page", "start")
        .join_asof(
            cited.sort("link_start", "page", "source_url"),
            left_on="reach",
            right_on="link_start",
            by="page",
            check_sortedness=False,
        )
        .with_columns(pl.when(pl.col("link_end") >= end - _CITATION_WITHIN).then("source_url"))
    )
    # Where most of a page is marked so, the marks are indentation or a story's dialogue.
    size = pl.lit(pages["text"].str.len_chars()).gather("page")
    is_aside = 2 * (end - start).sum().over("page") <= size
    found = found.filter(is_aside | pl.col("source_url").is_not_null())
    return found.select("page", "start", "end", "source_url")
