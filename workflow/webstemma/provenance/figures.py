"""The shares over time, the flows between owners, and the spread of the largest families."""

import itertools

import numpy as np
import polars as pl
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, StrMethodFormatter
from matplotlib.typing import ColorType

from webstemma.core.output.figures import Canvas, say_empty, short, spread
from webstemma.core.output.wording import printable, shortened
from webstemma.core.settings import FigureStyle
from webstemma.core.statistics.shares import percent
from webstemma.core.storage.store import Study
from webstemma.provenance.results import headline as names
from webstemma.provenance.results.breakdown import COLUMNS
from webstemma.provenance.results.periods import POOLED
from webstemma.provenance.schemas import ORIGINS_OF_WORDS, TAKEN, WHOLE_COLLECTION

MOST_PAIRS, MOST_TICKS, MOST_VALUES = 10, 6, 15

_APART = "/////"
_LABELS = {"original": "not found elsewhere"}


def _between_owners(canvas: Canvas) -> dict[str, ColorType]:
    """Text that was taken is in one hue, and text that is only shared in others."""
    first, second, third, *_ = canvas.colors(9)
    return {
        names.UNCREDITED: first,
        names.CREDITED: tuple((1 + np.array(to_rgb(first))) / 2),
        names.TOGETHER: second,
        names.OUTSIDE: third,
        names.UNKNOWN: "0.7",
    }


def _legend(axes: Axes, colors: dict[str, ColorType], *more: Artist) -> None:
    labels = {name: _LABELS.get(name, name.replace("_", " ")) for name in colors}
    handles = [Patch(color=color, label=labels[name]) for name, color in colors.items()]
    axes.legend(handles=[*reversed(handles), *more], loc="upper left", bbox_to_anchor=(1, 1))


def _stacked(axes: Axes, shares: pl.DataFrame, colors: dict[str, ColorType]) -> float:
    """Draw a bar for each period, and return the height of the highest."""
    periods = shares.unique("period", maintain_order=True)
    places, bottom = np.arange(len(periods)), np.zeros(len(periods))
    is_alone = len(periods) == 1
    hatches = ["" if own or is_alone else _APART for own in periods["comparable"]]
    for name, color in colors.items():
        heights = shares.filter(share=name)["percent"].fill_null(0).to_numpy()
        axes.bar(places, heights, 0.8, bottom, color=color, hatch=hatches, linewidth=0)
        bottom = bottom + heights
    ticks = spread(range(len(periods)), 2 * MOST_TICKS)
    labels = [short(periods["period"][tick], 24) for tick in ticks]
    axes.set_xticks(ticks, labels, rotation=30, ha="right", rotation_mode="anchor")
    if is_alone:
        axes.set(xlim=(-2, 2))
    return float(bottom.max())


def _shares_over_time(canvas: Canvas) -> Figure:
    table = canvas.table("origin_shares")
    shares = table.filter(~pl.col("period").is_in([POOLED, WHOLE_COLLECTION]))
    is_collection, count = WHOLE_COLLECTION in table["period"], shares["period"].n_unique()
    figure = canvas.figure(0.62, columns=2)
    between, whole = figure.subplots(2, sharex=True)

    highest = _stacked(between, shares, colors := _between_owners(canvas))
    ends = shares.filter(share=TAKEN)["lowest", "highest"].to_numpy()
    label = "taken, with any one\nsite left out"
    between.vlines(range(count), *ends.T, color="0.1", lw=1)
    _legend(between, colors, Line2D([], [], c="0.1", ls="", marker="|", ms=9, mew=1, label=label))
    between.set_title("Reuse between owners", loc="left")
    between.set(ylim=(0, min(100, 1.05 * np.nanmax([highest, *ends[:, 1]])) or 1))

    # Reuse is at the bottom, where bars can be compared.
    kinds = [names.BETWEEN, names.REPEATED, names.WITHIN, *reversed(ORIGINS_OF_WORDS[1:-1])]
    hues = canvas.colors(10)
    palette: list[ColorType] = ["0.15", "0.4", "0.6", *hues[3:7], *hues[8:]]
    colors = {**dict(zip(kinds, palette, strict=True)), "original": "0.88"}
    _stacked(whole, shares, colors)
    apart = Patch(facecolor="0.5", hatch=_APART, label="first crawl, or too\nlittle overlap")
    _legend(whole, colors, *[apart] * (count > 1 and not is_collection))
    whole.set_title("All origins", loc="left")
    whole.set(ylim=(0, 100), xlabel="Period of publication" * is_collection)
    for axes in (between, whole):
        axes.set_ylabel(f"% of the {'added ' * (count > 1 and not is_collection)}words")
    return figure


def _bars(axes: Axes, labels: list[str], parts: pl.DataFrame, colors: list[ColorType]) -> None:
    """Draw a horizontal bar for each row, made of its columns."""
    left = np.zeros(len(labels))
    for column, color in zip(parts, colors, strict=True):
        axes.barh(np.arange(len(labels)), column, left=left, color=color, lw=0, label=column.name)
        left = left + column.to_numpy()
    axes.set_yticks(range(len(labels)), labels)
    axes.set(ylim=(max(2, len(labels)) - 0.5, -0.5), xlim=(0, 1.05 * left.max() or 1))


def _pairs(axes: Axes, table: pl.DataFrame, joint: str, colors: dict[str, ColorType]) -> None:
    """Draw the largest rows of a table of flows or overlaps, whose first columns are the pair."""
    shown, words = table.head(MOST_PAIRS), pl.col("words")
    parts = (
        {names.UNCREDITED: words - pl.col("with_credit"), names.CREDITED: pl.col("with_credit")}
        if "with_credit" in table
        else {
            names.TOGETHER: pl.col("issued_together"),
            names.OUTSIDE: pl.col("from_outside"),
            names.UNKNOWN: words - pl.col("issued_together") - pl.col("from_outside"),
        }
    )
    labels = [f"{short(one, 26)} {joint} {short(other, 26)}" for one, other, *_ in shown.rows()]
    _bars(axes, labels, shown.select(**parts), [colors[name] for name in parts])
    axes.xaxis.set(
        major_locator=MaxNLocator(4, integer=True), major_formatter=StrMethodFormatter("{x:,.0f}")
    )
    axes.set(xlabel="Words of reuse")


def _flows(canvas: Canvas) -> Figure:
    panels = {
        "Taken": (canvas.table("owner_flows"), "→"),
        "Shared, with no known direction": (canvas.table("owner_overlaps"), "and"),
    }
    rows = [max(2, min(len(table), MOST_PAIRS)) for table, _ in panels.values()]
    figure, colors = canvas.figure(0.17 + 0.023 * sum(rows), columns=2), _between_owners(canvas)
    grid = figure.subplots(2, height_ratios=rows)
    for axes, (title, (table, joint)) in zip(grid, panels.items(), strict=True):
        axes.set_title(title, loc="left")
        if table.is_empty():
            say_empty(axes, "No reuse between owners is of this kind.")
            continue
        _pairs(axes, table, joint, colors)
        axes.set_xlim(0, 1.05 * max(max(own["words"], default=0) for own, _ in panels.values()))
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return figure


def _by_field(canvas: Canvas) -> Figure:
    shares, flows = canvas.table("field_shares"), canvas.table("field_flows")
    between = pl.sum_horizontal("taken", "issued_together", "from_outside", "direction_unknown")
    fields = {
        name: own.sort(-between, maintain_order=True).head(MOST_VALUES)
        for (name,), own in shares.partition_by("field", as_dict=True).items()
    }
    rows = [
        max(3, len(own), min(MOST_PAIRS, len(flows.filter(field=n)))) for n, own in fields.items()
    ]
    figure = canvas.figure(0.08 + 0.09 * len(rows) + 0.02 * sum(rows), columns=2)
    grid, colors = (
        figure.subplots(len(rows), 2, squeeze=False, height_ratios=rows),
        _between_owners(canvas),
    )
    columns = {share: pl.col(column) for column, share in COLUMNS.items()}
    columns[names.UNCREDITED] = columns[TAKEN] - columns[names.CREDITED]
    for (left, right), (name, own) in zip(grid, fields.items(), strict=True):
        parts = own.select(**{n: percent(columns[n], "words").fill_null(0) for n in colors})
        _bars(left, [short(value, 24) for value in own["value"]], parts, [*colors.values()])
        left.set_title(f"Reuse between owners, by {name}", loc="left")
        left.set(xlabel="% of the words")
        right.set_title(f"Flows by {name}", loc="left")
        if len(largest := flows.filter(field=name).drop("field")):
            _pairs(right, largest, "→", colors)
        else:
            say_empty(right, "No flow has a known direction.")
    handles = [Patch(color=color, label=name) for name, color in colors.items()]
    figure.legend(handles=handles, loc="outside upper center", ncols=3)
    return figure


def _spread(canvas: Canvas) -> Figure:
    counts = canvas.table("text_spread")
    snapshots = counts["snapshot"].unique(maintain_order=True).to_list()
    texts = canvas.table("spread_texts").head(counts["family"].n_unique())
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
        periods = [short(snapshots[tick], 14) for tick in ticks]
        axes.set_xticks(ticks, periods, rotation=30, ha="right", rotation_mode="anchor")
        axes.set(title=f"{column.capitalize()} so far")
    labels = [f"{family}: {shortened(printable(text), 44)}" for family, text, *_ in texts.rows()]
    panels[0].set_yticks(range(len(texts)), labels)
    return figure


def draw_figures(study: Study, style: FigureStyle, synthetic: bool) -> None:
    canvas = Canvas(study, style, synthetic)
    canvas.save("origins_over_time", _shares_over_time(canvas))
    canvas.save("reuse_between_owners", _flows(canvas))
    canvas.save("spread_over_time", _spread(canvas))


def draw_breakdown(study: Study, style: FigureStyle, synthetic: bool) -> None:
    canvas = Canvas(study, style, synthetic)
    canvas.save("reuse_by_field", _by_field(canvas))
