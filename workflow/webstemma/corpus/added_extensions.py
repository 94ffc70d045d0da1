"""Find the saved pages whose .html is not a part of their URL.

`wget -E` saves /about as about.html, just as it saves /about.html. The links of the mirrors, and
the URLs that the study's other captures have, often show which of the two a file was.
"""

from collections.abc import Iterator

import polars as pl

from webstemma.core import urls
from webstemma.core.schemas import WHOLE
from webstemma.core.storage.store import Study
from webstemma.corpus.links import resolve_links
from webstemma.corpus.payloads import with_payloads
from webstemma.corpus.schemas import ADDED_EXTENSIONS, RECORDS

_ADDRESS, _MIRROR = pl.col("address"), pl.col("mirror")
_SIGNS = {"mirror": pl.String, "key": pl.String, "is_link": pl.Boolean}
"""A sign that a URL exists: a link to it in a mirror, or a capture of it anywhere."""


def write_added_extensions(study: Study, batches: list[str]) -> None:
    """`batches` are those of all snapshots, so that a page gets the same URL in each."""
    records = study.scan(RECORDS, *batches).filter(_ADDRESS.is_not_null())
    # With -E, wget gives every HTML file the extension. One without it shows that -E was not used.
    is_bare = (pl.col("mime") == "text/html") & ~pl.col("source").str.contains(
        r"(?i)\.html?(\.\d+)?$"
    )
    plain = records.filter(is_bare).select(_MIRROR.drop_nulls().unique()).collect().to_series()
    is_doubtful = pl.col("doubtful_extension") & ~_MIRROR.is_in(plain.implode())
    pages = (
        records.filter(is_doubtful)
        .select("source", "mirror", "address")
        .with_columns(
            full=urls.page_key(_ADDRESS), bare=urls.page_key(_ADDRESS.str.strip_suffix(".html"))
        )
        .collect()
    )
    keys = pl.concat([pages["full"], pages["bare"]]).unique().implode()
    signs = [pl.DataFrame(schema=_SIGNS)]
    for file in study.files(RECORDS, *batches) if len(pages) else ():
        some = pl.read_parquet(file, glob=False).filter(_ADDRESS.is_not_null())
        captured = some.filter(~is_doubtful, pl.col("status") < 400)
        linking = some.filter(_MIRROR.is_in(pages["mirror"].unique().implode()))
        for found in (captured.with_columns(is_link=False), *_links(study, linking)):
            keyed = found.select("mirror", key=urls.page_key(_ADDRESS), is_link="is_link")
            signs.append(keyed.filter(pl.col("key").is_in(keys)).unique())
    study.write(ADDED_EXTENSIONS, WHOLE, _decided(pages, pl.concat(signs)).sort("source"))


def _links(study: Study, captures: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """Yield the `address` of each link that is as the site wrote it, with its `mirror`.

    `wget -k` makes the links to its own files relative, so a relative link to .html shows nothing.
    """
    href = pl.element()
    is_original = href.str.contains("^(?:/[^/]|https?:)") | ~href.str.contains(r"\.html(?:#|$)")
    captures = captures.drop_nulls("payload_file").select(
        "url", "address", "mirror", "^payload_.*$"
    )
    for pages in with_payloads(study, captures, ["base", "hrefs"]):
        links = resolve_links(pages.with_columns(pl.col("hrefs").list.filter(is_original))).frame()
        mirrors = pages["mirror"].gather(links["page"])
        yield links.select(mirror=mirrors, address="target", is_link=True).drop_nulls().unique()


def _decided(pages: pl.DataFrame, signs: pl.DataFrame) -> pl.DataFrame:
    """A page's own mirror decides. If it is silent, the others do, unless they show both URLs."""

    def is_shown(key: str, by: pl.DataFrame) -> pl.Expr:
        return pl.col(key).is_in(by["key"].implode())

    def is_shown_at_home(key: str, by: pl.DataFrame) -> pl.Expr:
        places = by.select(pl.concat_str("mirror", "key", separator="\n")).to_series()
        return pl.concat_str("mirror", key, separator="\n").is_in(places.implode())

    is_added = (
        # If the mirror also has a file for the URL without .html, the two are different pages.
        pl.when(
            is_shown_at_home("full", signs) | is_shown_at_home("bare", signs.filter(is_link=False))
        )
        .then(False)
        .when(is_shown_at_home("bare", signs))
        .then(True)
        .otherwise(is_shown("bare", signs) & ~is_shown("full", signs))
    )
    return pages.filter(is_added).select("source")
