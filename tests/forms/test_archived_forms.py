"""Reading forms as a browser does, and the tables of a snapshot's forms."""

import polars as pl
import pytest

from tests.support import build_corpus
from webstemma.core.storage.store import Study
from webstemma.core.text.html import parse_html
from webstemma.corpus.html.forms import form_sources
from webstemma.forms import archived
from webstemma.forms.archived import write_forms
from webstemma.forms.form import page_forms
from webstemma.forms.purpose import classify
from webstemma.forms.schemas import ARCHIVED_TEMPLATES, FORMS
from webstemma.forms.tables import write_tables


def forms(markup, charset="utf-8"):
    return page_forms(parse_html(markup.encode(charset), charset), "http://a.test/dir/page?old=1")


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ('<form><input name=q value="a b&amp;é~*"></form>', "page?q=a+b%26%C3%A9%7E*"),
        ('<base href="x/"><form action="s?gone=1#f"><input name=q></form>', "x/s?q="),
        (
            "<form accept-charset='no latin1'><input name=q value=€й></form>",
            "page?q=%80%26%231081%3B",
        ),
        (
            "<form><input type=hidden name=_charset_><input name=no disabled></form>",
            "page?_charset_=UTF-8",
        ),
        ("<form><select name=s><option disabled>x<option> a  b </select></form>", "page?s=a+b"),
        (
            "<form><select name=s multiple><option selected>1<option>2<option selected>3",
            "page?s=1&s=3",
        ),
        (
            "<form><input type=radio name=r checked><input type=radio name=r value=2 checked>",
            "page?r=2",
        ),
        (
            "<form><input type=checkbox name=a checked><input type=checkbox name=b></form>",
            "page?a=on",
        ),
        (
            "<form><input type=reset name=r><button name=go value=1></button><button name=no>",
            "page?go=1",
        ),
        ("<template><form></form></template><form><input name=q></form>", "page?q="),
        ("<form><input type=image name=i formaction=other></form>", "other?i.x=0&i.y=0"),
        (
            "<form id=f><fieldset disabled><input name=no></fieldset></form><input form=f name=q>",
            "page?q=",
        ),
        (
            "<table><form action=s><td><input name=a><td><input name=b></table><input name=no>",
            "s?a=&b=",
        ),
        (
            "<table><tr><td><form action=s><input name=a></td><td><input name=b></form></table>",
            "s?a=&b=",
        ),
    ],
)
def test_submissions_follow_the_html_standard(markup, expected):
    (form,) = forms(markup)
    assert form.submission({}) == f"http://a.test/dir/{expected}"


def test_a_form_is_sent_in_its_pages_charset():
    (form,) = forms("<form><input name=q></form>", "shift_jis")
    assert form.submission({0: "日本"}).endswith("?q=%93%FA%96%7B")


def test_forms_between_the_rows_of_one_table_keep_their_own_inputs():
    row = "<form action={0}><tr><td><input name={0}></td></tr></form>"
    found = forms(f"<table>{row.format('a')}{row.format('b')}</table>")
    assert [form.submission({})[-4:] for form in found] == ["a?a=", "b?b="]


def test_a_form_around_the_whole_page_is_kept_small():
    state = f'<input type="hidden" name="state" value="{"x" * 50_000}">'
    page = f'<form method="post">{state}{"<p>Some text.</p>" * 5000}<input name="q"></form>'
    (source,) = form_sources(parse_html(page.encode(), None))
    assert len(source) < 200


@pytest.mark.parametrize(
    ("inside", "expected"),
    [
        ("><input name=q><select name=order><option>date</select>", "surfaceable"),
        ("><select name=deal><option>Buy<option>Rent</select><input name=zip>", "surfaceable"),
        ("method=post><input name=q>", "post"),
        ("method=post><input name=u><input type=PASSWORD name=p>", "login"),
        ("><input name=billingLastName>", "personal"),
        (">Your e-mail: <input name=f1>", "personal"),
        ("><input name=id><select name=op><option>show<option>remove</select>", "acts"),
        ("action=/cart/add><input name=id>", "acts"),
        ("action=/rating~5><input name=stars>", "acts"),
        ("action=javascript:go()><input name=q>", "script"),
        ("><input type=radio name=look><input type=radio name=look>", "script"),
        ("><input id=unnamed>", "script"),
    ],
)
def test_classes(inside, expected):
    assert [classify(form) for form in forms(f"<form {inside}</form>")] == [expected]


def test_the_tables_of_a_snapshot(tmp_path):
    search = (
        "<form action=/s><input name=q><select name=state><option value=''>All<option>AK<option>AL"
        "<option>WV</select><select name=how><option>all<option>any<option>exact</select></form>"
    )
    pages = {"http://a.test/": search + "<form method=post><input type=password name=p></form>"}
    for state, job in {"AK": "pilot", "AL": "welder", "WV": "miner"}.items():
        pages[f"http://a.test/s?q=&state={state}&how=all"] = f"{search}<p>In {state}<p>{job}"
    for second, how in enumerate(["any", "exact"]):
        pages[f"http://a.test/s?how={how}"] = f"{search}<p>Match {how}<p>all jobs<p>12:00:0{second}"
    study = build_corpus(tmp_path, {"new": pages, "bare": {"http://b.test/": "<p>No form"}})
    for snapshot in ("new", "bare"):
        write_forms(study, snapshot, 0.2)
    write_tables(study, ["new", "bare"], synthetic=False)

    row = study.scan(FORMS).filter(method="GET").collect().row(0, named=True)
    assert (row["url"], row["action"], row["pages"]) == ("http://a.test/", "http://a.test/s", 6)
    assert [(i["name"], i["kind"], i["options"], i["default"]) for i in row["inputs"]][1] == (
        ("state", "select", ["", "AK", "AL", "WV"], [""])
    )
    templates = study.scan(ARCHIVED_TEMPLATES).select("template", "urls", "signatures", "verdict")
    assert templates.collect().rows() == [
        ("how", 2, 1, "uninformative"),
        ("state", 3, 3, "informative"),
    ]
    sites = pl.read_csv(study.results / "tables/forms_by_site.csv")
    columns = ("forms", "surfaceable", "login", "cartesian", "informative_templates")
    assert sites.select(columns).rows() == [(2, 1, 1, 12, 1)]


def test_the_tables_do_not_depend_on_how_the_work_is_cut(tmp_path, monkeypatch):
    pages = {
        f"http://{site}.test/s?q={query}": f"<form action=/s><input name=q></form><p>{text}"
        for site in range(30)
        for query, text in {"a": "pilot", "b": "welder" if site % 2 else "pilot"}.items()
    }
    study = build_corpus(tmp_path, {"s": pages})

    def tables(memory):
        write_forms(Study(study.results, memory), "s", 0.2)
        scans = map(study.scan, (FORMS, ARCHIVED_TEMPLATES))
        return [sorted(rows.collect().rows(), key=str) for rows in scans]

    whole = tables(10**9)
    monkeypatch.setattr(archived, "FORMS_PER_FILE", 7)
    assert tables(5000) == whole
    verdicts = dict(study.scan(ARCHIVED_TEMPLATES).select("site", "verdict").collect().rows())
    assert verdicts == {f"{n}.test": "informative" if n % 2 else "uninformative" for n in range(30)}


def test_a_form_without_an_action_counts_once_and_still_explains_each_pages_results(tmp_path):
    form = "<form><input name=q></form>"
    pages = {f"http://a.test/{name}": form for name in ("books", "films", "songs")}
    pages |= {f"http://a.test/films?q={q}": f"{form}<p>{text}" for q, text in ("ax", "by")}
    write_forms(study := build_corpus(tmp_path, {"s": pages}), "s", 0.2)
    assert study.scan(FORMS).select("url", "pages").collect().rows() == [("http://a.test/books", 5)]
    templates = study.scan(ARCHIVED_TEMPLATES).select("action", "urls").collect()
    assert templates.rows() == [("http://a.test/films", 2)]
