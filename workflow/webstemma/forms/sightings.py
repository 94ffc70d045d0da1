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
def _read(source: str) -> tuple[Form, int]:
    """Parse a form, and hash its shape. The shape leaves out hidden inputs and filled-in values."""
    form = read_form(source)
    form = replace(form, inputs=tuple(map(_interned, form.inputs)))
    shape = [(i.name, i.kind, i.options) for i in form.inputs if i.kind != "hidden"]
    return form, xxhash.xxh3_64_intdigest(repr((form.method, shape)).encode())


def sighted(pages: pl.DataFrame) -> pl.DataFrame:
    """Return a row for each distinct form, and one with `is_search` for each target of a GET form.

    A form with no action is one form on all pages that repeat it, but submits to each of them.
    """
    rows = []
    with_forms = pages.filter(pl.col("forms").list.len() > 0).select("site", "forms", *_PAGE)
    for site, sources, url, *place in with_forms.iter_rows():
        here: dict[tuple[str, int], tuple[Form, str]] = {}
        for source in sources:
            written, shape = _read(source)
            form, own = (
                written.on_page(*place),
                not written.action or written.action.startswith("#"),
            )
            here.setdefault(("" if own else form.endpoint, shape), (form, source))
        for (endpoint, shape), (form, source) in here.items():
            rows.append((False, site, endpoint, shape, url, *place, source))
            if form.method == "GET" and form.fields:
                rows.append((True, site, form.endpoint, shape, url, *place, source))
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
