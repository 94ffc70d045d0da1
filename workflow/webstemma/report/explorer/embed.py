"""What the report embeds for the explorer: an index, and shards of passages and of pages."""

import base64
import json
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import polars as pl
import polars.selectors as cs

from webstemma.core.jobs.outputs import Outputs, Rows
from webstemma.core.jobs.shards import Shard
from webstemma.core.jobs.steps import uncut, with_steps
from webstemma.core.output.exhibits import catalogue, exhibits
from webstemma.core.output.tables import scan_table
from webstemma.core.storage.store import Study, row_count
from webstemma.core.text.chinese import forms_in
from webstemma.provenance.schemas import PASSAGES
from webstemma.report.exhibits import ROWS
from webstemma.report.explorer.choice import choose_pages
from webstemma.report.explorer.embed_passages import PASSAGES_A_SHARD, HeldPassages, shard_file
from webstemma.report.explorer.lookup import detached, rows_of
from webstemma.report.explorer.packing import as_json, packed, packed_shards
from webstemma.report.explorer.page_text import read_pages, split_pages
from webstemma.report.explorer.pages import Pages
from webstemma.report.explorer.records import Records
from webstemma.report.explorer.spellings import spellings
from webstemma.report.settings import EXPLORER_FOLDER, PASSAGES_FOLDER

PAGES_A_SHARD = 32

MOST_TAKERS = 200
"""The view of a page lists this many of the pages that have its text."""

_INDEX, _COUNTS = "index.json.gz", "counts.json"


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


class ChosenPages(Outputs):
    captures = Rows()
    """All captures of the pages that the report has room for, and whether each `repeats` the one
    before it."""


class WholePages(Outputs):
    texts = Rows()
    """The text of each chosen capture that does not repeat the one before it."""


def _urls_in_tables(study: Study) -> pl.Series:
    """List the URLs that the report's tables show, with the top rows of all tables first."""
    found = [pl.DataFrame(schema={"index": pl.UInt32, "value": pl.String})]
    for name in (name for section in catalogue() for name in exhibits(section)):
        if (study.results / f"tables/{name}.csv").is_file():
            rows = scan_table(study.results, name).head(ROWS).select(cs.string()).collect()
            found += (pl.DataFrame({"value": column}).with_row_index() for column in rows)
    return pl.concat(found).filter(pl.col("value").str.contains("://")).sort(pl.all())["value"]


def choose_whole_pages(shard: Shard, pages_mb: float) -> ChosenPages:
    """The pages of the first passages take turns with those of the tables."""
    chosen = ChosenPages(shard)
    of_tables = _urls_in_tables(shard.study).unique(maintain_order=True)
    lists = (of_tables, pl.Series(HeldPassages.read(shard.study).urls, dtype=pl.String))
    turns = pl.concat(urls.to_frame("url").with_row_index() for urls in lists)
    urls = turns.sort("index", maintain_order=True)["url"]
    chosen.captures.keep(choose_pages(shard.study, urls, pages_mb))
    return chosen


def read_whole_pages(shard: Shard, chosen: ChosenPages) -> WholePages:
    whole = WholePages(shard)
    for chunk in read_pages(shard, chosen.captures.all().collect().filter(~pl.col("repeats"))):
        whole.texts.keep(detached(chunk))
    return whole


@with_steps(uncut(choose_whole_pages), read_whole_pages)
def write_explorer(
    study: Study,
    snapshots: list[str],
    replay_prefix: str | None,
    pages_mb: float,
    *,
    chosen: ChosenPages,
    whole: WholePages,
) -> None:
    records = Records(study, partial(rows_of, study), snapshots, replay_prefix)
    texts = dict(page for chunk in whole.texts.all() for page in split_pages(chunk))
    pages = list(Pages(records, chosen.captures.all().collect()).records(texts, MOST_TAKERS))

    held = HeldPassages.read(study)
    index = held.tables | {
        "pages": [sorted({one["url"] for one in page["captures"]}) for page in pages],
        "snapshots": snapshots,
        "with_text": held.with_text,
        "shard_sizes": {"text": PASSAGES_A_SHARD, "page": PAGES_A_SHARD},
        "spellings": spellings(),
    }
    forms = forms_in(as_json(index)).union(held.chinese_forms)
    with study.replacing(study.results / EXPLORER_FOLDER) as folder:
        shards = list(packed_shards(pages, PAGES_A_SHARD, forms))
        for number, shard in enumerate(shards):
            shard_file(folder, number).write_bytes(shard)
        (folder / _INDEX).write_bytes(packed(as_json(index | {"chinese_forms": sorted(forms)})))
        (folder / _COUNTS).write_text(as_json({"pages": len(pages), "shards": len(shards)}))


def _in_base64(file: Path) -> str:
    """In this form, no archived text can be taken for markup."""
    return base64.b64encode(file.read_bytes()).decode()


def read_explorer(study: Study) -> Explorer:
    held, folder = HeldPassages.read(study), study.results / EXPLORER_FOLDER
    counts = json.loads((folder / _COUNTS).read_text())
    kinds = {
        "text": (study.results / PASSAGES_FOLDER, held.shards),
        "page": (folder, counts["shards"]),
    }
    shards = {
        f"{kind}-{number}": _in_base64(shard_file(own, number))
        for kind, (own, count) in kinds.items()
        for number in range(count)
    }
    return Explorer(
        _in_base64(folder / _INDEX),
        shards,
        row_count(study.scan(PASSAGES)),
        held.embedded,
        held.with_text,
        held.reuse_left_out,
        counts["pages"],
    )
