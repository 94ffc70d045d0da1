"""The tables of archived forms, and of what surfacing did with live ones."""

import polars as pl

from webstemma.core.schemas import Table

_STRINGS = pl.List(pl.String)
INPUT = pl.Struct(
    {
        "name": pl.String,
        "kind": pl.String,
        "label": pl.String,
        "options": _STRINGS,
        "default": _STRINGS,
    }
)

FORMS = Table(
    "forms",
    "snapshot",
    {
        "snapshot": pl.String,
        "site": pl.String,
        "url": pl.String,  # the shortest URL of a page that has the form
        "pages": pl.Int64,
        "action": pl.String,
        "method": pl.String,
        "charset": pl.String,
        "class": pl.String,
        "inputs": pl.List(INPUT),
        "text_boxes": pl.Int64,
        "cartesian": pl.Float64,  # the combinations of its menus, radio buttons and checkboxes
    },
)

ARCHIVED_TEMPLATES = Table(
    "form_templates",
    "snapshot",
    {
        "snapshot": pl.String,
        "site": pl.String,
        "action": pl.String,
        "template": pl.String,
        "urls": pl.Int64,
        "sampled": pl.Int64,
        "signatures": pl.Int64,
        "distinct_fraction": pl.Float64,
        "verdict": pl.String,
    },
)

SURFACED_FORMS = pl.Schema(
    {
        "action": pl.String,
        "class": pl.String,
        "inputs": pl.Int64,
        "templates_possible": pl.Float64,
        "templates_tested": pl.Int64,
        "requests": pl.Int64,
        "urls": pl.Int64,
        "all_triples": pl.Float64,
        "cartesian": pl.Float64,
    }
)

TRIED_TEMPLATES = pl.Schema(
    {
        "action": pl.String,
        "template": pl.String,
        "sampled": pl.Int64,
        "signatures": pl.Int64,
        "distinct_fraction": pl.Float64,
        "verdict": pl.String,
        "fetched": pl.Int64,
        "urls": pl.Int64,
    }
)
