"""A site's CyberGeo maps, side by side across time."""

import math
from typing import Any

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection
from matplotlib.figure import Figure
from matplotlib.patheffects import Normal

from webstemma.core.hashing import stable_hash
from webstemma.core.output.figures import Canvas, hide_axis, short, thinned
from webstemma.core.output.wording import count
from webstemma.survey.comparing.equality import Matrix

MOST_DISCS = 20_000
"""The most discs in a map. A larger site is drawn from one sample of its URLs in every snapshot."""
VECTOR_DISCS = 1_000
"""With more discs than this a PDF is slow to write and to open, so they are drawn as an image."""
MOST_RINGS = 10
MAPS_IN_A_ROW, MOST_MAPS = 5, 15
# Outlines are blue, so that a crowd of white discs is not taken for a grey one.
_GROUND, _RING, _EDGE = "#dfeaf4", "#b4c8da", "#4d8fcb"
_REACH, _LARGEST_DISC = 1.2, 0.12
"""The radii of a map's background and of its largest disc, where the outermost ring's is 1."""


def _circles(axes: Axes, radii: Matrix, centres: Matrix, **look: Any) -> None:
    place: dict[str, Any] = {"units": "xy", "offsets": centres, "offset_transform": axes.transData}
    axes.add_collection(EllipseCollection(2 * radii, 2 * radii, 0, **place, **look), autolim=False)


def _maps(
    axes: Axes, discs: pl.DataFrame, snapshots: list[str], centres: Matrix, steps: int
) -> None:
    rings = min(MOST_RINGS, max(3, discs.select(pl.max("ring")).item() or 0))
    _circles(axes, np.array([_REACH]), centres, facecolor=_GROUND, edgecolor="none")
    radii = np.tile(np.arange(1, rings + 1) / rings, len(centres))
    _circles(axes, radii, centres.repeat(rings, 0), facecolor="none", edgecolor=_RING, lw=0.4)

    # Discs are spread across the ring's width, or the pages of a large folder would hide each
    # other.
    across = stable_hash(pl.col("angle").cast(pl.String)) % 1001 / 2000 - 0.25
    radius = (pl.col("ring").clip(1, rings) + across) / rings
    angle = pl.col("angle").radians()
    offsets = discs.select(x=radius * angle.sin(), y=radius * angle.cos()).to_numpy()
    shades = 1 - 0.9 * discs["unchanged"].to_numpy() / max(1, steps)
    _circles(
        axes,
        _LARGEST_DISC * np.sqrt(discs["size"].to_numpy()),
        offsets + centres[discs["snapshot"].cast(pl.Enum(snapshots)).to_physical().to_numpy()],
        facecolor=shades[:, None].repeat(3, 1),
        edgecolor=_EDGE,
        linewidth=0.2,
        rasterized=len(discs) > VECTOR_DISCS,
    )


def draw_strip(canvas: Canvas, site: str, discs: pl.DataFrame, snapshots: list[str]) -> Figure:
    """Draw a site's maps side by side. They share one pair of axes, which is quick to draw."""
    steps, (snapshots, note) = len(snapshots) - 1, thinned(snapshots, MOST_MAPS)
    discs = discs.filter(pl.col("snapshot").is_in(snapshots))
    sizes = dict(discs["snapshot"].value_counts().iter_rows())
    one_in = math.ceil(max(sizes.values(), default=1) / MOST_DISCS)
    largest = discs.select(pl.max("bytes")).item() or 1
    discs = (
        discs.filter(stable_hash(pl.col("url")) % one_in == 0)
        .with_columns(size=pl.col("bytes") / largest)
        .sort(-pl.col("bytes"), "url", "snapshot")  # small discs on top
    )

    figure = canvas.figure(columns=2)
    figure.set_layout_engine(None)
    columns, cell = max(3, min(MAPS_IN_A_ROW, len(snapshots))), 2 * _REACH + 0.1
    inch = columns * cell / figure.get_figwidth()
    line = 1.7 * canvas.style.font_size / 72 * inch
    row, column = np.divmod(np.arange(len(snapshots)), columns)
    column = column + max(0, columns - len(snapshots)) / 2
    centres = np.column_stack(((column + 0.5) * cell, -2.2 * line - cell / 2 - row * (cell + line)))
    bottom = centres[-1, 1] - cell / 2
    height = 2 * line - bottom
    figure.set_figheight(height / inch)
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, columns * cell), ylim=(-height, 0))
    hide_axis(axes)
    _maps(axes, discs, snapshots, centres, steps)

    def write(x: float, y: float, text: str, **look: Any) -> None:
        # Text is drawn as outlines, since embedding a font in a PDF takes longer than all the rest.
        axes.text(x, y, text, ha="center", va="center", path_effects=[Normal()], **look)

    write(columns * cell / 2, -0.6 * line, short(site, 60), weight="bold")
    for snapshot, (x, y) in zip(snapshots, centres, strict=True):
        pages = sizes.get(snapshot, 0)
        told = count(pages, "page") if pages else "no pages"
        write(x, y + (cell + line) / 2, f"{short(snapshot, 10 if columns > 3 else 20)}: {told}")
    key = (
        "White: new or changed. Darker: unchanged for longer. Rings: directory depth.\n"
        f"Disc area: page size, up to {largest / 1000:,.0f} kB. Redirects are left out."
    )
    key += f" One page in {one_in} is drawn." if one_in > 1 else ""
    key += f" {note}" if note else ""
    write(columns * cell / 2, bottom - line, key, size=canvas.style.font_size - 1, color="0.25")
    return figure
