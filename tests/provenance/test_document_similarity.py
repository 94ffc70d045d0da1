import gzip
import itertools
import math
import random
import shutil
from collections import Counter
from dataclasses import replace

import networkx as nx
import numpy as np
import polars as pl
import pytest

from tests.provenance.build import with_passages, with_similarity, words
from tests.support import page
from webstemma import Archive
from webstemma.core.errors import UserError
from webstemma.core.jobs.shards import Shard
from webstemma.core.storage.store import Study
from webstemma.core.text.tokens import split_words
from webstemma.provenance.document_similarity import candidates, frequencies
from webstemma.provenance.document_similarity.groups import find_groups
from webstemma.provenance.document_similarity.ngram_files import (
    compare,
    measured,
    open_ngrams,
    write_ngrams,
)
from webstemma.provenance.document_similarity.ngrams import ngram_sets
from webstemma.provenance.schemas import DOCUMENT_GROUPS, DOCUMENT_PAIRS
from webstemma.provenance.settings import SimilaritySettings


def edited(text, share, seed=0):
    """The text with about this share of its words replaced."""
    rng = random.Random(seed)
    return " ".join(rng.randbytes(4).hex() if rng.random() < share else own for own in text.split())


def hashed(texts):
    split = split_words(pl.Series(texts))
    return ngram_sets(split, np.zeros(len(split.hashes), bool))


def stored(folder, texts):
    sets, counts = hashed(texts), frequencies.no_counts()
    frequencies.count_ngrams(counts, sets.ngrams)
    with (folder / "ngrams").open("wb") as stream:
        places = write_ngrams(stream, sets).with_columns(file=0).with_row_index("id")
    classes = frequencies.frequency_classes(counts, len(texts))
    return open_ngrams([folder / "ngrams"], [places], len(texts), classes, cache_bytes=50_000), sets


def grouped(folder, texts, **settings):
    """The groups of more than one text, as sets of places."""
    opened, sets = stored(folder, texts)
    ids, groups = np.arange(len(texts)), np.arange(len(texts))
    votes = candidates.count_votes(candidates.sample_keys(sets, ids), len(texts))
    study, settings = Study(folder), SimilaritySettings(**settings)
    with opened as files, study.spilled([]) as related:
        pairs = measured(files, candidates.best_candidates(votes, ids, 12))
        related.add(pairs.filter(pl.col("kinship") >= settings.min_kinship))
        for own in find_groups(Shard(study, 0, 1, folder), related, files, settings):
            groups[own["id"]] = own["group"]
    return [set(ids[groups == own].tolist()) for own, size in Counter(groups).items() if size > 1]


def test_shares_agree_with_their_definition(tmp_path):
    rng = random.Random(1)
    vocabulary, weights = [f"w{n}" for n in range(3000)], [1 / (n + 1) for n in range(3000)]
    texts = [rng.choices(vocabulary, weights, k=rng.randint(300, 600)) for _ in range(20)]
    texts += [edited(" ".join(texts[0]), 0.4).split(), texts[1][50:120]]
    texts += [texts[1] + rng.choices(vocabulary, weights, k=3000)]
    with stored(tmp_path, [" ".join(text) for text in texts])[0] as files:
        shares = {two: compare(files, *two) for two in itertools.permutations(range(23), 2)}
    sets = [
        [set(zip(*(t[at:] for at in range(n)), strict=False)) for t in texts] for n in (1, 2, 3)
    ]
    counts = [Counter(itertools.chain(*own)) for own in sets]

    def kappa(own, found_in, child, parent):
        length = len(sets[2][parent]) / np.mean([*map(len, sets[2])])
        weight = {gram: math.log((len(own) + 1) / found_in[gram]) for gram in own[child]}
        lacks = {gram: (1 - (found_in[gram] - 1) / len(own)) ** length for gram in weight}
        missing = sum(weight[gram] for gram in own[child] - own[parent])
        return max(0, 1 - missing / sum(weight[gram] * lacks[gram] for gram in weight))

    for child, parent in itertools.permutations([0, 1, 2, 20, 21, 22], 2):
        found = shares[child, parent]
        share = np.mean([kappa(sets[n], counts[n], child, parent) for n in (0, 1)])
        one, other = sets[2][child], sets[2][parent]
        assert found.first == pytest.approx(share, abs=0.02)  # Frequencies are rounded.
        assert found.second == shares[parent, child].first
        assert found.resemblance == len(one & other) / max(len(one), len(other))
    assert shares[21, 22].first == 1
    assert shares[2, 22].first < 0.1 < 0.2 < shares[20, 0].first


def test_characters_of_unspaced_scripts_are_parts_of_words():
    assert hashed(["一二三四五六七", "one two three", "", "あいうえお"]).sizes.tolist() == [
        [6, 4, 2],
        [3, 2, 1],
        [0, 0, 0],
        [2, 0, 0],
    ]


def test_one_text_in_many_documents_costs_a_few_pairs_for_each(tmp_path):
    texts = [edited(words("wire", 120), 0.08, seed) for seed in range(300)]
    votes = candidates.count_votes(candidates.sample_keys(hashed(texts), np.arange(300)), 300)
    assert votes.n_unique(["child", "parent"]) < 20 * 300
    assert grouped(tmp_path, texts) == [set(range(300))]


def test_candidates_are_the_first_four_by_votes_and_any_that_three_rare_keys_back():
    rng, pages = np.random.default_rng(0), np.arange(200) // 2
    rows = [(c, rng.integers(c), rng.integers(1, 28)) for c in rng.integers(150, 200, 20_000)]
    rows += [(c, rng.integers(c), rng.integers(1, 4)) for c in rng.integers(100, 150, 300)]
    totals = Counter({(120, 7): 10**6})
    for child, parent, votes in rows:
        totals[child, parent] += votes
    expected, enough = [], 3 * (1 + int(4 * math.log2(200 / 2)))
    for child in range(200):
        own = sorted((-total, p) for (c, p), total in totals.items() if c == child)
        wanted = [p for minus, p in own if -minus >= enough or minus <= own[:4][-1][0]]
        firsts = [p for at, p in enumerate(wanted) if pages[p] not in pages[wanted[:at]]]
        expected += [(child, parent) for parent in firsts[:12]]
    votes = pl.DataFrame([*rows, (120, 7, candidates.CERTAIN)], candidates.VOTES, orient="row")
    assert candidates.best_candidates(votes, pages, 12).rows() == expected


def test_neither_a_stock_clause_nor_a_digest_joins_two_families(tmp_path):
    one, other, clause = words("one", 500), words("other", 500), words("clause", 150)
    texts = [edited(model, 0.25, seed) for model in (one, other) for seed in range(5)]
    texts[0], texts[5] = f"{texts[0]} {clause}", f"{texts[5]} {clause}"
    assert grouped(tmp_path, texts) == [set(range(5)), set(range(5, 10))]
    stories = [words(seed, 200) for seed in range(4)]
    assert [len(group) for group in grouped(tmp_path, [*stories, " ".join(stories)])] == [2]


def test_a_crowd_of_loosely_alike_texts_is_a_genre_and_no_group(tmp_path):
    policies = [f"{words('stock', 60)} {words(seed, 300)}" for seed in range(50)]
    texts = [*policies, edited(policies[0], 0.2)]
    assert grouped(tmp_path, texts) == [{0, 50}]
    assert grouped(tmp_path, texts, largest_loose_group=60) == [set(range(51))]


def dated(text, date):
    return page(text, extra=f'<meta property="article:published_time" content="{date}">')


STORY, NOTE, GUIDE, MODEL = (words(seed, 200) for seed in ("story", "note", "guide", "model"))
FOOTER = words("footer", 80)
ALWAYS = {
    "http://z.example/story": dated(STORY, "2019-03-01"),
    "http://a.example/rewrite": dated(edited(STORY, 0.7), "2019-03-04"),
    "http://b.example/note?password=hunter2": dated(NOTE, "2019-05-01"),
    "http://c.example/note": dated(NOTE, "2019-05-01"),
    "http://empty.example/": page(),
    **{f"http://t.example/{n}": page(words(n, 60), FOOTER) for n in range(12)},
}
SNAPSHOTS = {
    "2020": {**ALWAYS, "http://g.example/": page(GUIDE)},
    "2021": {**ALWAYS, "http://g.example/": page(edited(GUIDE, 0.05))},
    "2022": {
        **ALWAYS,
        "http://t.example/guide": page(edited(GUIDE, 0.1, seed=1), FOOTER),
        "http://state.example/bill": page(edited(MODEL, 0.2)),
    },
}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    models = {"models": {"http://model.example/": page(MODEL)}}
    study = with_passages(tmp_path_factory.mktemp("similar"), SNAPSHOTS, references=models)
    return with_similarity(study, list(SNAPSHOTS), ["models"])


def test_pairs_follow_the_dates_and_ignore_templates_and_unchanged_pages(study):
    pairs = study.scan(DOCUMENT_PAIRS).collect()
    columns = ["old", "new", "parent_site", "child_site", "direction", "days"]
    assert pairs[columns].sort("new", "child_site").rows() == [
        ("2020", "2020", "z.example", "a.example", "dated", 3),
        ("2020", "2020", "c.example", "b.example", "unknown", 0),
        ("2020", "2020", "b.example", "c.example", "unknown", 0),
        ("2020", "2021", "g.example", "g.example", "dated", None),
        ("models", "2022", "model.example", "state.example", "unknown", None),
        ("2020", "2022", "g.example", "t.example", "dated", None),
    ]
    assert pairs.filter("same_page")["child_site"].to_list() == ["g.example"]
    assert 0.05 < pairs.filter(child_site="a.example")["child_share"].item() < 0.3


def test_every_document_has_a_group_that_an_unchanged_page_keeps(study):
    rows = study.scan(DOCUMENT_GROUPS).collect()
    assert len(rows) == 1 + sum(map(len, SNAPSHOTS.values()))
    assert rows.n_unique(["url", "group"]) == rows["url"].n_unique()
    groups = rows.unique("url").group_by("group").agg(pl.col("site").sort())["site"].to_list()
    assert sorted(sites for sites in groups if len(sites) > 1) == [
        ["b.example", "c.example"],
        ["g.example", "t.example"],
        ["model.example", "state.example"],
    ]


def test_the_network_has_the_pairs_and_no_secret(study):
    pairs = study.scan(DOCUMENT_PAIRS).select("child_site", "parent_site", "child_share").collect()
    for suffix, read in (("gexf", nx.read_gexf), ("graphml", nx.read_graphml)):
        graph = read(file := study.results / f"graphs/document_pairs.{suffix}.gz")
        sites = dict(graph.nodes(data="site"))
        arcs = [(sites[a], sites[b], weight) for a, b, weight in graph.edges(data="weight")]
        assert sorted(arcs) == sorted(pairs.rows())
        assert b"hunter2" not in gzip.decompress(file.read_bytes())


def test_both_tables_are_sources_of_queries(study, tmp_path):
    archive = Archive(study)
    later = archive.query("DOCUMENT_PAIRS | where days > 0").collect()
    assert later["child_url"].to_list() == ["http://a.example/rewrite"]
    sizes = archive.query("document_groups | count by group | sort by count desc").collect()
    assert sizes["count"][0] == 6
    assert len(archive.document_groups().collect().filter(snapshot="models")) == 1
    (tmp_path / "results").mkdir()
    with pytest.raises(UserError, match="no table `document_pairs`"):
        Archive(tmp_path).document_pairs()


def test_results_are_the_same_in_shards_and_in_little_memory(study, tmp_path):
    shutil.copytree(study.results, tmp_path / "results")
    cut = replace(study, results=tmp_path / "results", memory=100_000, shard_count=3)
    with_similarity(cut, list(SNAPSHOTS), ["models"])
    for table in (DOCUMENT_PAIRS, DOCUMENT_GROUPS):
        assert cut.scan(table).collect().equals(study.scan(table).collect())
    for name in ("graphs/document_pairs.gexf.gz", "graphs/document_pairs.graphml.gz"):
        ours, theirs = (gzip.decompress((own.results / name).read_bytes()) for own in (cut, study))
        assert ours == theirs


def test_a_study_of_one_short_page_has_no_pairs(tmp_path):
    study = with_similarity(
        with_passages(tmp_path, {"now": {"http://a.example/": page("Hello")}}), ["now"]
    )
    assert study.scan(DOCUMENT_PAIRS).collect().is_empty()
    assert study.scan(DOCUMENT_GROUPS).collect()["group"].to_list() == [1]
