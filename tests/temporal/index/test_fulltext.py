"""Full-text selections against a reading of the pages, and the ranking."""

import itertools
import json
import random
import shutil
import stat
import struct

import polars as pl
import pytest
import tantivy
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import prose, table
from tests.temporal.archives import ask, boxes, build
from webstemma import Archive

_rng = random.Random(3)
PAGES = {
    f"http://a.example/{number}": [
        "".join(_rng.choices("abcd", k=_rng.randint(1, 5))) for _ in range(_rng.randint(1, 3))
    ]
    for number in range(80)
}
"""Each letter is a word."""

PHRASES = st.text("abcd", min_size=1, max_size=2)
SELECTIONS = st.recursive(
    PHRASES | st.tuples(st.sampled_from(["MILD-NOT", "ORDERED"]), PHRASES, PHRASES),
    lambda inner: st.tuples(st.sampled_from(["AND", "OR", "NOT", "IN-BLOCK"]), inner, inner),
    max_leaves=4,
)


def written(wanted):
    if isinstance(wanted, str):
        return f"'{' '.join(wanted)}'"
    return f"({written(wanted[1])} {wanted[0]} {written(wanted[2])})"


def holds(wanted, blocks):
    text = "|".join(blocks)

    def places(phrase):
        return [range(i, i + len(phrase)) for i in range(len(text)) if text.startswith(phrase, i)]

    match wanted:
        case "AND", a, b:
            return holds(a, blocks) and holds(b, blocks)
        case "OR", a, b:
            return holds(a, blocks) or holds(b, blocks)
        case "NOT", a, b:
            return holds(a, blocks) and not holds(b, blocks)
        case "IN-BLOCK", a, b:
            return any(holds(("AND", a, b), [block]) for block in blocks)
        case "ORDERED", a, b:
            return any(x.stop <= y.start for x in places(a) for y in places(b))
        case "MILD-NOT", a, b:
            covered = set(itertools.chain(*places(b)))
            return any(covered.isdisjoint(place) for place in places(a))
    return wanted in text


@pytest.fixture(scope="module")
def letters(tmp_path_factory):
    captures = [("2001-01-01", url, boxes(*map(" ".join, page))) for url, page in PAGES.items()]
    return build(tmp_path_factory.mktemp("letters"), captures)


@settings(max_examples=80)
@given(SELECTIONS)
def test_a_selection_finds_what_reading_finds(letters, wanted):
    in_page = {url for url, blocks in PAGES.items() if holds(wanted, blocks)}
    in_block = {url for url, blocks in PAGES.items() if any(holds(wanted, [b]) for b in blocks)}
    assert set(letters.search(written(wanted)).collect()["url"]) == in_page
    assert set(letters.search(written(wanted), inblock=True).collect()["url"]) == in_block


def test_words_are_found_as_people_type_them(tmp_path):
    texts = {
        "haiti": "Séisme en HAÏTI",
        "café": "un cafe\u0301 noir",
        "l'avion": "Voici l’avion",
        "москва": "Москва слезам не верит",
        "地震": "海地发生地震了",
        "strasse - karte": "Eine Straße auf der Karte",
        "हिन्दी": "यह हिन्दी भाषा है",
        "max_pages": "Set max_pages to 5",
    }
    padded = {words: f"{prose(1, 3)} {text} {prose(2, 3)}" for words, text in texts.items()}
    captures = [("2001-01-01", f"http://a.example/{n}", t) for n, t in enumerate(padded.values())]
    archive = build(tmp_path, captures)
    for words, text in texts.items():
        (snippet,) = archive.search(words).collect()["snippet"]
        assert text in snippet and len(snippet) < 200


def test_ranking_by_relevance_importance_and_time(tmp_path):
    pages = {
        "often": ("2005", boxes("owl owl owl fox")),
        "once": ("2005", boxes("owl elk bee fox")),
        "aside": ("2005", boxes(prose(1), "owl elk bee fox")),
        "old": ("2001", boxes(prose(1), "owl elk bee fox")),
    }
    captures = [(f"{at}-01-01", f"http://a.example/{n}", html) for n, (at, html) in pages.items()]
    rows = ask(build(tmp_path, captures), 'search "owl"', "url", "score")
    assert [url.rsplit("/")[-1] for url, _ in rows] == list(pages)
    assert len({score for _, score in rows}) == len(pages)


def test_a_word_weighs_by_how_rare_it_was_in_the_period(tmp_path):
    early = [("2000-01-01", f"http://a.example/early{n}", "clinton") for n in range(5)]
    gone = [("2005-01-01", url, 404) for _, url, _ in early]
    late = [("2009-01-01", f"http://a.example/late{n}", "obama") for n in range(9)]
    always = [("2000-01-01", f"http://{word}.example/", word) for word in ("obama", "clinton")]
    archive = build(tmp_path, [*early, *gone, *late, *always])
    for period, best in (("during 2000", "obama"), ("| during 2010", "clinton")):
        assert ask(archive, f'search "obama OR clinton" {period}', "site")[0] == f"{best}.example"


def test_the_real_sites_agree_with_their_documents(sites):
    archive = Archive(sites)
    documents = table(sites, "documents").sort("key", "captured_at")
    assert documents.select("key", "snapshot").is_unique().all()
    holding = pl.col("text").str.contains(r"(?i)(^|[^a-z0-9_])log4j($|[^a-z0-9_])")
    # A page that has become a redirect has lost its words.
    stubs = table(sites, "captures").filter(outcome="redirect").with_columns(text=pl.lit(""))
    seen = pl.concat([documents, stubs], how="diagonal").sort("key", "captured_at")
    expected = seen.filter(holding != holding.shift(fill_value=False).over("key"))
    found = archive.changes("log4j").collect()
    assert len(found) > 100
    assert sorted(found.select("at", "source", "offset").rows()) == sorted(
        expected.select("captured_at", "source", "offset").rows()
    )
    pages = archive.pages().text().collect()
    # A query's text is on one line.
    documents = documents.with_columns(pl.col("text").str.replace_all("\n", " "))
    originals = pages.join(documents, on=["source", "offset"])
    assert len(originals) == len(pages) and (originals["text"] == originals["text_right"]).all()


def test_an_index_of_the_first_release_still_answers(tmp_path):
    texts = ["Set max_pages in हिन्दी, or Séisme 地震", "Other pages"]
    build(tmp_path, [("2001-01-01", f"http://a.example/{n}", t) for n, t in enumerate(texts)])
    (folder,) = tmp_path.rglob("temporal_index")
    shutil.rmtree(folder)
    folder.mkdir()
    ends = [0, *itertools.accumulate(len(text.encode()) for text in texts)]
    (folder / "characters").write_text("".join(texts), "utf-8")
    rows = [struct.pack("<Q4q", n, ends[n], ends[n + 1], n, 1) for n in (0, 1)]
    (folder / "texts").write_bytes(b"".join(rows))
    (folder / "holders").write_bytes(b"".join(struct.pack("<IIf", n, 0, 1) for n in (0, 1)))
    schema = tantivy.SchemaBuilder()
    schema.add_text_field("text", tokenizer_name="words")
    schema.add_unsigned_field("number", fast=True)
    old = tantivy.Index(schema.build(), str(folder), reuse=False)
    analyzer = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
    analyzer = analyzer.filter(tantivy.Filter.lowercase()).filter(tantivy.Filter.ascii_fold())
    old.register_tokenizer("words", analyzer.build())
    with old.writer() as writer:
        for number, text in enumerate(texts):
            writer.add_json(json.dumps({"number": number, "text": text.replace("震", " 震")}))
    for words in ("max_pages", "हिन्दी ORDERED seisme", "地震"):
        assert Archive(tmp_path).search(words).collect()["snippet"].to_list() == texts[:1]


def test_the_postings_of_the_second_release_still_answer(tmp_path):
    build(tmp_path, [("2001-01-01", "http://a.example/", "<div>Owls</div><div>Larks</div>")])
    expected = Archive(tmp_path).search("larks").collect()
    (folder,) = tmp_path.rglob("temporal_index")
    (folder / "bounds").unlink()
    blocks = table(tmp_path, "blocks").with_row_index().sort("content")
    texts = (struct.pack("<Qq", content, end) for end, content in enumerate(blocks["content"], 1))
    (folder / "0.texts").write_bytes(b"".join(texts))
    postings = (struct.pack("<IIf", 0, *row) for row in blocks["index", "importance"].rows())
    (folder / "0.postings").write_bytes(b"".join(postings))
    assert len(expected) == 1 and Archive(tmp_path).search("larks").collect().equals(expected)


def test_a_colleague_who_may_only_read_can_search(tmp_path):
    def state():
        return {file: file.stat() for file in (tmp_path / "results").rglob("*")}

    build(tmp_path, [("2001-01-01", "http://a.example/", "Shared words")])
    for lock in tmp_path.rglob("*.lock"):
        lock.unlink()
    before = state()
    assert all(status.st_mode & stat.S_IROTH for status in before.values())
    assert Archive(tmp_path).search("words").collect()["snippet"].to_list() == ["Shared words"]
    assert {f: s.st_ctime_ns for f, s in state().items()} == {
        f: s.st_ctime_ns for f, s in before.items()
    }
