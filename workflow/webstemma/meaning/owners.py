"""Who owns a site: its registered domain, unless the researcher's table says otherwise."""

import re
from collections.abc import Sequence
from pathlib import Path

import polars as pl
from tldextract import TLDExtract

from webstemma.core.errors import UserError
from webstemma.core.storage.tabular import HEAD_LINES, find_columns, load_table
from webstemma.core.urls import site_named

_SITE_HEADINGS = ["sites", "host", "hostname", "domain", "url", "website"]
_OWNER_HEADINGS = ["owners", "group", "publisher", "company", "organisation", "organization"]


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


# The list that ships with the library: it asks no server, and so cannot change.
_split = TLDExtract(None, (), include_psl_private_domains=True)


class Owners:
    def __init__(self, file: str | None = None) -> None:
        """A site in the table stands for its subdomains too, unless they are listed themselves."""
        rows = read_site_groups(Path(file), "owner", _OWNER_HEADINGS).rows() if file else []
        self._listed: dict[str, str] = dict(rows)

    def _owner(self, site: str) -> str:
        labels = site.split(".")
        for start in range(len(labels)):
            if listed := self._listed.get(".".join(labels[start:])):
                return listed
        parts = _split(site)
        if parts.suffix or parts.ipv4 or parts.ipv6:
            return parts.top_domain_under_public_suffix or site
        return ".".join(labels[-2:])  # the list's rule for a top-level domain that it lacks

    def of(self, sites: pl.Series) -> pl.Series:
        owners = {site: self._owner(site) for site in sites.unique().drop_nulls()}
        return sites.replace(owners)

    def beside(self, pairs: pl.DataFrame) -> pl.DataFrame:
        """Adds the owners of `parent_site` and `child_site`, and whether they are the same."""
        parent, child = self.of(pairs["parent_site"]), self.of(pairs["child_site"])
        return pairs.with_columns(
            parent_owner=parent, child_owner=child, same_owner=parent == child
        )
