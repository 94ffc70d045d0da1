"""Archives written byte by byte, so that they can be as wrong as real ones."""

import base64
import gzip
import hashlib
import io
import zipfile
import zlib

import polars as pl
import zstandard

from webstemma.archive.records import Reader
from webstemma.archive.sources import BATCH_BYTES, LARGEST_PAGE, Span, find_sources, plan_batches
from webstemma.core.storage.store import Study
from webstemma.corpus.added_extensions import write_added_extensions
from webstemma.corpus.documents import write_documents
from webstemma.corpus.intake.captures import write_captures
from webstemma.corpus.intake.parse import parse_batch
from webstemma.corpus.links import write_links
from webstemma.corpus.schemas import CAPTURES
from webstemma.corpus.settings import Filters
from webstemma.genealogy.settings import Method

URL = "http://a.test/"
HTML = "Content-Type: text/html"


def http(body=b"", *headers, status=200):
    lines = [f"HTTP/1.1 {status} Whatever", *(headers or [HTML]), "", ""]
    return "\r\n".join(lines).encode() + (body.encode() if isinstance(body, str) else body)


def warc(block, url=URL, kind="response", date="2020-01-01T00:00:00Z", length=None, **fields):
    """One record. `Refers_To=x` adds the field WARC-Refers-To."""
    content_type = fields.pop("content_type", "application/http; msgtype=response")
    lines = [
        *("WARC/1.1", f"WARC-Type: {kind}", f"WARC-Target-URI: {url}", f"WARC-Date: {date}"),
        *(f"WARC-{name.replace('_', '-')}: {value}" for name, value in fields.items()),
        f"Content-Type: {content_type}",
        f"Content-Length: {len(block) if length is None else length}",
    ]
    return "\r\n".join([*lines, "", ""]).encode(errors="surrogateescape") + block + b"\r\n\r\n"


def arc(block, url=URL):
    return f"{url} 192.0.2.1 20200101000000 text/html {len(block)}\n".encode() + block + b"\n"


def sha1(body):
    return "sha1:" + base64.b32encode(hashlib.sha1(body.encode()).digest()).decode()


def gzipped(data, level=6):
    return gzip.compress(data, level, mtime=0)


COMPRESSORS = {
    "plain": bytes,
    "gzip": gzipped,
    "zstd": zstandard.ZstdCompressor(write_checksum=True).compress,
}


def zipped(files, method=zipfile.ZIP_STORED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as package:
        for name, data in files.items():
            package.writestr(name, data)
    return buffer.getvalue()


def pdf(*pages, title="", content=None):
    """Each page is its lines. `content` is the deflated stream of every page instead."""
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>>>>>"
    objects = [b"<</Type/Catalog/Pages 2 0 R>>"]
    objects += [f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>".encode()]
    objects += [f"<</Title({title})>>".encode()]
    for lines in pages:
        shown = "BT /F 9 Tf 11 TL 30 760 Td " + "".join(f"({line})' " for line in lines) + "ET"
        stream = content or zlib.compress(shown.encode("cp1252"))
        head = f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources{font}"
        objects.append(f"{head}/Contents {len(objects) + 2} 0 R>>".encode())
        objects.append(
            b"<</Filter/FlateDecode/Length %d>>stream\n%s\nendstream" % (len(stream), stream)
        )
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % item for item in enumerate(objects, 1))
    return b"%PDF-1.4\n" + body + b"trailer<</Root 1 0 R/Info 3 0 R>>\n%%EOF"


def save(folder, *records, name="file"):
    (file := folder / name).parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(b"".join(records))
    return str(file)


def read(folder, *records, largest=LARGEST_PAGE):
    return list(Reader(Span(save(folder, *records)), largest))


def ingest(folder, snapshots, batch_bytes=BATCH_BYTES, whole=True, cut=None, **filters):
    """The study of {snapshot: files}, up to its links or, if not `whole`, its captures.

    `cut` has the study's memory or shard count.
    """
    study, earlier, filters = Study(folder / "results", **cut or {}), {}, Filters(**filters)
    plans = {
        name: plan_batches(find_sources([*map(str, files)], name, name), batch_bytes)
        for name, files in snapshots.items()
    }
    everything = {batch: spans for batches in plans.values() for batch, spans in batches.items()}
    for batch, spans in everything.items():
        parse_batch(study, batch, spans, filters)
    if doubtful := any(span.doubtful_extension for spans in everything.values() for span in spans):
        write_added_extensions(study, list(everything))
    for name, batches in plans.items():
        write_captures(
            study, name, list(batches), dict(earlier), filters, added_extensions=doubtful
        )
        earlier[name] = list(batches)
        if whole:
            write_documents(study, name, Method())
            write_links(study, name)
    return study


def ingest_records(folder, *snapshots, **options):
    """Snapshots named 1, 2, ..., each given as its records."""
    numbered = enumerate(snapshots, start=1)
    files = {str(n): [save(folder, *records, name=f"{n}.warc")] for n, records in numbered}
    return ingest(folder, files, **options)


def column(study, name, snapshot="1", table=CAPTURES):
    """By URL."""
    return dict(study.scan(table, snapshot).select("url", pl.col(name)).collect().rows())
