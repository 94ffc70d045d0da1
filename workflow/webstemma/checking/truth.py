"""Read the true pairs or groups that a study names, and find their documents in it."""

from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import polars as pl

from webstemma.core import urls
from webstemma.core.errors import UserError
from webstemma.core.storage.tabular import read_table

_SUFFIXES = ("_url", "", "_id")
_PAIR_HEADINGS = {
    "child": [f"{side}{end}" for side in ("child", "copy", "target") for end in _SUFFIXES],
    "parent": [f"{side}{end}" for side in ("parent", "source", "original") for end in _SUFFIXES],
    "label": ["related", "match"],
}
_GROUP_HEADINGS = {
    "url": ["uri", "link", "address", "id", "document", "document_id"],
    "group": ["group_id", "cluster", "cluster_id", "family"],
}
_DENIAL = r"(?i)^(?:no|n|false|f|0|0[.,]0|unrelated|negative|nd|no[nt]?[ _-].+)$"
"""A label that says the pair is no copy. Corpora of news reuse write ND for "not derived"."""
_MISSING = r"^(?:NA|N/A|NaN|nan|NULL|null|None|#N/A|#[A-Z/0]+[!?])$"
"""How R, pandas and spreadsheets write a missing value."""
_ID = r"^http://[^/]+\.invalid/(.+)"
"""The URL that a document with an id and no address is given."""


class Truth(NamedTuple):
    rows: pl.DataFrame
    """With each document as its `page_key`."""
    left_out: pl.DataFrame
    """The `file`, `line`, `document` and `reason` of each name that could not be used."""


def read_pairs(file: str) -> pl.DataFrame:
    """Return each `line` with its `child` and `parent`. A child without a source has no parent."""
    rows = _read(file, _PAIR_HEADINGS, ["child", "parent"])
    if len(lacking := rows.filter(pl.col("child").is_null())):
        raise UserError(f"{file}, line {lacking['line'][0]}: the child is empty. Fill it in")
    is_denied = pl.col("label").str.contains(_DENIAL).fill_null(False)
    return rows.select("line", "child", parent=pl.when(~is_denied).then("parent"))


def true_pairs(file: str, documents: pl.LazyFrame) -> Truth:
    rows, left_out = _identified(file, read_pairs(file), ["child", "parent"], documents)
    if len(own := rows.filter(pl.col("child") == pl.col("parent"))):
        raise UserError(
            f"{file}, line {own['line'][0]}: the child and the parent are one page. Remove the row"
        )
    return Truth(rows.select("child", "parent").unique(maintain_order=True), left_out)


def read_groups(file: str) -> pl.DataFrame:
    """Return each `line` with its `document` and `group`."""
    rows = _read(file, _GROUP_HEADINGS, ["url", "group"]).rename({"url": "document"})
    for column, fix in (("document", "Fill it in"), ("group", "If it has none, give it its own")):
        if len(lacking := rows.filter(pl.col(column).is_null())):
            raise UserError(f"{file}, line {lacking['line'][0]}: the {column} is empty. {fix}")
    # A spreadsheet may write one whole number as 2 in some rows, and as 2.0 in others.
    group = pl.col("group").str.normalize("NFKC").str.to_lowercase()
    return rows.with_columns(group.str.replace(r"^(\d+)[.,]0+$", "$1"))


def true_groups(file: str, documents: pl.LazyFrame) -> Truth:
    rows, left_out = _identified(file, read_groups(file), ["document"], documents)
    rows = rows.unique(["document", "group"], keep="first", maintain_order=True)
    if len(again := rows.filter(~pl.col("document").is_first_distinct())):
        first = rows.filter(document=again["document"][0])["line"][0]
        raise UserError(
            f"{file}, line {again['line'][0]}: line {first} puts this document in another group. "
            "Keep one"
        )
    return Truth(rows.select("document", "group"), left_out)


def _read(file: str, headings: dict[str, list[str]], required: list[str]) -> pl.DataFrame:
    empty = pl.DataFrame(schema={"line": pl.Int64} | dict.fromkeys(headings, pl.String))
    blocks = read_table(Path(file).expanduser(), headings, required, multiline=True)
    if (rows := pl.concat([empty, *blocks], how="diagonal").sort("line")).is_empty():
        raise UserError(f"{file} has no rows. Fill it in, or take it out of the config")
    cells = pl.col(headings)
    return rows.with_columns(pl.when(~cells.str.contains(_MISSING)).then(cells))


def _identified(
    file: str, rows: pl.DataFrame, columns: list[str], documents: pl.LazyFrame
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return the rows whose documents are all in the study, and the names that are not."""
    named = pl.concat(rows.select("line", document=column) for column in columns).drop_nulls()
    pages = _pages(named["document"].unique(), documents)
    known = pages.filter(pl.col("document").is_unique())
    is_repeated = pl.col("document").is_in(pages["document"].implode())
    reason = pl.when(is_repeated).then(pl.lit("several documents have this id"))
    left_out = (
        named.join(known, on="document", how="anti")
        .sort("line", "document")
        .select(pl.lit(file).alias("file"), "line", "document")
        .with_columns(reason=reason.otherwise(pl.lit("not in the study")))
    )
    page = pl.col(columns).replace(known["document"], known["page"])
    return rows.filter(~pl.col("line").is_in(left_out["line"].implode())).with_columns(
        page
    ), left_out


def _pages(names: pl.Series, documents: pl.LazyFrame) -> pl.DataFrame:
    """Return each `page` that a `document` may mean, as a URL in any spelling or as an id."""
    whole = [name if "://" in name else f"http://{name}" for name in names]
    spellings = pl.Series([*whole, *map(urls.address_of, whole)], dtype=pl.String)
    typed = pl.DataFrame({"document": pl.concat([names, names]), "url": spellings})
    typed = typed.select("document", page=urls.page_key(pl.col("url")))
    pages = documents.select("url", page=urls.page_key(pl.col("url")))
    by_url = pages.join(typed.lazy(), on="page").select("document", "page")
    name = pl.col("url").str.extract(_ID).map_elements(unquote, pl.String)
    by_id = pages.select(document=name, page="page").filter(
        pl.col("document").is_in(names.implode())
    )
    return pl.concat([by_url, by_id]).unique().collect(engine="streaming")
