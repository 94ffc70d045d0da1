"""Cut and corrupt valid archives, and read files in pieces."""

import itertools
import random
import tracemalloc

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.archive.forge import (
    COMPRESSORS,
    HTML,
    URL,
    arc,
    gzipped,
    http,
    ingest,
    read,
    save,
    warc,
    zipped,
)
from tests.support import prose
from webstemma.archive.records import Reader
from webstemma.archive.sources import Span
from webstemma.core.errors import UserError
from webstemma.core.storage.store import Study
from webstemma.corpus.intake.parse import parse_batch
from webstemma.corpus.intake.records import Records

BODIES = [f"<p>{prose(n, 1 + n * 7 % 30)}".encode() for n in range(12)]
URLS = [f"{URL}{n}" for n in range(len(BODIES))]
BLOCKS = [http(body, HTML, f"Content-Length: {len(body)}") for body in BODIES]
RECORDS = {form: list(map(form, BLOCKS, URLS)) for form in (warc, arc)}


def spoil(data, rng, how):
    """The damaged data, and the range of the original that was touched."""
    start = rng.randrange(len(data))
    stop = min(len(data), start + rng.choice([1, 3, 40, 700, 3000]))
    filler = {"zero": bytes(stop - start), "drop": b"", "cut": b""}.get(how)
    filler = rng.randbytes(stop - start) if filler is None else filler
    stop = {"cut": len(data), "insert": start}.get(how, stop)
    return data[:start] + filler + data[stop:], start, stop


HOW = st.sampled_from(["overwrite", "zero", "drop", "insert", "cut"])


@settings(max_examples=1500)
@given(st.sampled_from([warc, arc]), st.sampled_from(list(COMPRESSORS)), HOW, st.integers(0, 10**9))
def test_no_record_outside_the_damage_is_lost(tmp_path_factory, form, compression, how, seed):
    compressed = [COMPRESSORS[compression](record) for record in RECORDS[form]]
    data, start, stop = spoil(b"".join(compressed), random.Random(seed), how)
    records = read(tmp_path_factory.getbasetemp(), data)
    whole = {r.url: r.body for r in records if r.body and not r.truncated}
    edges = list(itertools.pairwise(itertools.accumulate(map(len, compressed), initial=0)))
    for url, body, (first, last) in zip(URLS, BODIES, edges, strict=True):
        if last <= start or stop <= first:
            assert whole.get(url) == body
    if compression != "plain":  # only these have checksums
        assert whole.items() <= dict(zip(URLS, BODIES, strict=True)).items()
        if len(whole) < len(URLS) and records and how not in ("cut", "drop"):
            assert any(r.truncated or r.outcome in ("damaged", "unreadable_page") for r in records)


@pytest.mark.parametrize("between", [b"", b"\r\n", bytes(9)])
@pytest.mark.parametrize("inside", [b"\x1f\x8b\x08", gzipped(b"a member of its own")])
def test_the_start_of_a_member_may_occur_inside_one(inside, between, tmp_path):
    bodies = [b"<p>%d" % number + inside for number in range(3)]
    members = [gzipped(warc(http(body)), level=0) + between for body in bodies]
    assert [record.body for record in read(tmp_path, *members) if record.body] == bodies


def test_a_damaged_copy_of_a_member_is_counted(tmp_path):
    first, second = map(gzipped, RECORDS[warc][:2])
    records = read(tmp_path, first, b"\0" + first[1:], second)
    assert [record.outcome for record in records] == ["page", "damaged", "page"]


@settings(max_examples=400)
@given(
    st.sampled_from(["gzip", "zstd", "zip", "coded"]),
    st.lists(HOW, max_size=4),
    st.integers(0, 10**9),
)
def test_no_damage_crashes_the_reader(tmp_path_factory, compression, hows, seed):
    data, rng = b"".join(RECORDS[warc]), random.Random(seed)
    if compression == "zip":
        data = zipped({"a": zipped({"b": gzipped(data)}), "c": zipped({"d": data}, 8)})
    elif compression == "coded":
        compressors = itertools.cycle(COMPRESSORS.values())
        claims = (HTML, "Content-Encoding: br", "Transfer-Encoding: chunked")
        data = b"".join(warc(http(next(compressors)(body), *claims)) for body in BODIES)
    else:
        data = COMPRESSORS[compression](data)
    for how in hows:
        data = spoil(data, rng, how)[0] or b"x"
    records = read(tmp_path_factory.getbasetemp(), data)
    assert hows or len(records) % len(BODIES) == 0 < len(records)
    assert all((record.body is not None) == (record.outcome == "page") for record in records)


def test_a_cut_off_whole_file_gzip_keeps_what_can_be_read(tmp_path):
    data = gzipped(b"".join(RECORDS[warc]))
    *before, last = read(tmp_path, data[: len(data) * 3 // 4])
    assert len(before) > 6
    assert [record.body for record in before] == BODIES[: len(before)]
    assert last.truncated or last.outcome == "damaged"


@pytest.mark.parametrize("compression", ["plain", "gzip", "zstd", "stored", "whole", "wacz"])
def test_reading_in_spans_gives_the_same_records(compression, tmp_path):
    compressor = (COMPRESSORS | {"whole": bytes}).get(
        compression, lambda data: gzipped(data, level=0)
    )
    # An archive that was itself downloaded must not be taken for records of the outer one.
    inner = b"".join(compressor(warc(block, "http://inner.test/")) for block in BLOCKS)
    download = warc(http(inner, "Content-Type: application/warc"), URL + "download")
    records = [RECORDS[warc][0], download, *RECORDS[warc][1:], *map(warc, reversed(BLOCKS))]
    data = (
        gzipped(b"".join(records), 0)
        if compression == "whole"
        else b"".join(map(compressor, records))
    )
    data = data[:-1000] + bytes(700) + data[-300:]
    if compression == "wacz":
        data = zipped({"a": data, "b": zipped({"c": data}, 8), "index": "x" * 3000, "d": data})
    file, study = save(tmp_path, data), Study(tmp_path / "results")
    edges = range(0, len(data), 613)
    parse_batch(study, "whole", [Span(file)])
    parse_batch(
        study, "cut", [Span(file, *pair) for pair in itertools.zip_longest(edges, edges[1:])]
    )
    whole, cut = (
        Records(study, [batch])
        .scan()
        .drop("span", "^payload_.*$")
        .sort("position", "offset")
        .collect()
        for batch in ("whole", "cut")
    )
    assert len(whole.filter(outcome="page")) >= 5
    assert whole.filter(pl.col("url").str.contains("inner")).is_empty()
    assert whole.rows() == cut.rows()


@pytest.mark.parametrize("compression", ["plain", "gzip", "whole"])
def test_memory_does_not_grow_with_the_file(compression, tmp_path):
    block = http(random.Random(0).randbytes(100_000), "Content-Type: image/png")
    records = [warc(block)] * 200 + [warc(block * 200)]
    pieces = {"plain": records, "whole": [b"".join(records)]}.get(compression, records)
    file = save(
        tmp_path, *(piece if compression == "plain" else gzipped(piece, 0) for piece in pieces)
    )
    tracemalloc.start()
    count = sum(1 for _ in Reader(Span(file), largest_page=10**6))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 201
    assert peak < 12 * 10**6


def test_a_mostly_unreadable_snapshot_stops_the_study(tmp_path):
    compressed = [gzipped(record) for record in RECORDS[warc]]
    broken = [member[:40] + bytes(20) + member[60:] for member in compressed]
    ingest(tmp_path, {"s": [save(tmp_path, *broken[:6], *compressed[6:])]}, whole=False)
    with pytest.raises(UserError, match="snapshot s: 7 of its 12 records are unreadable"):
        ingest(tmp_path, {"s": [save(tmp_path, *broken[:7], *compressed[7:])]})


@pytest.mark.parametrize("compression", list(COMPRESSORS))
@pytest.mark.parametrize("tail", [0, 2])
def test_a_mostly_overwritten_file_stops_the_study(compression, tail, tmp_path):
    compressed = [COMPRESSORS[compression](record) for record in RECORDS[warc] * 2]

    def overwritten(count):
        start, stop = len(compressed) - tail - count, len(compressed) - tail
        zeros = bytes(sum(map(len, compressed[start:stop])))
        return {"s": [save(tmp_path, *compressed[:start], zeros, *compressed[stop:])]}

    ingest(tmp_path, overwritten(8), whole=False)
    with pytest.raises(UserError, match=r"about \d\d of its \d\d records are unreadable"):
        ingest(tmp_path, overwritten(18), whole=False)
