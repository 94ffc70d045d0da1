"""Each rule of credit and direction decides a case, which comes out wrong without it."""

import json
from typing import NamedTuple

import polars as pl
import pytest

from tests.provenance.build import with_passages, words
from tests.support import table
from webstemma.core.storage.store import Study
from webstemma.meaning import direction
from webstemma.meaning.credit import passages as credit
from webstemma.provenance.categories import categorizing
from webstemma.provenance.results.outside_sources import outside_sources
from webstemma.provenance.trace.records import page_trace
from webstemma.provenance.trace.relatives import Tracer
from webstemma.provenance.trace.terminal import Printer

WIRE = "http://wire.example/news/1"


class Case(NamedTuple):
    """The parent is crawled in 2021, and the child in 2022. Both have the passage at {text}."""

    credit: str
    direction: str
    child: str = "{text}"
    parent: str = "{text}"
    site_crawled: bool = True
    child_before: str | None = None
    parent_before: str | None = None
    """The parent's page in 2020, if it was crawled then."""


def date(day):
    return f'<meta property="article:published_time" content="{day}">'


def line(wording, url):
    return f'{{text}}<p>{wording} <a href="{url}">this site</a>.</p>'


def canonical(url):
    return f'<link rel="canonical" href="{url}">{{text}}'


def late(*expected, **pages):
    return Case(*expected, site_crawled=False, **pages)


EMBED = f'{{own}}<blockquote>{{text}}<a href="{WIRE}">1 May</a></blockquote>'
LINKING = '<p>There is more on this and on other matters <a href="{parent}">here</a>.</p>'
QUOTE = "{own}<p>She said: “{plain}.”"
STATE = '{own}<script type="application/json">{json}</script>'

CASES = {
    "canonical_link_to_parent": late("parent", "credited", child=canonical("{parent}")),
    "line_names_parent": late("parent", "credited", child=line("Reposted from", "{home}")),
    "both_quote": Case("outside", "unknown", EMBED, EMBED),
    "canonical_link_elsewhere": Case("outside", "unknown", canonical(WIRE)),
    "line_links_elsewhere": Case("outside", "unknown", LINKING + line("Reposted from", WIRE)),
    "link_to_parent": late("parent", "credited", child=line("See", "{parent}")),
    "hint_at_parent": late("parent", "credited", child=line("It is based on", "{home}")),
    "line_names_another": Case("outside", "unknown", "{text}<p>Source: The Evening Post"),
    "outside_source": Case("outside", "unknown", line("Zuerst erschienen bei", WIRE)),
    "parent_credits_child": Case("none", "unknown", parent=line("Reposted from", "{child_home}")),
    "parent_is_a_copy": Case("none", "unknown", parent=line("Reposted from", WIRE)),
    "posted_on_both": Case(
        "none",
        "unknown",
        line("Cross-posted at", "{parent}"),
        line("Cross-posted at", "{child_home}"),
    ),
    "child_is_older": late(
        "parent",
        "unknown",
        child=date("2015-01-01") + line("See", "{parent}"),
        parent=date("2016-01-01") + "{text}",
    ),
    "parent_linked_to_child": Case("none", "unknown", parent=line("See", "{child}")),
    "published_later": late(
        "none", "dated", child=date("2016-01-01") + "{text}", parent=date("2015-01-01") + "{text}"
    ),
    "published_after_capture": late("none", "dated", child=date("2021-06-01") + "{text}"),
    "crawled_without": Case("none", "dated"),
    "credited": late("parent", "credited", child="{text}<p>Quelle: {host}"),
    "a link in a menu": late("none", "unknown", child='<nav><a href="{parent}">x</a></nav>{text}'),
    "a link to the home page": late("none", "unknown", child=line("We like", "{home}")),
    "a hint at another page": late("none", "unknown", child=line("It is based on", "{home}talk")),
    "a credit for a photo": Case("none", "dated", line("Photo taken from", WIRE)),
    "both in quotation marks": Case("outside", "unknown", QUOTE, QUOTE),
    "only the child quotes": Case("none", "dated", QUOTE),
    "indented pages": Case("none", "dated", *["<blockquote>{text}</blockquote>"] * 2),
    "both from the translator": Case("outside", "unknown", *[line("Translated by", WIRE)] * 2),
    "the child alone has permission": Case("none", "dated", "{text}<p>Used with permission."),
    "both have permission": Case("outside", "unknown", *["{text}<p>Used with permission."] * 2),
    "the parent passes a text on": late(
        "parent", "credited", child=line("Reposted from", "{home}"), parent=line("Source:", WIRE)
    ),
    "a date after the capture": late("none", "unknown", child=date("2025-01-01") + "{text}"),
    "a date before the crawl that lacked it": Case(
        "none", "unknown", date("2015-01-01") + "{text}"
    ),
    "a page that gains the text": Case("none", "dated", "{own}{text}", child_before="{own}"),
    "text that was in a script": Case("none", "unknown", "{own}{text}", child_before=STATE),
    "a page that was a shell": Case("none", "unknown", child_before="<p>Loading"),
    "a parent that gained the text after its date": late(
        "none",
        "unknown",
        child=date("2016-01-01") + "{text}",
        parent=date("2015-01-01") + "{own}{text}",
        parent_before=date("2015-01-01") + "{own}",
    ),
    "a parent whose date changed": late(
        "parent",
        "credited",
        child=date("2016-01-01") + line("See", "{parent}"),
        parent=date("2019-01-01") + "{own}{text}",
        parent_before=date("2014-01-01") + "{own}",
    ),
}


def site(role, name):
    return f"{role}{list(CASES).index(name)}x.org"


def crawls():
    first, old, new = {}, {}, {}
    for name, case in CASES.items():
        home, child_home = (f"http://{site(role, name)}/" for role in ("giver", "taker"))
        parent, child, plain = f"{home}story", f"{child_home}post", words(name, 60)
        fields = {"parent": parent, "child": child, "home": home, "child_home": child_home}
        fields |= {"plain": plain, "text": f"<p>{plain}</p>", "host": site("giver", name)}
        for crawl, url, html in (
            (old, parent, case.parent),
            (first, parent, case.parent_before),
            (old, child, case.child_before),
            (new, child, case.child),
            (old, child_home, "{own}" if case.site_crawled else None),
        ):
            if html:
                own = f"<p>{words(url, 100)}</p>"
                crawl[url] = html.format(own=own, json=json.dumps({"body": plain}), **fields)
    return {"first": first, "old": old, "new": new}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Return the study's passages, a function that judges those of a case again, and its folder."""
    folder, calls, judge = tmp_path_factory.mktemp("rules"), [], categorizing.with_directions
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(categorizing, "with_directions", lambda *a: calls.append(a) or judge(*a))
        with_passages(folder, crawls(), relations=True)
    stored, passages, snapshots, *_ = calls[-1]

    def again(name):
        return judge(stored, passages.filter(child_site=site("taker", name)), snapshots)

    return table(folder, "passages"), again, folder


@pytest.mark.parametrize("name", CASES)
def test_a_case_has_its_credit_and_direction(study, name):
    found = study[0].filter(child_site=site("taker", name))
    assert found["credit", "direction"].rows() == [CASES[name][:2]]


@pytest.mark.parametrize(
    ("module", "name"),
    # The rule on references needs a study that has one, and test_collections.py has that.
    [(m, name) for m in (credit, direction) for name in m.RULES if name != "undated_reference"],
)
def test_a_rule_is_needed(study, monkeypatch, module, name):
    assert study[1](name)["credit", "direction"].rows() == [CASES[name][:2]]
    monkeypatch.setitem(module.RULES, name, (module.RULES[name][0], pl.lit(False)))
    assert study[1](name)["credit", "direction"].rows() != [CASES[name][:2]]


@pytest.mark.parametrize(
    ("name", "url"),
    [("both_quote", WIRE), ("outside_source", WIRE), ("line_names_another", None)],
)
def test_the_credited_address_is_given_if_the_page_has_one(study, name, url):
    assert study[0].filter(child_site=site("taker", name))["credited_url"].to_list() == [url]


def test_the_outside_sources_are_ranked_by_the_pages_that_credit_them(study):
    folder = study[2]
    (row,) = outside_sources(Study(folder / "results")).collect().to_dicts()
    stating = {
        url
        for crawl in crawls().values()
        for url, html in crawl.items()
        if WIRE in html and "Photo" not in html
    }
    stating.remove(f"http://{site('giver', 'both_quote')}/story")  # Only children count for quotes.
    assert (row["source_site"], row["pages"], row["crawled"]) == (
        "wire.example",
        len(stating),
        False,
    )
    assert row["shared_words"] == study[0].filter(credited_url=WIRE)["words"].sum() > 0


def test_a_trace_shows_the_credit(study):
    url = f"http://{site('taker', 'outside_source')}/post"
    trace = page_trace(Tracer(Study(study[2] / "results")), url, everything=False)
    assert f"credits {WIRE}" in Printer(everything=False, width=100)(trace)
