"""Chart the main shares under each variant of the settings."""

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from webstemma.checking.sensitivity import CHILDREN
from webstemma.core.output.figures import Canvas, say_empty, short
from webstemma.core.settings import FigureStyle
from webstemma.core.storage.store import Study
from webstemma.provenance.schemas import TAKEN

_PANELS = {
    TAKEN: "% of added words",
    "reuse between owners": "% of added words",
    "original": "% of added words",
    CHILDREN: "% of new pages",
}
_TITLES = {
    TAKEN: "Taken",
    "reuse between owners": "Between owners",
    "original": "Not found elsewhere",
}


def _panel(axes: Axes, rows: pl.DataFrame) -> None:
    value, low, high = (rows[name].to_numpy() for name in ("percent", "lowest", "highest"))
    places = np.arange(len(rows))
    axes.axvline(value[0], color="0.6", lw=0.6, ls=":")
    axes.hlines(places, low, high, color="0.75", lw=2)
    axes.plot(value[1:], places[1:], "o", ms=4, clip_on=False)
    axes.plot(value[:1], places[:1], "D", ms=4, color="0.15", clip_on=False)
    axes.set_xlim(0, min(100, 1.08 * np.nanmax([value, high])) or 1)
    axes.xaxis.set_major_locator(MaxNLocator(4))


def draw_figure(study: Study, style: FigureStyle, synthetic: bool) -> None:
    canvas = Canvas(study, style, synthetic)
    table = canvas.table("sensitivity")
    names, known = table["variant"].unique(maintain_order=True), table.drop_nulls("percent")
    shown = {share: unit for share, unit in _PANELS.items() if share in known["share"]}
    figure = canvas.figure(0.13 + 0.028 * len(names), columns=2)
    panels = figure.subplots(1, len(shown) or 1, sharey=True, squeeze=False)[0]
    for axes, (share, unit) in zip(panels, shown.items(), strict=False):
        _panel(axes, table.filter(share=share))
        axes.set(
            title=_TITLES.get(share, share.capitalize()), xlabel=unit, ylim=(len(names) - 0.5, -0.5)
        )
    panels[0].set_yticks(range(len(names)), map(short, names))
    if not shown:
        say_empty(panels[0], "The pages added no words.")
    canvas.save("sensitivity_of_shares", figure)
