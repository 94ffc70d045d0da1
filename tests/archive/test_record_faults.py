"""One small input for each way in which real records are odd."""

import zipfile
import zlib
from datetime import UTC, datetime

import brotli
import pytest
import zstandard

from tests.archive.forge import (
    COMPRESSORS,
    HTML,
    URL,
    arc,
    column,
    gzipped,
    http,
    ingest_records,
    read,
    save,
    warc,
    zipped,
)
from tests.support import prose
from webstemma.archive.records import Reader, record_at
from webstemma.archive.sources import Span
from webstemma.core.errors import UserError
from webstemma.corpus.html.parsing import read_page
from webstemma.corpus.schemas import DOCUMENTS, LINKS

BODY = f"<p>{prose(1, 40)}".encode()
PAGES = [warc(http(BODY), f"{URL}{n}") for n in range(3)]
CODINGS = {
    "gzip": gzipped(BODY),
    "deflate": zlib.compress(BODY),
    "Deflate": zlib.compress(BODY, wbits=-15),
    "br": brotli.compress(BODY),
    "zstd": zstandard.compress(BODY),
    "gzip, br": brotli.compress(gzipped(BODY)),
}


def chunked(data, size=b"%x", line=b"\r\n"):
    chunks = [data[at : at + 171] for at in range(0, len(data), 171)]
    return b"".join(size % len(chunk) + line + chunk + line for chunk in [*chunks, b""])


def whole(records):
    return [record.body for record in records if not record.truncated]


@pytest.mark.parametrize("size", [b"%x", b"%X", b"%08X", b"0x%x", b"%x  ", b"%x;name=value"])
@pytest.mark.parametrize("line", [b"\r\n", b"\n"])
def test_chunks_in_any_spelling(size, line, tmp_path):
    block = http(chunked(BODY, size, line), HTML, "transfer-encoding: Chunked")
    assert whole(read(tmp_path, warc(block))) == [BODY]


@pytest.mark.parametrize("claimed", CODINGS)
def test_codings_whether_true_or_false(claimed, tmp_path):
    headers = (HTML, f"Content-Encoding: {claimed}", "Transfer-Encoding: chunked")
    others = [data for name, data in CODINGS.items() if "," not in name]
    bodies = [CODINGS[claimed], chunked(CODINGS[claimed]), BODY, *others]
    assert whole(read(tmp_path, *(warc(http(b, *headers)) for b in bodies))) == [BODY] * len(bodies)


@pytest.mark.parametrize(
    "body", [b"<p>hi", b"404\n<p>a", b"0\n<p>a", b"a\x01 b", b"3", b"\x01\0<p>a"]
)
def test_short_plain_bodies_under_false_claims(body, tmp_path):
    body += b"</html>"
    headers = [(HTML, "Content-Encoding: br"), (HTML, "Transfer-Encoding: chunked")]
    assert whole(read(tmp_path, *(warc(http(body, *h)) for h in headers))) == [body, body]


def test_codings_that_no_header_claims(tmp_path):
    records = read(tmp_path, warc(http(gzipped(BODY))), warc(http(chunked(BODY))))
    assert whole(records) == [BODY, BODY]


@pytest.mark.parametrize(
    "record",
    [
        warc(http(BODY[:900]), Truncated="length"),
        warc(http(BODY[:900]), Segment_Number=1),
        warc(http(BODY[:900], HTML, f"Content-Length: {len(BODY)}")),
        warc(http(chunked(BODY)[:900], HTML, "Transfer-Encoding: chunked")),
        *(
            warc(http(CODINGS[name][:900], HTML, f"Content-Encoding: {name}"))
            for name in ("gzip", "deflate", "br")
        ),
        warc(http(BODY))[:900],
        gzipped(warc(http(BODY)))[:900],
    ],
    ids=range(9),
)
def test_a_cut_off_page_is_kept_and_marked(record, tmp_path):
    [page] = read(tmp_path, record)
    assert page.truncated
    assert len(page.body) > 100
    assert BODY.startswith(page.body)


def test_a_whole_capture_is_preferred_to_a_later_cut_off_one(tmp_path):
    cut = {"date": "2020-02-01T00:00:00Z", "Truncated": "time"}
    records = [warc(http("all")), warc(http("al"), **cut), warc(http("b"), URL + "b", **cut)]
    study = ingest_records(tmp_path, records)
    assert column(study, "text", table=DOCUMENTS) == {URL: "all", URL + "b": "b"}
    assert column(study, "truncated", table=DOCUMENTS) == {URL: False, URL + "b": True}


def test_a_body_beyond_decoding_is_no_page(tmp_path):
    block = http(CODINGS["br"][40:], HTML, "Content-Encoding: br")
    assert [record.outcome for record in read(tmp_path, warc(block))] == ["unreadable_page"]


@pytest.mark.parametrize("compressor", COMPRESSORS.values(), ids=COMPRESSORS)
def test_the_size_limit_also_holds_after_decompression(compressor, tmp_path):
    large = b"<p>" * 10**6
    compressors = {
        "none": bytes,
        "gzip": gzipped,
        "zstd": zstandard.compress,
        "deflate": zlib.compress,
    }
    compressors["br"] = lambda data: brotli.compress(data, quality=1)
    records = [warc(http(p(large), HTML, f"Content-Encoding: {n}")) for n, p in compressors.items()]
    found = read(tmp_path, *map(compressor, [*records, PAGES[0]]), largest=100_000)
    assert [record.outcome for record in found] == ["too_large"] * 5 + ["page"]


@pytest.mark.parametrize(
    "piece", [b"<div>", b"<table><td>", b"<a><div>", b"<p><b id=1>x", b"<form><div></form>"]
)
def test_endless_nesting_does_not_blow_a_page_up(piece):
    page = read_page(body := piece * 5000 + b"end")
    assert b"end" in page.markup
    assert len(page.markup) + sum(map(len, page.forms)) < 20 * len(body)


@pytest.mark.parametrize("tag", [b"<p>x", b"</p>"])
def test_a_page_of_too_many_tags_is_too_large(tag, tmp_path):
    records = read(tmp_path, *(warc(http(tag * tags)) for tags in (250_000, 250_001)))
    assert [record.outcome for record in records] == ["page", "too_large"]


def test_charsets(tmp_path):
    text = "Привет, как у вас сегодня дела"
    meta = '<meta charset="koi8-r">'
    cases = [
        (text.encode("cp1251"), '; charset="Windows-1251"'),
        ((meta + text).encode("cp1251"), ";\r\n charset=cp1251"),  # the header outranks the page
        ((meta + text).encode("koi8-r"), "; charset=no-such-thing"),
        (text.encode("utf-16"), "; charset=latin1"),  # a byte order mark outranks the header
        (text.encode("cp1251"), ""),
        (text.encode() + b"<!-- \xff -->", "; charset=utf-8"),
        (text.encode() + b"<!-- \xff -->", ""),
    ]
    records = [warc(http(body, HTML + end), f"{URL}{n}") for n, (body, end) in enumerate(cases)]
    texts = column(ingest_records(tmp_path, records), "text", table=DOCUMENTS)
    assert list(texts.values()) == [text] * len(cases)


def in_blocks(data):
    return b"".join(gzipped(data[at : at + 1000]) for at in range(0, len(data), 1000))


def with_dictionary(records):
    compressor = zstandard.ZstdCompressor(dict_data=zstandard.ZstdCompressionDict(BODY))
    first = b"\x5d\x2a\x4d\x18" + len(known := zstandard.compress(BODY)).to_bytes(4, "little")
    return b"".join([first, known, *map(compressor.compress, records)])


ALL = b"".join(PAGES)
LAYOUTS = {
    "LF only": ALL.replace(b"\r\n", b"\n").replace(
        b"%d" % len(http(BODY)), b"%d" % (len(http(BODY)) - 3)
    ),
    "lower case": ALL.replace(b"WARC-T", b"warc-t").replace(b"Content-", b"content-"),
    "angle brackets": b"".join(warc(http(BODY), f"<{URL}{n}>") for n in range(3)),
    "version 0.17": ALL.replace(b"WARC/1.1", b"WARC/0.17"),
    "no separators": b"".join(page[:-4] for page in PAGES),
    "extra separators": b"\r\n".join([b"", *PAGES, b""]),
    "empty members": gzipped(b"").join([b"", *map(gzipped, PAGES), b""]),
    "newlines between members": b"\n".join([*map(gzipped, PAGES), b""]),
    "whole gzip": gzipped(ALL),
    "whole zstd": zstandard.compress(ALL),
    "gzip in blocks": in_blocks(ALL),
    "ARC": b"".join(arc(http(BODY), f"{URL}{n}") for n in range(3)),
    "ARC 2": b"".join(
        arc(http(BODY), f"{URL}{n}").replace(b"html ", b"html 200 - - 0 a.arc ", 1)
        for n in range(3)
    ),
    "zstd with a dictionary": with_dictionary(PAGES),
    "HTTP 0.9": b"".join(arc(BODY, f"{URL}{n}") for n in range(3)),
    "100 Continue": b"".join(warc(http(status=100) + http(BODY), f"{URL}{n}") for n in range(3)),
    "no type": b"".join(warc(http(BODY, "Server: x"), f"{URL}{n}") for n in range(3)),
    "WACZ": zipped({"archive/a.warc.gz": gzipped(PAGES[0]), "b": ALL[len(PAGES[0]) :], "c": "{}"}),
    "nested WACZ": zipped({"a.wacz": zipped({"archive/a.warc": ALL})}),
    "compressed ZIP": zipped({"a.wacz": zipped({"a.warc": ALL})}, zipfile.ZIP_DEFLATED),
    **{
        f"length off by {off}, {name}": b"".join(
            compressor(warc(block, f"{URL}{n}", length=len(block) + off))
            for n in range(3)
            for block in [http(BODY, HTML, f"Content-Length: {len(BODY)}")]
        )
        for off in (-20, 20, 10**10)
        for name, compressor in COMPRESSORS.items()
    },
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(layout, tmp_path):
    records = read(tmp_path, LAYOUTS[layout])
    assert whole(records) == [BODY] * 3
    assert [record.url for record in records] == [f"{URL}{n}" for n in range(3)]
    assert [record_at(str(tmp_path / "file"), r.offset, r.member) for r in records] == records


def test_a_wacz_without_its_end_keeps_its_records(tmp_path):
    package = zipped({"archive/a.warc.gz": b"".join(map(gzipped, PAGES))})
    assert [r.body for r in read(tmp_path, package[:-30]) if r.body] == [BODY] * 3


def test_endless_nesting_is_refused(tmp_path):
    package = ALL
    for _ in range(5):
        package = zipped({"a": package})
    with pytest.raises(UserError, match="file: ZIP files are nested more than 4 deep"):
        read(tmp_path, package)


@pytest.mark.parametrize(
    ("data", "kind"),
    [
        (b"", "empty"),
        (BODY, "not_archive"),
        (gzipped(BODY), "not_archive"),
        (zipped({"a": BODY}), "not_archive"),
        (b"WAR", "archive"),
    ],
    ids=range(5),
)
def test_other_files_go_by_content(data, kind, tmp_path):
    reader = Reader(Span(save(tmp_path, data, name="a.warc.gz")))
    assert [record.outcome for record in reader] == ["damaged"] * (kind == "archive")
    assert reader.kind == kind


def test_impossible_dates(tmp_path):
    dated = http(BODY, HTML, "Date: Tue, 03 Mar 2009 00:00:00 GMT")
    records = [
        warc(http(BODY), URL + "day-of-year", date="2009-03-65T16:00:00-0800"),
        warc(dated, URL + "http", date="2009-13-45T00:00:00Z"),
        warc(http(BODY), URL + "none", date="1970-01-01T00:00:00Z"),
    ]
    study = ingest_records(tmp_path, records)
    assert column(study, "captured_at") == {
        URL + name: datetime(2009, 3, day, tzinfo=UTC)
        for name, day in {"day-of-year": 7, "http": 3, "none": 3}.items()
    }
    assert [url for url, guess in column(study, "date_estimated").items() if guess] == [
        URL + "none"
    ]


def test_kinds_of_record(tmp_path):
    own = {"kind": "resource", "content_type": "text/html"}
    xhtml = http('<title/><script src="a"/><p>seen</p>', "Content-Type: application/xhtml+xml")
    study = ingest_records(
        tmp_path,
        [
            warc(b"<p>kept", URL + "resource", **own),
            warc(b"<p>shot", "urn:view:" + URL, **own),
            warc(b"a <a href=b>\nc", URL + "wet", "conversion", content_type="text/plain"),
            warc(http('<frameset><frame src="left"></frameset>'), URL + "frames"),
            warc(xhtml, URL + "xhtml"),
            warc(http("odd"), URL + "caf\udce9"),
            warc(http(b"%PDF-1.4"), URL + "pdf"),
            warc(b"GET / HTTP/1.1\r\n\r\n", URL + "request", "request"),
        ],
    )
    texts = {"resource": "kept", "wet": "a <a href=b> c", "frames": "", "xhtml": "seen"}
    texts["caf%E9"] = "odd"
    assert column(study, "text", table=DOCUMENTS) == {URL + end: t for end, t in texts.items()}
    assert column(study, "target", table=LINKS) == {URL + "frames": URL + "left"}
    skipped = {url: o for url, o in column(study, "outcome").items() if o != "document"}
    assert skipped == {"urn:view:" + URL: "not_web", URL + "pdf": "broken_pdf"}


@pytest.mark.parametrize(
    "block",
    [
        b"HTTP/1.0 200 Connection established\r\n\r\n" + http("<p>Hi"),
        http("<p>Hi").replace(b" 200 ", b"\t200\t"),
    ],
    ids=["through a proxy", "tabs"],
)
def test_an_odd_status_line_and_a_date_of_14_digits(block, tmp_path):
    (record,) = read(tmp_path, warc(block, date="20200102030405"))
    assert (record.body, str(record.captured_at)) == (b"<p>Hi", "2020-01-02 03:04:05+00:00")
