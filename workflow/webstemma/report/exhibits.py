"""Tables and figures as a page shows them, from the files that their stages wrote."""

import base64
import io
import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

from webstemma.core.output.exhibits import Exhibit
from webstemma.core.output.formatting import Printed
from webstemma.core.settings import FigureStyle

ROWS = 60
_HALF_WIDTH, _PIXELS_AN_INCH = 52, 132


@dataclass(frozen=True)
class Image:
    uri: str
    width: int


@dataclass(frozen=True)
class Shown:
    exhibit: Exhibit
    files: dict[str, str]
    """The path of each download under the results folder, by the label of its link."""
    wide: bool
    table: Printed | None = None
    image: Image | None = None
    number: str = ""

    @property
    def anchor(self) -> str:
        # A query's table and figure have the same name, so the figure's anchor gets a suffix.
        name = self.exhibit.name
        return f"{name}-figure" if self.image and "/" in name else name


def show_table(exhibit: Exhibit, table: Printed, stem: str) -> Shown:
    wide = table.width > _HALF_WIDTH or any(column.wraps for column in table.columns)
    return Shown(exhibit, {"CSV": f"{stem}.csv", "LaTeX": f"{stem}.tex"}, wide, table=table)


def show_figure(results: Path, exhibit: Exhibit, style: FigureStyle) -> Shown:
    files = {suffix.upper(): f"figures/{exhibit.name}.{suffix}" for suffix in style.formats}
    image = _image(results / "figures" / exhibit.name, style.formats, style.dpi)
    return Shown(exhibit, files, image.width > 4.5 * _PIXELS_AN_INCH, image=image)


def laid_out(shown: list[Shown], numbers: Counter[str]) -> list[Shown]:
    """Number the exhibits on from `numbers`, and pair up narrow ones.

    A lone one gets a whole row.
    """
    rows: list[list[Shown]] = []
    for one in shown:
        numbers[kind := "Table" if one.table else "Figure"] += 1
        last, one = rows[-1] if rows else [], replace(one, number=f"{kind} {numbers[kind]}")
        if len(last) == 1 and not last[0].wide and not one.wide:
            last.append(one)
        else:
            rows.append([one])
    return [replace(one, wide=len(row) == 1) for row in rows for one in row]


def _image(stem: Path, formats: Collection[str], dpi: int) -> Image:
    """Embed a figure's PNG or SVG, or else render its PDF, which browsers do not show as an
    image."""
    if "png" in formats:
        data, mime = Path(f"{stem}.png").read_bytes(), "png"
        inches = int.from_bytes(data[16:20]) / dpi
    elif "svg" in formats:
        data, mime = Path(f"{stem}.svg").read_bytes(), "svg+xml"
        inches = float(re.findall(rb'width="([\d.]+)pt"', data)[0]) / 72
    else:
        import pypdfium2  # few studies need it

        with pypdfium2.PdfDocument(Path(f"{stem}.pdf")) as document:
            document[0].render(scale=dpi / 72).to_pil().save(buffer := io.BytesIO(), "png")
            data, mime, inches = buffer.getvalue(), "png", document[0].get_width() / 72
    uri = f"data:image/{mime};base64,{base64.b64encode(data).decode()}"
    return Image(uri, round(inches * _PIXELS_AN_INCH))
