"""One small web with a case of each category, and the cases that must stay reuse."""

import pytest
from polars.testing import assert_frame_equal

from tests.provenance.build import with_passages, words
from tests.support import page, table
from webstemma.core.storage.store import Study
from webstemma.corpus.settings import Categories
from webstemma.genealogy.settings import Method
from webstemma.provenance.categories.categorizing import write_categorized
from webstemma.provenance.schemas import CATEGORIZED, WORD_COUNTS

SHORT, NOTICE = words("short", 40), f"{words('notice', 35)} all rights reserved"


def text(seed, *more, title=None, extra=""):
    return page(words(seed, 150), *more, title=title or f"About {seed}", extra=extra)


def folder(prefix, seed, count=4):
    return {f"{prefix}/{name}": text(seed + name) for name in "abcdefgh"[:count]}


LISTED = folder("http://blog.example/stories", "story")
TEASED = {f"http://post.example/{name}-story": words(f"teaser {name}", 40) for name in "xyz"}
LINKS = " ".join(f"https://{name}.example/{name}" for name in words("hosts", 12).split())
MONTHLY, YEARLY = words("monthly", 40), words("yearly", 60)


def included(n):
    """With one title and little text of their own, these pages are no sign of a template."""
    return page(words(f"tag{n}", 50), words("options", 300), title="Guide")


def framed(seed):
    return page(words(seed, 300), words("footer", 40), title=seed)


STAYING = {
    "http://post.example/sport": "".join(f'<a href="{u}">·</a><p>{t}' for u, t in TEASED.items()),
    "http://club.example/a": page(words("may", 99), MONTHLY, title="Minutes of May 2020"),
    "http://brand.com/help/returns": text("returns"),
    "http://ref.example/int": text("type", title="int"),
    "http://lang.example/docs/current/": text("front", title="Now"),
    "http://links.example/one": text("links", LINKS),
    "http://framed.example/first": framed("first"),
    **{f"http://framed.example/plain{n}": text(f"plain{n}") for n in range(60)},  # so no template
    "http://framed.example/tag0": included(0),
    **folder("http://manual.example/guide", "manual"),
    **folder("http://docs.example/1.0", "docs"),
    **folder("http://paper.example/news", "paper", 8),
    **LISTED,
    "http://lang.example/en/about": text("lang"),
    "http://wire.example/story": text("wire"),
    "http://firm.example/terms": page(words("clauses", 800), title="Terms"),
    "http://one.example/x": text("one", SHORT),
    "http://two.example/x": text("two", NOTICE),
    "http://one.example/license": text("licence"),
    "http://moves.example/": text("home"),
    "http://a.shared.example/essay": text("essay"),
}
OLD = STAYING | {
    "http://moves.example/was": text("moves"),
    "http://left.example/was": text("left"),
    "http://uncrawled.example/story": text("uncrawled"),
    **folder("http://renamed.example", "renamed"),
    "http://old-name.example/pages/rules": text("rules"),
    "http://bought.example/privacy": text("policy"),
    "http://tongue.example/zh/help": text("tongue"),
    "http://split.example/guide": text("stays", words("split off", 150)),
    "http://club.example/notices": page(words("2020", 99), YEARLY, title="Notices 2020"),
}
CASES = {
    "moved": {
        "http://tongue.example/zh-cn/help": text("tongue"),
        "http://moves.example/now": text("moves"),
        "http://buyer.example/legal/privacy-policy": text("policy", "Renamed"),
        "http://other-name.example/pages/rules": text("rules"),
        "http://arrived.example/now": text("left", words("left more", 300)),
    },
    "site_copy": {
        "http://brand.co.uk/help/returns": text("returns", words("uk", 50)),
        **folder("http://fork.example/book", "manual"),
        **folder("http://new-name.example", "renamed"),
    },
    "version": {
        "http://split.example/part": text("split off", words("part", 100)),
        "http://lang.example/docs/r2.1/": text("front", words("then", 90), title="Then"),
        **folder("http://docs.example/1.1", "docs"),
        "http://lang.example/fr/about": text("lang", words("fr", 40)),
    },
    "listing": {
        **{url: page(teaser, words(url, 400)) for url, teaser in TEASED.items()},
        "http://blog.example/tag/cats": page(words("storya", 40)),
        "http://blog.example/overview": "".join(
            f'<a href="{url}">{n}</a><p>{words("story" + url[-1], 40)}'
            for n, url in enumerate(LISTED)
        ),
    },
    "boilerplate": {
        **{f"http://framed.example/tag{n}": included(n) for n in range(1, 11)},
        "http://club.example/notices-2021": page(words("2021", 99), YEARLY, title="Notices 2021"),
        "http://links.example/two": text("more links", LINKS),
        "http://club.example/b": page(words("june", 99), MONTHLY, title="Minutes of June 2020"),
        **{f"http://framed.example/{name}": framed(name) for name in ("second", "third", "last")},
        **{f"http://shop{n}.example/": page(words(f"shop{n}", 200), SHORT) for n in range(6)},
        "http://three.example/y": text("three", NOTICE),
        "http://three.example/license": text("licence", words("preamble", 30)),
        "http://small.example/privacy-policy": page(words("clauses", 60), words("small", 400)),
    },
    "reuse": {
        "http://ref.example/short": text("type", "of two bytes", title="short"),
        # These begin alike because they are one work, and not because they have one header.
        **{
            f"http://library{n}.example/{n}": page(words("one", 35), words(f"notes{n}", 300))
            for n in range(3)
        },
        **{f"http://daily{n}.example/story": text("wire") for n in range(12)},
        "http://rival.example/terms": page(words("clauses", 700), words("rival", 400)),
        "http://late.example/reprint": text("uncrawled"),
        "http://b.shared.example/other": text("essay", title="Another"),
        **folder("http://large.example/news", "large", 8),
        **{f"http://large.example/news/{name}": text(f"paper{name}") for name in "abc"},
        "http://manual.example/column": page(words("column", 300), words("manuala", 50)),
    },
}


@pytest.fixture(scope="module")
def web(tmp_path_factory):
    new = STAYING | {url: html for pages in CASES.values() for url, html in pages.items()}
    new["http://split.example/guide"] = text("stays")
    new["http://left.example/was"] = (301, "http://arrived.example/now")
    with_passages(place := tmp_path_factory.mktemp("web"), {"old": OLD, "new": new}, relations=True)
    return place


def given(web, name):
    return set(table(web, name).filter(new="new")["child_url", "category"].rows())


def test_each_passage_has_its_category(web):
    expected = {(url, category) for category, pages in CASES.items() for url in pages}
    own = {(f"http://large.example/news/{name}", "reuse") for name in "defgh"}
    assert given(web, "passages") == expected - own


def test_little_memory_changes_nothing(web):
    study, tables = Study(web / "results", memory=100_000), (CATEGORIZED, WORD_COUNTS)
    before = [study.scan(own, "new").collect() for own in tables]
    write_categorized(study, "new", ["old"], Method(), Categories(), None)
    assert len(study.files(CATEGORIZED, "new")) > 1
    for own, rows in zip(tables, before, strict=True):
        assert_frame_equal(study.scan(own, "new").collect(), rows)


def test_relations_follow_the_same_rules(web):
    relations = given(web, "relations")
    assert {category for _, category in relations} == set(CASES) - {"listing"}  # too short
    assert ("http://split.example/part", "version") in relations
    # A relation does not show that a page has other sources, or how far its text spread.
    unseen = ["http://blog.example/overview", *(u for u in CASES["boilerplate"] if "/tag" in u)]
    assert relations - given(web, "passages") == {(url, "reuse") for url in unseen}


def test_a_story_on_many_sites_counts_as_reuse_in_the_provenance(web):
    row = table(web, "provenance").filter(url="http://daily3.example/story")
    assert row["words", "reuse", "owner"].row(0) == (150, 150, "daily3.example")
