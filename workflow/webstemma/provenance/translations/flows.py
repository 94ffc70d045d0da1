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


def _with_flow(translations: pl.LazyFrame) -> pl.LazyFrame:
    """Mark the passages that show a flow from the parent's language to the child's.

    Dates alone show none if the parent's text is a translation itself, or may be one. The child may
    then have been made from the same original.
    """
    translations = translations.with_row_index("row")
    doubtful = pl.concat(
        rows.select(
            old=snapshot, parent_url=f"{side}_url", start=f"{side}_start", end=f"{side}_end"
        )
        for rows, side, snapshot in (
            (translations, "child", "new"),
            (translations.filter(~DIRECTED, old=pl.col("new")), "parent", "old"),
        )
    )
    siblings = (
        translations.filter(direction="dated")
        .remove(credit="parent")
        .join(doubtful, on=["old", "parent_url"])
        .filter(pl.col("start") < pl.col("parent_end"), pl.col("end") > pl.col("parent_start"))
        .select(pl.col("row").unique(), is_sibling=True)
    )
    is_flow = DIRECTED & pl.col("is_sibling").is_null()
    return translations.join(siblings, on="row", how="left").with_columns(is_flow=is_flow)


def language_flows(passages: pl.LazyFrame) -> pl.LazyFrame:
    """Sum the translated passages by their languages. Those of no flow are sorted by name."""
    words = pl.col("counted_words").cast(pl.Int64)
    ends = {"from_language": pl.min_horizontal, "to_language": pl.max_horizontal}
    languages = {
        name: pl.when("is_flow").then(own).otherwise(sorted_end(LANGUAGES))
        for own, (name, sorted_end) in zip(LANGUAGES, ends.items(), strict=True)
    }
    direction = pl.when("is_flow").then(pl.lit("known")).otherwise(pl.lit("unknown"))
    return (
        _with_flow(passages.filter(kind="translation"))
        .with_columns(**languages, direction=direction)
        .group_by(*ends, "direction")
        .agg(
            words=words.sum(),
            words_between_owners=words.filter(~pl.col("same_owner")).sum(),
            passages=pl.len(),
            pages=pl.n_unique("child_url"),
        )
        .sort("direction", -pl.col("words"), *ends)
    )


def _figure(canvas: Canvas, flows: pl.DataFrame) -> Figure:
    panels = {"known": ("→", canvas.colors()[0]), "unknown": ("and", "0.6")}
    tables = [flows.filter(direction=name).head(MOST_PAIRS) for name in panels]
    heights = [max(2, len(table)) for table in tables]
    figure = canvas.figure(0.35 + 0.045 * sum(heights))
    grid = figure.subplots(2, sharex=True, height_ratios=heights)
    for axes, table, (name, (joint, color)) in zip(grid, tables, panels.items(), strict=True):
        axes.set_title(f"Direction {name}", loc="left")
        if table.is_empty():
            say_empty(axes, "No translation is of this kind.")
            continue
        labels = [f"{one} {joint} {other}" for one, other, *_ in table.rows()]
        bars = axes.barh(np.arange(len(table)), table["words"], color=color, tick_label=labels)
        axes.bar_label(bars, fmt="{:,.0f}", padding=2, size=canvas.style.font_size - 1)
        axes.invert_yaxis()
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
