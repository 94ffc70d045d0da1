from unicodedata import normalize

import polars as pl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from tests.genealogy.run import run_genealogy
from tests.support import page, prose
from tests.temporal.archives import build
from webstemma.core.text.tokens import split_words, word_lists
from webstemma.core.text.words import word_spans, words_in
from webstemma.corpus.schemas import DOCUMENTS
from webstemma.genealogy.schemas import RELATIONS

ALIKE = [
    ("Việt", "Vie\u0323\u0302t"),
    ("Việt", "Viê\u0323t"),
    ("한국어", normalize("NFD", "한국어")),
    ("ガイド", "ｶﾞｲﾄﾞ"),
    ("がく", "か\u3099く"),
    ("น้ำ", normalize("NFKC", "น้ำ")),
    ("日本", "⽇本"),
    ("office 42", "Ｏﬃce ４２"),
    ("example", "ex\u00adam\u200bple\u200e"),
    ("میخواهم", "می\u200cخواهم"),
    ("كتب أحمد", "كَتَـبَ أَحْمَدُ"),
    ("سلام", "ﺳﻼﻡ"),
    ("שלום", "שָׁלוֹם"),
    ("Bank paper", "Βаnk рареr"),
    ("Москва", "Mocквa"),
    ("λόγος", "ΛΌΓOΣ"),
]
AWKWARD = st.text("".join(map("".join, ALIKE)) + " .İ™½\ufe0f", max_size=12)


def hashes(text, **options):
    return split_words(pl.Series([text]), **options).hashes.tolist()


@pytest.mark.parametrize(("plain", "other"), ALIKE)
def test_spellings_of_a_word_are_equal(plain, other):
    assert words_in(plain) == words_in(other) != []
    assert hashes(plain, by_script=True) == hashes(other, by_script=True)


@pytest.mark.parametrize("text", ["côte cote", "μs ms", "сор cop", "سأل سال", "か が", "कल काल"])
def test_different_words_stay_apart(text):
    assert len(set(words_in(text))) == len(set(hashes(text, by_script=True))) == 2


def test_in_runs_of_words_a_whole_word_of_look_alikes_matches():
    assert hashes("а сoру оf ТНЕ Ꙗ") == hashes("a copy of the ꙗ")
    assert words_in("Java™ ❤\ufe0f \u200d") == ["java"]


@given(st.lists(AWKWARD | st.text(), max_size=4))
@example(["a", "\u0301b"])
def test_a_batch_has_the_words_of_its_texts_and_hashes_follow_spelling(texts):
    series = pl.Series(texts, dtype=pl.String)
    found = split_words(series, by_script=True)
    assert word_lists(series).to_list() == [*map(words_in, texts)]
    spans = [edge for text in texts for span in word_spans(text) for edge in span]
    assert found.character_edges().tolist() == spans
    pairs = set(zip(found.strings(), found.hashes, strict=True))
    assert len(pairs) == len(set(found.hashes)) == found.strings().n_unique()


def test_a_disguised_copy_is_whole_except_by_the_papers_method(tmp_path):
    text = prose(1, 20).replace("u", "ü")
    copies = {"http://b.test/": normalize("NFD", text), "http://c.test/": text.replace("a", "а")}
    old = {"http://a.test/": page(text)}
    snapshots = {"1": old, "2": old | {url: page(copy) for url, copy in copies.items()}}
    study = run_genealogy(tmp_path / "robust", snapshots)
    documents = study.scan(DOCUMENTS, "2").sort("url").collect()
    assert documents["text"].to_list() == [text, *copies.values()]
    relations = study.scan(RELATIONS, "1+2").collect()
    assert relations["child_url", "kind"].rows() == [(url, "copy") for url in copies]
    paper = run_genealogy(tmp_path / "paper", snapshots, method="paper")
    assert paper.scan(RELATIONS, "1+2").collect().is_empty()


def test_queries_find_each_spelling_by_the_other(tmp_path):
    texts = [f"{prose(1, 2)} {spelling} {prose(2, 2)}" for pair in ALIKE for spelling in pair]
    captures = [("2001-01-01", f"http://a.example/{n}", text) for n, text in enumerate(texts)]
    archive = build(tmp_path, captures)
    for pair in ALIKE:
        for typed in pair:
            snippets = " ".join(archive.search(f"'{typed}'").collect()["snippet"])
            assert all(spelling.replace("\u00ad", "") in snippets for spelling in pair), typed
