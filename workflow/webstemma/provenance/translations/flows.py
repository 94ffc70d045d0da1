"""The table and the figure of the flows between languages."""

import numpy as np
import polars as pl
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from webstemma.core.output.figures import Canvas, say_empty
from webstemma.core.output.tables import TableWriter
from webstemma.core.settings import FigureStyle
from webstemma.core.storage.store import Study
from webstemma.provenance.schemas import DIRECTED, LANGUAGES, PASSAGES

MOST_PAIRS = 10

_TITLES = {
    "credited": "The translation credits its source",
    "declared": "The source is a reference",
    "dated": "Only dates show the direction",
    "unknown": "Direction unknown",
}
"""The directions, from the surest on."""


def language_flows(passages: pl.LazyFrame) -> pl.LazyFrame:
    """Sum the translated passages by their languages. Those of no flow are sorted by name."""
    words = pl.col("counted_words").cast(pl.Int64)
    ends = {"from_language": pl.min_horizontal, "to_language": pl.max_horizontal}
    languages = {
        name: pl.when(DIRECTED).then(own).otherwise(sorted_end(LANGUAGES))
        for own, (name, sorted_end) in zip(LANGUAGES, ends.items(), strict=True)
    }
    direction = pl.when(DIRECTED, credit="parent").then(pl.lit("credited")).otherwise("direction")
    return (
        passages.filter(kind="translation")
        .with_columns(**languages, direction=direction)
        .group_by(*ends, "direction")
        .agg(
            words=words.sum(),
            words_between_owners=words.filter(~pl.col("same_owner")).sum(),
            passages=pl.len(),
            pages=pl.n_unique("child_url"),
        )
        .sort(pl.col("direction").cast(pl.Enum(list(_TITLES))), -pl.col("words"), *ends)
    )


def _figure(canvas: Canvas, flows: pl.DataFrame) -> Figure:
    """Draw a panel for each kind of direction that the study has."""
    tables = [own.head(MOST_PAIRS) for own in flows.partition_by("direction")]
    heights = [max(2, len(table)) for table in tables]
    figure = canvas.figure(0.2 * max(len(tables), 2) + 0.045 * sum(heights))
    if not tables:
        say_empty(figure.subplots(), "No translation was found.")
        return figure
    grid = figure.subplots(len(tables), sharex=True, squeeze=False, height_ratios=heights)
    for axes, table in zip(grid[:, 0], tables, strict=True):
        direction = table["direction"][0]
        joint, color = ("and", "0.6") if direction == "unknown" else ("→", canvas.colors()[0])
        axes.set_title(_TITLES[direction], loc="left")
        labels = [f"{one} {joint} {other}" for one, other, *_ in table.rows()]
        bars = axes.barh(np.arange(len(table)), table["words"], color=color, tick_label=labels)
        axes.bar_label(bars, fmt="{:,.0f}", padding=2, size=canvas.style.font_size - 1)
        axes.set_ylim(max(2, len(table)) - 0.4, -0.6)
        axes.margins(x=0.2)
        axes.tick_params(labelbottom=True)
        axes.xaxis.set_major_locator(MaxNLocator(4, integer=True))
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        axes.set(xlabel="Words in translated passages")
    return figure


def write_flows(study: Study, style: FigureStyle, synthetic: bool) -> None:
    flows = language_flows(study.scan(PASSAGES)).collect()
    TableWriter(study, "languages", synthetic).write("language_flows", flows)
    canvas = Canvas(study, style, synthetic)
    canvas.save("flows_between_languages", _figure(canvas, flows))
