"""An append-only WARC file with an index by URL. An interrupted run resumes by reading it."""

import io
import os
import threading
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from email.message import Message
from pathlib import Path
from typing import NamedTuple

from warcio.archiveiterator import ArchiveIterator
from warcio.bufferedreaders import BufferedReader
from warcio.recordloader import ArcWarcRecord

from webstemma.archive.content import HTML_TYPES, PAGE_STATUSES
from webstemma.archive.writer import Original, write_not_fetched, write_response, write_revisit
from webstemma.core.errors import UserError
from webstemma.core.storage.locks import lock
from webstemma.core.urls import resolve

LARGEST_BODY = 32 * 10**6
ARCHIVE = "captures.warc.gz"
LOOKUPS = "lookups.gz"
"""Caches robots.txt and index replies as WARC. Its name keeps `*.warc.gz` from matching it."""
_LISTED_DIGEST = "Webstemma-Index-Digest"
"""The digest that the archive's index gave. Ours differs if the replay recompressed the body."""


@dataclass(frozen=True)
class Response:
    url: str
    at: datetime
    status: int
    headers: list[tuple[str, str]]
    body: bytes = b""
    """As it was sent, so perhaps compressed."""
    truncated: bool = False

    @classmethod
    def from_record(cls, record: ArcWarcRecord) -> "Response":
        http = record.http_headers
        return cls(
            url=record.rec_headers["WARC-Target-URI"],
            at=datetime.fromisoformat(record.rec_headers["WARC-Date"]),
            status=int(http.get_statuscode()) if http else 0,
            headers=http.headers if http else [],
            body=record.raw_stream.read(),
            truncated=bool(record.rec_headers["WARC-Truncated"]),
        )

    def header(self, name: str) -> str:
        return next((v for n, v in self.headers if n.lower() == name.lower() and v), "")

    @property
    def is_html(self) -> bool:
        return (self.header("Content-Type") or "text/html").lower().startswith(HTML_TYPES)

    @property
    def is_page(self) -> bool:
        return self.status in PAGE_STATUSES and self.is_html

    @property
    def is_memento(self) -> bool:
        """Whether this is an archived capture (RFC 7089), and not the archive's own message."""
        return bool(self.header("Memento-Datetime"))

    @property
    def charset(self) -> str | None:
        message = Message()
        message["Content-Type"] = self.header("Content-Type")
        return message.get_content_charset()

    @property
    def redirect(self) -> str | None:
        location = self.header("Location")
        return resolve(location, self.url) if 300 <= self.status < 400 and location else None

    def content(self, limit: int = LARGEST_BODY) -> bytes:
        """The body, unpacked no further than the limit."""
        coding = self.header("Content-Encoding").lower()
        known = coding in BufferedReader.get_supported_decompressors()
        reader = BufferedReader(io.BytesIO(self.body), decomp_type=coding if known else None)
        return bytes(reader.read(limit))


def read_record(record_bytes: bytes) -> ArcWarcRecord:
    return next(ArchiveIterator(io.BytesIO(record_bytes), arc2warc=True))


class Entry(NamedTuple):
    """What is kept in memory of a record."""

    url: str
    at: datetime
    kind: str
    status: int
    is_page: bool
    size: int
    record_id: str
    digest: str
    listed_digest: str | None
    start: int
    length: int


class Journal:
    def __init__(self, file: Path, writable: bool = True) -> None:
        file.parent.mkdir(parents=True, exist_ok=True)
        self.file, self._stream = file, file.open("a+b" if writable else "rb")
        self.entries: list[Entry] = []
        self._responses: dict[str, Entry] = {}
        self._end, self._lock = 0, threading.Lock()
        try:
            if writable:
                lock(self._stream, wait=False)
            for length in self._whole_records():
                self._note(os.pread(self._stream.fileno(), length, self._end))
        except BlockingIOError:
            self.close()
            raise UserError(f"another run is writing {file}. Wait for it, or stop it") from None
        except zlib.error:
            self.close()
            raise UserError(f"{file} is damaged at byte {self._end}. Move it away") from None
        if writable and file.stat().st_size > self._end:  # a killed run left half a record
            self._stream.truncate(self._end)

    def close(self) -> None:
        self._stream.close()

    def __contains__(self, url: str) -> bool:
        return url in self._responses

    def get(self, url: str) -> Response | None:
        return self.read(self._responses[url]) if url in self._responses else None

    def read(self, entry: Entry) -> Response:
        record_bytes = os.pread(self._stream.fileno(), entry.length, entry.start)
        return Response.from_record(read_record(record_bytes))

    def add(self, response: Response, source: str = "", listed_digest: str | None = None) -> Entry:
        """`source` is the archive's URL that a capture was copied from."""
        notes = {
            "WARC-Truncated": response.truncated and "length",
            "WARC-Source-URI": source,
            _LISTED_DIGEST: listed_digest,
        }
        write_response(
            *(record := io.BytesIO(), response.url, response.at, response.body, response.status),
            headers=response.headers,
            warc_headers={name: value for name, value in notes.items() if value},
        )
        return self._append(record)

    def add_revisit(self, page: Response, original: Entry) -> Entry:
        refers_to = Original(original.record_id, original.url, original.at, original.digest)
        write_revisit(record := io.BytesIO(), page.url, page.at, page.headers, refers_to)
        return self._append(record)

    def add_not_fetched(self, url: str, at: datetime, reason: str) -> Entry:
        write_not_fetched(record := io.BytesIO(), url, at, reason)
        return self._append(record)

    def clear_unless_pages(self) -> None:
        """Empty a journal without pages, or the next run would reuse its errors and redirects."""
        if not any(entry.is_page for entry in self.entries):
            self._stream.truncate(0)
            self.entries, self._responses, self._end = [], {}, 0

    def _append(self, record: io.BytesIO) -> Entry:
        with self._lock:
            self._stream.write(record.getvalue())
            self._stream.flush()
            return self._note(record.getvalue())

    def _note(self, record_bytes: bytes) -> Entry:
        record = read_record(record_bytes)
        held, fields = Response.from_record(record), record.rec_headers
        entry = Entry(
            *(held.url, held.at, record.rec_type, held.status, held.is_page, len(held.body)),
            record_id=fields["WARC-Record-ID"],
            digest=fields["WARC-Payload-Digest"],
            listed_digest=fields[_LISTED_DIGEST],
            start=self._end,
            length=len(record_bytes),
        )
        self.entries.append(entry)
        if entry.kind == "response":
            self._responses[entry.url] = entry
        self._end += entry.length
        return entry

    def _whole_records(self) -> Iterator[int]:
        """The length of each gzip member. WARC readers do not say when the last one is cut off."""
        start = end = 0
        member = zlib.decompressobj(wbits=31)
        while block := os.pread(self._stream.fileno(), 1 << 14, end):
            member.decompress(block)
            end += len(block) - len(member.unused_data)
            if member.eof:
                yield end - start
                start, member = end, zlib.decompressobj(wbits=31)
