"""Surfacing against sites whose databases are known."""

import csv
import itertools
import random
import re
import sqlite3
from contextlib import closing
from dataclasses import replace
from urllib.parse import parse_qsl, urlsplit

import httpx
import pytest

from tests.collect.servers import captures, program, serve, started, targets
from tests.forms import deep_sites
from tests.support import table, webstemma
from webstemma.forms.settings import Surfacing
from webstemma.forms.surfacing.surface import surface


def run(site, folder, **settings):
    with serve(site) as server:
        return surface([f"{server.url}/"], folder, Surfacing(hosts=server.url, delay=0, **settings))


def queries(urls):
    return [dict(parse_qsl(urlsplit(url).query)) for url in urls]


def shown(site, submissions):
    return {number for query in submissions for number in site.found(query)[0]}


def reachable(site):
    """By brute force: the narrowest query for each record, in each order and at each page size."""
    narrowest = [
        {**record, "f1": record.get("zip"), "q": word}
        for record in site.records
        for word in record.get("text", "-").split()
    ]
    distinct = [dict(items) for items in {tuple(query.items()) for query in narrowest}]
    views = [{}, {"sort": "old", "n": 30}, {"n": 30}] if "30" in site.controls else [{}]
    return shown(site, (query | view for query, view in itertools.product(distinct, views)))


SITES = {
    "menus": deep_sites.menus,
    "menus with nameless order and size": lambda: deep_sites.menus(11, disguised=True),
    "keywords": deep_sites.keywords,
    "postcodes": deep_sites.postcodes,
    "postcodes in a nameless box": lambda: deep_sites.postcodes(13, "f1"),
    "only a pair": deep_sites.pair_only,
    "only a pair, in flat markup": lambda: replace(deep_sites.pair_only(), flat=True, links=False),
    "only a keyword with a menu": deep_sites.keyword_and_menu,
}


@pytest.mark.parametrize("name", SITES)
def test_it_reaches_the_records_with_few_urls(name, tmp_path):
    site = SITES[name]()
    found = run(site, tmp_path)
    emitted = queries((tmp_path / "urls.txt").read_text().splitlines())
    (form,), most = found.forms, reachable(site)
    print(name, len(shown(site, emitted)), "of", len(most), form)
    assert len(shown(site, emitted)) >= 0.95 * len(most) > 0
    assert all(site.found(query)[0] for query in emitted), "an empty page was emitted"
    if name.startswith("menus"):
        assert form["cartesian"] == 13 * 11 * 7 * (3 if name == "menus" else 2) * 3 * 4
        assert len(emitted) <= form["cartesian"] / 100
        for presentation in ("sort", "per_page", "theme", "s", "n", "t"):
            assert len({query.get(presentation) for query in emitted}) == 1


def test_adverts_clocks_and_echoes_make_nothing_informative(tmp_path):
    site = deep_sites.menus()
    site.controls = deep_sites.menu("a", ["one", "two", "three"]) + '<input name="q">'
    site.matches = lambda record, query: True
    found = run(site, tmp_path)
    assert {(t["signatures"], t["verdict"]) for t in found.templates} == {(1, "uninformative")}
    assert found.urls == []


def test_users_can_add_a_type(tmp_path):
    books = [{"isbn": isbn} for isbn in ("0140449132", "0199535566", "0486280616")]
    site = deep_sites.DeepSite(
        '<input name="isbn">', books, lambda b, q: b["isbn"] == q.get("isbn")
    )
    (tmp_path / "types.yaml").write_text(
        "isbn: {names: isbn, values: [0140449132, 0199535566, 0486280616]}"
    )
    assert run(site, tmp_path / "without").urls == []
    found = run(site, tmp_path / "with", types=str(tmp_path / "types.yaml"))
    assert shown(site, queries(found.urls)) == {0, 1, 2}


def test_the_command_writes_a_snapshot_and_a_study_surfaces_its_forms(tmp_path):
    site = deep_sites.pair_only()
    with serve(site) as server:
        done = webstemma("surface", server.url, "--out", tmp_path / "out", "--delay=0", "--follow")
        assert "12.6 of 31" in done.stdout
        assert (tmp_path / "out/figures/surfaced_urls.png").stat().st_size
        with (tmp_path / "out/templates.csv").open() as stream:
            verdicts = {row["template"]: row["verdict"] for row in csv.DictReader(stream)}
        assert verdicts["from"] == "uninformative"
        assert verdicts["from + to"] in ("informative", "sparse")
        held = [url for url, *_ in captures(tmp_path / "out/captures.warc.gz")]
        assert held == [server.url + target for target in targets(server)[1:]]
        assert sum("/record/" in url for url in held) >= 0.95 * len(reachable(site))

        study, config = tmp_path / "study", tmp_path / "study/config/config.yaml"
        webstemma("init", study, f"--snapshot=deep={tmp_path}/out/*.warc.gz")
        server.log.clear()
        webstemma("run", study, "forms")
        assert server.log == [], "a study without a surface section made a request"
        assert table(study, "forms")["class"].to_list() == ["surfaceable"]

        config.write_text(config.read_text() + f"surface: {{hosts: ['{server.url}'], delay: 0}}\n")
        webstemma("run", study, "forms")
    (urls,) = study.glob("collected/_surfaced/*/urls.txt")
    assert urls.read_text() == (tmp_path / "out/urls.txt").read_text()
    assert "12.6" in (study / "results/tables/surfaced_forms.csv").read_text()


def test_a_real_datasette(tmp_path):
    rng = random.Random(8)
    words = deep_sites.vocabulary(rng, 120)
    with closing(sqlite3.connect(tmp_path / "x.db")) as database, database:
        database.execute("create table notes (id integer primary key, body text)")
        rows = [(number, " ".join(rng.choices(words, k=4))) for number in range(1, 251)]
        database.executemany("insert into notes values (?, ?)", rows)
        database.execute('create virtual table notes_fts using fts5(body, content="notes")')
        database.execute("insert into notes_fts(notes_fts) values ('rebuild')")
    command = [program("datasette", "datasette"), "serve", "-i", "x.db", "-h", "127.0.0.1"]
    command += ["--setting", "default_page_size", "20", "--setting", "suggest_facets", "off", "-p"]
    with started(command, tmp_path) as url, httpx.Client(follow_redirects=True) as browser:
        settings = Surfacing(hosts=url, delay=0, max_requests=700)
        found = surface([f"{url}/x/notes"], tmp_path / "out", settings)
        pages = "".join(browser.get(submission).text for submission in found.urls)
    reached = set(re.findall(r'href="/x/notes/(\d+)"', pages))
    print(len(reached), found.forms, *found.templates, sep="\n")
    assert len(reached) >= 0.95 * len(rows)
