"""A site's page shows its own rows, and links to files that hold only those."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from webstemma.core.output.findings import Results, SitePage
from webstemma.core.output.formatting import printed
from webstemma.core.output.latex import latex
from webstemma.core.output.tables import csv_for
from webstemma.core.settings import FigureStyle
from webstemma.core.storage.files import write_whole
from webstemma.report.exhibits import Shown, laid_out, show_figure, show_table

ROWS = 500


def site_exhibits(
    results: Results, page: SitePage, style: FigureStyle, folder: Path
) -> list[Shown]:
    """Return the exhibits of a site's page, and write their files into the report's folder."""
    shown = []
    for excerpt in page.excerpts:
        exhibit, rows = excerpt.exhibit, excerpt.rows
        if rows is None:
            shown.append(show_figure(results.study.results, exhibit, style))
            continue
        stem = f"sites/{page.name}/{exhibit.name}"
        read = rows if excerpt.printed is None else excerpt.printed
        write_whole(folder / f"{stem}.csv", csv_for(exhibit, rows, results.synthetic))
        # A paper may include the study's table and several sites', so each needs its own label.
        labelled = replace(exhibit, name=f"{exhibit.name}-{page.name}")
        write_whole(folder / f"{stem}.tex", latex(labelled, read, results.synthetic))
        shown.append(show_table(exhibit, printed(exhibit, read, ROWS), f"report/{stem}"))
    return laid_out(shown, Counter())
