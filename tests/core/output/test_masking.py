from urllib.parse import quote

import polars as pl
import pytest

from webstemma.core.output.masking import masked, masked_strings
from webstemma.core.output.sharing import Redactor
from webstemma.core.urls import address_of, onward_address, resolve

SECRET = "Zq7x9Kp2Lm4Vb8Nc"
NAMES = """access_token accessToken id_token token csrfmiddlewaretoken api_key apikey x-api-key key
    password user%5Bpassword%5D user[pass] password2 pwd client_secret auth code sig signature
    X-Amz-Signature X-Amz-Credential X-Amz-Security-Token AWSAccessKeyId PHPSESSID sid ticket"""
FORMS = [
    *(f"https://a.test/p?{name}={{}}&page=2" for name in NAMES.split()),
    "https://a.test/p?a=1&amp;token={}#top",
    "https://a.test/p?a=1;token={};b=2",
    "https://a.test/#access_token={}&state=1",
    "https://a.test/#/route?token={}",
    "https://a.test/p;jsessionid={}/more?a=1",
    "https://a.test/login?next=/p?token={}&b=2",
    "https://a.test/login?next=https%3A%2F%2Fb.test%2F%3Ftoken%3D{}%26b%3D2&c=3",
    "https://a.test/?u=https%253a%252f%252fb.test%252f%253fa%253d1%2526token%253d{}%26b",
    "https://a.test/?state=token%3D{}",
    'See <a href="/p?token={}">this</a>, or a.test/q?pwd={} instead.',
]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *((form.replace("{}", SECRET), form.replace("{}", "***")) for form in FORMS),
        ("http://a.test/?password=p%26a;ß/w?d&b=2", "http://a.test/?password=***&b=2"),
        ("http://a.test/?u=%3Fpwd%3Da%2526b%26c", "http://a.test/?u=%3Fpwd%3D***%26c"),
        ("http://a.test/in/eyJhbGciOiJ9.eyJzdWIi.c2ln/x", "http://a.test/in/***/x"),
        ("http://a.test/(S(lit3py55t21z5v55vlm25s55))/p", "http://a.test/***/p"),
        ("at https://alice:p@ss@a.test/@bob?to=c@d", "at https://a.test/@bob?to=c@d"),
        ("alice:pw@a.test/*", "a.test/*"),
        ("https://w.test/2020/http://alice:pw@a.test/", "https://w.test/2020/http://a.test/"),
        (
            "http://a.test/?u=" + quote("http://alice:pw@b.test/c@d", safe=""),
            "http://a.test/?u=" + quote("http://b.test/c@d", safe=""),
        ),
    ],
)
def test_a_secret_is_masked_and_the_rest_of_the_url_stays(text, expected):
    assert masked(text) == masked(expected) == expected
    assert masked_strings(pl.Series([text, None])).to_list() == [expected, None]
    starred = masked(text, keep_length=True)
    assert (len(starred), len(starred.encode())) == (len(text), len(text.encode()))
    assert SECRET not in starred
    assert masked(starred) == starred != text


@pytest.mark.parametrize(
    "text",
    [
        "https://a.test/?author=ann&keyword=fox&passage=3&compass=n&tokenizer=bpe&secretary=bo",
        "https://a.test/?key=annual-report-2019&code=DE&sid=42&session=2019&s=h2o+and+co2+levels",
        "https://a.test/?pageToken=CAoQAA&token=&design=Zq7x9Kp2Lm4Vb8Nc",
        "https://a.test/@ann//b@c?mail=ann@b.test",
        "https://a.test/?start=//*[@id='x']",
        "mailto:ann@a.test?subject=a/b or ann@a.test/home",
        "a=1;token=next() and password=hunter2 are code",
    ],
)
def test_what_is_no_secret_stays(text):
    assert masked(text) == text


def test_a_user_is_dropped_wherever_a_url_is_resolved():
    assert resolve("/b@c", "http://alice:pw@a.test/") == "http://a.test/b@c"
    assert resolve("//:p@ss@b.test", "https://a.test/") == "https://b.test/"
    assert address_of("http://alice:pw@bad host/p") == "http://bad host/p"
    assert onward_address("http://a.test/", "http://alice@a.test/") is None


def test_files_are_named_relative_to_the_study_or_their_key(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", "/home/ann")
    config = {
        "snapshots": {"old": "~/crawl", "new": {"files": ["/mnt/a/*.warc", "/mnt/b/"]}},
        "owners": "/home/ann/owners.csv",
        "placeholders": {"signs": "~/signs.yaml"},
        "filters": {"urls": ["/blog/"]},
    }
    names = {
        "/home/ann/crawl/x/1.warc": "old/x/1.warc",
        "/mnt/a/1.warc": "new/a/1.warc",
        "/mnt/b/1.warc": "new/b/1.warc",
        "/home/ann/owners.csv": "owners/owners.csv",
        "/home/ann/crawl2/1.warc": "1.warc",
        f"{tmp_path}/crawls/1.warc": "crawls/1.warc",
        "../crawls/1.warc": "../crawls/1.warc",
    }
    redact = Redactor(tmp_path / "results", config)
    rows = redact(pl.DataFrame({"source": list(names), "path": "/blog/a"}))
    assert rows.rows() == [(name, "/blog/a") for name in names.values()]
    assert redact.settings(config) == config | {
        "snapshots": {"old": "old", "new": {"files": ["new/a/*.warc", "new/b"]}},
        "owners": "owners/owners.csv",
        "placeholders": {"signs": "placeholders/signs/signs.yaml"},
    }
