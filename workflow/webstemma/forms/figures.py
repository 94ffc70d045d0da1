"""Chart the number of URLs that surfacing emits, beside two ways of trying every submission."""

from typing import cast

import polars as pl
import seaborn as sns
from matplotlib.container import BarContainer
from matplotlib.ticker import LogLocator

from webstemma.core.output.figures import Canvas, say_empty
from webstemma.core.output.tables import read_table
from webstemma.core.settings import FigureStyle
from webstemma.core.storage.store import Study

MOST_FORMS = 12
_SERIES = {"cartesian": "Cartesian", "all_triples": "All triples", "urls": "Emitted"}


def draw_urls(study: Study, forms: pl.DataFrame, style: FigureStyle) -> None:
    canvas = Canvas(study, style, synthetic=False)
    searched = forms.filter(pl.col("urls") > 0).sort(
        "cartesian", "action", descending=[True, False]
    )
    shown = searched.head(MOST_FORMS)
    figure = canvas.figure(0.3 + 0.2 * len(shown))
    axes = figure.subplots()
    if shown.is_empty():
        say_empty(axes, "No form gave any records.")
    else:
        counts = shown.select(*_SERIES).rename(_SERIES).with_row_index().unpivot(index="index")
        look = {"orient": "y", "width": 0.66, "saturation": 1, "errorbar": None, "ax": axes}
        sns.barplot(counts.to_dict(as_series=False), x="value", y="index", hue="variable", **look)
        axes.set_xscale("log")
        axes.legend().remove()
        for bars, column in zip(cast(list[BarContainer], axes.containers), _SERIES, strict=False):
            numbers = [f"{n:,.0f}" if n < 1e9 else f"{n:.1e}" for n in shown[column]]
            axes.bar_label(bars, numbers, padding=2, size=style.font_size - 1)
        for place, action in enumerate(shown["action"]):
            name = action.partition("//")[2]
            name = name if len(name) < 50 else f"{name[:46]}…"
            axes.annotate(
                name, (0, place - 0.36), (3, 0), ("axes fraction", "data"), "offset points"
            )
        axes.set(xlabel="URLs", ylabel="Form", yticks=[], ylim=(len(shown) - 0.55, -0.6))
        axes.set_xlim(0.8, (10 * shown.select(pl.max_horizontal(*_SERIES).max()).item()) ** 1.1)
        axes.xaxis.set_major_formatter(
            lambda value, _: f"{value:,.0f}" if value < 1e6 else f"{value:.0e}"
        )
        axes.xaxis.set_major_locator(LogLocator(numticks=5))
        axes.minorticks_off()
        figure.legend(loc="outside upper center", ncols=3)
    canvas.save("surfaced_urls", figure)


def draw_figures(study: Study, style: FigureStyle) -> None:
    forms = read_table(study.results, "surfaced_forms")
    draw_urls(study, forms.cast(dict.fromkeys(_SERIES, pl.Float64)), style)
