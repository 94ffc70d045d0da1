"""Figures 8 to 13 of the genealogy paper, and the comparisons with their intervals."""

import dataclasses

import numpy as np
import polars as pl
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, LogLocator, NullLocator

from webstemma.core.output.exhibits import plain
from webstemma.core.output.figures import Canvas, say_empty, short, spread, thinned
from webstemma.core.output.formatting import OURS
from webstemma.core.settings import FigureStyle
from webstemma.core.statistics.power_laws import PLAUSIBLE, TailFit, plot_tail
from webstemma.core.storage.store import Study
from webstemma.genealogy.schemas import SCOPES
from webstemma.search.comparisons import EVERYONE, MATCHED, PARENTS
from webstemma.search.instances import ALL_DOCUMENTS, INTER_PARENTS, distributions

MOST_PANELS, MOST_RATIOS = 3, 20

_NO_URLS = "The log has no clicked URLs."
_NO_QUERIES = "The log has no queries."
_SHORT = EngFormatter(sep="")


def _panels(canvas: Canvas, logged: list[str], aspect: float) -> tuple[Figure, dict[str, Axes]]:
    """Make a figure with one panel above the other, for each snapshot that has a log."""
    figure = canvas.figure(aspect * len(logged))
    panels = dict(zip(logged, figure.subplots(len(logged), squeeze=False)[:, 0], strict=True))
    for snapshot, axes in panels.items():
        axes.set_title(short(snapshot), loc="right")
    return figure, panels


def _bars(axes: Axes, means: pl.DataFrame, measure: str, label: str) -> None:
    if measure == "clicks" and "site_clicks" in means and means["site_clicks"].count():
        measure, label = "site_clicks", "Clicks on the text's site"
    if measure not in means or not means[measure].count():
        why = _NO_QUERIES if means["instances"].sum() else "No page is long enough to compare."
        say_empty(axes, _NO_URLS if measure == "clicks" else why)
        return
    for side, scope in enumerate(SCOPES):
        rows = means.filter(pl.col("group") != PARENTS, scope=scope)
        places = np.arange(len(rows)) + 0.4 * side - 0.2
        bars = axes.bar(places, rows[measure].fill_null(0), 0.4, label=plain("scope", scope))
        counts = [f"{count:,}" for count in rows["instances"]]
        axes.bar_label(bars, counts, size="x-small", padding=1.5, bbox={"color": "w", "pad": 0})
    everyone = means.filter(group="all")[measure].item()
    axes.axhline(everyone, color="0.2", linewidth=0.8, linestyle="--", label="all texts")
    axes.set_xticks(range(len(rows)), [plain("group", g).replace(" ", "\n") for g in rows["group"]])
    axes.set(xlabel="Kind of parent or child", ylabel=label)
    axes.margins(y=0.1)


def _tails(
    axes: Axes, values: dict[tuple[str, str], pl.Series], fits: pl.DataFrame, label: str
) -> None:
    for fit in fits.iter_rows(named=True):
        known = TailFit(**{field.name: fit[field.name] for field in dataclasses.fields(TailFit)})
        note = f"exponent {known.exponent:.2f}" if known.verdict == PLAUSIBLE else known.verdict
        parents = fit["population"] == INTER_PARENTS
        plot_tail(
            axes,
            values[fit["measure"], fit["population"]].to_numpy(),
            known,
            f"{fit['population']} ({note.partition(':')[0]})",
            color=f"C{int(parents)}",
            marker="s" if parents else "o",
        )
    if not axes.lines:
        among = next(iter(fits["population"]), None)
        lacking = _NO_URLS if label == "Clicks" else _NO_QUERIES
        say_empty(axes, f"No {label.lower()} among {among}." if among else lacking)
        return
    by_site = "site clicks" in fits["measure"]
    axes.set(
        xlabel=f"{label} of a {'site' if by_site else 'page'}, x",
        ylabel="Share with at least x",
    )
    _log_ticks(axes.xaxis)
    _log_ticks(axes.yaxis)
    axes.legend(
        loc="lower left", bbox_to_anchor=(0, 1), markerscale=2, handletextpad=0, borderaxespad=0
    )


def _log_ticks(axis: Axis) -> None:
    low, high = axis.get_view_interval()
    steps = (1, 1.5, 2, 3, 5, 7) if high < 5 * low else (1, 2, 5) if high < 60 * low else (1,)
    axis.set_major_locator(LogLocator(subs=steps))
    axis.set_major_formatter(lambda value, _: _SHORT(value) if value >= 1000 else f"{value:g}")
    axis.set_minor_locator(NullLocator())


def _intervals(canvas: Canvas, table: pl.DataFrame) -> Figure:
    named = [f"{plain('measure', m)}, {short(s)}" for m, s in table["measure", "snapshot"].rows()]
    table = table.with_columns(name=pl.Series(named, dtype=pl.String))
    names = table["name"].unique(maintain_order=True).to_list()
    figure = canvas.figure(0.16 + 0.028 * len(names), columns=2)
    if (table := table.filter(pl.col("ratio") > 0)).is_empty():
        say_empty(figure.subplots(), "No snapshot has parents to compare.")
        return figure
    panels = figure.subplots(1, 2, sharex=True, sharey=True)
    for axes, scope in zip(panels, SCOPES, strict=True):
        where = plain("scope", scope)
        axes.axvline(1, color="0.5", linewidth=0.8, visible=scope in table["scope"])
        for side, (baseline, marker) in enumerate({EVERYONE: "o", MATCHED: "s"}.items()):
            rows = table.filter(scope=scope, baseline=baseline)
            y = np.array([names.index(name) for name in rows["name"]]) + 0.3 * side - 0.15
            ratios, bounded = rows["ratio"].to_numpy(), rows["low"].is_not_null().to_numpy()
            look = {"color": f"C{side}", "markersize": 3.5, "marker": marker, "linestyle": ""}
            axes.hlines(y, rows["low"].to_numpy(), rows["high"].to_numpy(), f"C{side}", lw=1)
            axes.plot(ratios[bounded], y[bounded], label=f"against {baseline}", **look)
            axes.plot(ratios[~bounded], y[~bounded], markerfacecolor="white", **look)
        axes.set(title=f"Copied {where}", xlabel="Ratio of means", xscale="log")
        if table.filter(scope=scope).is_empty():
            say_empty(axes, f"Nothing was copied {where}.", keep_axes=True)
    low, high = panels[0].get_xlim()
    # A least range keeps rounding errors from looking large.
    panels[0].set_xlim(min(low, 0.8), max(high, 1.25))
    _log_ticks(panels[0].xaxis)
    panels[0].set_yticks(range(len(names)), names)
    panels[0].set(ylim=(len(names) - 0.5, -0.5), ylabel="Measure and snapshot")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return figure


def draw_figures(study: Study, logged: list[str], style: FigureStyle, synthetic: bool) -> None:
    canvas = Canvas(study, style, synthetic)
    table = canvas.table("parent_comparisons")
    by_measure = table.group_by("measure").agg(pl.col("snapshot").unique(maintain_order=True))
    most = MOST_RATIOS // max(1, len(by_measure))
    drawn = [(m, s) for m, snapshots in by_measure.rows() for s in spread(snapshots, most)]
    rows = table[[n for n, key in enumerate(table["measure", "snapshot"].rows()) if key in drawn]]
    note = f"At most {most} snapshots of each measure are drawn." * (len(rows) < len(table))
    canvas.save("parent_ratios", _intervals(canvas, rows), note)
    if not logged:
        return

    logged, note = thinned(logged, MOST_PANELS)
    means = canvas.table("exposure_by_component").filter(source=OURS)
    for name, measure, label in (
        ("figure8_queries", "queries", "Queries per text"),
        ("figure9_requests", "requests", "Requests per text"),
        ("figure10_clicks", "clicks", "Clicks per text"),
    ):
        figure, panels = _panels(canvas, logged, 0.7)
        legend: dict[str, Artist] = {}
        for snapshot, axes in panels.items():
            _bars(axes, means.filter(snapshot=snapshot), measure, label)
            legend |= {text: h for h, text in zip(*axes.get_legend_handles_labels(), strict=True)}
        if legend:
            figure.legend(list(legend.values()), list(legend), loc="outside upper center", ncols=3)
        canvas.save(name, figure, note)

    fits = canvas.table("exposure_fits").filter(source=OURS)
    values = {snapshot: distributions(study, snapshot) for snapshot in logged}
    for name, label, populations in (
        ("figure11_requests_of_documents", "Requests", [ALL_DOCUMENTS]),
        ("figure12_requests_of_parents", "Requests", [INTER_PARENTS]),
        ("figure13_clicks_of_both", "Clicks", [ALL_DOCUMENTS, INTER_PARENTS]),
    ):
        figure, panels = _panels(canvas, logged, 0.7)
        shown = fits.filter(
            pl.col("measure").str.ends_with(label.lower()), pl.col("population").is_in(populations)
        )
        for snapshot, axes in panels.items():
            _tails(axes, values[snapshot], shown.filter(snapshot=snapshot), label)
        canvas.save(name, figure, note)
