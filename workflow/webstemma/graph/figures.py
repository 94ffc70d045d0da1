"""The bow-ties, the log-log plots, and Figures 6 and 7 of the genealogy paper."""

import itertools

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import NullLocator
from matplotlib.transforms import Bbox

from webstemma.core.output.exhibits import plain
from webstemma.core.output.figures import (
    Canvas,
    mark_missing_bars,
    over_time,
    say_empty,
    short,
    thinned,
)
from webstemma.core.output.formatting import OURS
from webstemma.core.settings import FigureStyle
from webstemma.core.statistics.power_laws import PLAUSIBLE, TailFit, plot_tail
from webstemma.core.storage.store import Study
from webstemma.genealogy.schemas import SCOPES, TREE_COMPONENTS
from webstemma.graph import statistics
from webstemma.graph.bowtie_diagram import draw_bowtie
from webstemma.graph.schemas import REGIONS

MARKERS = "os^vDP<>"
MOST_BOWTIES, MOST_BARS = 6, 4


def _bowties(canvas: Canvas, snapshots: list[str]) -> Figure:
    table = canvas.table("bowtie_regions").filter(pl.col("snapshot").is_in(snapshots))
    figure = canvas.figure(0.02 + 0.17 * len(snapshots), columns=2)
    panels = figure.subplots(len(snapshots), 2, squeeze=False)
    palette = canvas.colors(10)
    colors = dict(zip(REGIONS, (palette[i] for i in (0, 1, 2, 3, 4, 5, 9, 7)), strict=True))
    drawn = []
    for row, axes in zip(table.iter_rows(named=True), panels.T.flat, strict=True):
        counts, title = {r: row[r] for r in REGIONS}, f"{short(row['snapshot'])}, {row['level']}s"
        if any(counts.values()):
            draw_bowtie(axes, counts, colors)
            drawn.append(axes)
            title += "" if row["giant_core"] else ": no giant core"
        else:
            say_empty(axes, "No pages.")
        axes.set_title(title, loc="left")
    if drawn:  # All panels get one scale, so that their areas can be compared.
        box = Bbox.union([axes.dataLim for axes in drawn]).padded(0.02)
        for axes in drawn:
            axes.set(xlim=box.intervalx, ylim=box.intervaly)
    return figure


def _distributions(canvas: Canvas, snapshots: list[str]) -> Figure:
    fits = canvas.table("power_laws").filter(source=OURS, verdict=PLAUSIBLE)
    figure = canvas.figure(0.3, columns=2)
    panels = dict(zip(statistics.DISTRIBUTIONS, figure.subplots(1, 4, sharey=True), strict=True))
    colors, keys = canvas.colors(len(snapshots)), []
    for snapshot, color, marker in zip(snapshots, colors, itertools.cycle(MARKERS)):
        keys.append(
            Line2D([], [], ls="", marker=marker, ms=4, color=color, label=short(snapshot, 16))
        )
        for name, values in statistics.distributions(canvas.study, snapshot):
            rows = fits.filter(snapshot=snapshot, distribution=name)
            rows = rows.select("values", "verdict", "exponent", "xmin", "tail")
            fit = TailFit(*rows.row(0)) if len(rows) else None
            plot_tail(
                panels[name], values, fit, None, color, statistics.DISTRIBUTIONS[name], marker
            )
    for name, axes in panels.items():
        axes.set(xlabel=name[0].upper() + name[1:])
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_minor_locator(NullLocator())
        if axes.lines:  # The axis extends to whole decades, so that it always has ticks to read.
            ends = np.log10(axes.dataLim.intervalx)
            axes.set_xlim(10 ** (np.floor(ends[0]) - 0.1), 10 ** (np.floor(ends[1]) + 1))
        else:
            say_empty(axes, f"No {name} above zero.")
    panels["SCC size"].set(ylabel="Share at least this large")
    figure.legend(
        handles=keys, loc="outside upper center", ncols=8 if max(map(len, snapshots)) < 8 else 4
    )
    return figure


def _bars(canvas: Canvas, axes: Axes, means: dict[str, pl.Series], between: list[str]) -> None:
    height = 0.8 / len(between)
    for number, color in enumerate(canvas.colors(len(between))):
        y = np.arange(len(means)) - 0.4 + (number + 0.5) * height
        values = pl.Series([own[number] for own in means.values()], dtype=pl.Float64)
        axes.barh(
            y, values.fill_null(0), height, color=color, label=short(between[number], 16), lw=0
        )
        mark_missing_bars(axes, y, values)
    axes.set_yticks(range(len(means)), [name.replace(" ", "\n") for name in means])
    axes.set_ylim(len(means) - 0.5, -0.5)


def _by_component(canvas: Canvas, column: str, label: str, top: float | None = None) -> Figure:
    table = canvas.table("components_in_graph")
    between = table["snapshot"].unique(maintain_order=True).to_list()
    as_bars = len(between) <= MOST_BARS
    figure = canvas.figure(0.75) if as_bars else canvas.figure(0.4, columns=2)
    if not table[column].count():
        reason = "No text has a parent." if between else "These kinds need three snapshots or more."
        say_empty(figure.subplots(), reason)
        return figure
    panels = figure.subplots(1, 2, sharex=True, sharey=True)
    for axes, scope in zip(panels, SCOPES, strict=True):
        rows = table.filter(scope=scope)
        means = {plain("component", c): rows.filter(component=c)[column] for c in TREE_COMPONENTS}
        if as_bars:
            _bars(canvas, axes, means, between)
        else:
            over_time(axes, between, means)
        axes.set_title(plain("scope", scope).capitalize())
        if not rows[column].count():
            say_empty(axes, f"Nothing was copied {plain('scope', scope)}.", keep_axes=True)
    limits = (0, top or 1.05 * table.select(pl.max(column)).item())
    if as_bars:
        panels[0].set_xlim(limits)
        for axes in panels:
            axes.set_xlabel(label.replace(" ", "\n", 2).replace("\n", " ", 1))
    else:
        panels[0].set(ylabel=label, ylim=limits)
    columns = 2 if as_bars and max(map(len, between)) > 6 else 4
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=columns)
    return figure


def draw_figures(study: Study, snapshots: list[str], style: FigureStyle, synthetic: bool) -> None:
    canvas = Canvas(study, style, synthetic)
    drawn, note = thinned(snapshots, MOST_BOWTIES)
    canvas.save("bowtie", _bowties(canvas, drawn), note)
    drawn, note = thinned(snapshots, len(MARKERS))
    canvas.save("graph_distributions", _distributions(canvas, drawn), note)
    canvas.save("figure6_pagerank", _by_component(canvas, "pagerank", "Mean PageRank × 100,000"))
    connected = _by_component(canvas, "percent_connected", "In the core or OUT (%)", 100)
    canvas.save("figure7_connected", connected)
