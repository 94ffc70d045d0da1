"""What the report's page of a site shows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from webstemma.core.output.exhibits import Exhibit, exhibits
from webstemma.core.output.formatting import cell
from webstemma.core.output.tables import ours, scan_table
from webstemma.core.output.wording import count
from webstemma.core.storage.store import Study
from webstemma.survey.comparing.featured import file_name
from webstemma.survey.schemas import FEATURED

_KEY_DATA = ("survey_volume", "survey_density")
_WORDS = ("survey_topics", "survey_distinctive_words", "survey_trends")
_OTHERS = ("survey_redesigns", "survey_outside_sites")


@dataclass(frozen=True)
class Excerpt:
    """A table or a figure on a site's page."""

    exhibit: Exhibit
    rows: pl.DataFrame | None = None
    """The site's rows of the table, as they go into its CSV file."""
    printed: pl.DataFrame | None = None
    """The same rows as the page shows them. A figure has neither."""


@dataclass(frozen=True)
class SitePage:
    site: str
    name: str
    """The name of the page's file."""
    excerpts: Sequence[Excerpt]
    summary: str
    """The sentence at the top of the site's page, which says how the site changed."""


def what_changed(change: dict[str, Any]) -> str:
    return (
        "; ".join(change["moved"].split("; ")[:3]) or "no measure changed by as much as a quarter"
    )


def _summary(sizes: pl.DataFrame | None, changes: pl.DataFrame | None) -> str:
    """Say how one site changed, from its rows of the key data and of the ranked changes."""
    if sizes is None or changes is None:
        return "This site is in only one snapshot, so it cannot be seen to change."
    # The last two rows are the mean and the deviation.
    first, *_, last = sizes["snapshot", "pages"][:-2].rows()
    sentence = (
        f"It had {count(int(first[1]), 'page')} in {first[0]} and {last[1]:,.0f} in {last[0]}"
    )
    if not (top := changes.row(0, named=True))["score"]:
        return f"{sentence}, and did not change."
    return f"{sentence}, and changed most from {top['old']} to {top['new']}: {what_changed(top)}."


def sites_with_pages(study: Study, most: int) -> dict[str, str | None]:
    """Map each featured site to the name of its map, and then the largest of the others to None."""
    maps = dict(study.scan(FEATURED).sort("rank").select("site", "map").collect().iter_rows())
    sites = ours(scan_table(study.results, _KEY_DATA[0])).select("site").unique(maintain_order=True)
    chosen = dict.fromkeys([*maps, *sites.head(most).collect()["site"]])
    return {site: maps.get(site) for site in list(chosen)[: max(most, len(maps))]}


def site_pages(study: Study, most: int) -> Iterator[SitePage]:
    chosen, catalogue = sites_with_pages(study, most), exhibits("survey")
    tables = {
        name: ours(scan_table(study.results, name))
        .filter(pl.col("site").is_in(list(chosen)))
        .drop("source", strict=False)
        .collect()
        .partition_by("site", as_dict=True)
        for name in (*_KEY_DATA, *_WORDS, *_OTHERS)
    }
    for site, maps in chosen.items():
        excerpts = []
        if maps:
            strip = replace(catalogue["survey_cybergeo"], name=maps, title=f"Maps of {site}")
            excerpts.append(Excerpt(strip))
        for name, table in tables.items():
            if (rows := table.get((site,))) is not None:
                exhibit = replace(catalogue[name], title=f"{catalogue[name].title}: {site}")
                excerpts.append(_excerpt(exhibit, rows))
        sizes, changes = (tables[name].get((site,)) for name in (_KEY_DATA[0], _OTHERS[0]))
        yield SitePage(site, file_name(site), excerpts, _summary(sizes, changes))


def _excerpt(exhibit: Exhibit, rows: pl.DataFrame) -> Excerpt:
    if exhibit.name in _WORDS:  # Word lists are shown as one line of words for each snapshot.
        by = [column for column in ("snapshot", "old", "new", "kind") if column in rows.columns]
        lines = rows.group_by(by, maintain_order=True).agg(words=pl.col("topic").str.join(", "))
        caption = f"Strongest first; the CSV file has the counts. {exhibit.caption}"
        return Excerpt(replace(exhibit, caption=caption, headings={}), rows, lines)
    # Measures are shown as in the paper, with a column for each snapshot.
    if exhibit.name in _KEY_DATA:
        measures = rows.drop("site", "snapshot")
        names = [exhibit.heading(column) for column in measures.columns]
        # The columns are numbered, since a snapshot's name could clash with `measure`.
        columns = {str(n): list(map(cell, values)) for n, values in enumerate(measures.iter_rows())}
        headings = dict(zip(columns, rows["snapshot"], strict=True))
        turned = pl.DataFrame({"measure": names, **columns})
        return Excerpt(replace(exhibit, headings=headings), rows, turned)
    return Excerpt(exhibit, rows, rows.drop("site"))
