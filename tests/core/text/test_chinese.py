import polars as pl
import pytest

from tests.temporal.archives import ask, boxes, build, capture
from webstemma.api.page_index import PageIndex
from webstemma.api.quotation import Quotation
from webstemma.core.text.chinese import forms_in
from webstemma.core.text.tokens import split_words
from webstemma.core.text.words import words_in
from webstemma.corpus.documents import write_documents
from webstemma.corpus.lookup import Lookup
from webstemma.corpus.settings import Comparison
from webstemma.temporal.index import writer

SIMPLIFIED = "他看着台湾的头发发展，后来在这里为什么干活卫生"
TAIWAN = "他看著臺灣的頭髮發展，後來在這裡為什麼幹活衛生"
HONG_KONG = "他看着台灣的頭髮發展，後來在這裏爲什麼幹活衞生"
CAPTURES = [
    ("2020-01-01", f"http://a.example/{number}", boxes(text))
    for number, text in enumerate((SIMPLIFIED, TAIWAN, HONG_KONG, "他看书"))
]
URLS = [url for _, url, _ in CAPTURES]


@pytest.mark.parametrize("traditional", [TAIWAN, HONG_KONG])
def test_both_scripts_have_the_same_words_and_hashes(traditional):
    assert words_in(traditional) == words_in(SIMPLIFIED)
    first, second = split_words(pl.Series([traditional, SIMPLIFIED])).hashes.reshape(2, -1)
    assert first.tolist() == second.tolist()
    assert len(set(first)) == len(set(SIMPLIFIED) - {"，"})


def test_the_forms_of_a_character():
    (forms,) = forms_in("a 人 發")
    assert set(forms) >= set("发發髮")


@pytest.mark.parametrize("indexed", [True, False])
def test_either_script_finds_both(tmp_path, indexed):
    study = capture(tmp_path, CAPTURES)
    if indexed:
        archive = build(tmp_path, CAPTURES)
        for word in ("头发", "頭髮"):
            assert sorted(ask(archive, f'pages | contains "{word}"', "url")) == URLS[:3]
    write_documents(study, "all", Comparison())
    for text in (SIMPLIFIED, TAIWAN):
        found = Quotation(text).documents(PageIndex(study, Lookup(study)))
        assert sorted(found.filter(similarity=1)["url"]) == URLS[:3]


def test_an_index_of_characters_as_they_were_written_still_answers(tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "spaced_words", lambda texts: texts.str.replace_all("", " "))
    archive = build(tmp_path, CAPTURES)
    assert sorted(ask(archive, 'pages | contains "頭髮"', "url")) == URLS[1:3]
