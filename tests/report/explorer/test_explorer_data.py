"""What the explorer is given: which passages, and their text."""

import re
from functools import partial

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import build_corpus, page
from webstemma.core.jobs.shards import Shard
from webstemma.core.paths import PACKAGE
from webstemma.core.storage.store import Study
from webstemma.corpus.settings import Categories
from webstemma.meaning.categories import relation_rules, wording_rules
from webstemma.meaning.schemas import PAIR_EVIDENCE
from webstemma.provenance.edits import word_alignment
from webstemma.provenance.schemas import FAMILIES, PASSAGES
from webstemma.report.explorer.choice import choose
from webstemma.report.explorer.histories import Histories
from webstemma.report.explorer.lookup import rows_of
from webstemma.report.explorer.page_text import read_pages, split_pages
from webstemma.report.explorer.texts import passage_texts, places_of, quotes_at


def write(study, table, part, rows):
    study.write(table, part, pl.concat([table.empty(), pl.DataFrame(rows)], how="diagonal_relaxed"))


def passage(site, number, words, category="reuse", same_owner=False, family=0):
    pages = {"old": "1", "new": "2", "parent_url": "a/", "child_url": f"{site}/{number}"}
    places = {"parent_start": 0, "parent_end": 5 * words, "child_start": 0, "child_end": 5 * words}
    match = {"parent_site": "a", "child_site": site, "words": words, "similarity": 1.0}
    return {
        **pages,
        **places,
        **match,
        "category": category,
        "same_owner": same_owner,
        "family": family,
    }


@pytest.mark.parametrize("memory", [10**9, 20_000])
def test_reuse_comes_first_and_sites_take_turns_in_any_memory(tmp_path, memory):
    study = Study(tmp_path, memory)
    rows = [
        *(passage("mirror", n, 9000 + n, "site_copy", family=1) for n in range(30)),
        passage("moved", 0, 20, "moved"),
        passage("own", 0, 5000, same_owner=True),
        *(passage("large", n, 100 + n) for n in range(30)),
        *(passage("small", n, 30 + n) for n in range(2)),
    ]
    write(study, PASSAGES, "2", rows)
    write(study, FAMILIES, "all", {"family": [0, 1], "origin_start": 0, "origin_end": 0})

    first = ["large/29", "small/1", "large/28", "small/0", "large/27"]
    assert choose(study, 5, 1, [])["child_url"].to_list() == first
    held = choose(study, 35, 0.04, [])
    assert held["child_url"][-3:].to_list() == ["own/0", "moved/0", "mirror/29"]
    assert held.filter(~pl.col("has_text"))["child_url"].to_list() == ["own/0", "mirror/29"]
    assert choose(study, 5, 1, [1])["child_url"].to_list() == ["mirror/0", *first[:4]]
    assert choose(study, 0, 1, [1]).is_empty()


def test_a_text_keeps_its_paragraphs_and_a_table_its_rows(tmp_path):
    rest = "<ul><li>één<li>two</ul><table><tr><td>a<td>b<tr><td>c<td>d</table>"
    url, wanted = "https://a.example/", "Größe 😀 first.\nSecond one.\néén\ntwo\na b\nc d"
    study = build_corpus(tmp_path, {"1": {url: page("Größe 😀 first.", "Second one.", extra=rest)}})
    places = {"parent_start": 8, "parent_end": 14, "child_start": 0, "child_end": len(wanted)}
    row = {"number": 0, "old": "1", "new": "1", "parent_url": url, "child_url": url}
    sides = places_of(pl.DataFrame([row | places]))
    (chunk,) = read_pages(Shard(study, 0, 1, tmp_path), sides)
    histories = Histories(partial(rows_of, study), sides)
    (text,) = passage_texts([(0, "edited")], [quotes_at(sides, split_pages(chunk), histories)])
    assert "".join(run if isinstance(run, str) else run[2] for run in text["runs"]) == wanted
    assert (text["before"], text["after"]) == ([wanted[:8], ""], [wanted[14:], ""])


_PHRASES = st.lists(st.sampled_from([*"aAаб中文é ,.", "e\u0301", "the ", "The ", "ſt "])).map(
    "".join
)


@given(st.lists(st.tuples(_PHRASES, _PHRASES), min_size=1, max_size=4))
def test_passages_are_aligned_in_bulk_as_they_are_one_by_one(pairs):
    quotes = [
        {"number": number, "side": side, "before": "", "text": text, "after": "", "older": "[]"}
        for number, pair in enumerate(pairs)
        for side, text in zip(("parent", "child"), pair, strict=True)
    ]
    found = passage_texts([(n, "edited") for n in range(len(pairs))], [pl.DataFrame(quotes)])
    for (parent, child), text in zip(pairs, found, strict=True):
        runs = [r.child if r.parent == r.child else r for r in word_alignment(parent, child)]
        assert text["runs"] == ([child] if parent == child else runs)


def test_the_evidence_panel_has_words_for_every_rule_and_sign():
    script = (PACKAGE / "report/scripts/passages/evidence.js").read_text(encoding="utf-8")
    rules = [*relation_rules(Categories()), *wording_rules(Categories())]
    signs = [name for name, dtype in PAIR_EVIDENCE.items() if dtype == pl.Boolean]
    assert {*(rule.reason for rule in rules), *signs} <= {*re.findall(r"(?m)^  (\w+):", script)}
