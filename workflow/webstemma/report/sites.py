"""A site's page shows its own rows, and links to files that hold only those."""

from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import polars as pl

from webstemma.core.output.exhibits import exhibits
from webstemma.core.output.formatting import printed
from webstemma.core.output.latex import typeset
from webstemma.core.output.sharing import Redactor
from webstemma.core.output.tables import csvs_for
from webstemma.core.settings import FigureStyle
from webstemma.core.storage.store import Study
from webstemma.report.exhibits import Shown, laid_out, show_figure, show_table
from webstemma.report.explorer.embed_passages import HeldPassages
from webstemma.report.rendering import template_environment
from webstemma.survey.site_pages import Excerpt, SitePage, site_pages

ROWS = 500


def write_sites(study: Study, most: int, style: FigureStyle, synthetic: bool) -> None:
    pages = list(map(Redactor(study.results), site_pages(study, most)))
    environment = template_environment()
    has_explorer = bool(HeldPassages.read(study).embedded)
    environment.globals.update(synthetic=synthetic, has_explorer=has_explorer)
    template = environment.get_template("site.html")
    with study.replacing(study.results / "report" / "sites") as folder:
        for page in pages:
            (folder / page.name).mkdir()
            shown = [_shown(study, folder, page, one, style, synthetic) for one in page.excerpts]
            text = template.render(page=page, exhibits=laid_out(shown, Counter()))
            (folder / f"{page.name}.html").write_bytes(text.encode())
        _write_csv_files(folder, pages, synthetic)


def _shown(
    study: Study,
    folder: Path,
    page: SitePage,
    excerpt: Excerpt,
    style: FigureStyle,
    synthetic: bool,
) -> Shown:
    """Return an excerpt as the site's page shows it, and write a table's LaTeX file."""
    exhibit, stem = excerpt.exhibit, f"{page.name}/{excerpt.exhibit.name}"
    if excerpt.printed is None:
        return show_figure(study.results, exhibit, style)
    table = printed(exhibit, excerpt.printed, ROWS)
    # A paper may include the study's table and several sites', so each needs its own label.
    labelled = replace(exhibit, name=f"{exhibit.name}-{page.name}")
    (folder / f"{stem}.tex").write_bytes(typeset(labelled, table, synthetic).encode())
    return show_table(exhibit, table, f"report/sites/{stem}")


def _write_csv_files(folder: Path, pages: list[SitePage], synthetic: bool) -> None:
    tables = defaultdict[str, dict[str, pl.DataFrame]](dict)
    for page in pages:
        for excerpt in page.excerpts:
            if excerpt.rows is not None:
                tables[excerpt.exhibit.name][page.name] = excerpt.rows
    for name, by_page in tables.items():
        texts = csvs_for(exhibits("survey")[name], list(by_page.values()), synthetic)
        for page_name, text in zip(by_page, texts, strict=True):
            (folder / page_name / f"{name}.csv").write_bytes(text.encode())
