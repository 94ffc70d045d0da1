"""Tell whether a credit means a given site, though it may give another address or only a name.

A credit and a site each have a few keys, and the credit means the site if they share one.
"""

import re
from collections.abc import Callable

import polars as pl

from webstemma.core import urls

_SECTION = re.compile(
    r"^(?:(?:[a-z]{1,2}|docs?|blogs?|news|wiki|help|support|developers?|web)\.)+(?=.*\.)"
)
_TITLE_PARTS = re.compile(r" [-–—·»:]+ |[|_｜]")
_GENERIC = re.compile(r"(?i)\b(?:the|blog|site|website)\b|['’]s\b")
_NAME_WORDS, _LEAST_LETTERS = 4, 3


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())


def _site_keys(site: str) -> set[str]:
    """`blog.digital.gov` is called "Digital" or "DigitalGov", and may move to `digitalgov.gov`."""
    host = _SECTION.sub("", site)
    return {_letters(host), _letters(host.partition(".")[0])}


def _name_keys(name: str) -> set[str]:
    """The New York Times may be at `thenewyorktimes`, `newyork`, `nytimes` or `nyt`."""
    words = re.findall(r"[^\W_]+", re.sub(r"^the |['’]s\b", "", name.lower()))[:_NAME_WORDS]
    keys = {article + "".join(words[: n + 1]) for n in range(len(words)) for article in ("", "the")}
    initials = "".join(word[0] for word in words)
    return keys | {initials, initials[:-1] + "".join(words[-1:])}


def _link_text_keys(text: str) -> set[str]:
    """A link that reads "the Acme blog" means Acme's site, even if it leads to a former address."""
    return {_letters(_GENERIC.sub("", text))}


def _title_keys(title: str) -> set[str]:
    """A title often ends with the name of its site, in the site's own script."""
    return {_letters(part) for part in _TITLE_PARTS.split(title)[1:][-1:]}


def _keys(values: pl.Series, keys_of: Callable[[str], set[str]]) -> pl.Series:
    distinct = values.unique().fill_null("")
    keys = [sorted(key for key in keys_of(one) if len(key) >= _LEAST_LETTERS) for one in distinct]
    known = pl.DataFrame({"value": distinct, "keys": pl.Series(keys, dtype=pl.List(pl.String))})
    asked = values.fill_null("").to_frame("value")
    return asked.join(known.unique("value"), on="value", how="left", maintain_order="left")["keys"]


def site_keys(sites: pl.Series, titles: pl.Series | None = None) -> pl.Series:
    keys = _keys(sites, _site_keys)
    return keys if titles is None else keys.list.concat(_keys(titles, _title_keys))


def source_keys(credits: pl.DataFrame) -> pl.Series:
    """Return the keys of each credit's address and of its name."""
    address, name = pl.col("source_url"), pl.col("source_name")
    sites, names, link_texts = credits.select(
        urls.site(address),
        pl.when(address.is_null()).then(name),
        link_text=pl.when(address.is_not_null()).then(name),
    )
    return site_keys(sites).list.concat(
        [_keys(names, _name_keys), _keys(link_texts, _link_text_keys)]
    )
