"""Which of several sources is credited, and what shows who took from whom."""

import itertools

import pytest

from tests.provenance.build import with_passages, words
from tests.support import page, table

A, B, C, D = (f"http://{name}.example/story" for name in ("alder", "birch", "cedar", "dog-wood"))
TEXT = words("text", 200)
EDITED = f"{TEXT} {words('more', 10)}"


def found(folder, **snapshots):
    with_passages(folder, snapshots)
    rows = table(folder, "passages")["child_url", "parent_url", "direction"].rows()
    assert len({row[0] for row in rows}) == len(rows)
    return {child: (parent, direction) for child, parent, direction in rows}


def link(url):
    return f'<a href="{url}">x</a>'


def dated(day, text=TEXT):
    return f'<meta property="article:published_time" content="{day}">{page(text)}'


@pytest.mark.parametrize(
    ("credit", "direction"),
    [
        (link(D), "credited"),
        ("<p>Source: www.Dog-Wood.example.", "credited"),
        ("<p>Our partners include www.Dog-Wood.example.", "unknown"),
        ("<p>Write to privacy@dog-wood.example.", "unknown"),
        ("<p>First published in the Dog Wood Times.", "credited"),
        (link("http://dog-wood.example/"), "unknown"),
    ],
)
def test_in_one_crawl_the_credited_page_is_the_source_whatever_its_url(tmp_path, credit, direction):
    pages = {A: page(TEXT, extra=credit), D: page(TEXT)}
    assert found(tmp_path, only=pages) == {A: (D, direction)}


def test_pages_that_credit_each_other_in_a_circle_still_have_one_origin(tmp_path):
    pages = {own: page(TEXT, extra=link(other)) for own, other in itertools.pairwise([A, B, C, A])}
    sources = found(tmp_path, only=pages)
    assert len(sources) == 2 and {parent for parent, _ in sources.values()} - set(sources)


def test_own_dates_order_one_crawl_unless_they_are_hours_apart(tmp_path):
    pages = {A: dated("2019-06-01"), B: dated("2015-01-01T09:00Z"), C: dated("2015-01-01T08:00Z")}
    assert found(tmp_path, only=pages) == {A: (C, "dated"), B: (C, "unknown")}


@pytest.mark.parametrize("crawled", [{}, {"http://birch.example/": page("Home")}])
def test_a_late_page_that_the_earlier_one_links_to_is_not_its_copier(tmp_path, crawled):
    old = {A: page(TEXT, extra=link(B))} | crawled
    assert found(tmp_path, old=old, new={B: page(TEXT)}) == {B: (A, "unknown")}


def test_a_late_site_is_dated_by_publishing_after_the_source_was_captured(tmp_path):
    new = {B: dated("2020-09-01"), C: dated("2012-01-01")}
    assert found(tmp_path, old={A: page(TEXT)}, new=new) == {B: (A, "dated"), C: (A, "unknown")}


def test_a_fellow_copier_that_matches_a_little_better_defers_to_the_page_it_links_to(tmp_path):
    old = {A: page(EDITED, extra=link(C)), C: page(TEXT)}
    assert found(tmp_path, old=old, new={B: page(EDITED)})[B][0] == C


def test_a_fellow_copier_defers_to_the_page_it_descends_from_unless_it_matches_far_better(tmp_path):
    recast = " ".join(word if n % 4 else f"x{n}" for n, word in enumerate(TEXT.split(), 1))
    other = "http://elm.example/"
    first, second = {C: page(TEXT)}, {C: page(TEXT), A: page(EDITED), D: page(recast)}
    sources = found(tmp_path, a=first, b=second, c={B: page(EDITED), other: page(recast)})
    assert {child: parent for child, (parent, _) in sources.items()} == {A: C, D: C, B: C, other: D}


def test_the_origin_is_tried_before_any_number_of_its_copies(tmp_path):
    copies = {f"http://a{n}.example/": page(TEXT) for n in range(9)}
    origin = {C: page(TEXT)}
    assert found(tmp_path, a=origin, b=origin | copies, c={B: page(TEXT)})[B][0] == C
