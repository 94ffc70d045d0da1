import itertools
import math
import random
import re
from collections import Counter

import networkx as nx
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.survey.surveying import links, measures, surveyed, written
from webstemma.core.output.exhibits import published
from webstemma.survey.measuring.counting import count_words
from webstemma.survey.measuring.formulas import derived_measures, vocabulary
from webstemma.survey.schemas import OUTSIDE, RATIOS, SURVEY, TAGS, VOLUMES
from webstemma.survey.tables import key_data

SITE = {
    "http://a.test/": (
        "<nav>Home Menu</nav><h1>Red fox</h1><p>The red fox runs. It runs 3.5 km!</p>"
        '<img src="x.gif"><img src="/y.JPG?v=2"><script>var hidden</script>'
        + links("b.html", "old", "gone", "never", "http://www.z.test/1", "mailto:x@a.test")
    ),
    "http://a.test/b.html": (
        '<h2>Fox</h2><h3>Den</h3><form></form><img src="x.gif"><img src="w.gif">'
        + links("deep/c.html", "gone", "http://z.test/2", "http://y.test/")
    ),
    "http://a.test/deep/c.html": "<center>Red den?</center><my-box></my-box><blorp></blorp>",
    "http://a.test/d.html": "<font>THE end.</font><applet></applet>" + links("/index.html"),
    "http://a.test/orphan.html": '<svg><linearGradient/></svg><img src="p.png">',
    "http://a.test/old": (301, "/d.html"),
    "http://a.test/gone": 404,
    "http://y.test/": 503,
}


def test_a_small_site_matches_every_measure_worked_out_by_hand(tmp_path):
    study = surveyed(tmp_path, {"s": SITE})
    sizes = [len(html) for html in SITE.values() if isinstance(html, str)]
    # home menu red fox the red fox runs it runs 3 5 km | fox den | red den | the end
    tokens, types = 19, 12
    letters, words, sentences = 47, 17, 4  # without the menu
    assert measures(study, "a.test") == pytest.approx(
        {
            "snapshot": "s",
            "site": "a.test",
            "home": "http://a.test/",
            "pages": 5,
            "bytes": sum(sizes),
            "largest_page": max(sizes),
            "tokens": tokens,
            "types": types,
            "links": 10,
            "internal_links": 7,
            "external_links": 3,
            "link_errors": 3,
            "uncrawled_links": 3,
            "headings": 3,
            "forms": 1,
            "scripts": 1,
            "applets": 1,
            "gif_images": 2,
            "jpeg_images": 1,
            "png_images": 1,
            "bytes_per_page": sum(sizes) / 5,
            "tokens_per_page": 3.8,
            "types_per_page": 2.4,
            "link_errors_per_page": 0.6,
            "links_per_page": 2,
            "external_links_per_page": 0.6,
            "headings_per_page": 0.6,
            "scripts_per_page": 0.2,
            "guiraud": types / math.sqrt(tokens),
            "guiraud_as_printed": types / math.sqrt(2 * tokens),
            "theoretical_vocabulary": None,
            "coleman_liau": 0.0588 * 100 * letters / words - 0.296 * 100 * sentences / words - 15.8,
            "mean_distance": (1 + 1 + 2) / 3,
            "unreachable_share": 1 / 4,
            "language": "en",
        }
    )
    outside = study.scan(OUTSIDE).select("rank", "target_site", "count").collect()
    assert outside.rows() == [(1, "z.test", 2), (2, "y.test", 1)]
    tags = study.scan(TAGS).collect()
    assert dict(tags.filter(pl.col("kind") != "standard").select("tag", "kind").rows()) == {
        **dict.fromkeys(("center", "font", "applet"), "obsolete"),
        "my-box": "custom",
        "blorp": "unknown",
    }
    assert tags.filter(tag="img").select("count", "pages").row(0) == (5, 3)
    assert written(study, "survey_tag_kinds").filter(kind="obsolete")["names"].item() == 3


def test_what_is_undefined_is_null(tmp_path):
    pages = {
        "http://blank.test/": "<p></p>",
        "http://homeless.test/a.html": "No stop" + links("b.html"),
        "http://homeless.test/b.html": "here",
        "http://island.test/": "x",
        "http://island.test/a": "y",
    }
    study = surveyed(tmp_path, {"s": pages})
    blank, homeless, island = (
        measures(study, f"{n}.test") for n in ("blank", "homeless", "island")
    )
    assert (blank["tokens"], blank["types"], blank["links"]) == (0, 0, 0)
    assert blank["guiraud"] is blank["mean_distance"] is blank["unreachable_share"] is None
    assert homeless["home"] is homeless["mean_distance"] is homeless["coleman_liau"] is None
    assert (island["mean_distance"], island["unreachable_share"]) == (None, 1)


def test_the_home_page_is_where_the_root_leads_or_the_index_of_the_main_folder(tmp_path):
    pages = {
        "http://a.test/": (302, "/en/start"),
        "http://a.test/en/start": links("/a", "/moved"),
        "http://a.test/a": "a",
        "http://a.test/moved": '<meta http-equiv="refresh" content="0; url=/b">',
        "http://a.test/b": "b",
        "http://b.test/docs/index.html": links("x"),
        "http://b.test/docs/x": links("./"),
        "http://b.test/a/": "a side folder",
    }
    study = surveyed(tmp_path, {"s": pages})
    found = study.scan(SURVEY).select("home", "mean_distance", "unreachable_share").collect()
    assert found.rows() == [
        ("http://a.test/en/start", 1, 0),
        ("http://b.test/docs/index.html", 1, 0.5),
    ]


@pytest.mark.parametrize("memory", [8 * 10**9, 8_000])
def test_distances_match_networkx(tmp_path, memory):
    graph = nx.gnm_random_graph(60, 110, seed=3, directed=True)
    paths = ["/", *(f"/{node}" for node in range(1, 60))]
    pages = {f"http://a.test{paths[n]}": "x" + links(*(paths[m] for m in graph[n])) for n in graph}
    found = measures(surveyed(tmp_path, {"s": pages}, memory), "a.test")
    clicks = nx.single_source_shortest_path_length(graph, 0)
    assert 20 < len(clicks) < 60
    assert found["mean_distance"] == pytest.approx(sum(clicks.values()) / (len(clicks) - 1))
    assert found["unreachable_share"] == pytest.approx((60 - len(clicks)) / 59)


def test_theoretical_vocabulary_is_the_mean_over_all_ways_to_thin_a_text():
    text, spectrum = (
        "aaaabbccde",
        pl.DataFrame({"site": "s", "count": [4, 2, 1], "types": [1, 2, 2]}),
    )
    expected = sum(
        len(set(itertools.compress(text, kept))) * 0.2 ** sum(kept) * 0.8 ** (10 - sum(kept))
        for kept in itertools.product([0, 1], repeat=10)
    )
    found = [vocabulary(spectrum, size)["theoretical_vocabulary"].item() for size in (2, 10, 11)]
    assert found == [pytest.approx(expected), 5, None]
    assert round(expected, 4) == 1.7104


def test_a_large_site_is_reduced_to_ten_thousand_tokens(tmp_path):
    rng = random.Random(1)
    words = [f"w{int(rng.paretovariate(0.4))}" for _ in range(15_000)]
    pages = {f"http://a.test/{n}": " ".join(words[n::3]) for n in range(3)}
    expected = sum(1 - (1 / 3) ** count for count in Counter(words).values())
    found = measures(surveyed(tmp_path, {"s": pages}), "a.test")
    assert found["theoretical_vocabulary"] == pytest.approx(expected)


def paper_volumes():
    volumes = pl.DataFrame(published("survey")["survey_volume"])
    absent = {*VOLUMES, *RATIOS} - set(volumes.columns)
    return volumes.with_columns(**dict.fromkeys(absent, 0)).with_columns(**derived_measures())


def test_the_papers_densities_and_guiraud_follow_from_its_volumes():
    # Half a printed digit, and what rounding bytes and tokens to thousands may add.
    margins = {"bytes_per_page": 1.1, "tokens_per_page": 1.1, "guiraud_as_printed": 0.08}
    margins |= {"link_errors_per_page": 0.00005}
    margins |= dict.fromkeys(("types_per_page", "links_per_page", "headings_per_page"), 0.0051)
    rows = zip(paper_volumes().to_dicts(), published("survey")["survey_density"], strict=True)
    wrong = {
        (printed["site"], printed["snapshot"], name)
        for ours, printed in rows
        for name, margin in margins.items()
        if abs(ours[name] - printed[name]) > margin
    }
    misprinted = ("tokens_per_page", "types_per_page", "guiraud_as_printed")  # 58.0 for 58.09
    assert wrong == {("Göteborgs Posten", "I", name) for name in misprinted}


def test_key_data_gives_the_means_and_deviations_of_table_7():
    rows = key_data(paper_volumes()).filter(site="Sydsvenska Dagbladet").tail(2)
    assert rows["snapshot"].to_list() == ["mean", "deviation"]
    assert rows.select(pl.col("pages", "gif_images", "links", "jpeg_images").round()).rows() == [
        (1436, 304, 12662, 178),
        (97, 12, 1417, 17),
    ]


PARTS = st.lists(
    st.text("abÉé .!", max_size=12).map(lambda text: f"{text} "), min_size=1, max_size=5
)


@given(st.lists(st.tuples(st.integers(0, 2), PARTS), min_size=1, max_size=6).map(sorted))
def test_word_counts_match_re_and_counter(pages):
    """Every other part of a page is a menu."""
    expected, rows = {}, []
    for group, parts in pages:
        edges = list(itertools.accumulate(len(part.encode()) for part in parts))
        rows.append((group, "".join(parts), edges[: len(edges) // 2 * 2]))
        content = Counter(re.findall(r"\w+", "".join(parts[::2]).lower()))
        for word, count in Counter(re.findall(r"\w+", "".join(parts).lower())).items():
            expected.setdefault((group, word), []).append((count, content[word]))
    schema = {"group": pl.Int32, "text": pl.String, "navigation": pl.List(pl.UInt32)}
    found = count_words(pl.DataFrame(rows, schema, orient="row")).words
    found = found.partition_by("group", "form", as_dict=True)
    assert found.keys() == expected.keys()
    for key, rows in found.items():
        counts, contents = zip(*expected[key], strict=True)
        assert rows["count"].sum() == sum(counts)
        assert +Counter(dict(rows["times", "pages"].rows())) == Counter(filter(None, contents))
