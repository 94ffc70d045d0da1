import random
import re
from collections import Counter

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy.spatial.distance import pdist, squareform

from tests.support import page, prose, table
from tests.survey.surveying import links, surveyed, written
from webstemma.core.errors import UserError
from webstemma.core.output.figures import Canvas
from webstemma.core.settings import FigureStyle
from webstemma.survey import maps as survey_maps
from webstemma.survey.comparing.equality import mds
from webstemma.survey.comparing.featured import featured_sites, file_name
from webstemma.survey.figures import draw_figures
from webstemma.survey.measuring.discs import place
from webstemma.survey.schemas import CHANGES, DISCS, EQUALITY, FEATURED, SURVEY
from webstemma.survey.settings import Featuring

SMALL = FigureStyle(formats="png", dpi=50)


def crawls():
    rng = random.Random(5)
    return {
        snapshot: {
            f"http://{site}.test/{number or ''}": " ".join(
                f"{rng.choice([site, snapshot, 'w'])}{int(rng.paretovariate(0.7))}"
                for _ in range(60)
            )
            + links(f"/{rng.randrange(6)}", f"http://out{rng.randrange(3)}.test/")
            + f'<img src="{rng.randrange(4)}.gif">'
            for site in "abc"
            for number in range(6)
        }
        for snapshot in ("z", "y")
    }


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return surveyed(tmp_path_factory.mktemp("comparisons"), crawls())


def test_lexical_equality_matches_brute_force(study):
    words = {}
    for snapshot, pages in crawls().items():
        for url, html in pages.items():
            sample = (url.split("/")[2], snapshot)
            words.setdefault(sample, Counter()).update(html.partition("<")[0].split())
    rows = study.scan(EQUALITY).collect().rows()
    assert len(rows) == 15
    for row in rows:
        a, b = words[row[:2]], words[row[2:4]]
        by_tokens = sum(min(a[word] / a.total(), b[word] / b.total()) for word in a)
        assert row[4:] == pytest.approx((len(a & b) / len(a | b), by_tokens))
    for site, old, new, differ in (
        study.scan(CHANGES).select("site", "old", "new", "words").collect().rows()
    ):
        assert 1 - differ == pytest.approx(
            next(r[5] for r in rows if r[:4] == (site, old, site, new))
        )


def test_results_do_not_depend_on_memory_batches_or_order(study, tmp_path, monkeypatch):
    monkeypatch.setattr("webstemma.corpus.documents.BATCH_BYTES", 700)
    monkeypatch.setattr("webstemma.corpus.payloads.CHUNK_BYTES", 4000)
    backwards = {name: dict(reversed(pages.items())) for name, pages in crawls().items()}
    cramped = surveyed(tmp_path, backwards, memory=150_000)
    assert_frame_equal(cramped.scan(SURVEY), study.scan(SURVEY), check_exact=True)
    files = list((study.results / "tables").iterdir())
    assert len(files) > 10
    for file in files:
        assert (cramped.results / "tables" / file.name).read_text() == file.read_text()


def test_points_in_a_plane_are_found_again_from_their_distances():
    distances = pdist(np.random.default_rng(0).random((9, 2)))
    assert pdist(mds(squareform(distances))) == pytest.approx(distances)


def test_a_page_lies_on_its_depths_ring_within_ten_degrees_of_its_folder():
    keys = ["/docs", "/docs/api", *(f"/docs/api/{n}?q=/x" for n in range(200))]
    keys += [f"/{n}" for n in range(200)]
    placed = {key: rest for key, *rest in place(pl.DataFrame({"path": keys})).rows()}

    def turn(key, folder):
        return (placed[key][1] - placed[folder][1] + 180) % 360 - 180

    assert [placed[key][0] for key in keys] == [1, 2, *[3] * 200, *[1] * 200]
    turns = [turn(key, keys[1]) for key in keys[2:202]]
    assert abs(turn(keys[1], keys[0])) <= 10
    assert -10 <= min(turns) < -9 and 9 < max(turns) <= 10
    assert {placed[key][1] // 30 for key in keys[202:]} == set(range(12))
    assert list(place(pl.DataFrame({"path": keys[5:6]})).row(0)[1:]) == placed[keys[5]]


def test_a_page_darkens_while_its_text_stays_the_same(tmp_path):
    def crawl(year, **pages):
        return {
            f"http://a.test/{n}": page(t, extra=f"<footer>{year}</footer>")
            for n, t in pages.items()
        }

    snapshots = {
        "1": crawl(1, same="x", edited="x", back="x"),
        "2": crawl(2, same="x", edited="y"),
        "3": {"http://other.test/": "the site was not crawled"},
        "4": crawl(4, same="x", edited="y", back="x", new="x"),
    }
    study = surveyed(tmp_path, snapshots)
    discs = study.scan(DISCS).filter(site="a.test").collect()
    ages = discs.group_by(pl.col("url").str.strip_prefix("http://a.test/")).agg("unchanged")
    assert dict(ages.rows()) == {"same": [0, 1, 2], "edited": [0, 0, 1], "back": [0, 0], "new": [0]}
    assert set(study.scan(CHANGES).select("old", "new").collect().rows()) == {
        ("1", "2"),
        ("2", "4"),
    }

    figure = survey_maps.draw_strip(Canvas(study, SMALL, False), "a.test", discs, list(snapshots))
    drawn = figure.axes[0].collections[-1]
    assert Counter(drawn.get_facecolor()[:, 0].round(2)) == {1: 6, 0.7: 2, 0.4: 1}


def test_a_redesign_outranks_growth_and_says_what_moved(tmp_path):
    def site(name, numbers, folder="", extra=""):
        return {f"http://{name}.test/{folder}{n}": page(prose(n), extra=extra) for n in numbers}

    refresh = '<meta http-equiv="refresh" content="0; url=/v2/{}">'
    stubs = {f"http://moved.test/{n}": refresh.format(n) for n in range(20)}
    old = site("moved", range(20)) | site("grew", range(20)) | site("same", range(20))
    new = site("moved", range(20), "v2/", "<form></form>") | stubs
    new |= site("grew", range(24)) | site("same", range(20))
    changes = surveyed(tmp_path, {"old": old, "new": new}).scan(CHANGES).collect()
    assert changes.select("site", "urls").rows() == [
        ("moved.test", 1),
        ("grew.test", 0),
        ("same.test", 0),
    ]
    assert changes["moved"][0].startswith("100% of pages moved to new URLs; ")
    assert "forms 0 to 20" in changes["moved"][0]
    assert changes.select("score", "moved", "outside_links").row(2) == (0, "", None)


def test_tables_cover_all_sites_and_figures_only_the_largest(tmp_path):
    pages = {f"http://s{n}.test/": f"word{n}" for n in range(300)}
    pages |= {"http://[::1]:8080/a": "x", "http://[::1]:8080/b": "y"}
    study = surveyed(tmp_path, {"only": pages}, largest=2)
    draw_figures(study, ["only"], SMALL, False)
    assert written(study, "survey_volume").filter(source="this study")["site"].n_unique() == 301
    assert len(written(study, "survey_equality")) == 1
    featured = study.scan(FEATURED).collect()
    assert featured["site"].to_list() == ["[::1]", "s0.test"]
    figures = study.results / "figures"
    assert set(figures.glob("survey_maps/*")) == {figures / f"{n}.png" for n in featured["map"]}


def test_a_crawl_without_a_word_or_a_link_gives_empty_results(tmp_path):
    study = surveyed(tmp_path, {key: {"http://a.test/": "<p></p>"} for key in "ab"})
    draw_figures(study, ["a", "b"], SMALL, False)
    assert written(study, "survey_topics").is_empty()
    assert written(study, "survey_equality").is_empty()
    assert study.scan(CHANGES).collect()["score"].to_list() == [0]


def test_the_config_names_sites_as_people_write_them():
    survey = pl.DataFrame(
        {"site": ["big.test", "a.test", "xn--bcher-kva.test"], "pages": [9, 1, 1]}
    )
    named = Featuring(sites=["Bücher.test", "https://WWW.a.test/x", "a.test"])
    assert featured_sites(survey, named)["site"].to_list() == ["xn--bcher-kva.test", "a.test"]
    with pytest.raises(UserError, match=r"'bgi.test'. Did you mean 'big.test'"):
        featured_sites(survey, Featuring(sites="bgi.test"))


def test_host_names_become_safe_and_distinct_file_names():
    hosts = [
        "..",
        "../../x",
        "a.b",
        "a-b",
        "A.b",
        "con",
        "[::1]",
        "x" * 300,
        "x" * 301,
        "-rf",
        "$(x)",
    ]
    names = set(map(file_name, hosts))
    assert len(names) == len(hosts)
    assert all(re.fullmatch(r"[a-z0-9_][a-z0-9_-]{9,79}", name) for name in names)


def test_the_real_sites(sites):
    changes = table(sites, "survey_changes")
    flink = changes.filter(site="flink.apache.org", old="2023").row(0, named=True)
    assert flink["rank"] <= 3 and len(changes) > 50
    assert "of URLs gone" in flink["moved"]
    topics = table(sites, "survey_topics").filter(snapshot="2025", kind="frequent")
    assert "组件" in topics.filter(site="v2.cn.vuejs.org")["topic"].head(3)
    assert topics.filter(site="drill.apache.org")["topic"][0] == "drill"
    documents = table(sites, "documents").group_by("snapshot", "site").len("pages")
    pages = table(sites, "survey").select(documents.columns)
    assert_frame_equal(pages, documents, check_row_order=False, check_dtypes=False)


def test_a_site_that_only_redirects_gets_no_map(tmp_path):
    pages = {"http://old.test/": '<meta http-equiv="refresh" content="0; url=http://new.test/">'}
    study = surveyed(tmp_path, dict.fromkeys("ab", pages | {"http://new.test/": "Welcome"}))
    draw_figures(study, ["a", "b"], SMALL, False)
    assert study.scan(DISCS).collect()["site"].to_list() == ["new.test"] * 2
    assert len(list(study.results.glob("figures/survey_maps/*"))) == 1
