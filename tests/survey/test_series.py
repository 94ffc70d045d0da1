"""A snapshot that is made from its base has the results of one that is surveyed afresh."""

import itertools
import random
from dataclasses import replace

import pytest
from polars.testing import assert_frame_equal

from tests.support import build_corpus, page, prose
from tests.survey.surveying import links, surveyed
from webstemma.corpus.settings import Identity
from webstemma.survey.comparing.comparisons import write_comparisons
from webstemma.survey.measuring.measures import write_survey
from webstemma.survey.schemas import COMPARED, SURVEYED, TRENDS, TURNOVER, WORDS
from webstemma.survey.settings import Featuring, Topics
from webstemma.survey.word_rows import terms_of

# With these low thresholds, words often become templates and banners, and cease to be.
TOPICS = Topics(topics=1000, min_keyness=0.5, template_pages=3, template_share=0.6, banner_pages=3)
VOCABULARY = "ibatis owls owl houses hauser haus filmer filmen running runs 组件状态 模板".split()  # noqa: SIM905


def changing_sites(seed, length=4):
    """Pages change, come, go, return and change language. One site stays; one comes and goes."""
    rng = random.Random(seed)

    def made():
        language = rng.choice(['lang="de"', 'lang="sv"', 'lang="zh"', 'lang="en"', "", ""])
        banner = rng.choice(["", "skip straight ahead", "skip straight ahead again"])
        words = rng.choices(VOCABULARY, k=rng.randrange(14)) + [f"rare{rng.randrange(99)}"] * 2
        text = f"<nav>menu owl</nav><p>{banner} {' '.join(words)}. {'x_' * 150}</p>"
        images = f'<img src="{rng.randrange(9)}.gif">' + "<h1></h1>" * rng.randrange(3)
        targets = links(
            *(f"/{rng.randrange(12) or ''}" for _ in "ab"), f"//{rng.choice('abcz')}.test/"
        )
        return (
            f'<html {language}><meta charset="utf-8">{text * (rng.random() < 0.9)}{images}{targets}'
        )

    sizes = {"still": 30, "a": 11, "b": 6, "c": 3, "fickle": 3}
    urls = [f"http://{site}.test/{n or ''}" for site, size in sizes.items() for n in range(size)]
    pages, absent, series = {url: made() for url in urls}, set(), {}
    for number in range(length):
        for url in rng.sample(urls[30:], 3):
            pages[url] = made()
        pages[rng.choice(urls[30:])] += '<img src="more.png"><form></form>'
        absent ^= set(rng.sample(urls[30:], 3))
        hidden = absent | {url for url in urls if "fickle" in url and number % 3 == 1}
        series[f"s{9 - number}"] = {url: html for url, html in pages.items() if url not in hidden}
    return series | {"same": series[f"s{10 - length}"]}


def results(study, names, bases):
    for name, base in zip(names, bases, strict=False):
        write_survey(study, name, Identity(), TOPICS, base)
    write_comparisons(study, names, Featuring(compared_snapshots=4), TOPICS)
    return {t.name: study.scan(t).collect() for t in SURVEYED + COMPARED if t.public}


@pytest.mark.parametrize(("seed", "shards", "memory"), [(1, 1, 400_000), (2, 2, 10**9)])
def test_a_series_equals_its_snapshots_surveyed_afresh(tmp_path, monkeypatch, seed, shards, memory):
    monkeypatch.setattr("webstemma.survey.measuring.text._MOST_TURNOVER", 0.45)
    series = changing_sites(seed)
    study, names = build_corpus(tmp_path, series), list(series)
    fresh = results(study, names, itertools.repeat(None))
    found = results(replace(study, shard_count=shards, memory=memory), names, [None, *names])
    assert len(fresh[TRENDS.name])
    for name, table in fresh.items():
        assert_frame_equal(found[name], table, check_row_order=False, check_exact=True)

    assert study.scan(TURNOVER).collect()["earlier"].list.len().eq(0).sum() == 2
    assert "still.test" not in study.scan(WORDS, names[1]).collect()["site"]


def test_a_removed_page_takes_along_the_terms_that_it_wrote_as_symbols(tmp_path):
    pages = {f"http://a.test/{n}": '<html lang="ja">' + page(prose(n), "東京") for n in range(5)}
    unit = {"http://a.test/unit": '<html lang="ja">' + page("5 ㌢ です")}
    study = surveyed(tmp_path, {"old": pages | unit, "new": pages})
    assert terms_of(study.scan(WORDS)).filter(form="センチ").collect()["count"].sum() == 0
