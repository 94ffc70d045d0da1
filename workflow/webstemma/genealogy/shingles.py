"""Shingles: the hashes of runs of words or sentences that stand for a text."""

import polars as pl

from webstemma.core.arrays.buffers import Integers, bounds_of
from webstemma.core.arrays.factorize import Factorization, Keys, pair_keys
from webstemma.core.hashing import stable_hash
from webstemma.core.jobs.outputs import Outputs
from webstemma.core.jobs.shards import Shard
from webstemma.core.jobs.steps import with_steps
from webstemma.core.storage.store import Study
from webstemma.core.text.spans import content
from webstemma.core.text.tokens import hash_runs, split_words
from webstemma.corpus.documents import numbered_texts, text_batches
from webstemma.corpus.instances import SENTENCE
from webstemma.corpus.schemas import DOCUMENTS
from webstemma.corpus.templates.detection import (
    PageShingles,
    RepeatedShingles,
    Templates,
    VersionGroups,
    find_repeated_shingles,
    group_versions,
    site_templates,
)
from webstemma.genealogy.schemas import SHINGLES
from webstemma.genealogy.settings import Shingling


def _units(documents: pl.DataFrame, shingling: Shingling) -> tuple[Keys, Integers]:
    """Return the hashes of the compared words or sentences, and the bounds of each text's."""
    texts = documents["text"]
    menus = documents["navigation"] if shingling.navigation == "drop" else None
    if shingling.unit == "word":
        words = split_words(texts, menus)
        return words.hashes, words.bounds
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


class MarkedShingles(Outputs):
    tables = (SHINGLES,)


def hash_instances(shard: Shard, snapshot: str, settings: Shingling) -> PageShingles:
    """Make the shingles of one document of each instance."""
    found = PageShingles(shard)
    instances = (
        shard.study.scan(DOCUMENTS, snapshot)
        .select("instance", "url", "site", "title")
        .drop_nulls("instance")
        .sort("url")
        .unique("instance", keep="first", maintain_order=True)
        .with_row_index("number")
        .collect()
    )
    # If no page is counted, the next two steps find no templates and cost nothing.
    found.pages.keep(shard.rows(instances).with_columns(counted=settings.templates == "ignore"))
    for chunk in numbered_texts(shard.reader, snapshot, instances["url", "number"]):
        shingles = pl.concat(_shingles(batch, settings) for batch in text_batches(chunk))
        found.shingles.send(shingles, shard.owner("shingle"))
    return found


def mark_templates(
    shard: Shard,
    found: PageShingles,
    repeated: RepeatedShingles,
    groups: VersionGroups,
    snapshot: str,
    settings: Shingling,
) -> MarkedShingles:
    marked = MarkedShingles(shard)
    pages = found.pages.all().scan().select("instance", "site").collect()
    (known := Templates(pages)).know(site_templates(shard, repeated, groups, settings))
    for chunk in found.shingles.of(shard):
        marked.writer(SHINGLES).add(
            chunk.with_columns(
                snapshot=pl.lit(snapshot),
                instance=pages["instance"].gather(chunk["number"]),
                template=known.holds(chunk),
            )
        )
    return marked


@with_steps(hash_instances, find_repeated_shingles, group_versions, mark_templates)
def write_shingles(
    study: Study, snapshot: str, settings: Shingling, *, marked: MarkedShingles
) -> None:
    marked.publish(SHINGLES, snapshot)
