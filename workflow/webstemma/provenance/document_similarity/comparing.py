"""The job that compares each text with its likely relatives, and gathers the groups."""

from contextlib import AbstractContextManager

import numpy as np
import polars as pl

from webstemma.core.arrays.buffers import Integers
from webstemma.core.arrays.factorize import Factorization
from webstemma.core.jobs.outputs import Files, Outputs, Rows
from webstemma.core.jobs.shards import Shard
from webstemma.core.jobs.steps import uncut, with_steps
from webstemma.core.schemas import WHOLE
from webstemma.core.storage.partitions import partition_count, partitions
from webstemma.core.storage.store import Study, gathered
from webstemma.provenance.document_similarity import candidates, frequencies
from webstemma.provenance.document_similarity.groups import find_groups, near_duplicates
from webstemma.provenance.document_similarity.ngram_files import (
    NgramFiles,
    measured,
    open_ngrams,
    write_ngrams,
)
from webstemma.provenance.document_similarity.texts import (
    new_texts,
    read_ngrams,
    text_ids,
)
from webstemma.provenance.schemas import COMPARED_TEXTS, COMPARISONS, DOCUMENT_GROUPS, HISTORY
from webstemma.provenance.settings import SimilaritySettings

FEWEST_CANDIDATES = 12
"""Groups need so many for each text, however few pairs are listed."""

_BYTES_PER_KEY, _BYTES_PER_VOTE, _LIBRARY_BYTES = 200, 150, 300 * 10**6
_PAIRS_AT_ONCE = 200_000
_FILE = "ngrams"


class Texts(Outputs):
    texts = Rows()
    """In the order of their ids."""
    pages = Rows()
    """A number for each text, which is equal for the versions of one page."""
    documents = Rows()
    """A frame for each collection, with the `id` of each document's text."""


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


class GroupedTexts(Outputs):
    groups = Rows()


def list_texts(shard: Shard, snapshots: list[str], references: list[str]) -> Texts:
    """Number the distinct texts of all collections."""
    study, listed, names = shard.study, Texts(shard), [*references, *snapshots]
    pages = []
    for name, ids in zip(names, text_ids(study, names), strict=True):
        listed.documents.keep(ids.select("id"))
        for texts in new_texts(study, name, ids, name in references):
            listed.texts.keep(texts.drop("page"))
            pages.append(texts["page"])
    listed.pages.keep(pl.DataFrame({"page": Factorization(pl.concat(pages)).numbers}))
    return listed


def hash_texts(shard: Shard, listed: Texts) -> HashedTexts:
    """Store each text's n-grams, count them, and send its keys to the shards that own them."""
    hashed, counts = HashedTexts(shard), frequencies.no_counts()
    batches = (own for texts in listed.texts.all() for own in read_ngrams(shard.reader, texts))
    with (hashed.ngrams.path / _FILE).open("wb") as stream:
        for ids, sets in batches:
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
    versions = texts.scan().select(child="id", parent="previous", votes=candidates.CERTAIN)
    counted.votes.send(shard.rows(versions).drop_nulls().cast(candidates.VOTES), owner)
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
    pages = listed.pages.all().collect().to_series().to_numpy()
    most = max(settings.pairs_per_document, FEWEST_CANDIDATES)
    count = partition_count(shard.study, votes.rows, _BYTES_PER_VOTE)
    # In the order of their children, pairs find most of their texts in the cache.
    run = pl.col("child").cast(pl.Int64) * (shard.count * count) // len(pages)
    chosen = (
        candidates.best_candidates(own, pages, most)
        for own in partitions(shard.study, gathered(votes), run, count)
    )
    with _ngram_files(shard.study, hashed, summed) as files:
        for own in gathered(chosen, _PAIRS_AT_ONCE):
            pairs = measured(files, own.sort("child", "parent"))
            compared.writer(COMPARISONS).gather(pairs)
            related = pairs.filter(pl.col("kinship") >= settings.min_kinship)
            compared.related.keep(related.drop("child_share", "parent_share"))
    return compared


def group_texts(
    shard: Shard,
    hashed: HashedTexts,
    summed: DocumentFrequencies,
    compared: Comparisons,
    settings: SimilaritySettings,
) -> GroupedTexts:
    """Gather the related texts into groups."""
    grouped = GroupedTexts(shard)
    with _ngram_files(shard.study, hashed, summed) as files:
        for groups in find_groups(shard, compared.related.all(), files, settings):
            grouped.groups.keep(groups)
    return grouped


def _ngram_files(
    study: Study, hashed: HashedTexts, summed: DocumentFrequencies
) -> AbstractContextManager[NgramFiles]:
    return open_ngrams(
        [folder / _FILE for folder in hashed.ngrams.paths],
        hashed.places.all(),
        hashed.places.all().rows,
        summed.classes.all().scan().collect().to_series().to_numpy(),
        cache_bytes=min(study.memory // 8, 40 * 10**6),
    )


@with_steps(
    uncut(list_texts),
    hash_texts,
    uncut(sum_frequencies),
    count_votes,
    compare_candidates,
    group_texts,
    reserve=_LIBRARY_BYTES,
)
def write_comparisons(
    study: Study,
    snapshots: list[str],
    references: list[str],
    settings: SimilaritySettings,
    *,
    listed: Texts,
    compared: Comparisons,
    grouped: GroupedTexts,
) -> None:
    compared.publish(COMPARISONS)
    groups = np.arange(listed.texts.all().rows)
    for own in grouped.groups.all():
        groups[own["id"]] = own["group"]
    close = near_duplicates(len(groups), compared.related.all())
    numbers = pl.DataFrame({"group": _ranks(groups), "near_duplicates": _ranks(close)})
    of_texts = numbers.hstack(listed.pages.all().collect())
    study.write(
        COMPARED_TEXTS, WHOLE, (own.hstack(of_texts[own["id"]]) for own in listed.texts.all())
    )
    with study.writer(DOCUMENT_GROUPS) as writer:
        for name, ids in zip([*references, *snapshots], listed.documents.all(), strict=True):
            sides = [study.scan(HISTORY, name), numbers[ids["id"]].lazy()]
            writer.add(pl.concat(sides, how="horizontal"))


def _ranks(lowest_ids: Integers) -> Integers:
    """Number the groups from 1, in the order of their lowest ids."""
    return np.cumsum(lowest_ids == np.arange(len(lowest_ids)))[lowest_ids]
