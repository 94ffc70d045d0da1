"""One page is one page however its URL is spelled, and a page that only redirects is none."""

import random

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.genealogy.run import run_genealogy
from tests.provenance.build import with_passages
from tests.support import build_corpus, page, prose
from tests.survey.surveying import links, surveyed
from tests.temporal.archives import ask, model
from webstemma.core import urls
from webstemma.corpus.html.parsing import read_page
from webstemma.corpus.identity.redirects import RedirectResolver, resolved
from webstemma.corpus.schemas import CAPTURES, DOCUMENTS, LEDGER
from webstemma.corpus.settings import Identity
from webstemma.genealogy.schemas import RELATIONS
from webstemma.graph.page_graph import write_graphs
from webstemma.graph.schemas import PAGERANK
from webstemma.provenance.trace.relatives import Tracer
from webstemma.survey.schemas import CHANGES, DISCS

A = "http://a.test"
SAME = [
    (f"{A}/a/b", f"{A}/a/b/"),
    (f"{A}/docs?x=1", f"{A}/docs/index.html?x=1&utm_source=y"),
    (f"{A}/p?a=1&b=2&a=0", f"{A}/p?b=2&a=1&a=0"),
    (f"{A}/café_(1)", f"{A}/%63af%c3%a9%5F%281%29"),
    (f"{A}/s?q=a+b/c", f"{A}/s?%71=a%20b%2fc"),
    (f"{A}/host", "https://www2.a.test./host"),
]
DIFFERENT = [
    (f"{A}/p?a=1&a=2", f"{A}/p?a=2&a=1"),
    (f"{A}/a/b", f"{A}/a%2Fb"),
    (f"{A}/a+b", f"{A}/a%20b"),
    (f"{A}/?q=a%26b=1", f"{A}/?q=a&b=1"),
    (f"{A}/?q=a%2Bb", f"{A}/?q=a+b"),
    (f"{A}/%2541", f"{A}/A"),
    (f"{A}/a", f"{A}/A"),
    ("http://www2008.test/", "http://www2009.test/"),
]


def refresh(target, text=""):
    return f'<meta http-equiv="refresh" content="0; url={target}">{page(text)}'


def rows(study, table, *columns, part="1"):
    return sorted(study.scan(table, part).select(columns).collect().rows())


@pytest.mark.parametrize("pair", SAME + DIFFERENT)
def test_which_urls_have_one_key(pair):
    keys = pl.select(urls.page_key(pl.lit(pl.Series(map(urls.resolve, pair))))).to_series()
    assert keys.n_unique() == (1 if pair in SAME else 2)


@given(st.lists(st.sampled_from([*"a./?&=@:;-2", "www", "%41", "index.html"]), max_size=9))
def test_a_spelling_that_is_ruled_out_is_its_own_key(pieces):
    spelled = pl.select(urls.spelling(pl.lit("http://" + "".join(pieces))))
    key, may_differ = (
        spelled.select(step(pl.first())).item()
        for step in (urls.key_of_spelling, urls.may_differ_from_key)
    )
    assert may_differ or key == spelled.item()


def test_a_respelled_page_is_not_new_and_keeps_its_history(tmp_path):
    old, new = ({pair[side]: page(prose(n)) for n, pair in enumerate(SAME)} for side in (0, 1))
    study = run_genealogy(tmp_path / "robust", {"1": old, "2": new})
    assert not rows(study, RELATIONS, "child_url", part="1+2")
    archive = model(study, "12")
    for url in [*old, *new]:
        assert len(ask(archive, f'wayback "{url}" at 2021', "url")) == 1
    assert len(ask(archive, "pages", "url")) == len(SAME)
    exact = run_genealogy(tmp_path / "exact", {"1": old, "2": new}, urls="exact")
    assert len(rows(exact, RELATIONS, "child_url", part="1+2")) == len(SAME)


@pytest.mark.parametrize(("rule", "pages"), [("canonical", 1), ("exact", 2)])
def test_spellings_with_one_content_are_one_document_that_gets_all_links(tmp_path, rule, pages):
    crawl = {url: page(prose(1), extra=f"<nav>{url}</nav>") for url in SAME[0]}
    crawl |= {f"{A}/{n}": links(url) for n, url in enumerate(SAME[0])}
    study = build_corpus(tmp_path, {"1": crawl}, urls=rule)
    write_graphs(study, "1", Identity(urls=rule), 0.85, 1)
    linked = [degree for (degree,) in rows(study, PAGERANK, "in_degree") if degree]
    assert linked == [2 // pages] * pages
    assert len(rows(study, DOCUMENTS, "url")) == 2 + pages


def test_a_link_finds_its_page_under_any_spelling(tmp_path):
    study = build_corpus(tmp_path, {"1": {held: "text" for _, held in SAME}})
    resolver = RedirectResolver(study.scan(CAPTURES, "1"), Identity())
    found = resolver(pl.Series(urls.resolve(linked) for linked, _ in SAME))
    assert found["document"].to_list() == [held for _, held in SAME]


@pytest.mark.parametrize("rule", ["canonical", "exact"])
def test_a_few_addresses_lead_where_they_do_among_all_captures(tmp_path, rule):
    rng, identity = random.Random(1), Identity(urls=rule)
    spellings = [
        f"{scheme}://a.example/{n}{end}"
        for scheme in ("http", "https")
        for n in range(12)
        for end in ("", "/")
    ]
    crawl = {url: page(prose(rng.randrange(2))) for url in rng.sample(spellings, 36)}
    captures = build_corpus(tmp_path, {"1": crawl}, urls=rule).scan(CAPTURES, "1").collect()
    targets = pl.Series(rng.choice([None, rng.choice(spellings)]) for _ in crawl)
    captures = captures.with_columns(
        redirect=targets,
        outcome=pl.when(targets.is_null()).then("outcome").otherwise(pl.lit("redirect")),
    ).lazy()
    expected = RedirectResolver(captures, identity)(addresses := pl.Series(spellings))
    found = pl.concat(
        resolved(captures, addresses[n : n + 1], identity) for n in range(len(addresses))
    )
    assert found.equals(expected)
    assert expected["document"].n_unique() > 5


@pytest.mark.parametrize(("first", "second"), [SAME[0], SAME[0][::-1], SAME[2], SAME[5][::-1]])
def test_spellings_with_different_content_are_two_pages(tmp_path, first, second):
    alone = {first: page(prose(1))}
    both = alone | {second: page(prose(1), prose(2))}
    study = with_passages(tmp_path, {"1": alone, "2": both, "3": alone}, relations=True)
    assert rows(study, RELATIONS, "parent_url", "child_url", part="1+2") == [(first, second)]
    assert len(set(rows(study, DOCUMENTS, "key", part="2"))) == 2
    resolver = RedirectResolver(study.scan(CAPTURES, "2"), Identity())
    tracked = pl.Series(url + ("&" if "?" in url else "?") + "utm_id=1" for url in both)
    assert resolver(tracked)["document"].to_list() == [*both]
    archive = model(study, "123")
    assert [ask(archive, f'wayback "{url}" at 2022', "url") for url in both] == [[first], [second]]
    assert Tracer(study).find(second) == [("2", second)]


def test_a_page_that_only_redirects_is_no_page(tmp_path):
    old = {f"{A}/": links("/old"), f"{A}/old": page("owl", prose(1))}
    stubs = {f"{A}/old": refresh("/new", prose(3, 8)), f"{A}/away": refresh("http://b.test/")}
    article = {f"{A}/article": refresh("/", prose(2, 20))}
    new = old | stubs | article | {f"{A}/new": page(prose(1), extra=links("/article"))}
    study = surveyed(tmp_path, {"1": old, "2": new})
    pages = sorted((url,) for url in new.keys() - stubs.keys())
    assert rows(study, DOCUMENTS, "url", part="2") == pages
    assert rows(study, LEDGER, "outcome", "records", part="2") == [("document", 3), ("redirect", 2)]
    assert sorted(study.scan(DISCS).filter(snapshot="2").select("url").collect().rows()) == pages
    assert "pages 2 to 3" in study.scan(CHANGES).collect()["moved"].item()
    write_graphs(study, "2", Identity(), 0.85, 1)
    assert rows(study, PAGERANK, "url", "in_degree", part="2") == [
        (f"{A}/", 0),
        (f"{A}/article", 1),
        (f"{A}/new", 1),
    ]
    archive = model(study, "12")
    assert ask(archive, 'changes "owl"', "change", "page_gone")[-1] == ("removed", True)
    assert sorted(ask(archive, "pages | at 2022", "url")) == [url for (url,) in pages]


@pytest.mark.parametrize(
    ("script", "target"),
    [
        ("window.location.href = '/new';", "/new"),
        ('<!--\n location.replace("/new" + location.hash)\n//-->', "/new"),
        ("if (isPhone) location = '/new'", None),
        ("location = '/new/' + language", None),
    ],
)
def test_a_script_redirects_if_it_does_nothing_else(script, target):
    assert read_page(f"<script>{script}</script>Moved.".encode()).refresh == target


@pytest.mark.parametrize("stays", [False, True])
def test_a_redirect_at_another_spelling_ends_a_page_that_is_not_there_too(tmp_path, stays):
    old = {f"{A}/": "home", f"{A}/x": "owl"}
    new = (old if stays else {f"{A}/": "home"}) | {f"{A}/x/": refresh("/y")}
    archive = model(build_corpus(tmp_path, {"1": old, "2": new}), "12")
    assert ask(archive, 'search "owl" | at 2022', "url") == [f"{A}/x"] * stays
