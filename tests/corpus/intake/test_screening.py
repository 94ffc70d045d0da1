"""Answers with status 200 that are no page, or too large a one."""

from dataclasses import replace

import polars as pl
import pytest

from tests.support import build_corpus, page, prose, table
from webstemma.core.errors import UserError
from webstemma.core.text.spans import content
from webstemma.corpus.coverage import coverage
from webstemma.corpus.html.parsing import read_page
from webstemma.corpus.html.payload_rows import to_payloads
from webstemma.corpus.intake.captures import write_captures
from webstemma.corpus.intake.placeholders import find_placeholders, load_signs
from webstemma.corpus.schemas import CAPTURES
from webstemma.corpus.settings import Identity, Placeholders
from webstemma.meaning.owned_pages import live_pages
from webstemma.temporal.model.timeline import observations

MENU = "<nav>" + "<a href=/x>A section of the site</a> " * 99 + "</nav>"
PARKED = page("The domain a.test may be for sale.", prose(1, 8), title="a.test")
CHALLENGE = page("Enable JavaScript and cookies to continue", title="Just a moment...")
MISSING = page("Try the search box.", title="Page Not Found | A Site", extra=MENU)

CASES = [
    (PARKED, "parked_domain"),
    ("<header>Diese Domain steht zum Verkauf!</header>", "parked_domain"),
    (CHALLENGE, "bot_challenge"),
    ("<script>window._cf_chl_opt = {}</script>", "bot_challenge"),
    (MISSING, "soft_404"),
    (f"<title>A Site</title>{MENU}<h1>é 404</h1><p>This page doesn\u2019t exist", "soft_404"),
    (f"{MENU}<h2>ページが見つかりません</h2>", "soft_404"),
    ("<h1>It works!</h1>", "hosting_placeholder"),
    (page("This Account has been suspended.", title="Contact"), "hosting_placeholder"),
    (page("Make an offer.", title="my-shop.co.uk is for sale | Broker"), "parked_domain"),
    (f"<h1>A Site</h1><h2>Page not found</h2><p>{prose(1, 3)}", "soft_404"),
    # Pages about them, and pages that only resemble them:
    (page("This domain is for sale. Buy this domain.", prose(2, 70), title="Parked domain"), None),
    (page('It said "This domain is for sale" and “buy this domain”.', title="My day"), None),
    (page(prose(3, 8), title="404 Not Found - HTTP status codes"), None),
    (page(prose(4, 5), "It said that this page does not exist.", prose(5, 5)), None),
    (page("Restart it.", title="How to fix page not found errors"), None),
    (page("Book it now.", title="Room 404"), None),
    (page(prose(6), extra="<pre>_cf_chl_opt</pre>"), None),
    (page("Three rooms.", title="Mr. Smith's house is for sale"), None),
    (page(prose(7, 3), title="Just a moment | Poems", extra=MENU), None),
    (page("DDoS protection by X. Checking your browser before accessing.", prose(8, 30)), None),
    ("", None),
]


def outcomes(pages, signs=None):
    payloads = to_payloads([read_page(html.encode(), "utf-8") for html in pages])
    payloads = payloads.with_columns(content=content(payloads["text"], payloads["navigation"]))
    return find_placeholders(payloads, load_signs(signs)).to_list()


def test_placeholders_are_told_from_pages():
    pages, expected = zip(*CASES, strict=True)
    assert outcomes(pages) == list(expected)
    assert outcomes([page(prose(1, 99))]) == [None]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_users_add_signs(encoding, tmp_path):
    text = "soft_404:\r\n  titles: 410\r\n  phrases: ['Ztratili  jsme * stránku (C++).']\r\n"
    (file := tmp_path / "signs.yaml").write_bytes(text.encode(encoding))
    pages = [page("Ztratili jsme tuto stránku (C++)"), page(title="410"), PARKED]
    assert outcomes(pages) == [None, None, "parked_domain"]
    assert outcomes(pages, str(file)) == ["soft_404", "soft_404", "parked_domain"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("parked: {titles: x}", "parked_domain"),
        ("soft_404: {title: x}", "Did you mean 'titles'"),
        ("soft_404: {phrases: ['*']}", "soft_404: phrases"),
        ("soft_404: [", "line"),
    ],
)
def test_a_faulty_file_of_signs_is_named(text, cause, tmp_path):
    (file := tmp_path / "signs.yaml").write_text(text)
    with pytest.raises(UserError, match=f"signs.yaml: .*{cause}"):
        load_signs(str(file))


def test_a_placeholder_says_gone_and_a_challenge_says_nothing(tmp_path):
    later = {"kept": page(prose(1)), "parked": PARKED, "missing": MISSING, "guarded": CHALLENGE}
    old = {f"http://a.test/{name}": page(prose(name)) for name in later}
    study = build_corpus(tmp_path, {"old": old, "new": dict(zip(old, later.values(), strict=True))})

    ledger = table(tmp_path, "ledger").filter(snapshot="new")
    assert {"document", "parked_domain", "soft_404", "bot_challenge"} <= set(ledger["outcome"])
    assert set(table(tmp_path, "captures")["status"]) == {200}
    assert len(table(tmp_path, "documents").filter(snapshot="new")) == 1
    compared = coverage(study, [("old", "new")], Identity())
    assert compared.equals(coverage(replace(study, memory=5000), [("old", "new")], Identity()))
    assert compared["alive", "gone", "failing", "not_crawled"].row(0) == (1, 2, 0, 1)
    live = live_pages(study, ["new"], Identity(urls="exact")).collect()["url"]
    assert sorted(live) == ["http://a.test/guarded", "http://a.test/kept"]
    captures = study.scan(CAPTURES, "old", "new")
    seen = observations(captures.with_columns(page_key="key", order="key", signature=0), Identity())
    assert sorted(seen.filter("gone")["url"]) == ["http://a.test/missing", "http://a.test/parked"]
    assert len(seen.filter(url="http://a.test/guarded")) == 1

    write_captures(study, "new", ["new"], placeholders=Placeholders(keep=True))
    assert set(table(tmp_path, "captures")["outcome"]) == {"document"}


def test_pages_that_would_blow_up_are_counted(tmp_path):
    long, links = "x" * 30_000, "".join(f"<a href={n}>a</a>" for n in range(3000))
    pages = {
        "http://a.test/links": links,
        "http://a.test/long-base": f"<base href=/{long}/><a href=x>a</a>",
        "http://b.test/base": f"<base href=/{long}/>{links}",
        "http://b.test/images": f"<base href=/{long}/>{'<img src=x>' * 3000}",
        "http://b.test/forms": f"<base href=/{long}/>{'<form action=x></form>' * 3000}",
        f"http://b.test/{long}/": links,
        "http://b.test/reopened": "<p>" + "".join(f"<b id={n}>" for n in range(16)) + "<p>x" * 9000,
    }
    build_corpus(tmp_path, {"one": pages})
    captures = table(tmp_path, "captures").group_by("site", "outcome").agg(pl.len())
    assert sorted(captures.rows()) == [("a.test", "document", 2), ("b.test", "too_large", 5)]


def test_a_menu_inside_a_phrase_does_not_hide_it():
    html = "<p>checking if the</p><nav><a href=/>Home</a></nav><p>site connection is secure</p>"
    assert outcomes([html]) == ["bot_challenge"]
