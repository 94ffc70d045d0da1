"""The job that compares each text with its likely relatives, and gathers the groups."""

import numpy as np
import polars as pl

from webstemma.core.jobs.outputs import Files, Outputs, Rows
from webstemma.core.jobs.shards import Shard
from webstemma.core.jobs.steps import uncut, with_steps
from webstemma.core.schemas import WHOLE
from webstemma.core.storage.partitions import partition_count, partitions
from webstemma.core.storage.store import Study, gathered
from webstemma.provenance.document_similarity import candidates, frequencies
from webstemma.provenance.document_similarity.groups import kinship_groups, near_duplicate_groups
from webstemma.provenance.document_similarity.ngram_files import NgramFiles, write_ngrams
from webstemma.provenance.document_similarity.ngrams import TRIPLES
from webstemma.provenance.document_similarity.texts import (
    distinct_texts,
    numbered_documents,
    read_ngrams,
)
from webstemma.provenance.schemas import COMPARED_TEXTS, COMPARISONS, DOCUMENT_GROUPS
from webstemma.provenance.settings import SimilaritySettings

FEWEST_CANDIDATES = 12
"""Groups need so many for each text, however few pairs are listed."""

_CERTAIN = 2**30
"""The votes for a page's previous version, which is always compared."""

_BYTES_PER_KEY, _BYTES_PER_VOTE, _LIBRARY_BYTES = 400, 150, 300 * 10**6
_PAIRS_AT_ONCE = 200_000
_FILE = "ngrams"


class Texts(Outputs):
    texts = Rows()
    documents = Rows()
    """Every document of every collection, with the `id` of its text."""


class HashedTexts(Outputs):
    ngrams = Files()
    places = Rows()
    counts = Rows()
    keys = Rows()


class DocumentFrequencies(Outputs):
    classes = Rows()


class Votes(Outputs):
    votes = Rows()


class Comparisons(Outputs):
    tables = (COMPARISONS,)
    related = Rows()


def list_texts(shard: Shard, snapshots: list[str], references: list[str]) -> Texts:
    """Number the distinct texts of all collections."""
    listed, changed = Texts(shard), []
    for documents in numbered_documents(shard.study, snapshots, references):
        listed.documents.keep(documents["snapshot", "url", "site", "id"])
        changed.append(documents.filter(unchanged=False).drop("old", "old_number"))
    listed.texts.keep(distinct_texts(pl.concat(changed)))
    return listed


def hash_texts(shard: Shard, listed: Texts) -> HashedTexts:
    """Store each text's n-grams, count them, and send its keys to the shards that own them."""
    hashed, counts = HashedTexts(shard), frequencies.no_counts()
    texts = listed.texts.all().scan().select("id", "snapshot", "is_reference", "url", "number")
    with (hashed.ngrams.path / _FILE).open("wb") as stream:
        for ids, sets in read_ngrams(shard.reader, texts.collect()):
            frequencies.count_ngrams(counts, sets.ngrams)
            hashed.places.keep(write_ngrams(stream, sets).with_columns(id=ids, file=shard.number))
            hashed.keys.send(candidates.sample_keys(sets, ids), shard.owner("key"))
    slots = np.flatnonzero(counts).astype(np.uint32)
    hashed.counts.keep(pl.DataFrame({"slot": slots, "count": counts[slots]}))
    return hashed


def sum_frequencies(shard: Shard, hashed: HashedTexts) -> DocumentFrequencies:
    """Add up the shards' counts of n-grams."""
    summed, counts = DocumentFrequencies(shard), frequencies.no_counts()
    for own in hashed.counts.all():
        counts[own["slot"].to_numpy()] += own["count"].to_numpy()
    classes = frequencies.frequency_classes(counts, hashed.places.all().rows)
    summed.classes.keep(pl.DataFrame({"classes": classes}))
    return summed


def count_votes(shard: Shard, listed: Texts, hashed: HashedTexts) -> Votes:
    """Let each key vote for pairs of the texts that have it."""
    counted, keys, texts = Votes(shard), hashed.keys.of(shard), listed.texts.all()
    # Neighbouring texts share many candidates, so a shard takes a run of them.
    owner = pl.col("child").cast(pl.Int64) * shard.count // max(texts.rows, 1)
    versions = texts.scan().select(child="id", parent="previous", votes=pl.lit(_CERTAIN, pl.UInt32))
    counted.votes.send(shard.rows(versions).drop_nulls(), owner)
    count = partition_count(shard.study, keys.rows, _BYTES_PER_KEY)
    for own in partitions(shard.study, gathered(keys), "key", count):
        counted.votes.send(candidates.count_votes(own, texts.rows), owner)
    return counted


def compare_candidates(
    shard: Shard,
    listed: Texts,
    hashed: HashedTexts,
    summed: DocumentFrequencies,
    counted: Votes,
    settings: SimilaritySettings,
) -> Comparisons:
    """Measure what each text shares with its best candidates."""
    compared, votes = Comparisons(shard), counted.votes.of(shard)
    if not listed.texts.all().rows:
        return compared
    files = _ngram_files(shard.study, hashed, summed)
    pages = listed.texts.all().scan().select("page").collect().to_series().to_numpy()
    most = max(settings.pairs_per_document, FEWEST_CANDIDATES)
    count = partition_count(shard.study, votes.rows, _BYTES_PER_VOTE)
    chosen = (
        candidates.best_candidates(own, pages, most)
        for own in partitions(shard.study, gathered(votes), "child", count)
    )
    # In the order of their children, pairs find most of their texts in the cache.
    for own in pl.concat(chosen).sort("child", "parent").iter_slices(_PAIRS_AT_ONCE):
        pairs = files.measured(own)
        compared.writer(COMPARISONS).gather(pairs)
        related = pairs.filter(pl.col("kinship") >= settings.min_kinship)
        compared.related.keep(related.drop("child_share", "parent_share"))
    return compared


def _ngram_files(study: Study, hashed: HashedTexts, summed: DocumentFrequencies) -> NgramFiles:
    return NgramFiles(
        [folder / _FILE for folder in hashed.ngrams.paths],
        hashed.places.all().scan().sort("id").collect(),
        summed.classes.all().scan().collect().to_series().to_numpy(),
        cache_bytes=min(study.memory // 8, 200 * 10**6),
    )


@with_steps(
    uncut(list_texts),
    hash_texts,
    uncut(sum_frequencies),
    count_votes,
    compare_candidates,
    reserve=_LIBRARY_BYTES,
)
def write_comparisons(
    study: Study,
    snapshots: list[str],
    references: list[str],
    settings: SimilaritySettings,
    *,
    listed: Texts,
    hashed: HashedTexts,
    summed: DocumentFrequencies,
    compared: Comparisons,
) -> None:
    compared.publish(COMPARISONS)
    close = groups = np.arange(listed.texts.all().rows)
    if (related := compared.related.all()).rows:
        files, pairs = _ngram_files(study, hashed, summed), related.scan().collect()
        close = near_duplicate_groups(len(close), pairs)
        groups = kinship_groups(
            close,
            files.sizes[:, TRIPLES],
            pairs,
            lambda *two: files.compare(*two).kinship,
            settings,
        )
    numbers = pl.DataFrame({"group": groups, "near_duplicates": close}).select(
        pl.all().rank("dense")
    )
    study.write(COMPARED_TEXTS, WHOLE, listed.texts.all().scan().collect().hstack(numbers))
    with study.writer(DOCUMENT_GROUPS) as writer:
        for documents in listed.documents.all():
            writer.add(documents.hstack(numbers[documents["id"]]))
