"""The parse job: from a batch of archive files to records and payloads.

It knows nothing of methods, so changing those never repeats it.
"""

import logging
from collections.abc import Iterator

import polars as pl
import xxhash

from webstemma.archive.content import PDF, Record
from webstemma.archive.pdf import read_pdf
from webstemma.archive.records import Reader, span_at
from webstemma.archive.saved.origins import SavedFiles
from webstemma.archive.sources import LARGEST_PAGE, Span, source_name
from webstemma.archive.text import as_html, paragraphs_of
from webstemma.core.errors import UserError
from webstemma.core.storage.store import PartWriter, Study
from webstemma.core.urls import address_of, onward_address, without_user
from webstemma.corpus.html.parsing import Page, read_page
from webstemma.corpus.html.payload_rows import to_payloads
from webstemma.corpus.intake.filters import CaptureFilter
from webstemma.corpus.intake.parsed_pages import ParsedPages, Stored
from webstemma.corpus.payloads import CHUNK_BYTES
from webstemma.corpus.schemas import PAYLOADS, RECORDS, SPANS
from webstemma.corpus.settings import RecordFilters

log = logging.getLogger(__name__)

RECORDS_PER_FILE = 50_000
MARKUP_BYTES = 16 * 10**6
READ_AHEAD_BYTES = 2 * 10**6
REMEMBERED_PAYLOADS = 500_000


_NO_PAGE = Stored()
_COLUMNS = (
    *("url", "address", "captured_at", "record_type", "status", "mime", "source", "offset"),
    *("member", "outcome", "bytes", "truncated", "redirect", "span", "position", "filtered"),
    *("record_id", "digest", "refers_to", "refers_to_url", "refers_to_date"),
    *("published_at", "published_precision", "fields"),
    *("date_estimated", "unread", "ends_file", "mirror", "doubtful_extension"),
    *Stored._fields,
)


class _Payloads:
    """Parses each distinct body once, and remembers where its page went."""

    def __init__(
        self, batch: str, writer: PartWriter, largest: int, earlier: pl.LazyFrame | None = None
    ) -> None:
        """`earlier` has the records of batches whose parsed pages can be reused."""
        self.batch, self.writer, self.largest = batch, writer, largest
        self.earlier = None if earlier is None else ParsedPages(earlier)
        self.known: dict[int, Stored] = {}
        self.pages: list[Page] = []
        self.frames: list[pl.DataFrame] = []
        self.markup_bytes = self.frame_bytes = self.row = 0

    def store(self, record: Record) -> Stored:
        """Parse a record's body unless it is known. A PDF without text gets a new outcome."""
        body, charset = record.body or b"", record.charset
        payload = xxhash.xxh3_64_intdigest(body, xxhash.xxh3_64_intdigest((charset or "").encode()))
        if stored := self.known.get(payload) or (self.earlier and self.earlier.get(payload)):
            return stored
        if len(self.known) == REMEMBERED_PAYLOADS:
            self.known.clear()
        lacks_pages = False
        if record.mime == PDF:
            record.outcome, text, title, lacks_pages = read_pdf(body, self.largest)
            if record.outcome != "page":
                return _NO_PAGE
            body, charset = as_html(paragraphs_of(text), title), "utf-8"
        page, file = read_page(body, charset), f"{self.batch}/{self.writer.next_name}"
        base = page.base if page.refresh else None
        stored = Stored(payload, file, self.row, page.refresh, base)
        if lacks_pages:  # It is read again for each of its captures, so that each is marked.
            record.truncated = True
        else:
            self.known[payload] = stored
        self.pages.append(page)
        self.row += 1
        self.markup_bytes += len(page.markup)
        if self.markup_bytes > MARKUP_BYTES:
            self.flush(above=CHUNK_BYTES)
        return stored

    def flush(self, above: int = 0) -> None:
        """Turn the waiting pages into rows, and write them once they exceed `above` bytes."""
        if self.pages:
            self.frames.append(to_payloads(self.pages))
            self.frame_bytes += int(self.frames[-1].estimated_size())
            self.pages, self.markup_bytes = [], 0
        if self.frame_bytes > above:
            self.writer.add(pl.concat(self.frames))
            self.frames, self.frame_bytes, self.row = [], 0, 0


def parse_batch(
    study: Study,
    batch: str,
    spans: list[Span],
    filters: RecordFilters | None = None,
    largest_page: int = LARGEST_PAGE,
    earlier: list[str] | None = None,
) -> None:
    """Write the batch's records and payloads. A body that an `earlier` batch has is reused."""
    capture_filter, rows, read = CaptureFilter(filters or RecordFilters()), [], []
    with (
        study.writer(RECORDS, batch) as records,
        study.writer(PAYLOADS, batch) as writer,
        study.scratch() as scratch,
    ):
        known = study.scan(RECORDS, *earlier) if earlier else None
        payloads = _Payloads(batch, writer, largest_page, known)
        saved = SavedFiles()
        for span in spans:
            source, mirror = source_name(span.path), span.site and source_name(span.site)
            log.info("Reading %s from byte %d.", source, span.start)
            for record in _read_ahead(reader := Reader(span, largest_page, scratch, saved)):
                rows.append(_row(record, (source, span.start, mirror), capture_filter, payloads))
                if len(rows) == RECORDS_PER_FILE:
                    records.add(_frame(rows))
                    rows = []
            read.append((source, span.start, reader.reach, reader.kind, reader.size))
        if rows:
            records.add(_frame(rows))
        payloads.flush()
    study.write(SPANS, batch, pl.DataFrame(read, dict(SPANS.columns), orient="row"))


def _read_ahead(reader: Reader) -> Iterator[Record]:
    """Read many records before any is parsed, which keeps each step's code in the CPU's cache."""
    waiting, size = [], 0
    for record in reader:
        waiting.append(record)
        size += 1000 + len(record.body or b"")
        if size > READ_AHEAD_BYTES:
            yield from waiting
            waiting, size = [], 0
    yield from waiting


def _frame(rows: list[tuple[object, ...]]) -> pl.DataFrame:
    columns = zip(_COLUMNS, zip(*rows, strict=True), strict=True)
    return pl.DataFrame(
        [pl.Series(name, values, RECORDS.columns[name]) for name, values in columns]
    )


def _row(
    record: Record,
    place: tuple[str, int, str | None],
    capture_filter: CaptureFilter,
    payloads: _Payloads,
) -> tuple[object, ...]:
    url, outcome, stored = record.url and without_user(record.url), record.outcome, _NO_PAGE
    original_url = record.refers_to_url and without_user(record.refers_to_url)
    source, span_start, mirror = place
    address = filtered = redirect = None
    if url and (address := address_of(url)):
        filtered = (
            capture_filter(url, address, record.captured_at) if outcome != "damaged" else None
        )
        if record.body is not None and not filtered:
            stored = payloads.store(record)
            outcome = record.outcome
        if target := record.location or stored.refresh:
            redirect = onward_address(address, target, stored.base)
    elif outcome not in ("not_capture", "damaged", "empty_row"):
        outcome = "not_web" if url else "damaged"
    return (
        *(url, address, record.captured_at, record.record_type, record.status, record.mime),
        *(source, record.offset, record.member, outcome, record.size, record.truncated),
        *(redirect, span_start, record.position, filtered, record.record_id, record.digest),
        *(record.refers_to, original_url, record.refers_to_date),
        *(record.published_at, record.published_precision, record.fields),
        *(record.date_estimated, record.unread, record.ends_file, mirror),
        *(record.doubtful_extension, *stored),
    )


def parse_late(writer: PartWriter, pages: pl.DataFrame) -> pl.DataFrame:
    """Parse pages that a filter had skipped but a revisit repeats, and fill in their columns."""
    largest, found = max(LARGEST_PAGE, 2 * pages.select(pl.max("bytes")).item()), []
    payloads = _Payloads(writer.folder.name, writer, largest)
    places = pages.group_by("source", "position").agg("offset").sort("source", "position")
    for source, position, offsets in places.iter_rows():
        wanted = set(offsets)
        for record in Reader(span_at(source, position), largest):
            if record.offset in wanted and record.body is not None:
                stored = payloads.store(record)
                found.append((source, position, record.offset, record.outcome, *stored))
                wanted.remove(record.offset)
        if wanted:
            raise UserError(f"{source} has changed since it was read. Run the study again")
    payloads.flush()
    place = ["source", "position", "offset"]
    schema = {name: RECORDS.columns[name] for name in (*place, "outcome", *Stored._fields)}
    return pages.update(pl.DataFrame(found, schema, orient="row"), on=place)
