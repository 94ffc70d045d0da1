"""The shares over time, the flows between owners, and the spread of the largest families."""

import itertools

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, StrMethodFormatter
from matplotlib.typing import ColorType

from webstemma.core.output.figures import Canvas, say_empty, short, spread
from webstemma.core.output.wording import printable, shortened
from webstemma.core.settings import FigureStyle
from webstemma.core.storage.store import Study
from webstemma.provenance.results.headline import BETWEEN, ORIGINS, WITHIN
from webstemma.provenance.results.periods import POOLED

MOST_PAIRS, MOST_TICKS = 10, 6

_APART = "/////"


def _stacked(axes: Axes, shares: pl.DataFrame, colors: dict[str, ColorType]) -> None:
    periods = shares.unique("period", maintain_order=True)
    places, bottom = np.arange(len(periods)), np.zeros(len(periods))
    is_alone = len(periods) == 1
    hatches = ["" if own or is_alone else _APART for own in periods["comparable"]]
    for name, color in colors.items():
        heights = shares.filter(share=name)["percent"].fill_null(0).to_numpy()
        axes.bar(places, heights, 0.8, bottom, color=color, hatch=hatches, linewidth=0)
        bottom = bottom + heights
    ticks = spread(range(len(periods)), MOST_TICKS)
    labels = [short(periods["period"][tick], 24) for tick in ticks]
    axes.set_xticks(ticks, labels, rotation=30, ha="right", rotation_mode="anchor")
    if is_alone:
        axes.set(xlim=(-1, 1), xticks=[])
    words = "words" if is_alone else "added words"
    axes.set(ylabel=f"Share of the {words} (%)", ylim=(0, min(100, 1.05 * bottom.max()) or 1))


def _shares_over_time(canvas: Canvas) -> Figure:
    shares = canvas.table("origin_shares").filter(pl.col("period") != POOLED)
    figure = canvas.figure(0.42, columns=2)
    whole, reuse = figure.subplots(1, 2)
    # Reuse is at the bottom, where bars can be compared.
    palette = [*canvas.colors(9)[:6], canvas.colors(9)[-1]]  # skips a second pink, and the grey
    names = [BETWEEN, WITHIN, *reversed(ORIGINS[1:-1])]
    colors: dict[str, ColorType] = {**dict(zip(names, palette, strict=True)), "original": "0.82"}
    _stacked(whole, shares, colors)
    _stacked(reuse, shares, {name: colors[name] for name in (BETWEEN, WITHIN)})
    whole.set(title="All origins")
    reuse.set(title="Reuse alone")
    handles = [Patch(color=color, label=name.replace("_", " ")) for name, color in colors.items()]
    handles.reverse()
    if shares["period"].n_unique() > 1:
        handles.append(
            Patch(facecolor="0.5", hatch=_APART, label="first crawl, or too\nlittle overlap")
        )
    figure.legend(handles=handles, loc="outside right center")
    return figure


def _flows(canvas: Canvas) -> Figure:
    panels = {
        "Direction known": (canvas.table("owner_flows"), "→", canvas.colors()[0]),
        "Direction unknown": (canvas.table("owner_overlaps"), "and", "0.6"),
    }
    rows = [max(2, min(len(table), MOST_PAIRS)) for table, _, _ in panels.values()]
    figure = canvas.figure(0.17 + 0.023 * sum(rows), columns=2)
    grid = figure.subplots(2, sharex=True, height_ratios=rows)
    for axes, (title, (table, joint, color)) in zip(grid, panels.items(), strict=True):
        axes.set_title(title, loc="left")
        if table.is_empty():
            say_empty(axes, "No reuse between owners is of this kind.")
            continue
        shown = table.head(MOST_PAIRS)
        labels = [f"{short(one, 34)} {joint} {short(other, 34)}" for one, other, *_ in shown.rows()]
        bars = axes.barh(np.arange(len(shown)), shown["words"], color=color, tick_label=labels)
        axes.bar_label(bars, fmt="{:,.0f}", padding=2, size=canvas.style.font_size - 1)
        axes.invert_yaxis()
        axes.margins(x=0.1)
        axes.tick_params(labelbottom=True)
        axes.xaxis.set(
            major_locator=MaxNLocator(5, integer=True),
            major_formatter=StrMethodFormatter("{x:,.0f}"),
        )
        axes.set(xlabel="Words of reuse")
    return figure


def _spread(canvas: Canvas, snapshots: list[str]) -> Figure:
    counts = canvas.table("text_spread")
    texts = canvas.table("spread_texts").head(len(counts) // len(snapshots))
    figure = canvas.figure(0.14 + 0.026 * max(2, len(texts)), columns=2)
    if texts.is_empty():
        say_empty(figure.subplots(), "No text was reused.")
        return figure
    ticks = spread(range(len(snapshots)), MOST_TICKS)
    panels = figure.subplots(1, 2, sharey=True)
    for axes, column in zip(panels, ("owners", "pages"), strict=True):
        cells = counts[column].to_numpy().reshape(len(texts), -1)
        most = int(cells.max())
        axes.imshow(
            np.ma.masked_equal(cells, 0),
            "Greys",
            vmin=-most / 8,
            vmax=2 * most,  # light enough for dark figures
            aspect="auto",
            interpolation="none",
        )
        for row, tick in itertools.product(range(len(texts)), ticks):
            if value := cells[row, tick]:
                size = canvas.style.font_size - 1
                axes.text(tick, row, f"{value:,}", ha="center", va="center", c="k", size=size)
        names = [short(snapshots[tick], 14) for tick in ticks]
        axes.set_xticks(ticks, names, rotation=30, ha="right", rotation_mode="anchor")
        axes.set(title=f"{column.capitalize()} so far")
    labels = [f"{family}: {shortened(printable(text), 44)}" for family, text, *_ in texts.rows()]
    panels[0].set_yticks(range(len(texts)), labels)
    return figure


def draw_figures(study: Study, snapshots: list[str], style: FigureStyle, synthetic: bool) -> None:
    canvas = Canvas(study, style, synthetic)
    canvas.save("origins_over_time", _shares_over_time(canvas))
    canvas.save("reuse_between_owners", _flows(canvas))
    canvas.save("spread_over_time", _spread(canvas, snapshots))
