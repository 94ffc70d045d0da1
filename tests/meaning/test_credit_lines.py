"""What a page is read as saying about its sources."""

import polars as pl
import pytest

from tests.support import prose
from webstemma.corpus.html.parsing import read_page
from webstemma.corpus.html.payload_rows import to_payloads
from webstemma.meaning.credit.finding import find_credits
from webstemma.meaning.credit.source_names import site_keys, source_keys

X, OWN = "https://wire.org/a", "https://own.org/post"
BODY = f"<p>Čeština ünd 中文 {prose('body')}</p>"


def a(text, url=X):
    return f'<a href="{url}">{text}</a>'


LINES = {
    f"This post was originally published on the {a('Wire blog')} by {a('Al', 'http://al.me/')}.": X,
    f"Originally posted by {a('Al', 'http://al.me/')} on {a('Wire')}.": X,
    f"{a('This article')} first appeared in print.": X,
    f"Editor's note: Cross-posted from {a('Wire')} at {a('Other', 'http://other.org/')}.": X,
    f"ORIGINALLY PUBLISHED AT {a('WIRE', 'https://web.archive.org/web/2019/' + X)}": X,
    f"<h4>Source:</h4><p>{a('Wire')}": X,
    f"We love open data.This post was first posted on {a('Wire')}.": X,
    "First Published: Tuesday, November 19, 2019": None,
    "(Quelle: Ann Other/Unsplash)": None,
    f"Translated from the Pali by {a('Ann Other')}.": X,
    "Translated from the Pali by Ann Other.": None,
    f"經文取材自{a('工作站')}": X,
    "Error Source: RUNTIME": None,
    "source: Kafka": None,
    "Paste the text copied from Firefox.": None,
    f"The following is taken from {a('Wire')}:": X,
    "Retrieved from https://wire.org/a.": X,
    f"Cet article a été initialement publié sur {a('Wire')}.": X,
    f"Este artículo fue publicado originalmente en {a('Wire')}.": X,
    f"Источник: {a('Провод')}": X,
    "本文转载自：新华网": "新华网",
    "This story first appeared on March 3, 2015 in The Evening Post.": "The Evening Post",
    "LONDON (Reuters) - It rained.": "https://www.reuters.com/",
    "Originally published on March 3, 2015.": None,
    "This post was originally published in June 2015 and has been updated.": None,
    f"Originally published on {a('our blog', '/blog')}.": None,
    f"Image source: {a('Wire')}": None,
    f"Theme adapted from {a('Wire')}.": None,
    f"The value is taken from {a('Wire')}.": None,
    f"Her novel was first published by {a('Wire')}.": None,
    f"Resource: {a('Wire')}": None,
    f"Reproduced with thanks to {a('CC BY', 'https://creativecommons.org/licenses/by/4.0/')}": None,
    "Translated by Ann Other.": None,
    f"Cross-posted at {a('Wire')}.": None,
    "The Associated Press (AP) is an agency.": None,
}


def credits_of(*bodies):
    payloads = to_payloads([read_page(body.encode(), "utf-8") for body in bodies])
    pages = payloads.with_columns(
        snapshot=pl.lit("s"), site=pl.lit("own.org"), address=pl.lit(OWN), url=pl.Series(bodies)
    )
    return find_credits(pages).join(pages["url", "text"], on="url")


@pytest.fixture(scope="module")
def lines():
    found = credits_of(*(f"{BODY}<p>{line}" for line in LINES))
    return found.filter(pl.col("kind").is_in(["page", "nearby"]))


@pytest.mark.parametrize(("line", "source"), LINES.items())
def test_a_line_names_its_source_or_none(lines, line, source):
    own = lines.filter(url=f"{BODY}<p>{line}")
    named = own.select(pl.coalesce("source_url", "source_name")).to_series().to_list()
    assert named == ([source] if source else [])


def test_a_source_in_the_middle_of_a_page_is_about_the_text_beside_it_and_counts_characters():
    (row,) = credits_of(f"{BODY}<p>Źródło: Żywiec</p>{BODY}").to_dicts()
    assert (row["kind"], row["text"][row["start"] : row["end"]]) == ("nearby", "Źródło: Żywiec")


@pytest.mark.parametrize(
    ("url", "name", "site", "title", "means"),
    [
        ("https://www.digitalgov.gov/", None, "digital.gov", None, True),
        ("https://wire.org/", None, "blog.wire.org", None, True),
        ("https://blogs.agency.gov/", "Digital Strategy", "digital.agency.gov", None, False),
        ("https://old.tumblr.com/", "the Wire blog", "wire.org", None, True),
        ("https://a-one.github.io/", None, "b-two.github.io", None, False),
        (None, "The New York Times", "nytimes.com", None, True),
        (None, "The Guardian", "theguardian.com", None, True),
        (None, "新华网", "news.cn", "标题_新华网", True),
        (None, "Reuters", "daily.org", "Reuters cuts jobs", False),
    ],
)
def test_a_credit_means_a_site_by_its_address_or_its_name(url, name, site, title, means):
    schema = dict.fromkeys(["source_url", "source_name", "site", "title"], pl.String)
    row = pl.DataFrame([(url, name, site, title)], schema, orient="row")
    assert bool({*source_keys(row)[0]} & {*site_keys(row["site"], row["title"])[0]}) == means
