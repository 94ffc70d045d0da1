"""Which URLs are one page, within a snapshot and between snapshots."""

import polars as pl

from webstemma.core import urls
from webstemma.corpus.settings import Identity

# An empty page is mostly the answer to a HEAD request, and a conversion has lost its links.
MERITS = (pl.col("bytes") > 0, ~pl.col("truncated"), pl.col("record_type") != "conversion")
"""The qualities that make one capture better than another, the most important first."""

_URL, _KEY, _ADDRESS = pl.col("url"), pl.col("key"), pl.col("address")


def with_keys(captures: pl.DataFrame, identity: Identity) -> pl.DataFrame:
    """Add `ambiguous`, and keep one document for URLs with the same `key` and `content`.

    A key is ambiguous if its spellings differ in content. Each spelling then becomes a key of its
    own.
    """
    is_document = pl.col("outcome") == "document"
    rivals = captures.filter(is_document).filter(_KEY.is_duplicated())
    if rivals.is_empty():
        return captures.with_columns(ambiguous=False)
    # Prefer the address with a trailing slash, for which a page's relative links are written.
    preferred = (*MERITS, _ADDRESS.str.contains(r"/(?:\?|$)"), _ADDRESS.str.starts_with("https"))
    # An empty, truncated or text-only capture differs in content without being another page.
    is_lesser = ~pl.all_horizontal(MERITS) & pl.all_horizontal(MERITS).any().over("key")
    page, spelled = ("key", "content"), urls.spelling(_ADDRESS)
    rivals = (
        rivals.sort(*(~sign for sign in preferred), _URL.str.len_bytes(), _URL)
        .with_columns(
            content=pl.when(~is_lesser).then("content").otherwise(pl.first("content").over("key"))
        )
        .with_columns(spelled=spelled)
        .with_columns(pl.first("spelled").over(page), is_alias=_URL.first().over(page) != _URL)
    )
    apart = rivals.filter(pl.n_unique("spelled").over("key") > 1)
    ambiguous = _KEY.is_in(apart["key"].implode()).fill_null(False)
    own_key = _URL.replace_strict(apart["url"], apart["spelled"], default=spelled)
    captures = captures.with_columns(
        ambiguous=ambiguous, key=pl.when(ambiguous).then(own_key).otherwise(_KEY)
    )
    if identity.urls == "exact":
        return captures
    is_alias = is_document & _URL.is_in(rivals.filter("is_alias")["url"].implode())
    return captures.with_columns(
        outcome=pl.when(is_alias).then(pl.lit("superseded")).otherwise("outcome")
    )


def common_key(*frames: pl.LazyFrame) -> pl.Expr:
    """Return the `key` by which rows of several snapshots can be matched.

    If any snapshot shows /a and /a/ to be two pages, they are told apart in all of the snapshots.
    """
    rows = pl.concat(frame.select("url", "key", "ambiguous") for frame in frames)
    keys = rows.filter("ambiguous").select(urls.key_of_spelling(_KEY)).collect().to_series()
    if keys.is_empty():
        return _KEY
    others = rows.filter(~pl.col("ambiguous"), _KEY.is_in(keys.implode()))
    affected = others.select(_URL.unique()).collect().to_series()
    addresses = pl.Series([*map(urls.address_of, affected)], dtype=pl.String)
    spellings = pl.select(urls.spelling(pl.lit(addresses))).to_series()
    respelled = _URL.replace_strict(affected, spellings, default=_KEY)
    return pl.when("ambiguous").then(_KEY).otherwise(respelled).alias("key")


def key_of_page() -> pl.Expr:
    """Return a key that is equal for all spellings of a page, even those that are ambiguous."""
    is_spelling = pl.when("ambiguous")
    return is_spelling.then(urls.key_of_spelling(is_spelling.then(_KEY))).otherwise(_KEY)
