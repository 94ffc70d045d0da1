"""Read the researcher's table that puts sites into groups, such as owners or sectors."""

import re
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from webstemma.core.errors import UserError
from webstemma.core.storage.tabular import HEAD_LINES, find_columns, load_table
from webstemma.core.urls import site_named

_SITE_HEADINGS = ["sites", "host", "hostname", "domain", "url", "website"]


def read_site_groups(file: Path, group: str, other_headings: Sequence[str]) -> pl.DataFrame:
    """Each `site` and its group. Case, spaces and a last full stop do not tell groups apart."""
    headings = {"site": _SITE_HEADINGS, group: other_headings}
    rows = load_table(file, headings, header="optional")
    # A header with one heading that we do not know is no site in a group of that name.
    top = rows.head(HEAD_LINES).drop_nulls().filter(~pl.col("site").str.contains(r"\."))
    headers = [line for line, *cells in top.iter_rows() if find_columns(cells, headings, file)]
    rows = rows.filter(~pl.col("line").is_in(headers))
    spelled = pl.col(group).str.replace_all(r"\s+", " ").str.normalize("NFC")
    rows = rows.with_columns(
        spelled, typed="site", site=rows["site"].map_elements(site_named, pl.String)
    )
    plain = spelled.str.normalize("NFKC").str.to_lowercase().str.strip_chars_end(".\0")
    rows = rows.with_columns(pl.first(group).over(plain))
    # A row without a group may be a title or a note. If it names a site, that is in no group.
    rows = rows.drop_nulls(group)
    if rows.is_empty():
        raise UserError(
            f"{file} puts no site under any {group}. It needs the columns site and {group}"
        )
    known: dict[str, tuple[str, int]] = {}
    for line, typed, site, name in rows.select("line", "typed", "site", group).iter_rows():
        if not site or not re.fullmatch(r"[\w.:\[\]-]+", site):
            raise UserError(
                f"{file}, line {line}: {typed or ''!r} is not a site. Give a host such as "
                f"example.org, under a header with the columns site and {group}"
            )
        first, first_line = known.setdefault(site, (name, line))
        if first != name:
            raise UserError(
                f"{file}, line {line}: {site} is in {name!r}, but in {first!r} on line "
                f"{first_line}. Keep one"
            )
    return rows.select("site", group).unique(maintain_order=True)
