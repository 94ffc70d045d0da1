"""Write the `credits` table: what each page of a snapshot says about the sources of its text."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from webstemma.core import urls
from webstemma.core.arrays.buffers import Integers, utf8
from webstemma.core.jobs.outputs import Outputs
from webstemma.core.jobs.shards import Shard
from webstemma.core.jobs.steps import with_steps
from webstemma.core.storage.store import Study
from webstemma.corpus.difference import Difference
from webstemma.corpus.html.elements import NAVIGATION
from webstemma.meaning.credit.lines import Credit, CreditReader
from webstemma.meaning.credit.phrases import credit_phrases
from webstemma.meaning.credit.quotations import quotations
from webstemma.meaning.credit.schemas import CREDITS

_OF_LINES = ["text", "navigation", "base", "hrefs", "link_starts", "link_ends"]
_OF_LINES += ["outline_starts", "outline_ends", "item_starts"]
_COLUMNS = [*_OF_LINES, "canonical", "outline_kinds", "quote_starts", "quote_ends"]
_FOUND = pl.Schema({"page": pl.UInt32} | {name: CREDITS.columns[name] for name in Credit._fields})
_ARCHIVED = r"^https?://web\.archive\.org/web/\w+/(https?://)"
_MOST_PHRASES = 200
"""A page with more is a list of sources. Only its first and last ones are read."""


class FoundCredits(Outputs):
    tables = (CREDITS,)


def _phrases(pages: pl.DataFrame) -> pl.DataFrame:
    """Return the `page`, the `place` in characters and the `phrase` of each possible credit."""
    spellings = credit_phrases().spellings()
    options = {"ascii_case_insensitive": True, "leftmost": True}
    worded = pages.select("page", "text", places=pl.col("text").str.find_many(spellings, **options))
    found, longest = [], max(map(len, spellings))
    for page, text, places in worded.filter(pl.col("places").list.len() > 0).iter_rows():
        del places[_MOST_PHRASES // 2 : -_MOST_PHRASES // 2]
        found += [(page, place, text[place : place + longest]) for place in places]
    schema = {"page": pl.UInt32, "place": pl.UInt32, "phrase": pl.String}
    # Searching these short stretches for their phrases is much quicker than the pages again.
    first = pl.col("phrase").str.extract_many(spellings, **options).list.first()
    return pl.DataFrame(found, schema, orient="row").with_columns(first)


def _lines(pages: pl.DataFrame) -> pl.DataFrame:
    found = _phrases(pages).group_by("page", maintain_order=True).agg("place", "phrase")
    worded, rows = pages.select("address", *_OF_LINES)[found["page"]].hstack(found), []
    for page in worded.iter_rows(named=True):
        reader, own = CreditReader(page), zip(page["place"], page["phrase"], strict=True)
        rows += [(page["page"], *credit) for one in own for credit in reader.credits(*one)]
    return pl.DataFrame(rows, _FOUND, orient="row")


def _resolved(references: pl.DataFrame, pages: pl.DataFrame) -> pl.DataFrame:
    """Keep the rows whose `href` leads to another site, and add it as their `source_url`."""
    href = pl.col("href")
    rows = references.filter(href.str.contains(r"^\s*(?i:https?:)?//"))
    rows = rows.filter(urls.site(href) != pl.lit(pages["site"]).gather("page"))
    distinct = rows["href"].unique()
    targets = pl.Series([urls.resolve(one, "https://host/") for one in distinct], dtype=pl.String)
    known = pl.DataFrame({"href": distinct, "source_url": targets}).drop_nulls()
    return rows.join(known, on="href").drop("href")


def _places(pages: pl.DataFrame, column: str, where: pl.Expr | None = None) -> Integers:
    """Return a list column's offsets as sorted numbers, each with its page in the upper bits."""
    rows = pages.select("page", column, *["outline_kinds"] * (where is not None))
    rows = rows.explode(rows.columns[1:], empty_as_null=False)
    rows = rows if where is None else rows.filter(where)
    return np.sort((rows["page"].to_numpy().astype(np.int64) << 32) + rows[column].to_numpy())


def _outside_menus(pages: pl.DataFrame, links: pl.DataFrame) -> pl.DataFrame:
    """Keep the links in the content, and those that are left out of it only as a lone last line."""
    places = (links["page"].to_numpy().astype(np.int64) << 32) + links["start"].to_numpy()
    edges = np.concatenate(([0], _places(pages, "navigation"), [2**63 - 1]))
    stretch = np.searchsorted(edges, places, side="right")
    links_before = np.searchsorted(_places(pages, "link_starts"), edges)
    is_alone = links_before[stretch] - links_before[stretch - 1] == 1
    opened, closed = (
        np.searchsorted(
            _places(pages, column, pl.col("outline_kinds") == NAVIGATION), places, "right"
        )
        for column in ("outline_starts", "outline_ends")
    )
    return links.filter((stretch % 2 == 1) | (is_alone & (opened == closed)))


def _in_characters(texts: pl.Series, *frames: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """Yield each frame with the `start` and `end` of its rows in characters instead of bytes."""
    data, bounds = utf8(texts)
    continuing = np.flatnonzero(data.view(np.int8) < -64)  # UTF-8 continues with 0x80 to 0xBF.
    for rows in frames:
        origins = bounds[rows["page"].to_numpy()]
        skipped = np.searchsorted(continuing, origins)
        yield rows.with_columns(
            edge - pl.Series(np.searchsorted(continuing, origins + edge.to_numpy()) - skipped)
            for edge in rows["start", "end"].cast(pl.Int64)
        )


def find_credits(pages: pl.DataFrame) -> pl.DataFrame:
    """Return the rows of `CREDITS` for payloads that have a `url`, `address` and `site`."""
    pages, source = pages.with_row_index("page"), pl.col("source_url")
    links = pages.select("page", href="hrefs", start="link_starts", end="link_ends")
    links = _resolved(links.explode("href", "start", "end", empty_as_null=False), pages)
    blocks = pages.select("page", start="quote_starts", end="quote_ends")
    blocks = blocks.explode("start", "end", empty_as_null=False)
    lines, links, blocks = _in_characters(
        pages["text"], _lines(pages), _outside_menus(pages, links), blocks
    )
    quoted = quotations(pages, blocks, links).with_columns(kind=pl.lit("quotation"))
    canonical = _resolved(pages.select("page", href="canonical"), pages)
    whole = [
        canonical.with_columns(kind=pl.lit("canonical")),
        links.select("page", source, kind=pl.lit("link")),
    ]
    found = pl.concat([lines, quoted, *whole], how="diagonal")
    return (
        found.hstack(pages["snapshot", "url", "site"][found["page"]])
        .with_columns(source.str.replace(_ARCHIVED, "$1"))
        .filter(urls.site(source).ne_missing(pl.col("site")) | (pl.col("kind") == "quotation"))
        .select(list(CREDITS.columns))
        .unique()
        .sort(list(CREDITS.columns))
    )


def read_credits(shard: Shard, snapshot: str, base: str | None) -> FoundCredits:
    found, difference = FoundCredits(shard), Difference(shard.study, snapshot, base, "page", 0)
    for rows in difference.carried(shard, CREDITS):
        found.writer(CREDITS).gather(rows)
    for pages in difference.added_payloads(shard, _COLUMNS):
        found.writer(CREDITS).gather(find_credits(pages))
    return found


@with_steps(read_credits)
def write_credits(
    study: Study, snapshot: str, base: str | None = None, *, found: FoundCredits
) -> None:
    found.publish(CREDITS, snapshot)
