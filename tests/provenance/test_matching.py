import random

import polars as pl
import pytest

from benchmarks.evaluation.sites import cases_with_passages
from tests.provenance.build import with_passages, words
from tests.provenance.test_align import rewritten
from tests.provenance.test_surprise import ROWS, lines
from tests.support import page, prose, table
from webstemma.corpus.schemas import DOCUMENTS
from webstemma.provenance.matching import candidates
from webstemma.provenance.matching import matches as matching
from webstemma.provenance.schemas import PASSAGES


def quotes(folder, old, new, **options):
    """The new snapshot's passages: parent URL, child URL, and the text of each."""
    study = with_passages(folder, {"old": old, "new": new}, **options)
    documents = study.scan(DOCUMENTS).select("snapshot", "url", "text").collect()
    texts = {(snapshot, url): text for snapshot, url, text in documents.rows()}
    return [
        (
            p["parent_url"],
            p["child_url"],
            texts[p["old"], p["parent_url"]][p["parent_start"] : p["parent_end"]],
            texts["new", p["child_url"]][p["child_start"] : p["child_end"]],
        )
        for p in study.scan(PASSAGES, "new").sort("child_url", "child_start").collect().to_dicts()
    ]


A, B, C = "http://a.example/", "http://b.example/", "http://c.example/"


@pytest.mark.parametrize(
    "options", [{}, {"memory": 1_200_000}, {"method": "paper"}], ids=["plain", "cramped", "paper"]
)
def test_planted_runs_are_found_to_the_character_and_shorter_ones_are_not(tmp_path, options):
    rng = random.Random(1)
    old = {f"http://old{n}.example/": "Ünï 😀 " + words(n, 400) for n in range(40)}
    new, planted = {}, []
    for n in range(40):
        parts = ["é😀"]
        for source in rng.sample(sorted(old), 3):
            start, length = rng.randrange(2, 300), rng.choice([12, 29, 30, 31, 90])
            run = " ".join(old[source].split()[start : start + length])
            parts += [words(f"{n}{source}", 20), run]
            planted += [(source, f"http://new{n:02}.example/", run, run)] * (length >= 30)
        new[f"http://new{n:02}.example/"] = page(*parts)
    assert (
        quotes(tmp_path, {url: page(text) for url, text in old.items()}, new, **options) == planted
    )


def test_changed_added_and_dropped_words_do_not_end_a_passage(tmp_path):
    original = words(1, 120).split()
    edited = [word.upper() if n % 10 != 5 else "changed" for n, word in enumerate(original)]
    edited[80:80] = words(2, 6).split()
    del edited[48:52]
    original, edited = " ".join(original), " ".join(edited)
    found = quotes(tmp_path, {A: page(prose(3), original)}, {B: page(edited, prose(4))})
    assert found == [(A, B, original, edited)]
    assert table(tmp_path, "passages")["words", "shared_words"].row(0) == (122, 104)


def test_the_longest_source_wins_and_the_next_gets_what_is_left(tmp_path):
    one, two, three = words(1, 80), words(2, 40), words(3, 35)
    old = {A: page(two, three, prose(4)), C: page(prose(5), one, two)}
    assert quotes(tmp_path, old, {B: page(one, two, three)}) == [
        (C, B, f"{one} {two}", f"{one} {two}"),
        (A, B, three, three),
    ]


def test_of_equal_sources_the_one_on_the_own_site_wins(tmp_path):
    text = words(1, 60)
    old = {f"http://{name}.example/": page(prose(name), text) for name in "abcdefgh"}
    found = quotes(tmp_path, old, {"http://h.example/new": page(text, prose(2))})
    assert [passage[0] for passage in found] == ["http://h.example/"]


def test_templates_and_menus_are_no_passages_but_a_page_in_many_versions_is(tmp_path):
    footer, manual, menu = words("footer", 80), words("manual", 200), words("menu", 50)
    old = {f"{A}{n}": page(prose(n), footer) for n in range(15)}
    old |= {f"{C}v1.{n:02}/a": page(manual, words(f"v{n}", 9)) for n in range(30)}
    old[f"{B}old"] = page(prose("b", 20), extra=f"<nav>{menu}</nav>")
    new = {f"{A}new{n}": page(prose(f"new{n}"), footer) for n in range(15)}
    new[B] = page(prose("c"), manual, extra=f"<nav>{menu}</nav>")
    assert quotes(tmp_path, old, new) == [(f"{C}v1.00/a", B, manual, manual)]


def test_a_page_is_new_by_its_url_even_if_an_old_url_has_the_same_text(tmp_path):
    text = words(1, 150)
    new = {url: page(text) for url in (f"{A}current", f"{A}v2", "https://www.a.example/current")}
    assert quotes(tmp_path, {f"{A}current": page(text)}, new) == [
        (f"{A}current", f"{A}v2", text, text)
    ]


def test_pages_without_words_give_an_empty_table(tmp_path):
    assert quotes(tmp_path, {A: page("…")}, {B: page("two words")}) == []


def test_text_on_every_site_costs_matches_in_proportion_to_the_pages(tmp_path, monkeypatch):
    stock, sizes, real = words("stock", 60), [], matching.find_windows
    monkeypatch.setattr(matching, "find_windows", lambda m, n: sizes.append(len(m)) or real(m, n))
    old, new = (
        {f"http://{age}{n}.example/": page(prose(f"{age}{n}", 2), stock) for n in range(300)}
        for age in ("old", "new")
    )
    assert len(quotes(tmp_path, old, new)) == 300
    assert 0 < sum(sizes) <= 2 * 300 * 60 * candidates.POSTINGS


def test_every_known_case_of_real_reuse_has_a_passage(sites, shared_data):
    known = pl.read_csv(shared_data / "sites/known_reuse.tsv", separator="\t", quote_char=None)
    assert cases_with_passages(known, table(sites, "passages")) == 20


@pytest.mark.parametrize("is_stock", [False, True])
def test_a_loose_match_of_phrases_that_unrelated_pages_use_is_no_passage(tmp_path, is_stock):
    phrases = [words(f"phrase{n}", 6) for n in range(16)]
    parent, child = (
        " ".join(f"{phrase} {words(side + phrase, 12)}" for phrase in phrases) for side in "ab"
    )
    triples = [" ".join(own.split()[at : at + 3]) for own in phrases for at in range(4)]
    others = {f"http://s{n}.example/": page(prose(n, 2), own) for n, own in enumerate(triples)}
    found = quotes(tmp_path, {A: page(parent)} | (others if is_stock else {}), {B: page(child)})
    assert [passage[:2] for passage in found] == [(A, B)] * (not is_stock)


def test_stock_phrases_are_the_phrase_hits_outside_their_pairs_windows():
    rng = random.Random(3)
    hits = [(*rng.choices(range(6), k=2), rng.randrange(400), rng.randrange(2)) for _ in range(600)]
    starts = [rng.randrange(-80, 400) for _ in range(20)]
    windows = [(*rng.choices(range(4), k=2), at, at + rng.randrange(1, 200)) for at in starts]
    expected = {
        (child, word)
        for child, parent, word, is_phrase in hits
        if is_phrase
        and any(own[0] == child for own in windows)
        and not any(own[:2] == (child, parent) and own[2] <= word < own[3] for own in windows)
    }
    pair = {"child": pl.UInt32, "parent": pl.UInt32}
    found = candidates.stock_phrases(
        pl.DataFrame(hits, pair | {"child_word": pl.UInt32, "is_phrase": pl.UInt8}, orient="row"),
        pl.DataFrame(
            windows, pair | dict.fromkeys(["child_start", "child_end"], pl.Int32), orient="row"
        ),
    )
    assert sorted(found.rows()) == sorted(expected)


def test_independent_tables_and_logs_give_no_passage_in_a_study(tmp_path):
    old, new = (
        {f"http://{age}{n}.example/": page(lines(name, age, 80)) for n, name in enumerate(ROWS)}
        for age in ("old", "new")
    )
    assert quotes(tmp_path, old, new) == []


def test_the_many_copies_of_a_story_do_not_make_its_phrases_stock(tmp_path):
    story = prose("story", 8)
    old = {f"http://s{n}.example/": page(prose(n), story) for n in range(6)}
    found = quotes(tmp_path, old, {B: page(rewritten(story))})
    assert [passage[2] for passage in found] == [story[:-1]]


def test_a_passage_does_not_depend_on_which_pages_are_aligned_together(tmp_path):
    menu = "<nav>one two three four five</nav>"
    texts = {f"http://s{n}.example/": prose(n, 8) for n in range(6)}
    old = {f"{url}old": menu + page(text, extra=menu) for url, text in texts.items()}
    new = {f"{url}new": menu + page(rewritten(text), extra=menu) for url, text in texts.items()}
    together = quotes(tmp_path / "large", old, new)
    assert len(together) == 6
    assert together == quotes(tmp_path / "small", old, new, memory=100_000)
