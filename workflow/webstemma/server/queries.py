"""Run the query language for the browser. The language itself can name no file."""

import base64
import io
import threading
from typing import Any

import polars as pl

from webstemma.api.archive import Archive
from webstemma.core.output.figures import Canvas
from webstemma.core.output.sharing import Redactor
from webstemma.core.settings import FigureStyle
from webstemma.core.storage.store import row_count
from webstemma.temporal.figures import chart_figure
from webstemma.temporal.query.charts import chart_of
from webstemma.temporal.query.output import printed_cells, write_result
from webstemma.temporal.query.relation import explained

SHOWN_ROWS, CHARTED_ROWS = 200, 5000

_DRAWING = threading.Lock()
"""Matplotlib's fonts and settings are shared by all threads."""


def _chart(archive: Archive, query: str, rows: pl.DataFrame, synthetic: bool) -> str | None:
    """Draw the chart that the report would have for this query, as the address of an image."""
    if not (chart := chart_of(query)):
        return None
    with _DRAWING:
        figure = chart_figure(Canvas(archive.study, FigureStyle(), synthetic), rows, chart, "")
        figure.savefig(image := io.BytesIO(), format="png", dpi=300)
    return f"data:image/png;base64,{base64.b64encode(image.getvalue()).decode()}"


def answer(archive: Archive, query: str, synthetic: bool) -> dict[str, Any]:
    with explained():
        result = archive.query(query)
        most = CHARTED_ROWS if chart_of(query) else SHOWN_ROWS
        rows = Redactor(archive.study.results)(result.limit(most).collect())
        total = len(rows) if len(rows) < most else row_count(result.rows)
    shown = rows.head(SHOWN_ROWS)
    return {
        "columns": [
            {"name": name, "is_number": dtype.is_numeric(), "cells": printed_cells(shown, name)}
            for name, dtype in shown.schema.items()
        ],
        "total": total,
        "note": result.note,
        "chart": _chart(archive, query, rows, synthetic) if len(rows) == total else None,
    }


def as_csv(archive: Archive, query: str) -> bytes:
    with explained():
        write_result(archive.query(query), "csv", stream := io.BytesIO(), None)
    return stream.getvalue()
