"""One small web with a case of each rule, and the cases that must stay reuse."""

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from benchmarks.evaluation.categories import with_answers
from tests.provenance.build import with_passages, words
from tests.support import page, table
from webstemma import Archive
from webstemma.core.storage.store import Study
from webstemma.corpus.settings import Categories
from webstemma.genealogy.settings import Method
from webstemma.meaning import categories
from webstemma.provenance.categories.categorizing import write_categorized
from webstemma.provenance.categories.passage_evidence import with_spread
from webstemma.provenance.schemas import CATEGORIZED, LINK, PAGE_PAIRS, PASSAGES, WORD_COUNTS

SHORT, NOTICE = words("short", 60), f"{words('notice', 55)} all rights reserved"
GRANT = f"Permission is hereby granted {words('grant', 200)}"
DATED = '<meta property="article:published_time" content="2019-05-01">'


def text(seed, *more, title=None, extra=""):
    return page(words(seed, 150), *more, title=title or f"About {seed}", extra=extra)


def folder(prefix, seed, count=4):
    return {f"{prefix}/{name}": text(seed + name) for name in "abcdefgh"[:count]}


LISTED = folder("http://blog.example/stories", "story")
TEASED = {f"http://post.example/{name}-story": words(f"teaser {name}", 40) for name in "xyz"}
LINKS = " ".join(f"https://{name}.example/{name}" for name in words("hosts", 12).split())
MONTHLY, YEARLY = words("monthly", 60), words("yearly", 60)


def framed(seed):
    return page(words(seed, 300), words("footer", 60), title=seed)


def chant(n):
    """Each of six chants has a formula in common with each other one."""
    formulas = (words(f"{sorted((n, other))}", 60) for other in range(6) if other != n)
    return page(*(f"{formula} {words(f'{n}{formula}', 150)}" for formula in formulas))


def linking(url):
    return f'<a href="{url}">·</a>'


STAYING = {
    "http://post.example/sport": "".join(f"{linking(u)}<p>{t}" for u, t in TEASED.items()),
    "http://club.example/a": page(words("may", 99), MONTHLY, title="Minutes of May 2020"),
    "http://club.example/events/spring": text("form", words("spring", 60), extra=DATED),
    "http://brand.com/help/returns": text("returns"),
    "http://ref.example/int": text("type", title="int"),
    "http://ref.example/go/setup": text("go", words("setup", 60)),
    "http://lang.example/docs/current/": text("front", title="Now"),
    "http://links.example/one": text("links", LINKS),
    "http://framed.example/first": framed("first"),
    **{f"http://framed.example/plain{n}": text(f"plain{n}") for n in range(60)},  # so no template
    **folder("http://manual.example/guide", "manual"),
    **folder("http://handbook.example/staff", "handbook"),
    **folder("http://docs.example/1.0", "docs"),
    **folder("http://paper.example/news", "paper", 8),
    **folder("http://big.example/2019/05", "big", 8),
    **LISTED,
    "http://lang.example/en/about": text("lang"),
    "http://wire.example/story": text("wire"),
    "http://wire.example/2019/05/brief": text("brief page", words("brief", 60)),
    "http://firm.example/terms": page(words("clauses", 800), title="Terms"),
    "http://eu.group.example/legal/terms": page(words("group", 700), words("eu", 900)),
    "http://one.example/x": text("one", SHORT),
    "http://two.example/x": text("two", NOTICE),
    "http://one.example/license": text("licence"),
    "http://tool.example/readme": text("tool", GRANT),
    "http://moves.example/": text("home"),
    "http://a.shared.example/2019/05/essay": text("essay"),
    "http://ann.wordpress.com/recipe": text("recipe"),
    "http://poet.example/poems": page(words("poem", 35), words("lines", 300), words("ode", 35)),
    "http://wiki.example/faq": text("faq", title="Questions"),
    "http://wiki.example/start": text("start"),
    "http://chants.example/0": chant(0),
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
    "http://grows.example/a": page(words("common", 900), words("late", 60), title="A"),
    "http://grows.example/b": page(words("common", 900), title="B"),
}
CASES = {
    ("site_copy", "copied_site"): {
        **folder("http://fork.example/book", "manual"),
        **folder("http://new-name.example", "renamed"),
    },
    ("site_copy", "copied_folder"): folder("http://handbook.example/guests", "handbook"),
    ("site_copy", "twin_domain"): {"http://brand.co.uk/help/returns": text("returns", SHORT[:99])},
    ("moved", "redirected"): {"http://arrived.example/now": text("left", words("left more", 300))},
    ("moved", "new_address"): {
        "http://tongue.example/zh-cn/help": text("tongue"),
        "http://moves.example/now": text("moves"),
        "http://buyer.example/legal/privacy-policy": text("policy", "Renamed"),
        "http://other-name.example/pages/rules": text("rules"),
    },
    ("version", "other_edition"): {
        **folder("http://docs.example/1.1", "docs"),
        "http://lang.example/fr/about": page(words("lang", 60), words("fr", 200)),
    },
    ("version", "same_name"): {
        "http://lang.example/docs/r2.1/": text("front", words("then", 90), title="Then"),
        "http://wiki.example/help": text("faq", words("more questions", 100), title="Questions"),
    },
    ("version", "same_text"): {
        "http://wiki.example/welcome": text("start", title="Welcome"),
        # It adds little, but the text that it kept makes it the other page's equal.
        "http://grows.example/b": page(words("common", 900), words("late", 60), title="B"),
    },
    ("version", "own_terms"): {
        "http://us.group.example/tos": page(words("group", 700), words("us", 900))
    },
    ("version", "text_moved"): {"http://split.example/part": text("split off", words("part", 100))},
    ("listing", "index_page"): {
        **{url: page(teaser, words(url, 400)) for url, teaser in TEASED.items()},
        "http://blog.example/tag/cats": page(words("storya", 40)),
        "http://blog.example/overview": "".join(
            f"{linking(url)}<p>{words('story' + url[-1], 40)}" for url in LISTED
        ),
    },
    ("boilerplate", "standard_page"): {
        "http://three.example/license": text("licence", words("preamble", 30))
    },
    ("boilerplate", "licence"): {"http://library.example/about": text("library", GRANT)},
    ("boilerplate", "stock_clauses"): {
        "http://small.example/privacy-policy": page(words("clauses", 60), words("small", 400)),
    },
    ("boilerplate", "notice"): {"http://three.example/y": text("three", NOTICE)},
    ("boilerplate", "not_prose"): {"http://links.example/two": text("more links", LINKS)},
    ("boilerplate", "series"): {
        "http://club.example/notices-2021": page(words("2021", 99), YEARLY, title="Notices 2021"),
        "http://club.example/b": page(words("june", 99), MONTHLY, title="Minutes of June 2020"),
        "http://club.example/events/fall": text("form", words("fall", 60), title="F", extra=DATED),
    },
    ("boilerplate", "widespread"): {
        f"http://shop{n}.example/": page(words(f"shop{n}", 200), SHORT) for n in range(6)
    },
    ("boilerplate", "repeated"): {
        f"http://framed.example/{name}": framed(name) for name in ("second", "third", "last")
    },
    ("boilerplate", "formulaic"): {f"http://chants.example/{n}": chant(n) for n in range(1, 6)},
    ("unclear", "similar_terms"): {
        "http://rival.example/terms": page(words("clauses", 700), words("rival", 400))
    },
    ("unclear", "no_evidence"): {"http://reader.example/z": text("reader", words("ode", 35))},
    ("reuse", "credited_terms"): {
        "http://fair.example/terms": page(
            words("clauses", 800), extra=linking("http://firm.example/terms")
        )
    },
    ("reuse", "credited"): {
        "http://critic.example/z": text(
            "critic", words("poem", 35), extra=linking("http://poet.example/poems")
        )
    },
    ("reuse", "distinctive"): {
        "http://ref.example/short": text("type", words("of two bytes", 60), title="short"),
        "http://ref.example/js/setup": page(words("js", 150), words("setup", 60)),
        **{f"http://daily{n}.example/story": text("wire") for n in range(12)},
        **{
            f"http://front{n}.example/2019/05/{n}": page(
                words(f"front{n}", 300), words("brief", 60)
            )
            for n in range(6)
        },
        "http://late.example/reprint": text("uncrawled"),
        "http://b.shared.example/2019/05/essay": text("essay"),
        "http://bob.wordpress.com/recipe": text("recipe"),
        **{f"http://large.example/news/{name}": text(f"paper{name}") for name in "abc"},
        **folder("http://little.example/2019/05", "big", 3),
        "http://manual.example/column": page(words("column", 300), words("manuala", 50)),
    },
}
UNSHARED = {
    **folder("http://large.example/news", "large", 8),
    "http://split.example/guide": text("stays"),
    "http://left.example/was": (301, "http://arrived.example/now"),
    "http://grows.example/a": OLD["http://grows.example/a"],
}
RULES = [*categories.relation_rules(Categories()), *categories.wording_rules(Categories())]


@pytest.fixture(scope="module")
def web(tmp_path_factory):
    new = STAYING | UNSHARED | {url: html for own in CASES.values() for url, html in own.items()}
    with_passages(place := tmp_path_factory.mktemp("web"), {"old": OLD, "new": new}, relations=True)
    return place


@pytest.fixture(scope="module")
def evidence(web):
    study, place = Study(web / "results"), [*LINK, "child_start"]
    families = study.scan(PASSAGES).select(*place, "family")
    return with_spread(study.scan(CATEGORIZED).join(families, on=place)).filter(new="new").collect()


def judged(evidence, **settings):
    rules = Categories(**settings)
    related = evidence.with_columns(**categories.relation(rules))
    return related.with_columns(**categories.category(rules))


def given(web, name):
    return set(table(web, name).filter(new="new")["child_url", "category", "reason"].rows())


def test_each_passage_has_its_category_and_reason(web):
    expected = {(url, *answer) for answer, pages in CASES.items() for url in pages}
    assert sorted(given(web, "passages") ^ expected) == []


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.reason)
def test_without_a_rule_one_of_its_cases_gets_another_category(evidence, monkeypatch, rule):
    cases = evidence.filter(pl.col("child_url").is_in(list(CASES[rule.category, rule.reason])))
    assert set(judged(cases)["category"]) == {rule.category}
    for name in ("relation_rules", "wording_rules"):
        rules = getattr(categories, name)(Categories())
        others = [other for other in rules if other.reason != rule.reason]
        monkeypatch.setattr(categories, name, lambda _, others=others: others)
    assert set(judged(cases)["category"]) != {rule.category}


def test_a_threshold_is_a_setting(evidence):
    short = evidence.filter(child_url="http://reader.example/z")
    assert judged(short, reuse_words=35)["reason"].to_list() == ["distinctive"]


def test_the_evidence_is_stored_for_each_pair_of_pages(web):
    pairs = table(web, "page_pairs")
    assert sorted(pairs[LINK].rows()) == sorted(set(table(web, "passages")[LINK].rows()))
    row = pairs.filter(child_url="http://split.example/part").row(0, named=True)
    assert (row["relation"], row["pair_words"], row["text_moved"]) == ("version", 150, True)
    assert (row["parent_share"], row["child_share"]) == pytest.approx((0.5, 0.6), abs=0.1)


def test_the_evidence_can_be_queried(web):
    rows = Archive(web).query("page_pairs | where reason = 'twin_domain'").collect()
    assert rows["child_url"].to_list() == ["http://brand.co.uk/help/returns"]


def test_a_label_is_scored_by_the_passage_that_overlaps_it_most(web):
    pair = {
        "parent_url": "http://manual.example/column",
        "child_url": "http://manual.example/guide/a",
    }
    spans = {"id": ["hit", "miss"], "child_start": [20, 5000], "child_end": [90, 5100]}
    labels = pl.DataFrame(spans | pair | {"new": "old"})  # Its pages are the other way round.
    assert with_answers(labels, Study(web / "results"))["id", "category"].rows() == [
        ("hit", "reuse")
    ]


def test_little_memory_changes_nothing(web):
    study, tables = Study(web / "results", memory=300_000), (CATEGORIZED, PAGE_PAIRS, WORD_COUNTS)
    before = [study.scan(own, "new").collect() for own in tables]
    write_categorized(study, "new", ["old"], Method(), Categories())
    assert len(study.files(CATEGORIZED, "new")) > 1
    for own, rows in zip(tables, before, strict=True):
        assert_frame_equal(study.scan(own, "new").collect(), rows)


def test_relations_follow_the_same_rules(web):
    relations = given(web, "relations")
    assert len({reason for *_, reason in relations}) > 12
    # A relation does not show its text's wording, how far that spread, or a page's links.
    unseen = [
        "licence",
        "notice",
        "widespread",
        "repeated",
        "formulaic",
        "credited_terms",
        "index_page",
    ]
    expected = {url for (_, reason), own in CASES.items() if reason in unseen for url in own}
    assert {url for url, *_ in relations - given(web, "passages")} <= expected


def test_a_story_on_many_sites_counts_as_reuse_in_the_provenance(web):
    row = table(web, "provenance").filter(url="http://daily3.example/story")
    assert row["words", "reuse", "owner"].row(0) == (150, 150, "daily3.example")
