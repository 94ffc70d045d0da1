from collections import Counter

import polars as pl
import pytest

from benchmarks.evaluation.sites import cases_with_relations
from tests.genealogy.run import run_genealogy
from tests.support import page, prose, table
from webstemma.core.storage.store import Study

A, B = "https://a.example/", "https://b.example/"


def relations(folder, snapshots, *columns, **settings):
    run_genealogy(folder, snapshots, **settings)
    return sorted(table(folder, "relations").select("parent_url", "child_url", *columns).rows())


@pytest.mark.parametrize(("pages", "own_sentences"), [(2, 8), (5, 8), (40, 8), (120, 1)])
def test_a_footer_of_plain_prose_makes_no_relation(tmp_path, pages, own_sentences):
    footer = f"<div>{prose('footer', 12)}</div>"

    def site(count):
        return {
            f"{A}news/{n}.html": page(prose(n, own_sentences), title=f"Item {n}", extra=footer)
            for n in range(count)
        }

    web = {"1": site(pages), "2": site(pages + 3)}
    assert relations(tmp_path / "robust", web) == []
    assert len(relations(tmp_path / "paper", web, method="paper")) == 3


def test_a_menu_makes_no_relation(tmp_path):
    menu = "".join(f'<a href="/{n}">{prose(n, 1)}</a> | ' for n in range(30))
    old = {A + "1": page(prose("one"), extra=f"<div>{menu}</div>")}
    new = {A + "2": page(prose("two"), extra=f"<div>{menu}</div>")}
    assert relations(tmp_path, {"1": old, "2": new}) == []


@pytest.mark.parametrize("path", ["v{}/intro.html", "docs/2.{}/", "{}/intro", "manual-{}.html"])
def test_the_31st_version_of_a_manual_is_still_a_child(tmp_path, path):
    def manual(versions):
        return {
            A + path.format(n): page(prose("manual", 25), prose(n, 2), title=f"Manual {n}")
            for n in range(1, versions + 1)
        }

    ((_, child, kind),) = relations(tmp_path, {"1": manual(30), "2": manual(31)}, "kind")
    assert (child, kind) == (A + path.format(31), "copy")


def word(seed):
    return "".join(prose(f"word {seed}", 1).split()[:2])


def children_by_site(folder, sites):
    """Each site is a function from 1 to 31 to pages, and only the second crawl has the 31st."""
    web = {
        str(count): {
            f"https://{name}.example/{path}": html
            for name, pages in sites.items()
            for n in range(1, count + 1)
            for path, html in pages(n).items()
        }
        for count in (30, 31)
    }
    return Counter(child.split("/")[2].split(".")[0] for _, child in relations(folder, web))


def test_articles_with_a_footer_are_not_taken_for_versions(tmp_path):
    def site(path, title, own):
        return lambda n: {
            path.format(n=n, word=word(n)): page(
                prose(f"{path}{n}", own), prose(path, 20), title=title.format(word=word(n))
            )
        }

    sites = {
        "preprints": site("abs/2101.{n:05}", "{word}", 8),
        "recipes": site("recipe?id=r{n}", "{word}", 8),
        "dated": site("news/{n}.05.2020/", "{word}", 8),
        "short-sections": site("section-1.{n}.html", "{word}", 2),
        "one-title": site("{word}/", "Acme", 2),
    }
    assert children_by_site(tmp_path, sites) == {}


def test_each_page_of_a_manual_descends_from_its_earlier_versions(tmp_path):
    def site(path, title, own=1):
        def pages(n):
            for chapter in range(4):
                names = {"n": n, "code": word(n), "c": chapter, "name": word(-chapter)}
                texts = prose(f"{path}{chapter}", 15), prose(f"{path}{names}", own), prose(path)
                yield path.format(**names), page(*texts, title=title.format(**names))

        return lambda n: dict(pages(n))

    sites = {
        "one-title": site("docs/{n}/{name}.html", "Manual"),
        "chapters": site("{n}/ch{c}.html", "Manual {n}, chapter {c}"),
        "code-names": site("{code}/{name}.html", "{name} in {code}"),
        "dates": site("2020-01-{n:02}/{name}/", ""),
        "parameter": site("doc?page={name}&version={n}", "Docs"),
        "much-rewritten": site("guide/{n}/{name}", "{name} {n}", own=10),
    }
    assert children_by_site(tmp_path, sites) == dict.fromkeys(sites, 4)


def test_a_page_that_a_small_site_copies_twice_is_no_template(tmp_path):
    old = {A + "original": page(prose(1, 12), title="Original")}
    copies = {A + name: page(prose(1, 12), prose(name, 5), title=name) for name in "xy"}
    assert relations(tmp_path, {"1": old, "2": old | copies}) == [(*old, url) for url in copies]


def test_another_spelling_of_a_url_is_not_a_new_page(tmp_path):
    spellings = {
        "http://a.example/1": "https://a.example/1",
        "http://a.example/2": "http://www.a.example/2",
        "http://a.example:80/3": "http://a.example/3",
        "http://a.example/4/": "http://a.example/4/index.html",
        "http://a.example/5?x=1&PHPSESSID=a1": "http://a.example/5?x=1&PHPSESSID=b2",
        "http://a.example/6;jsessionid=A": "http://a.example/6;jsessionid=B",
        "http://a.example/7": "http://a.example/7?utm_source=feed&fbclid=z",
        f"http://a.example/7a?sid={'k1' * 13}": f"http://a.example/7a?sid={'m2' * 13}",
        "http://a.example/(S(k1x))/7b.aspx": "http://a.example/(S(m2y))/7b.aspx",
        "http://a.example/7c?a=1": "http://a.example/7c?a=1&amp;utm_term=x&gad_source=1",
        "http://a.example/8?sid=1": "http://a.example/8?sid=2",
    }
    old = {url: page(prose(url)) for url in spellings}
    new = {spellings[url]: html for url, html in old.items()}
    web = {"1": old, "2": new}
    assert relations(tmp_path / "robust", web) == [list(spellings.items())[-1]]
    assert relations(tmp_path / "paper", web, method="paper") == sorted(spellings.items())


def test_a_skipped_page_is_not_born_again(tmp_path):
    original, copy = page(prose(1)), page(prose(1), prose(2, 3))
    web = {"1": {A: original}, "2": {B: copy}, "3": {A: original, B: copy}}
    assert relations(tmp_path / "robust", web) == [(A, B)]
    assert relations(tmp_path / "paper", web, method="paper", pairs="adjacent") == [(A, B), (B, A)]


def test_an_old_page_too_short_to_compare_makes_its_url_old(tmp_path):
    web = {"1": {A: page(prose(1)), B: page("Soon")}, "2": {B: page(prose(1))}}
    assert relations(tmp_path, web) == []


def test_kinds_and_new_sites(tmp_path):
    old = {f"{A}{n}": page(prose(n, 20)) for n in range(5)}
    new = {
        A + "0": (301, A + "new0"),
        A + "1": '<meta http-equiv="refresh" content="0; url=/new1">',
        A + "3": old[A + "3"],
        **{f"{A}new{n}": old[f"{A}{n}"] for n in range(3)},
        B + "3": page(prose(3, 20), "With thanks."),
        B + "4": page(prose(4, 8), prose("own", 8)),
    }
    assert relations(tmp_path, {"1": old, "2": new}, "kind", "scope", "new_site") == [
        *((f"{A}{n}", f"{A}new{n}", "moved", "intra", False) for n in range(3)),
        (A + "3", B + "3", "copy", "inter", True),
        (A + "4", B + "4", "partial", "inter", True),
    ]


def test_text_without_spaces_is_compared_by_character(tmp_path):
    def chinese(seed):
        return "".join(chr(0x4E00 + ord(letter) * 7) for letter in prose(seed))

    web = {"1": {A: page(chinese(1))}, "2": {B: page("序" + chinese(1) + chinese(2))}}
    assert relations(tmp_path, web) == [(A, B)]


@pytest.mark.parametrize(("pages", "shared", "mirrored"), [(12, 9, 1), (12, 8, 0), (9, 9, 0)])
def test_mirrors_are_flagged_and_leave_the_components(tmp_path, pages, shared, mirrored):
    old = {f"{A}{n}": page(prose(n)) for n in range(pages)}
    old |= {f"{B}{n}": page(prose(n if n < shared else -n - 99)) for n in range(pages)}
    new = {B + "late": page(prose(pages - 1), prose("more"))}
    found = relations(tmp_path, {"1": old, "2": new}, "mirror")
    assert found == [(f"{A}{pages - 1}", B + "late", bool(mirrored))]
    assert table(tmp_path, "mirrors").rows() == [("1", "a.example", "b.example")] * mirrored
    children = table(tmp_path, "components").filter(pl.col("component") == "child")
    assert len(children) == 1 - mirrored


def test_known_reuse_is_found(sites, shared_data):
    known = pl.read_csv(
        shared_data / "sites/known_reuse.tsv", separator="\t", quote_char=None, infer_schema=False
    )
    assert cases_with_relations(known, Study(sites / "results")) >= 17
