"""A page's own date, and the text in its scripts."""

import json
from datetime import UTC, datetime

import pytest

from webstemma.corpus.html.parsing import read_page

DAY, OTHER = "2019-03-04", "2021-07-08"
ARTICLE = {"@type": "NewsArticle", "datePublished": DAY}
META = f'<meta property="article:published_time" content="{DAY}">'


def json_ld(data):
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


def item(kind, day, prop=""):
    date = f'<span itemprop="datePublished" content="{day}"></span>'
    return f'<div {prop} itemscope itemtype="https://schema.org/{kind}">{date}'


def time(day, attributes=""):
    return f'<time datetime="{day}" {attributes}>then</time>'


@pytest.mark.parametrize(
    ("markup", "hour"),
    [
        ('<meta content="2019-03-04T07:00:00+02:00" property="article:published_time">', 5),
        ('<meta name="DC.date.issued" content="2019/03/04">', 0),
        ('<meta name="pubdate" content="Mon, 04 Mar 2019 09:00:00 GMT">', 9),
        ('<time itemprop="datePublished" datetime="2019-03-04 09:00">', 9),
        (json_ld({"comment": [{"@type": "Comment", "datePublished": OTHER}], **ARTICLE}), 0),
        (json_ld({"@graph": [{"@type": "ImageObject", "datePublished": OTHER}, ARTICLE]}), 0),
        (json_ld([{"@type": "WebPage", "datePublished": OTHER, "mainEntity": ARTICLE}]), 0),
        (json_ld({"@type": "Book", "datePublished": DAY}), None),
        (json_ld({"datePublished": "", "dateModified": OTHER}), None),
        ('<script type="application/ld+json">{"datePublished": </script>' + META, 0),
        (f'<script>track({{"datePublished": "{DAY}"}})</script>', None),
        (f"<!-- {META} --><p>Set datePublished to {DAY}.", None),
        (item("Article", DAY) + item("Comment", OTHER, 'itemprop="comment"'), 0),
        (f"<aside>{item('Article', OTHER)}</aside>{META}", 0),
        (f"<aside>{time(OTHER)}</aside><article><header>{time(DAY)}</header>", 0),
        (f"<article>{time(OTHER)}</article><article><h1>T</h1>{time(DAY)}</article>", 0),
        (f'<article>{time(DAY)}<ol class="comments"><li>{time(OTHER, "pubdate")}', 0),
        (f"<article><p>Updated {time(DAY)}", None),
        (f"<article><p>{'A long story. ' * 10}{time(DAY)}", None),
        (f"<article>{time(DAY)}</article><article>{time(OTHER)}</article>", None),
        (f"{META}<article>{time(OTHER)}", 0),
        (f"{META}<article>{time('2015-01-01')}", None),
        (META + json_ld(ARTICLE | {"datePublished": OTHER}), None),
        (META.replace(DAY, "2019-13-45"), None),
        (META.replace(DAY, "1970-01-01"), None),
    ],
)
def test_a_page_has_the_date_of_its_own_article_unless_it_contradicts_itself(markup, hour):
    expected = None if hour is None else datetime(2019, 3, 4, hour, tzinfo=UTC)
    assert read_page(markup.encode()).published_at == expected


@pytest.mark.parametrize("indent", [None, 2, 4])
def test_the_words_in_data_scripts_are_counted_and_those_of_code_are_not(indent):
    data = json.dumps({"post": {"body": "word " * 200, "tags": [1, 2]}}, indent=indent)
    for script in (f'<script type="application/json">{data}', f"<script>window.__STATE__={data}"):
        assert read_page(script.encode()).script_words == pytest.approx(200, abs=10)
    assert read_page(b"<script>" + b"var a = b + c; " * 50).script_words == 0
