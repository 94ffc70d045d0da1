"""The look that all figures share, and saving them."""

import io
import itertools
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import matplotlib as mpl
import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.typing import ColorType

from webstemma.core.output.exhibits import SYNTHETIC
from webstemma.core.output.fonts import embed_outlines_only, make_drawable
from webstemma.core.output.tables import exact_file
from webstemma.core.settings import FigureStyle
from webstemma.core.storage.files import write_whole
from webstemma.core.storage.store import Study

Item = TypeVar("Item")

# Dates are left out, so that redrawing a figure gives the same bytes.
_SAVING: dict[str, dict[str, Any]] = {
    "pdf": {"metadata": {"CreationDate": None}},
    "svg": {"metadata": {"Date": None}},
    "png": {"pil_kwargs": {"compress_level": 3}},  # The default is much slower, and gains little.
}

# These are seaborn's "paper" context, "ticks" style and "colorblind" palette. Importing seaborn for
# them would take longer than most jobs take to draw.
_THEME: dict[Any, Any] = {
    **dict.fromkeys(("text.color", "axes.labelcolor", "axes.edgecolor"), "0.15"),
    **dict.fromkeys(("axes.spines.top", "axes.spines.right", "legend.frameon"), False),
    "axes.axisbelow": True,
    "axes.linewidth": 1,
    "axes.titley": 1,  # A fixed place for the title saves measuring all ticks at every drawing.
    "font.sans-serif": ["Arial", "DejaVu Sans", "Liberation Sans", "sans-serif"],
    "lines.linewidth": 1.2,
    "lines.markersize": 4.8,
    "lines.solid_capstyle": "round",
    "patch.edgecolor": "w",
    "patch.force_edgecolor": True,
    "patch.linewidth": 0.8,
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "svg.hashsalt": "webstemma",
    "text.parse_math": False,  # a $ in a site's name is text
}
_TICKS = {
    "color": "0.15",
    "major.width": 1,
    "minor.width": 0.8,
    "major.size": 4.8,
    "minor.size": 3.2,
}
_COLORBLIND = (
    *("#0173B2", "#DE8F05", "#029E73", "#D55E00", "#CC78BC"),
    *("#CA9161", "#FBAFE4", "#949494", "#ECE133", "#56B4E9"),
)


@dataclass(frozen=True)
class Canvas:
    """Makes figures in the study's style, and saves them in each configured format."""

    study: Study
    style: FigureStyle
    synthetic: bool

    def __post_init__(self) -> None:
        size = self.style.font_size
        if "pdf" in self.style.formats:
            embed_outlines_only()
        mpl.rcParams.update(_THEME)
        mpl.rc("font", family=self.style.font, size=size)
        mpl.rc("axes", labelsize=size, titlesize=size, prop_cycle=cycler("color", self.colors()))
        mpl.rc("xtick", labelsize=size - 1, **_TICKS)
        mpl.rc("ytick", labelsize=size - 1, **_TICKS)
        mpl.rc("legend", fontsize=size - 1, title_fontsize=size - 1)

    def colors(self, count: int | None = None) -> list[ColorType]:
        """Return `count` colours of the palette, or by default its usual number."""
        if self.style.palette == "colorblind":
            return list(itertools.islice(itertools.cycle(_COLORBLIND), count or len(_COLORBLIND)))
        places = np.linspace(0, 1, (count or 6) + 2)[1:-1]  # the ends are too dark and too pale
        return list(map(tuple, mpl.colormaps[self.style.palette](places)))

    def table(self, name: str) -> pl.DataFrame:
        """Read a table that `TableWriter` wrote, so that redrawing a figure recomputes nothing."""
        return pl.read_parquet(
            self.study.declared(exact_file(self.study.results, name)), glob=False
        )

    def figure(self, aspect: float = 0.7, columns: int = 1) -> Figure:
        """Return a figure as wide as one or two columns of a paper, and `aspect` times as high."""
        width = self.style.width * (1 if columns == 1 else 2.06)
        figure = Figure((width, width * aspect), self.style.dpi, layout="constrained")
        # With one canvas, the layout and the PNG share their text measurements.
        FigureCanvasAgg(figure)
        return figure

    def save(self, name: str, figure: Figure, note: str = "") -> None:
        romanized = "Some labels are romanized." * make_drawable(figure, self.style.font)
        if notes := list(filter(None, [note, romanized, SYNTHETIC * self.synthetic])):
            size = self.style.font_size - 2
            figure.supxlabel("\n".join(notes), x=0.99, ha="right", size=size, color="0.4")
        # While a figure has a layout engine, even "none", each format draws it twice.
        if layout := figure.get_layout_engine():
            layout.execute(figure)
            figure.set_layout_engine(None)
        for suffix in self.style.formats:
            picture = io.BytesIO()
            figure.savefig(picture, format=suffix, dpi=self.style.dpi, **_SAVING[suffix])
            write_whole(self.study.results / "figures" / f"{name}.{suffix}", picture.getvalue())


def hide_axis(axes: Axes) -> None:
    """Hide the axes and remove their ticks, which Matplotlib would otherwise still measure."""
    axes.set_axis_off()
    axes.set(xticks=[], yticks=[])


def say_empty(axes: Axes, reason: str, keep_axes: bool = False) -> None:
    """Print the reason in place of a plot that has no data.

    Set `keep_axes` if neighbouring plots share this one's axis labels.
    """
    axes.axison = keep_axes
    inches = axes.get_position().width * axes.figure.bbox.width / axes.figure.dpi
    lines = textwrap.fill(reason, max(12, int(inches * 130 / mpl.rcParams["font.size"])))
    axes.text(0.5, 0.5, lines, ha="center", va="center", transform=axes.transAxes)


def mark_missing_bars(axes: Axes, places: Iterable[float], values: Iterable[float | None]) -> None:
    """Mark each empty horizontal bar with 0 or a cross, to tell zero from missing data."""
    for place, value in zip(places, values, strict=True):
        if not value:
            axes.text(0, place, " 0" if value == 0 else " ×", va="center", c="0.4", size="x-small")


def spread(items: Sequence[Item], most: int) -> list[Item]:
    """Pick at most `most` items at even steps, including the first and the last."""
    places = np.linspace(0, len(items) - 1, min(most, len(items))).round()
    return [items[int(place)] for place in places]


def thinned(snapshots: Sequence[str], most: int) -> tuple[list[str], str]:
    """Return the snapshots that a figure has room for, and a note if some were left out."""
    note = f"{most} of {len(snapshots)} snapshots are drawn, at even steps."
    return spread(snapshots, most), note * (len(snapshots) > most)


def short(name: str, longest: int = 28) -> str:
    """Shorten a long name by replacing its middle with an ellipsis."""
    half = longest // 2
    return name if len(name) <= longest else f"{name[:half]}…{name[1 - half :]}"


def over_time(axes: Axes, snapshots: Sequence[str], series: Mapping[str, pl.Series]) -> None:
    """Draw a line for each series, for studies with too many snapshots to draw bars."""
    for (label, values), marker in zip(series.items(), itertools.cycle("os^v")):
        axes.plot(values.cast(pl.Float64).to_numpy(), marker=marker, ms=2, lw=0.8, label=label)
    places = spread(range(len(snapshots)), 4)
    labels = [short(snapshots[place], 14) for place in places]
    axes.set_xticks(places, labels, rotation=30, ha="right", rotation_mode="anchor")
    axes.set_ylim(bottom=0)
