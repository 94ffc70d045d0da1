"""The survey's figures: the maps, lexical equality and the redesigns."""

import itertools
import shutil

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from webstemma.core.output.figures import Canvas, hide_axis, say_empty, short
from webstemma.core.schemas import WHOLE
from webstemma.core.settings import FigureStyle
from webstemma.core.storage.store import Study
from webstemma.survey.comparing.equality import Matrix, mds
from webstemma.survey.maps import draw_strip
from webstemma.survey.schemas import CHANGES, DISCS, EQUALITY, FEATURED, SIGNALS

SHOWN_CHANGES = 12
_MEASURES = {"by_types": "By types", "by_tokens": "By tokens"}
_MARKERS = "os^DvP<X>*h"
_SIGNALS = ("URLs", "Words", "Tags", "Outside\nlinks", "Measures")

Sample = tuple[str, str]
"""A site and a snapshot."""


def _samples(equality: pl.DataFrame) -> list[Sample]:
    """List the table's samples in its own order, which is site by site, oldest first."""
    sides = (equality.select(f"site_{side}", f"snapshot_{side}").rows() for side in "ab")
    return list(dict.fromkeys(itertools.chain(*sides)))


def _matrix(equality: pl.DataFrame, measure: str) -> Matrix:
    pairs = squareform(equality[measure].to_numpy())
    return np.asarray(pairs + np.eye(len(pairs)))


def _trails(canvas: Canvas, equality: pl.DataFrame) -> Figure:
    """Map the sites by their vocabulary, each as a trail of points through its snapshots."""
    figure = canvas.figure(0.56, columns=2)
    if equality.is_empty():
        say_empty(figure.subplots(), "There is only one text, and nothing to compare it with.")
        return figure
    sites = np.array([site for site, _ in _samples(equality)])
    names = list(dict.fromkeys(sites))
    colours = canvas.colors(len(names))
    for axes, (measure, title) in zip(figure.subplots(1, 2), _MEASURES.items(), strict=True):
        points = mds(1 - _matrix(equality, measure))
        handles = []
        for site, colour, marker in zip(names, colours, itertools.cycle(_MARKERS)):
            trail = points[sites == site].T
            axes.plot(*trail, color=colour, marker=marker, ms=3, mfc="white", mec=colour, lw=0.9)
            handles += axes.plot(*trail[:, -1], marker, color=colour, ms=6, mec="0.2", mew=0.4)
        axes.set(title=title, xlabel="First dimension", ylabel="Second dimension")
        axes.set_aspect("equal", "datalim")
    figure.legend(handles, map(short, names), loc="outside upper center", ncols=4)
    return figure


def _heat_map(axes: Axes, percent: Matrix, size: float, top: float = 100) -> None:
    """Draw a heat map, with its values printed in the cells if there is room."""
    axes.pcolormesh(percent, cmap="Blues", vmin=0, vmax=top, edgecolors="white", linewidth=0.5)
    axes.set(ylim=(len(percent), 0))
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    for (row, column), value in np.ndenumerate(percent if len(percent) <= 14 else []):
        if not np.isnan(value):
            colour = "white" if value > 0.6 * top else "black"
            text = axes.text(column + 0.5, row + 0.5, f"{value:.0f}", ha="center", va="center")
            text.set(size=size, color=colour, in_layout=False)


def _clusters(canvas: Canvas, equality: pl.DataFrame) -> Figure:
    latest = {site: number for number, (site, _) in enumerate(_samples(equality))}
    figure = canvas.figure(0.56, columns=2)
    if len(latest) < 2:
        say_empty(figure.subplots(), "There are not two sites to compare.")
        return figure
    rows, names = list(latest.values()), list(map(short, latest))
    size = min(canvas.style.font_size - 1, 140 / len(names))
    panels = figure.subplots(2, 2, height_ratios=(1, 6)).T
    for (tree, axes), (measure, title) in zip(panels, _MEASURES.items(), strict=True):
        matrix = _matrix(equality, measure)[np.ix_(rows, rows)]
        merges = hierarchy.linkage(squareform((1 - matrix).clip(0), checks=False), "average")
        drawn = hierarchy.dendrogram(merges, no_plot=True)
        for x, y in zip(drawn["icoord"], drawn["dcoord"], strict=True):
            tree.plot(np.array(x) / 10, y, color="0.3", linewidth=0.7)
        tree.set(title=f"{title} (%)", xlim=(0, len(names)))
        hide_axis(tree)
        order = drawn["leaves"]
        np.fill_diagonal(matrix, np.nan)
        _heat_map(
            axes, 100 * matrix[np.ix_(order, order)], size - 1, max(1, 100 * np.nanmax(matrix))
        )
        ticks, labels = np.arange(len(names)) + 0.5, [names[leaf] for leaf in order]
        axes.set_yticks(ticks, labels, size=size)
        axes.set_xticks(ticks, labels, size=size, rotation=45, ha="right", rotation_mode="anchor")
    if len(names) > 14:
        for axes in panels[:, 1]:
            figure.colorbar(axes.collections[0], ax=axes)
    return figure


def _redesigns(canvas: Canvas, changes: pl.DataFrame) -> Figure:
    figure = canvas.figure(0.16 + 0.025 * len(changes), columns=2)
    if changes.is_empty():
        say_empty(figure.subplots(), "No site is in two snapshots.")
        return figure
    bars, cells = figure.subplots(1, 2, width_ratios=(2, 3))
    places = np.arange(len(changes)) + 0.5
    steps = changes.select("site", "old", "new").iter_rows()
    bars.barh(places, changes["score"], 0.7)
    bars.set_yticks(
        places, [f"{short(site)}, {short(old, 12)} → {short(new, 12)}" for site, old, new in steps]
    )
    bars.set(xlabel="Redesign score (0 to 1)", ylim=(len(changes), 0), xlim=(0, None))
    _heat_map(cells, 100 * changes.select(SIGNALS).to_numpy(), canvas.style.font_size - 1)
    cells.set_xticks(np.arange(len(SIGNALS)) + 0.5, _SIGNALS)
    cells.set(yticks=[], xlabel="Change (%)")
    return figure


def draw_figures(study: Study, snapshots: list[str], style: FigureStyle, synthetic: bool) -> None:
    canvas = Canvas(study, style, synthetic)
    equality, changes = (study.scan(table, WHOLE) for table in (EQUALITY, CHANGES))
    canvas.save("survey_equality_map", _trails(canvas, equality.collect()))
    canvas.save("survey_equality_clusters", _clusters(canvas, equality.collect()))
    canvas.save(
        "survey_redesign_signals", _redesigns(canvas, changes.head(SHOWN_CHANGES).collect())
    )

    featured = study.scan(FEATURED, WHOLE).collect()
    folder = study.results / "figures"
    for site, name in featured.select("site", "map").iter_rows():
        discs = study.scan(DISCS, WHOLE).filter(site=site).collect()
        canvas.save(name, draw_strip(canvas, site, discs, snapshots))
    ranks = changes.group_by("site").agg(change=pl.min("rank")).collect()
    most_changed = featured.join(ranks, on="site", how="left").sort(
        "change", "rank", nulls_last=True
    )
    for suffix in style.formats:
        strip = folder / f"{most_changed['map'][0]}.{suffix}"
        shutil.copyfile(strip, folder / f"survey_cybergeo.{suffix}")
