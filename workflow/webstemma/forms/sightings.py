"""A snapshot's distinct forms, each with one page that represents all pages that have it."""

import functools
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import polars as pl
import xxhash

from webstemma.core.schemas import HASH
from webstemma.forms.form import Form, Input, read_form

PAYLOAD_COLUMNS = ["forms", "base", "charset"]
_PAGE = ("url", "address", "base", "charset")
_KEY = {"is_search": pl.Boolean, "site": pl.String, "endpoint": pl.String, "shape": HASH}
_ROW = _KEY | dict.fromkeys((*_PAGE, "source"), pl.String)


class Sighting(NamedTuple):
    site: str
    url: str
    form: Form
    pages: int


@functools.lru_cache(4096)
def _interned(field: Input) -> Input:
    """Intern an input, to save memory where each page has its own form with the same long menus."""
    return field


@functools.lru_cache(4096)
def _read(source: str) -> tuple[Form, int, bool]:
    """Parse a form, hash its shape, and tell whether a URL can submit it.

    The shape leaves out hidden inputs and filled-in values.
    """
    form = read_form(source)
    form = replace(form, inputs=tuple(map(_interned, form.inputs)))
    shape = [(i.name, i.kind, i.options) for i in form.inputs if i.kind != "hidden"]
    is_search = form.method == "GET" and bool(form.fields)
    return form, xxhash.xxh3_64_intdigest(repr((form.method, shape)).encode()), is_search


def sighted(pages: pl.DataFrame) -> pl.DataFrame:
    """Return a row for each distinct form, and one with `is_search` for each target of a GET form.

    A form with no action is one form on all pages that repeat it, but submits to each of them.
    """
    rows = []
    with_forms = pages.filter(pl.col("forms").list.len() > 0).select("site", "forms", *_PAGE)
    for site, sources, *page in with_forms.iter_rows():
        _, address, base, _ = page
        here = set()
        for source in sources:
            form, shape, is_search = _read(source)
            endpoint = (form.action_on(address, base) or "").partition("?")[0]
            shared = "" if not form.action or form.action.startswith("#") else endpoint
            if (shared, shape) not in here:
                here.add((shared, shape))
                rows.append((False, site, shared, shape, *page, source))
                if is_search:
                    rows.append((True, site, endpoint, shape, *page, source))
    return merged(pl.DataFrame(rows, _ROW, orient="row").with_columns(pages=pl.lit(1, pl.Int64)))


def merged(rows: pl.DataFrame) -> pl.DataFrame:
    """Merge the rows of each form. The page with the shortest URL represents them."""
    rows = rows.sort(*_KEY, pl.col("url").str.len_chars(), "url", maintain_order=True)
    return rows.group_by(*_KEY, maintain_order=True).agg(
        pl.first(*_PAGE, "source"), pl.sum("pages")
    )


def sightings(rows: pl.DataFrame) -> Iterator[Sighting]:
    for site, source, pages, url, *place in rows.select(
        "site", "source", "pages", *_PAGE
    ).iter_rows():
        yield Sighting(site, url, _read(source)[0].on_page(*place), pages)
