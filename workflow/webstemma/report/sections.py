"""One section for each entry of the stages' captions."""

import math
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from webstemma.core.output.exhibits import Exhibit, catalogue, exhibits
from webstemma.core.output.formatting import printed
from webstemma.core.output.tables import scan_table
from webstemma.core.settings import FigureStyle
from webstemma.report.exhibits import ROWS, Shown, laid_out, show_figure, show_table


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    needs: str
    terms: dict[str, str]
    exhibits: list[Shown]


def sections(results: Path, style: FigureStyle, more: list[Exhibit]) -> list[Section]:
    """Build each section from those of its exhibits that have a file.

    An exhibit that the config does not ask for has none, because a run clears it from the results.
    """
    found, numbers = [], Counter[str]()
    for name, entry in sorted(catalogue().items(), key=lambda item: item[1].get("rank", math.inf)):
        figures, tables = [], []
        for exhibit in [*exhibits(name).values(), *(one for one in more if one.stage == name)]:
            stem = f"{exhibit.kind}/{exhibit.name}"
            if exhibit.kind == "tables" and (results / f"{stem}.csv").is_file():
                table = printed(exhibit, scan_table(results, exhibit.name), ROWS)
                tables.append(show_table(exhibit, table, stem))
            elif exhibit.kind == "figures" and (results / f"{stem}.{style.formats[0]}").is_file():
                figures.append(show_figure(results, exhibit, style))
        figures.sort(key=lambda figure: figure.wide)
        shown = laid_out(figures, numbers) + laid_out(tables, numbers)
        needs, terms = entry.get("needs", ""), entry.get("terms", {})
        found.append(Section(name, entry["title"], needs, terms, shown))
    return found
