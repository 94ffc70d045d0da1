"""The researcher's labels: what a passage, a pair of pages or a pair of sites really is."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from unicodedata import normalize

import polars as pl

from webstemma.core import urls
from webstemma.core.errors import UserError
from webstemma.core.output.masking import masked_column
from webstemma.core.storage.tabular import read_table
from webstemma.corpus.schemas import CATEGORIES

UNRELATED = "unrelated"
"""The label of two texts that are no match at all."""
LABELS = (*CATEGORIES, UNRELATED)

_AGREEMENTS = ("ok", "yes", "correct", "right")
_SIDES = ("parent", "child")
_HEADINGS: dict[str, list[str]] = {
    "label": ["labels"],
    **{name: [] for name in ("covers", "id", "sampled", "our_category", "child_text")},
    **{f"{side}_{kind}": [] for side in _SIDES for kind in ("url", "site")},
}
_COLUMNS = {
    "file": pl.String,
    "line": pl.Int64,
    "label": pl.String,
    "covers": pl.String,  # passage, pages or sites
    "id": pl.String,
    "text": pl.String,
    "weight": pl.Float64,  # the passages that it stands for, if it was drawn at random
    **{f"{side}_{kind}": pl.String for side in _SIDES for kind in ("url", "site")},
}


def _either_way(one: pl.Expr, other: pl.Expr) -> pl.Expr:
    return pl.concat_str(
        pl.min_horizontal(one, other), pl.max_horizontal(one, other), separator=" "
    )


PAIRS = {
    "pages": _either_way(urls.page_key(pl.col("parent_url")), urls.page_key(pl.col("child_url"))),
    "sites": _either_way(pl.col("parent_site"), pl.col("child_site")),
}
"""What a label and the rows that it covers have in common, the narrower first."""


def pairs_as_labelled(labels: pl.DataFrame) -> dict[str, pl.Expr]:
    """`PAIRS` for the study's rows. A sheet's URLs are masked, but typed ones may be in full."""
    shown = (urls.page_key(masked_column(pl.col(f"{side}_url"))) for side in _SIDES)
    in_full = PAIRS["pages"].is_in(labels["pages"].implode())
    return PAIRS | {"pages": pl.when(in_full).then(PAIRS["pages"]).otherwise(_either_way(*shown))}


def _word(cell: str | None) -> str:
    return "_".join(re.findall(r"[^\W_]+", normalize("NFKC", cell or "").casefold()))


def _label(row: dict[str, Any]) -> str:
    label = _word(row["label"])
    if label in _AGREEMENTS and row["our_category"]:
        label = _word(row["our_category"])
    if label not in LABELS:
        raise ValueError(f"{row['label']!r} is not a label. Use one of: {', '.join(LABELS)}")
    return label


def _ends(row: dict[str, Any]) -> dict[str, str | None]:
    """Each side's address and site. A bare host in place of a URL is a site."""
    ends: dict[str, str | None] = {}
    for side in _SIDES:
        url, site = row[f"{side}_url"] or "", row[f"{side}_site"]
        whole = url if "://" in url else f"http://{url}"
        ends[f"{side}_url"] = urls.address_of(whole) if "/" in url else None
        ends[f"{side}_site"] = urls.site_named(url or site) if url or site else None
    return ends


def _covers(row: dict[str, Any], ends: dict[str, str | None]) -> str:
    possible = {
        "pages": ends["parent_url"] and ends["child_url"],
        "sites": ends["parent_site"] and ends["child_site"],
    }
    possible = {"passage": row["id"] or (row["child_text"] and possible["pages"]), **possible}
    typed = _word(row["covers"])
    named = [name for name in possible if name.removesuffix("s") in typed]
    if typed and len(named) != 1:
        raise ValueError(f"a label covers a passage, pages or sites, and not {row['covers']!r}")
    for name in named or possible:
        if possible[name]:
            return name
    raise ValueError("the label has nothing to cover. Give its parent_url and child_url, or sites")


def _weight(sampled: str | None) -> float | None:
    if not sampled:
        return None
    # Sheets of 0.2 say "20 of 150", and later ones "1 in 7.5".
    if not (found := re.fullmatch(r"(?i)([1-9]\d*)\s+(?:of|in)\s+([1-9]\d*(?:\.\d+)?)", sampled)):
        raise ValueError(
            f"`sampled` is {sampled!r}, and not as it was written. Restore or empty it"
        )
    return float(found[2]) / int(found[1])


def _rows(file: str) -> Iterator[dict[str, Any]]:
    for block in read_table(Path(file).expanduser(), _HEADINGS, ["label"], multiline=True):
        for cells in block.drop_nulls("label").to_dicts():
            row = dict.fromkeys(_HEADINGS) | cells
            try:
                yield (ends := _ends(row)) | {
                    "file": file,
                    "line": row["line"],
                    "label": _label(row),
                    "covers": _covers(row, ends),
                    "id": row["id"] and row["id"].lower(),
                    "text": row["child_text"],
                    "weight": _weight(row["sampled"]),
                }
            except ValueError as error:
                raise UserError(f"{file}, line {row['line']}: {error}") from None


def read_labels(files: Sequence[str]) -> pl.DataFrame:
    """The rows that have a label, each with its `number` and its `PAIRS`."""
    rows = [row for file in dict.fromkeys(files) for row in _rows(file)]
    if blank := {*files} - {row["file"] for row in rows}:
        raise UserError(f"{min(blank)} has no label yet. Fill in `label`, and save it as CSV")
    labels = pl.DataFrame(rows, _COLUMNS).with_columns(**PAIRS).with_row_index("number")
    for key in ("id", *PAIRS):
        own = labels.drop_nulls(key) if key == "id" else labels.filter(covers=key)
        for _, rivals in own.unique([key, "label"], keep="first").sort("number").group_by(key):
            if len(rivals) > 1:
                one, other = rivals.head(2).to_dicts()
                raise UserError(
                    f"{other['file']}, line {other['line']}: the label is {other['label']}, but "
                    f"{one['file']}, line {one['line']} calls the same "
                    f"{'passage' if key == 'id' else key} {one['label']}. Keep one"
                )
    return labels


def as_labelled(label: pl.Expr) -> dict[str, pl.Expr]:
    """The `category` and `reason` of a row, given the category that the labels leave it with."""
    is_changed = label != pl.col("category")
    return {
        "category": label,
        "reason": pl.when(is_changed).then(pl.lit("labelled")).otherwise("reason"),
    }


def relabelled(pairs: pl.DataFrame, files: Sequence[str]) -> pl.DataFrame:
    """Pairs of pages, with the `category` of any label that covers them or their sites."""
    labels = read_labels(files).filter(pl.col("label") != UNRELATED)
    found = [
        pair.replace_strict(own[name], own["label"], default=None)
        for name, pair in pairs_as_labelled(labels).items()
        if len(own := labels.filter(covers=name).unique(name))
    ]
    return pairs.with_columns(**as_labelled(pl.coalesce(*found, "category")))
