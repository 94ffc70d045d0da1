import itertools
from dataclasses import replace

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from tests.support import build_corpus, random_series
from webstemma.core.jobs.shards import Shard
from webstemma.corpus import document_keys
from webstemma.corpus.difference import Difference
from webstemma.corpus.documents import write_documents
from webstemma.corpus.intake.captures import write_captures
from webstemma.corpus.links import write_links
from webstemma.corpus.schemas import CAPTURES, DOCUMENT_KEYS, DOCUMENTS, LINKS
from webstemma.corpus.settings import Comparison
from webstemma.meaning.credit.finding import write_credits
from webstemma.meaning.credit.schemas import CREDITS

SERIES = random_series(1)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return build_corpus(tmp_path_factory.mktemp("series"), SERIES)


def urls(chunks):
    return sorted(url for chunk in chunks for url in chunk["url"])


@pytest.mark.parametrize("by", ["text", "page"])
@pytest.mark.parametrize("count", [1, 3])
def test_the_difference_is_that_of_the_pages(study, by, count):
    def shown(name):
        if by == "page":
            return SERIES[name]
        return dict(study.scan(DOCUMENTS, name).select("url", "text").collect().rows())

    shards = [Shard(study, number, count, study.results) for number in range(count)]
    for base, name in itertools.pairwise(SERIES):
        old, new, found = shown(base), shown(name), Difference(study, name, base, by)
        added = sorted(url for url in new if old.get(url) != new[url])
        removed = sorted(url for url in old if new.get(url) != old[url])
        for stream, expected in (
            (found.added_documents, added),
            (found.removed_documents, removed),
        ):
            assert urls(c for shard in shards for c in stream(shard, ["url"])) == expected
        assert urls(c for shard in shards for c in found.added_payloads(shard, ["title"])) == added
        numbers = [-1 if url in removed else sorted(new).index(url) for url in sorted(old)]
        assert found.new_numbers().tolist() == numbers


def test_a_base_that_shares_little_is_not_used(study):
    assert Difference(study, "s3", "s0", "page").base == "s0"
    assert Difference(study, "s3", "s0", "page", least_kept=0.9).base is None


def write_captures_of(study, name, base=None):
    write_captures(study, name, [name], base=base)


def write_documents_of(study, name, base=None):
    write_documents(study, name, Comparison(), base)


@pytest.mark.parametrize(
    ("write", "table"),
    [
        (write_captures_of, CAPTURES),
        (write_documents_of, DOCUMENTS),
        (write_documents_of, DOCUMENT_KEYS),
        (write_links, LINKS),
        (write_credits, CREDITS),
    ],
)
@pytest.mark.parametrize("shards", [1, 3])
def test_a_table_made_from_its_base_equals_a_fresh_one(study, write, table, shards):
    for base, name in itertools.pairwise([None, *SERIES]):
        write(study, name)
        fresh = study.scan(table, name).collect()
        write(replace(study, shard_count=shards), name, base)
        assert len(fresh)
        assert_frame_equal(study.scan(table, name).collect(), fresh, check_row_order=False)


@pytest.mark.parametrize("memory", [10**9, 5000])
def test_documents_are_numbered_by_url_in_any_memory(study, memory):
    keys = study.scan(DOCUMENT_KEYS, "s1").collect()
    document_keys.write_document_keys(replace(study, memory=memory), "s1", keys)
    ranks = study.scan(DOCUMENTS, "s1").select(pl.col("url").rank("ordinal") - 1).collect()
    numbers = study.scan(DOCUMENT_KEYS, "s1").collect()["number"]
    assert numbers.to_list() == ranks["url"].to_list()
