"""Read every record of an archive, a table or a saved page, and every stretch that is damaged."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from webstemma.archive.compression import Window, next_run, recognise
from webstemma.archive.containers import ZIP_MAGIC, Member, members
from webstemma.archive.content import Record, to_record
from webstemma.archive.framing import frames
from webstemma.archive.replay import restore
from webstemma.archive.rows import open_table, row_records, why_no_table
from webstemma.archive.saved.folders import ARCHIVE_NAME, HOST_FOLDER, TABLE_NAME
from webstemma.archive.saved.origins import SavedFiles
from webstemma.archive.saved.pages import read_saved
from webstemma.archive.sources import LARGEST_PAGE, Span, source_path
from webstemma.archive.stream import Stream
from webstemma.core.errors import UserError
from webstemma.core.storage.json_records import is_json

_UNREADABLE = ("damaged", "unreadable_page")


@dataclass
class Reader:
    """Iterate over it for the records of a span. Afterwards its attributes describe the file."""

    span: Span
    largest_page: int = LARGEST_PAGE
    scratch: Path | None = None
    saved: SavedFiles = field(default_factory=SavedFiles)
    """The readers of one batch share this, so that a mirror's log is read only once."""
    kind: str = "not_archive"
    """It becomes `archive` if the file has records of any sort, and `empty` if it has no bytes."""
    is_table: bool = False
    size: int = 0
    reach: int = 0
    """Where the first record after this span's records starts.

    A span in the middle of a file has to guess where its first record starts, and may mistake an
    archive inside a record for one. So whatever it found before an earlier span's reach is dropped.
    """

    def __iter__(self) -> Iterator[Record]:
        try:
            for record in self._records():
                restore(record)
                yield record
            if self.span.named and self.kind != "archive" and self._is_whole_or_first():
                raise UserError(self._why_unread())
        except UserError as error:
            named = str(error).startswith(self.span.path)
            raise error if named else UserError(f"{self.span.path}: {error}") from None

    def _is_whole_or_first(self) -> bool:
        """A later span of a ZIP file may hold an archive although the first holds none."""
        if self.span.start:
            return False
        with Path(self.span.path).open("rb") as file:
            return self.span.end is None or file.read(4) != ZIP_MAGIC

    def _why_unread(self) -> str:
        if self.kind == "empty":
            return "the file is empty. Copy it again, or take it out of the config"
        return why_no_table(Path(self.span.path)) or (
            "it is neither a web archive nor a table with a header that names the columns url and "
            "text (or html). A saved page, text or PDF must be in a folder that is named after its "
            "site, such as example.org"
        )

    def _records(self) -> Iterator[Record]:
        path, site = self.span.path, self.span.site
        self.size = Path(path).stat().st_size
        # A page or a table may quote a record, so neither is searched for one.
        if not self.size:
            self.kind = "empty"
            return
        if TABLE_NAME.search(path) and not site:
            readers = [self._rows, self._archived]
        elif site:
            may_be_archive = path.lower().endswith((".gz", ".zst", ".zip"))
            readers = [self._archived, self._page] if may_be_archive else [self._page]
        elif ARCHIVE_NAME.search(path):
            readers = [self._archived]
        else:
            readers = [self._page, self._archived, self._rows]
        for read in readers:
            yield from read()
            if self.kind == "archive":
                return

    def _page(self) -> Iterator[Record]:
        path, site, saved_at = self.span.path, self.span.site, self.span.saved_at
        if not (origin := self.saved.origin(path, site)):
            return
        self.kind = "archive"
        if not self.span.start:
            self.reach = self.size
            record = read_saved(path, site, origin, self.largest_page, self.saved)
            if saved_at is not None:
                record.captured_at = datetime.fromtimestamp(saved_at, UTC)
            record.captured_at = record.captured_at or self.saved.estimated_time(path, site)
            yield record

    def _rows(self) -> Iterator[Record]:
        """A table cannot be entered in the middle, so its first span reads all of it."""
        try:
            if self.span.start and is_json(Path(self.span.path)):
                return  # Telling whether JSON is a table may take reading all of it.
            table = open_table(Path(self.span.path), self.span.named)
        except UserError:
            if self.span.named or TABLE_NAME.search(self.span.path):
                raise
            return  # A stray file that cannot be unpacked is passed over.
        if table:
            self.kind, self.is_table = "archive", True
            if not self.span.start:
                yield from row_records(table, self.largest_page)
                self.reach = self.size

    def _archived(self) -> Iterator[Record]:
        start, end = self.span.start, self.size if self.span.end is None else self.span.end
        with Path(self.span.path).open("rb") as file:
            for member in members(Window(file, 0, self.size), start, end, self.scratch):
                for record in self._read(member, start, end):
                    record.member = member.name
                    if member.extracted_from is not None:
                        record.position = member.extracted_from
                    yield record

    def _read(self, member: Member, start: int, end: int) -> Iterator[Record]:
        window, in_place = member.window, member.extracted_from is None
        if window is None:
            self.kind = "archive"
            yield Record(
                0, member.extracted_from or 0, unread=member.size, ends_file=bool(member.cut_off)
            )
            return
        is_archive, codec = recognise(window)
        if not is_archive:
            return
        self.kind, first = "archive", window.start
        if not in_place:
            end = window.stop
        elif start > window.start:
            if (found := next_run(window, codec, start, min(end, window.stop))) is None:
                return
            first = found
        found_frames = frames(Stream(window, codec, first), end, self.largest_page)
        scale = 1 if in_place else member.size / (window.stop - window.start)
        # Each record waits for the next, whose place shows how many bytes a damaged one took up.
        record, place, is_cut = None, 0, False
        while True:
            try:
                frame = next(found_frames)
                following = frame.place
            except StopIteration as stop:
                frame, following = None, stop.value
            if record:
                if record.outcome in _UNREADABLE:
                    record.unread = round(scale * max(0, following - place))
                is_last = frame is None and following >= window.stop
                record.ends_file = is_last and (
                    is_cut if member.cut_off is None else member.cut_off
                )
                yield record
            if frame is None:
                self.reach = following if in_place else self.reach
                return
            record, place, is_cut = to_record(frame, self.largest_page), following, frame.ends_early


def check_named(spans: list[Span]) -> None:
    """Raise the error that a parse would, if a file that the config names cannot be read."""
    for span in spans:
        if not span.path.lower().endswith(".zip"):  # Its members would have to be unpacked.
            next(iter(Reader(span)), None)


def span_at(source: str, position: int) -> Span:
    """Return the span in which to read again what a table says lies at this place of a file."""
    path, site = source_path(source), None
    if not position and not ARCHIVE_NAME.search(path):
        with Path(path).open("rb") as file:
            is_archive = recognise(Window(file, 0, len(file.read(1 << 14))))[0]
        hosts = (str(above) for above in Path(path).parents if HOST_FOLDER.fullmatch(above.name))
        site = None if is_archive else next(hosts, None)
    return Span(path, position, position + 1, site)


def record_at(source: str, offset: int, member: str | None = None) -> Record:
    """Return the record that a capture or a document came from."""
    # In a table, or in a file that is compressed as a whole, an offset is not a place in the file.
    for span in (span_at(source, offset), Span(source_path(source))):
        for record in Reader(span):
            if record.offset == offset and member in (None, record.member):
                return record
    raise UserError(f"{source} has no record at offset {offset}. Has the file changed?")
