"""What the survey tells the report, and a page for each site."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import polars as pl

from webstemma.core.output.exhibits import Exhibit, exhibits
from webstemma.core.output.findings import Answer, Contributions, Excerpt, Method, Results, SitePage
from webstemma.core.output.formatting import cell
from webstemma.core.output.wording import count
from webstemma.core.storage.store import row_count
from webstemma.survey.comparing.featured import file_name
from webstemma.survey.schemas import FEATURED

_KEY_DATA = ("survey_volume", "survey_density")
_WORDS = ("survey_topics", "survey_distinctive_words", "survey_trends")
_OTHERS = ("survey_redesigns", "survey_outside_sites")


def contribute(results: Results) -> Contributions:
    sentence = "No site is in two snapshots, so none can be seen to change."
    for top in results.scan("survey_redesigns").head(1).collect().to_dicts():
        sentence = "No site changed."
        if top["score"]:
            sentence = "The site that changed most was {site}, from {old} to {new}".format_map(top)
            sentence += f": {_what_changed(top)}."
    sites = results.scan(_KEY_DATA[0]).select("site").unique(maintain_order=True).collect()["site"]
    pages = list(_pages(results, sites))
    sentence += f" Of {count(len(sites), 'site')}, the {len(pages):,} below have a page." * (
        len(pages) < len(sites)
    )
    yield Answer("survey", sentence)
    yield from pages
    text = (
        "We measured the size, links and vocabulary of each site in each snapshot, after Fagrell "
        "and Sørensen [@fagrell1999]."
    )
    if mapped := row_count(results.study.scan(FEATURED)):
        text += f" We mapped the pages of {count(mapped, 'site')}."
    if results.config["survey"]["sectors"]:
        tests = results.table("survey_sector_tests").drop_nulls("p_holm")
        clear = len(tests.filter(pl.col("p_holm") < 0.05))
        yield Answer(
            "sectors",
            f"Of {count(len(tests), 'test')}, {clear or 'none'} found that a measure depends on a "
            "site's sector or size (p below 0.05, corrected for the number of tests).",
        )
        text += (
            " We tested the measures against sector and size by chi-square, with Holm's correction."
        )
    yield Method(text)


def _what_changed(change: dict[str, Any]) -> str:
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
    return f"{sentence}, and changed most from {top['old']} to {top['new']}: {_what_changed(top)}."


def _pages(results: Results, sites: pl.Series) -> Iterator[SitePage]:
    """Yield a report page for each featured site, and then for the largest of the others."""
    most, catalogue = results.config["report"]["sites"], exhibits("survey")
    featured = results.study.scan(FEATURED).sort("rank").select("site", "map")
    maps = dict(featured.collect().iter_rows())
    chosen = list(dict.fromkeys([*maps, *sites.head(most)]))[: max(most, len(maps))]
    tables = {
        name: results.scan(name)
        .filter(pl.col("site").is_in(chosen))
        .collect()
        .partition_by("site", as_dict=True)
        for name in (*_KEY_DATA, *_WORDS, *_OTHERS)
    }
    for site in chosen:
        excerpts = []
        if site in maps:
            strip = replace(catalogue["survey_cybergeo"], name=maps[site], title=f"Maps of {site}")
            excerpts.append(Excerpt(strip))
        for name, table in tables.items():
            if (rows := table.get((site,))) is not None:
                exhibit = replace(catalogue[name], title=f"{catalogue[name].title}: {site}")
                excerpts.append(_excerpt(exhibit, rows.drop("source", strict=False)))
        sizes, changes = (tables[name].get((site,)) for name in (_KEY_DATA[0], _OTHERS[0]))
        yield SitePage("survey", site, file_name(site), excerpts, _summary(sizes, changes))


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
