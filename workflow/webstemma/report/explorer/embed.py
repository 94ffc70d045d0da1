"""What the page embeds for the explorer: an index of passages, and their texts in shards."""

import base64
import gzip
import itertools
import json
from dataclasses import dataclass
from typing import Any

import polars as pl

from webstemma.core.jobs.outputs import Outputs, Rows
from webstemma.core.jobs.shards import Shard
from webstemma.core.output.masking import masked_column
from webstemma.core.output.sharing import Redactor
from webstemma.core.output.tables import scan_table
from webstemma.core.storage.store import Study, row_count
from webstemma.core.text.chinese import forms_in
from webstemma.corpus.schemas import DOCUMENTS
from webstemma.meaning.dates import PUBLICATION
from webstemma.provenance.schemas import FAMILIES, HISTORY, PASSAGES
from webstemma.report.explorer.choice import choose
from webstemma.report.explorer.lookup import rows_of
from webstemma.report.explorer.texts import SIDES, passage_texts, quotes_in_share
from webstemma.report.explorer.timeline import on_timeline
from webstemma.report.settings import ReportSettings
from webstemma.temporal.query.replay import replay_link

PASSAGES_A_SHARD = 256
"""The browser decompresses the texts of this many passages at a time."""

_PAGE = ["url", "snapshot"]
_ORIGIN = ["origin_url", "first_snapshot"]


@dataclass(frozen=True)
class Explorer:
    index: str
    shards: list[str]
    passages: int
    """The number of passages in the study. The next two count those that the report holds."""
    embedded: int
    with_text: int
    reuse_left_out: int


def _compressed(data: object) -> str:
    """Encode data as gzipped JSON in base64, in which no archived text can be taken for markup."""
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    return base64.b64encode(gzip.compress(text.encode(), 5, mtime=0)).decode()


def _captures(study: Study, named: pl.DataFrame, replay_prefix: str | None) -> pl.DataFrame:
    """List the named captures, numbered as `capture`.

    All spellings of a URL share a `page` number.
    """
    at, url = pl.col("captured_at"), pl.col("url")
    pages, title = rows_of(study, HISTORY, named, "page"), pl.col("title").str.head(200)
    return (
        rows_of(
            study, DOCUMENTS, named, "site", "source", "offset", at, title, *PUBLICATION, "dated_by"
        )
        .join(pages, on=_PAGE)
        .with_columns(
            pl.col("page").rank("dense"),
            date=at.dt.strftime("%Y-%m-%d %H:%M UTC"),
            replay=replay_link(replay_prefix, at, url) if replay_prefix else None,
        )
        .drop("captured_at")
        .sort(_PAGE)
        .with_row_index("capture")
    )


def _families(study: Study, held: pl.DataFrame) -> pl.DataFrame:
    wanted = held.select("family")
    counts = ("words", "pages", "sites", "owners", "first_pages")
    opening = masked_column(pl.col("text")).str.head(160).alias("opening")
    families = rows_of(study, FAMILIES, wanted, opening, *_ORIGIN, *counts)
    sizes = rows_of(study, PASSAGES, wanted).group_by("family").len("passages")
    return families.join(sizes, on="family").sort("family")


def _totals(study: Study) -> pl.DataFrame:
    """Count the whole study's passages by kind, so that a filtered list can say what it lacks."""
    kind = ("new", "category", "direction", "same_owner")
    same_site = pl.col("parent_site") == pl.col("child_site")
    totals = study.scan(PASSAGES).group_by(*kind, same_site=same_site).len("passages")
    return totals.sort(pl.all()).collect(engine="streaming")


def _shards(study: Study, readable: pl.DataFrame, quoted: Rows) -> tuple[list[str], set[str]]:
    """The compressed texts, and the forms of their Chinese characters, for the search box."""
    texts, shards, forms = passage_texts(study, readable, quoted), [], set[str]()
    while some := list(itertools.islice(texts, PASSAGES_A_SHARD)):
        shards.append(_compressed(some))
        forms |= forms_in(str(some))
    return shards, forms


class ChosenPassages(Outputs):
    passages = Rows()
    """The passages that the report has room for, each with its `number` and whether it
    `has_text`."""


class Quotes(Outputs):
    sides = Rows()
    """The text of each side of those passages that have one."""


def choose_passages(shard: Shard, config: dict[str, Any]) -> ChosenPassages:
    """Choose the passages that the explorer holds."""
    chosen, settings = ChosenPassages(shard), ReportSettings(**config["report"])
    # A finding links to the text that spread furthest, so its family must be there.
    cited = scan_table(shard.study.results, "spread_texts").head(1).collect()["family"].to_list()
    held = choose(shard.study, settings.links, settings.text_mb, cited)
    # A family's texts are stored together, since they compress well and are read together.
    held = held.sort(~pl.col("has_text"), "family", maintain_order=True)
    chosen.passages.keep(held.with_row_index("number"))
    return chosen


def quote_passages(shard: Shard, chosen: ChosenPassages) -> Quotes:
    """Cut the chosen passages out of their pages."""
    quotes, readable = Quotes(shard), chosen.passages.all().scan().filter("has_text").collect()
    quotes.sides.keep(quotes_in_share(shard, readable))
    return quotes


def build_explorer(
    study: Study,
    snapshots: list[str],
    replay_prefix: str | None,
    chosen: ChosenPassages,
    quotes: Quotes,
) -> Explorer:
    held = chosen.passages.all().collect()
    texts, forms = _shards(study, readable := held.filter("has_text"), quotes.sides)
    families, totals = _families(study, held), _totals(study)

    ends = {side: [f"{side}_url", when] for side, when in SIDES.items()}
    named = [families.select(_ORIGIN), *map(held.select, ends.values())]
    named = [one.rename(dict(zip(one.columns, _PAGE, strict=True))) for one in named]
    captures, stops = on_timeline(_captures(study, pl.concat(named), replay_prefix), snapshots)

    def numbered(rows: pl.DataFrame, name: str, key: list[str]) -> pl.DataFrame:
        numbers = captures.select(*_PAGE, **{name: "capture"})
        return rows.join(numbers, left_on=key, right_on=_PAGE, maintain_order="left").drop(key)

    for side, key in ends.items():
        held = numbered(held, side, key)
    tables = {
        "captures": captures.drop("capture"),
        "families": numbered(families, "origin", _ORIGIN),
        "passages": held.select(
            *(*SIDES, "family", "category", "direction", "words", "similarity", "kind"),
            *("reason", "credit", "credited_url"),
            pl.col("^(parent|child)_(owner|start|end)$"),
        ),
        "totals": totals,
    }
    tables = Redactor(study.results)(tables)
    index = {name: table.to_dict(as_series=False) for name, table in tables.items()}
    layout = {
        "snapshots": snapshots,
        "stops": stops,
        "with_text": len(readable),
        "shard": PASSAGES_A_SHARD,
    }
    reuse = int(totals.filter(category="reuse")["passages"].sum())
    return Explorer(
        _compressed(index | layout | {"chinese_forms": sorted(forms | forms_in(str(index)))}),
        texts,
        row_count(study.scan(PASSAGES)),
        len(held),
        len(readable),
        reuse - len(held.filter(category="reuse")),
    )
