"""The charts of named queries that count over time."""

import numpy as np
import polars as pl
from matplotlib import dates
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from webstemma.core.output.figures import Canvas, say_empty
from webstemma.core.settings import FigureStyle
from webstemma.core.storage.store import Study
from webstemma.temporal.query.charts import Chart, chart_of

MOST_SERIES = 6


def _bars(axes: Axes, table: pl.DataFrame, chart: Chart) -> None:
    """Draw the table as bars, since a line would run through the periods that have no row."""
    keys, value = table.columns[: chart.keys], table.columns[chart.keys]
    time = keys.pop(chart.time)
    moments = table[time].cast(pl.String).str.to_datetime("%+", time_zone="UTC", strict=False)
    if is_dated := not moments.has_nulls():
        places = moments.dt.epoch("s").to_numpy() / 86_400  # Matplotlib counts days from 1970
        locator = dates.AutoDateLocator(minticks=3, maxticks=7)  # type: ignore[no-untyped-call]
        formatter = dates.ConciseDateFormatter(locator)  # type: ignore[no-untyped-call]
        axes.xaxis.set(major_locator=locator, major_formatter=formatter)
    elif table[time].dtype.is_numeric():
        places = table[time].to_numpy().astype(float)
        axes.xaxis.set_major_locator(MaxNLocator(7, integer=True, min_n_ticks=1))
    else:
        places, labels = table[time].rank("dense").to_numpy() - 1.0, table[time].unique().sort()
        shown = range(0, len(labels), len(labels) // 6 + 1)
        axes.set_xticks(shown, [str(labels[place]) for place in shown])
    gaps = np.diff(np.unique(places))
    room = 0.8 * (gaps.min() if len(gaps) else 1)

    name = pl.concat_str(keys, separator=", ", ignore_nulls=True) if keys else pl.lit("")
    rows = table.select(height=value, series=name.str.head(30), place=pl.Series(places))
    totals = rows.group_by("series").agg(pl.col("height").sum())
    names = totals.sort("height", "series", descending=[True, False])["series"][:MOST_SERIES]
    width = room / len(names)
    for number, series in enumerate(names.sort()):
        own = rows.filter(series=series)
        centres = own["place"] + (number + 0.5) * width - room / 2
        # The edge keeps a bar of one day visible on an axis of years.
        style = {"color": f"C{number}", "edgecolor": f"C{number}", "linewidth": 0.3}
        axes.bar(centres, own["height"], width, label=series or "none", **style)  # type: ignore[arg-type]
    if keys:
        cut = f" (largest {len(names)} of {len(totals)})" if len(totals) > len(names) else ""
        title = ", ".join(keys).capitalize() + cut
        axes.figure.legend(loc="outside upper center", ncols=2, title=title)
    if rows["height"].dtype.is_integer():
        axes.yaxis.set_major_locator(MaxNLocator(6, integer=True))
    across, up = (label.replace("_", " ").capitalize() for label in (time, value))
    axes.set(xlabel="Date (UTC)" if is_dated else across, ylabel=up)
    axes.grid(axis="y", color="0.9")
    axes.set_axisbelow(True)


def chart_figure(canvas: Canvas, table: pl.DataFrame, chart: Chart, title: str) -> Figure:
    table = table.drop_nulls([table.columns[chart.time], table.columns[chart.keys]])
    figure = canvas.figure(0.7 if chart.keys == 1 else 0.85)
    axes = figure.subplots()
    if table.is_empty() or not table.dtypes[chart.keys].is_numeric():
        say_empty(axes, "The query gives no numbers to draw.")
    else:
        _bars(axes, table, chart)
        axes.set_title(title)
    return figure


def draw_charts(study: Study, queries: dict[str, str], style: FigureStyle, synthetic: bool) -> None:
    canvas = Canvas(study, style, synthetic)
    for name, query in queries.items():
        chart = chart_of(query)
        assert chart, "the rule passes only queries that count over time"
        table = canvas.table(f"queries/{name}")
        canvas.save(f"queries/{name}", chart_figure(canvas, table, chart, name.replace("_", " ")))
