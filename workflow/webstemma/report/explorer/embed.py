"""What the report embeds for the explorer: an index, and shards of passages and of pages."""

import base64
import gzip
import itertools
import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import polars as pl
import polars.selectors as cs

from webstemma.core.jobs.outputs import Outputs, Rows
from webstemma.core.jobs.shards import Shard
from webstemma.core.output.exhibits import catalogue, exhibits
from webstemma.core.output.tables import scan_table
from webstemma.core.storage.store import Study, row_count
from webstemma.core.text.chinese import forms_in
from webstemma.corpus.lookup import PAGE
from webstemma.provenance.schemas import PASSAGES
from webstemma.report.exhibits import ROWS
from webstemma.report.explorer.choice import choose, choose_pages
from webstemma.report.explorer.histories import Capture, Histories
from webstemma.report.explorer.lookup import detached, rows_of
from webstemma.report.explorer.page_text import PageText, page_texts, read_pages
from webstemma.report.explorer.pages import Pages
from webstemma.report.explorer.records import Records
from webstemma.report.explorer.spellings import spellings
from webstemma.report.explorer.texts import passage_texts, places_of, quotes_at
from webstemma.report.settings import ReportSettings

PASSAGES_A_SHARD, PAGES_A_SHARD = 256, 32
"""The browser decompresses the texts of this many at a time."""

MOST_TAKERS = 200
"""The view of a page lists this many of the pages that have its text."""


@dataclass(frozen=True)
class Explorer:
    index: str
    shards: dict[str, str]
    """The compressed texts, by the names under which the script asks for them."""
    passages: int
    """The number of passages in the study. The next two count those that the report holds."""
    embedded: int
    with_text: int
    reuse_left_out: int
    pages: int


def _compressed(data: object) -> str:
    """Encode data as gzipped JSON in base64, in which no archived text can be taken for markup."""
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    return base64.b64encode(gzip.compress(text.encode(), 5, mtime=0)).decode()


def _totals(study: Study) -> pl.DataFrame:
    """Count the whole study's passages by kind, so that a filtered list can say what it lacks."""
    kind = ("new", "category", "direction", "same_owner")
    same_site = pl.col("parent_site") == pl.col("child_site")
    totals = study.scan(PASSAGES).group_by(*kind, same_site=same_site).len("passages")
    return totals.sort(pl.all()).collect(engine="streaming")


class ChosenPassages(Outputs):
    passages = Rows()
    """The passages that the report has room for, each with its `number` and whether it
    `has_text`."""
    pages = Rows()
    """The captures of the pages that it has room for."""


class Quotes(Outputs):
    sides = Rows()
    """The text of each side of those passages that have one, and of their families' origins."""
    pages = Rows()
    """The whole text of each chosen capture."""


def _urls_in_tables(study: Study) -> pl.Series:
    """List the URLs that the report's tables show, with the top rows of all tables first."""
    found = [pl.DataFrame(schema={"index": pl.UInt32, "value": pl.String})]
    for name in (name for section in catalogue() for name in exhibits(section)):
        if (study.results / f"tables/{name}.csv").is_file():
            rows = scan_table(study.results, name).head(ROWS).select(cs.string()).collect()
            found += (pl.DataFrame({"value": column}).with_row_index() for column in rows)
    return pl.concat(found).filter(pl.col("value").str.contains("://")).sort(pl.all())["value"]


def choose_passages(shard: Shard, config: dict[str, Any]) -> ChosenPassages:
    """Choose the passages and the whole pages that the explorer holds."""
    chosen, settings = ChosenPassages(shard), ReportSettings(**config["report"])
    # A finding links to the text that spread furthest, so its family must be there.
    cited = scan_table(shard.study.results, "spread_texts").head(1).collect()["family"].to_list()
    held = choose(shard.study, settings.links, settings.text_mb, cited)
    # The pages of the first passages take turns with those of the tables.
    of_passages = held.select(pl.concat_list("child_url", "parent_url").explode()).to_series()
    lists = (
        urls.unique(maintain_order=True) for urls in (_urls_in_tables(shard.study), of_passages)
    )
    turns = pl.concat(urls.to_frame("url").with_row_index() for urls in lists)
    urls = turns.sort("index", maintain_order=True)["url"]
    chosen.pages.keep(choose_pages(shard.study, urls, settings.pages_mb))
    # A family's texts are stored together, since they compress well and are read together.
    held = held.sort(~pl.col("has_text"), "family", maintain_order=True)
    chosen.passages.keep(held.with_row_index("number"))
    return chosen


def quote_passages(shard: Shard, chosen: ChosenPassages) -> Quotes:
    """Cut the chosen passages out of their pages, and keep the chosen pages whole."""
    quotes, readable = Quotes(shard), chosen.passages.all().scan().filter("has_text").collect()
    founders = readable.filter(pl.col("family").is_first_distinct())
    places = pl.concat([places_of(readable), places_of(founders, {"origin": "first_snapshot"})])
    whole = chosen.pages.all().collect()

    def pages() -> Iterator[tuple[Capture, PageText]]:
        for chunk in read_pages(shard, pl.concat([places.select(PAGE), whole])):
            quotes.pages.keep(detached(chunk.join(whole, on=PAGE, how="semi")))
            yield from page_texts(chunk.join(places, on=PAGE, how="semi"))

    quotes.sides.keep(quotes_at(places, pages(), Histories(partial(rows_of, shard.study), places)))
    return quotes


def _in_shards(kind: str, records: Iterator[Any], size: int, forms: set[str]) -> dict[str, str]:
    """Compress the records, and add the forms of their Chinese characters to `forms`."""
    shards: dict[str, str] = {}
    while some := list(itertools.islice(records, size)):
        shards[f"{kind}-{len(shards)}"] = _compressed(some)
        forms |= forms_in(str(some))
    return shards


def build_explorer(
    study: Study,
    snapshots: list[str],
    replay_prefix: str | None,
    chosen: ChosenPassages,
    quotes: Quotes,
) -> Explorer:
    records = Records(study, partial(rows_of, study), snapshots, replay_prefix)
    held, totals = chosen.passages.all().collect(), _totals(study)
    readable = held.filter("has_text")["number", "kind"].rows()
    texts = dict(page for chunk in quotes.pages.all() for page in page_texts(chunk))
    pages = list(Pages(records, chosen.pages.all().collect()).records(texts, MOST_TAKERS))

    index = records.passages(held) | {
        "totals": totals.to_dict(as_series=False),
        "pages": [sorted({one["url"] for one in page["captures"]}) for page in pages],
        "snapshots": snapshots,
        "with_text": len(readable),
        "shard_sizes": {"text": PASSAGES_A_SHARD, "page": PAGES_A_SHARD},
        "spellings": spellings(),
    }
    forms = forms_in(str(index))
    shards = _in_shards(
        "text", passage_texts(readable, quotes.sides.all()), PASSAGES_A_SHARD, forms
    )
    shards |= _in_shards("page", iter(pages), PAGES_A_SHARD, forms)
    reuse = int(totals.filter(category="reuse")["passages"].sum())
    return Explorer(
        _compressed(index | {"chinese_forms": sorted(forms)}),
        shards,
        row_count(study.scan(PASSAGES)),
        len(held),
        len(readable),
        reuse - len(held.filter(category="reuse")),
        len(pages),
    )
