"""Shingles: the hashes of runs of words or sentences that stand for a text."""

import itertools
from collections.abc import Iterator

import numpy as np
import polars as pl

from webstemma.core.arrays.buffers import Integers, bounds_of
from webstemma.core.arrays.factorize import Factorization, Keys, pair_keys
from webstemma.core.hashing import stable_hash
from webstemma.core.jobs.outputs import Outputs, Rows
from webstemma.core.jobs.shards import Shard
from webstemma.core.jobs.steps import with_steps
from webstemma.core.jobs.threads import in_threads
from webstemma.core.storage.store import Study, gathered
from webstemma.core.text.spans import content, on_one_line
from webstemma.core.text.tokens import hash_runs, split_words
from webstemma.corpus.documents import page_texts
from webstemma.corpus.instances import SENTENCE
from webstemma.corpus.templates.detection import (
    PageShingles,
    RepeatedShingles,
    VersionGroups,
    find_repeated_shingles,
    group_versions,
    in_site,
    site_templates,
)
from webstemma.corpus.templates.site_pages import SitePages
from webstemma.genealogy.schemas import SHINGLES
from webstemma.genealogy.settings import Shingling

_IS_FIRST = pl.col("instance").is_not_null() & pl.col("instance").is_first_distinct()
"""The first document of an instance, by URL, stands for it."""


def _units(documents: pl.DataFrame, shingling: Shingling) -> tuple[Keys, Integers]:
    """Return the hashes of the compared words or sentences, and the bounds of each text's."""
    texts = documents["text"]
    menus = documents["navigation"] if shingling.navigation == "drop" else None
    if shingling.unit == "word":
        words = split_words(texts, menus)
        return words.hashes, words.bounds
    texts = documents.select(on_one_line(pl.col("text"))).to_series()
    sentences = (texts if menus is None else content(texts, menus)).str.extract_all(SENTENCE)
    flat = sentences.explode(empty_as_null=False).to_frame("sentence")
    units = flat.select(stable_hash(pl.col("sentence"))).to_series().to_numpy(writable=True)
    return units, bounds_of(sentences.list.len().to_numpy())


def _shingles(documents: pl.DataFrame, shingling: Shingling) -> pl.DataFrame:
    """Return a row for each document's `number` and each of its distinct shingles."""
    units = _units(documents, shingling)
    text, _, hashes = hash_runs(*units, shingling.shingle_size, shingling.keep_one_in)
    first = Factorization(pair_keys(text, hashes)).firsts
    numbers = documents["number"].to_numpy()
    return pl.DataFrame({"number": numbers.take(text.take(first)), "shingle": hashes.take(first)})


class InstanceShingles(PageShingles):
    settled = Rows()
    """The shingles on the sites that have not changed, with whether each is a `template`."""


class MarkedShingles(Outputs):
    tables = (SHINGLES,)


def _staying(known: SitePages) -> pl.DataFrame:
    """Return each `instance` that has the same first page as in the base, and its `number`."""
    pages = known.renumbered(known.old_pages.with_row_index("number").filter("counted"))
    return pages.filter(known.pages["counted"][pages["number"]])["instance", "number"]


def _carried(study: Study, base: str, staying: pl.DataFrame) -> Iterator[pl.DataFrame]:
    instances = Factorization(staying["instance"])
    for chunk in study.chunks(SHINGLES, base, columns=["instance", "shingle", "template"]):
        rows = instances.find(chunk["instance"])
        numbers = np.append(staying["number"].to_numpy(), np.uint32(0)).take(rows)
        yield chunk.select(pl.Series("number", numbers), "shingle", "template").filter(rows >= 0)


def hash_instances(
    shard: Shard, snapshot: str, settings: Shingling, base: str | None
) -> InstanceShingles:
    """Make the shingles of one document of each instance, or take them from the base."""
    study, found = shard.reader, InstanceShingles(shard)
    known, owner = SitePages(study, snapshot, base, _IS_FIRST), shard.owner("shingle")
    found.describe(shard, known, searched=settings.templates == "ignore")
    is_needed = known.pages["counted"].to_numpy()
    if known.base is not None:
        is_needed[(staying := _staying(known))["number"]] = False
        for rows in _carried(study, known.base, staying):
            is_settled = known.is_settled.take(rows["number"].to_numpy())
            found.settled.keep(rows.filter(is_settled))
            found.shingles.send(rows.drop("template").filter(~is_settled), owner)
    batches = page_texts(study, snapshot, np.flatnonzero(is_needed))
    for rows in gathered(in_threads(lambda batch: _shingles(batch, settings), batches)):
        found.shingles.send(rows, owner)
    return found


def mark_templates(
    shard: Shard,
    found: InstanceShingles,
    repeated: RepeatedShingles,
    groups: VersionGroups,
    snapshot: str,
    settings: Shingling,
) -> MarkedShingles:
    marked, pages = MarkedShingles(shard), found.pages.all().collect().rechunk()
    repeats = site_templates(shard, found, repeated, groups, settings)
    keys = [np.unique(in_site(pages, rows)) for rows in repeats]
    templates = Factorization(np.concatenate([np.empty(0, np.uint64), *keys]))
    fresh = (
        rows.with_columns(template=templates.find(in_site(pages, rows)) >= 0)
        for rows in found.shingles.of(shard)
    )
    for rows in gathered(itertools.chain(found.settled.of(shard), fresh)):
        instances = pages["instance"].gather(rows["number"])
        marked.writer(SHINGLES).add(rows.with_columns(instances, snapshot=pl.lit(snapshot)))
    return marked


@with_steps(hash_instances, find_repeated_shingles, group_versions, mark_templates)
def write_shingles(
    study: Study,
    snapshot: str,
    settings: Shingling,
    base: str | None = None,
    *,
    marked: MarkedShingles,
) -> None:
    marked.publish(SHINGLES, snapshot)
