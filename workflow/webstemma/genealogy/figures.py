"""Figures 4 and 5 of the genealogy paper."""

import itertools

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from webstemma.core.output.exhibits import plain
from webstemma.core.output.figures import Canvas, mark_missing_bars, over_time, say_empty, short
from webstemma.core.output.formatting import OURS
from webstemma.core.settings import FigureStyle
from webstemma.core.storage.store import Study
from webstemma.genealogy.schemas import SCOPES

MOST_BARS = 10
"""With more pairs of snapshots than this, lines are drawn in place of bars."""
_ONE_SNAPSHOT = "One snapshot has no pairs to compare."


def _shares(axes: Axes, table: pl.DataFrame, series: dict[str, str], label: str) -> None:
    if len(table) > MOST_BARS:
        over_time(axes, table["new"].to_list(), {text: table[c] for c, text in series.items()})
        axes.set(xlabel="The later of two snapshots", ylabel=label)
        return
    height = 0.8 / len(series)
    for number, (column, text) in enumerate(series.items()):
        places = np.arange(len(table)) - 0.4 + (number + 0.5) * height
        axes.barh(places, table[column].cast(float).fill_null(0), height, label=text)
    mark_missing_bars(axes, range(len(table)), table.select(*series).max_horizontal())
    pairs = [f"{short(old, 12)} → {short(new, 12)}" for old, new in table["old", "new"].rows()]
    axes.set_yticks(range(len(pairs)), pairs)
    axes.set(xlabel=label, ylabel="Pair of snapshots", ylim=(len(pairs) - 0.5, -0.5))
    axes.grid(axis="x", color="0.9")


def _coexistence(canvas: Canvas, adjacent: pl.Expr) -> Figure:
    table = canvas.table("coexistence").filter(source=OURS)
    table = table.filter(adjacent) if len(table) > MOST_BARS else table
    figure = canvas.figure(0.35 + 0.07 * len(table) if len(table) <= MOST_BARS else 0.75)
    axes = figure.subplots()
    if table.is_empty():
        say_empty(axes, _ONE_SNAPSHOT)
        return figure
    series = {"percent_of_old": "of the old snapshot", "percent_of_new": "of the new snapshot"}
    _shares(axes, table, series, "Texts with a URL in both (%)")
    (axes.set_xlim if len(table) <= MOST_BARS else axes.set_ylim)(0, 100)
    figure.legend(loc="outside upper center", ncols=2)
    return figure


def _relations(canvas: Canvas, adjacent: pl.Expr) -> Figure:
    table = canvas.table("relation_shares").filter(adjacent, source=OURS)
    pairs = len(table) // len(SCOPES)
    figure = canvas.figure(0.45 + 0.1 * pairs) if pairs <= MOST_BARS else canvas.figure(0.4, 2)
    if not table["percent_parents"].sum():
        say_empty(figure.subplots(), "No new text has a parent." if pairs else _ONE_SNAPSHOT)
        return figure
    series = {
        "percent_parents": "parents, of old texts",
        "percent_children": "children, of new texts",
        "percent_child_documents": "child pages, of new pages",
    }
    panels = figure.subplots(1, 2, sharex=True, sharey=True)
    for axes, scope in zip(panels, SCOPES, strict=True):
        _shares(axes, rows := table.filter(scope=scope), series, "Share (%)")
        axes.set_title(plain("scope", scope).capitalize())
        axes.label_outer()
        if not rows["percent_parents"].sum():
            say_empty(axes, f"Nothing was copied {plain('scope', scope)}.", keep_axes=True)
    top = 1.05 * table.select(pl.max_horizontal(*series).max()).item()
    (panels[0].set_xlim if pairs <= MOST_BARS else panels[0].set_ylim)(0, top)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center")
    return figure


def draw_figures(study: Study, snapshots: list[str], style: FigureStyle, synthetic: bool) -> None:
    canvas = Canvas(study, style, synthetic)
    following = dict(itertools.pairwise(snapshots))
    adjacent = pl.col("new") == pl.col("old").replace_strict(following, default="")
    canvas.save("figure4_coexistence", _coexistence(canvas, adjacent))
    canvas.save("figure5_relations", _relations(canvas, adjacent))
