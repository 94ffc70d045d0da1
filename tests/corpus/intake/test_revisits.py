"""Revisits, redirects and links."""

import hashlib

import polars as pl
import pytest

from tests.archive.forge import HTML, URL, column, http, ingest_records, sha1, warc
from webstemma.corpus.identity.redirects import RedirectResolver
from webstemma.corpus.intake.outcomes import IS_LIVE_PAGE
from webstemma.corpus.schemas import CAPTURES, DOCUMENTS, LINKS
from webstemma.corpus.settings import Identity

FIRST, SECOND = '<a href="next">first</a>', "second"
LATER = "2021-01-01T00:00:00Z"
ELSEWHERE = "http://b.test/folder/"
ORIGINALS = [
    warc(http(FIRST), Payload_Digest=sha1(FIRST), Record_ID="<urn:x:1>"),
    warc(http(SECOND), date="2020-06-01T00:00:00Z", Payload_Digest=sha1(SECOND)),
]
OTHER = warc(http("other"), URL + "other", date=LATER)


def revisit(url=URL, block=None, **fields):
    return warc(http() if block is None else block, url, "revisit", LATER, **fields)


def test_each_way_to_the_original(tmp_path):
    hexadecimal = "SHA-1:" + hashlib.sha1(FIRST.encode()).hexdigest()
    ways = {
        "digest": {"Payload_Digest": sha1(FIRST), "Refers_To_Target_URI": URL},
        "hex": {"Payload_Digest": hexadecimal},
        "headless": {"Payload_Digest": sha1(FIRST), "block": b""},
        "id": {"Refers_To": "urn:x:1", "Payload_Digest": sha1("unknown")},
        "date": {"Refers_To_Target_URI": URL, "Refers_To_Date": "2020-01-01T00:00:00.5Z"},
    }
    records = [revisit(f"{ELSEWHERE}{way}/", **fields) for way, fields in ways.items()]
    records.append(revisit(block=http(b"", "ETag: 1", status=304), Payload_Digest=sha1("")))
    study = ingest_records(tmp_path, ORIGINALS, records)
    assert column(study, "text", "2", DOCUMENTS) == {
        **{f"{ELSEWHERE}{way}/": "first" for way in ways},
        URL: "second",
    }
    assert column(study, "target", "2", LINKS) == {
        f"{ELSEWHERE}{way}/": f"{ELSEWHERE}{way}/next" for way in ways
    }
    assert set(column(study, "status", "2").values()) == {200}
    assert {date.year for date in column(study, "captured_at", "2").values()} == {2021}


def test_a_304_repeats_the_page_and_not_the_answer_to_a_later_post(tmp_path):
    date = "2020-07-01T00:00:00Z"
    posted = [
        warc(b"POST / HTTP/1.1\r\n\r\n", kind="request", date=date),
        warc(http("thanks for your comment"), date=date),
    ]
    unchanged = revisit(block=http(b"", "ETag: 1", status=304))
    study = ingest_records(tmp_path, [*ORIGINALS, *posted], [unchanged])
    assert column(study, "text", "2", DOCUMENTS) == {URL: "second"}


def test_an_unresolved_revisit_is_alive_if_it_may_be_a_page(tmp_path):
    records = [
        OTHER,
        revisit(Payload_Digest=sha1("a third version, which no file has")),
        revisit(URL + "bare", b""),
        revisit(URL + "logo.png", b""),
        revisit(URL + "image", http(b"", "Content-Type: image/png")),
        revisit(URL + "missing", http(status=404)),
    ]
    captures = ingest_records(tmp_path, ORIGINALS, records).scan(CAPTURES, "2").collect()
    assert set(captures.filter(IS_LIVE_PAGE)["url"]) == {URL, URL + "bare", URL + "other"}
    assert captures.drop_nulls("payload_file")["url"].to_list() == [URL + "other"]


@pytest.mark.parametrize("filters", [{"hosts": "b.test"}, {"since": "2021"}], ids=str)
def test_a_filter_on_the_original_does_not_cost_the_revisit_its_content(filters, tmp_path):
    records = [*ORIGINALS, revisit(ELSEWHERE, Payload_Digest=sha1(FIRST))]
    study = ingest_records(tmp_path, records, **filters)
    assert column(study, "text", table=DOCUMENTS) == {ELSEWHERE: "first"}
    assert column(study, "payload_file")[URL] is None


@pytest.mark.parametrize("cut", [{"memory": 10**4}, {"shard_count": 3}])
def test_shards_and_partitions_find_each_others_originals(cut, tmp_path):
    texts = {f"{ELSEWHERE}{number}": f"text {number}" for number in range(40)}
    # The filter leaves the originals unparsed, so each shard parses those that it needs.
    originals = [
        warc(http(text), f"{URL}{number}", Payload_Digest=sha1(text))
        for number, text in enumerate(texts.values())
    ]
    revisits = [revisit(url, Payload_Digest=sha1(text)) for url, text in texts.items()]
    superseded = [warc(http("older"), url) for url in texts]
    records = [*originals, *revisits, *superseded]
    study = ingest_records(tmp_path, records, batch_bytes=2000, cut=cut, hosts="b.test")
    assert column(study, "text", table=DOCUMENTS) == texts
    outcomes = study.scan(CAPTURES, "1").collect()["outcome"].to_list()
    assert (outcomes.count("document"), outcomes.count("superseded")) == (40, 40)


def test_redirects_are_followed(tmp_path):
    refresh = '<base href="/folder/"><meta http-equiv="Refresh" content="0; URL=end">'
    records = [
        warc(http(b"", "location: /refresh", status=301), URL + "start"),
        warc(http(refresh), URL + "refresh", Payload_Digest=sha1(refresh)),
        warc(http("end"), URL + "folder/end"),
        revisit("http://b.test/", Payload_Digest=sha1(refresh)),
        warc(http("other end"), ELSEWHERE + "end"),
        warc(http(b"", HTML, "Location: /loop2", status=302), URL + "loop"),
        warc(http(b"", HTML, "Location: /loop", status=302), URL + "loop2"),
    ]
    resolver = RedirectResolver(ingest_records(tmp_path, records).scan(CAPTURES), Identity())
    assert resolver(
        pl.Series([URL + "start", "http://b.test/", URL + "loop", URL + "no"])
    ).rows() == [
        (URL + "folder/end", 200),
        (ELSEWHERE + "end", 200),
        (None, 302),
        (None, None),
    ]


def test_links_resolve_as_in_a_browser(tmp_path):
    targets = {
        "c#top": "http://b.test/folder/c",
        "..\\d\\e": "http://b.test/d/e",
        "//Bücher.test:80": "http://xn--bcher-kva.test/",
        " /f\n/g h ": "http://b.test/f/g%20h",
    }
    body = f'<base href="{ELSEWHERE}">' + "".join(f'<a href="{href}">x</a>' for href in targets)
    links = ingest_records(tmp_path, [warc(http(body))]).scan(LINKS).collect()
    assert links["target"].to_list() == list(targets.values())
