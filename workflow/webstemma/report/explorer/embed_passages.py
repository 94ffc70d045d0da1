"""The job that prepares the report's passages. It needs only provenance, and so starts early."""

import gzip
import json
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Self

import polars as pl

from webstemma.core.jobs.outputs import Outputs, Rows
from webstemma.core.jobs.shards import Shard
from webstemma.core.jobs.steps import uncut, with_steps
from webstemma.core.output.tables import scan_table
from webstemma.core.storage.store import Study
from webstemma.corpus.lookup import PAGE
from webstemma.provenance.schemas import PASSAGES
from webstemma.report.explorer.choice import choose
from webstemma.report.explorer.histories import Histories
from webstemma.report.explorer.lookup import rows_of
from webstemma.report.explorer.packing import as_json, packed, packed_shards
from webstemma.report.explorer.page_text import read_pages, split_pages
from webstemma.report.explorer.records import Records
from webstemma.report.explorer.texts import passage_texts, places_of, quotes_at
from webstemma.report.settings import PASSAGES_FOLDER

PASSAGES_A_SHARD = 256

_SUMMARY = "summary.json.gz"


class HeldPassages(NamedTuple):
    """All about the report's passages but their texts, which lie beside it in numbered shards."""

    tables: dict[str, Any]
    """Their part of the explorer's index."""
    urls: list[str]
    """Their pages, from the first that was chosen to the last."""
    embedded: int
    with_text: int
    reuse_left_out: int
    chinese_forms: list[str]
    shards: int

    @classmethod
    def read(cls, study: Study) -> Self:
        file = study.results / PASSAGES_FOLDER / _SUMMARY
        return cls(*json.loads(gzip.decompress(file.read_bytes())))


def shard_file(folder: Path, number: int) -> Path:
    return folder / f"texts-{number}.json.gz"


class ChosenPassages(Outputs):
    passages = Rows()
    """The passages that the report has room for, each with its `rank` in the choice, its `number`
    in the report and whether it `has_text`."""


class Quotes(Outputs):
    sides = Rows()
    """The text of each side of those passages that have one, and of their families' origins."""


def choose_passages(shard: Shard, links: int, text_mb: float) -> ChosenPassages:
    # A finding links to the text that spread furthest, so its family must be there.
    cited = scan_table(shard.study.results, "spread_texts").head(1).collect()["family"].to_list()
    held = choose(shard.study, links, text_mb, cited).with_row_index("rank")
    # A family's texts are stored together, since they compress well and are read together.
    held = held.sort(~pl.col("has_text"), "family", maintain_order=True)
    (chosen := ChosenPassages(shard)).passages.keep(held.with_row_index("number"))
    return chosen


def quote_passages(shard: Shard, chosen: ChosenPassages) -> Quotes:
    """Cut the chosen passages out of their pages."""
    quotes, readable = Quotes(shard), chosen.passages.all().scan().filter("has_text").collect()
    founders = readable.filter(pl.col("family").is_first_distinct())
    places = pl.concat([places_of(readable), places_of(founders, {"origin": "first_snapshot"})])
    pages = (
        page for chunk in read_pages(shard, places.select(PAGE)) for page in split_pages(chunk)
    )
    quotes.sides.keep(quotes_at(places, pages, Histories(partial(rows_of, shard.study), places)))
    return quotes


def _totals(study: Study) -> pl.DataFrame:
    """Count the whole study's passages by kind, so that a filtered list can say what it lacks."""
    kind = ("new", "category", "direction", "same_owner")
    same_site = pl.col("parent_site") == pl.col("child_site")
    totals = study.scan(PASSAGES).group_by(*kind, same_site=same_site).len("passages")
    return totals.sort(pl.all()).collect(engine="streaming")


@with_steps(uncut(choose_passages), quote_passages)
def write_passages(
    study: Study,
    snapshots: list[str],
    replay_prefix: str | None,
    links: int,
    text_mb: float,
    *,
    chosen: ChosenPassages,
    quotes: Quotes,
) -> None:
    records = Records(study, partial(rows_of, study), snapshots, replay_prefix)
    held, totals, forms = chosen.passages.all().collect(), _totals(study), set[str]()
    readable = held.filter("has_text")["number", "kind"].rows()
    urls = held.sort("rank").select(pl.concat_list("child_url", "parent_url").explode()).to_series()
    reuse = int(totals.filter(category="reuse")["passages"].sum())
    with study.replacing(study.results / PASSAGES_FOLDER) as folder:
        texts = passage_texts(readable, quotes.sides.all())
        shards = list(packed_shards(texts, PASSAGES_A_SHARD, forms))
        for number, shard in enumerate(shards):
            shard_file(folder, number).write_bytes(shard)
        summary = HeldPassages(
            tables=records.passages(held) | {"totals": totals.to_dict(as_series=False)},
            urls=urls.unique(maintain_order=True).to_list(),
            embedded=len(held),
            with_text=len(readable),
            reuse_left_out=reuse - len(held.filter(category="reuse")),
            chinese_forms=sorted(forms),
            shards=len(shards),
        )
        (folder / _SUMMARY).write_bytes(packed(as_json(summary)))
