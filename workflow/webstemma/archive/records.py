"""Read every record of an archive, a table or a saved page, and every stretch that is damaged."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from webstemma.archive.compression import Window, next_run, recognise
from webstemma.archive.containers import ZIP_MAGIC, Member, members
from webstemma.archive.content import Record, to_record
from webstemma.archive.framing import frames
from webstemma.archive.mirrors import read_saved
from webstemma.archive.replay import restore
from webstemma.archive.rows import open_table, row_records, why_no_table
from webstemma.archive.sources import ARCHIVE_NAME, HOST_FOLDER, LARGEST_PAGE, TABLE_NAME, Span
from webstemma.archive.stream import Stream
from webstemma.core.errors import UserError
from webstemma.core.storage.json_records import is_json

_UNREADABLE = ("damaged", "unreadable_page")


@dataclass
class Reader:
    """Iterate over it for the records of a span. Its attributes then tell what it found."""

    span: Span
    largest_page: int = LARGEST_PAGE
    scratch: Path | None = None
    kind: str = "not_archive"
    """Or `empty`, or `archive` for any file that has records."""
    is_table: bool = False
    size: int = 0
    reach: int = 0
    """Where the record after its last one starts.

    A span from the middle of a file has to guess where its first record is, and is fooled by an
    archive that another holds. What it found before the reach of an earlier span is void.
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
        path, start, site = self.span.path, self.span.start, self.span.site
        self.size = Path(path).stat().st_size
        if not self.size:
            self.kind = "empty"
            return
        # A table's texts may quote a record, so it is not searched for one.
        if named_table := TABLE_NAME.search(path):
            yield from self._rows()
        if self.is_table:
            return
        if not site or path.lower().endswith((".gz", ".zst", ".zip")):
            yield from self._archived()
        if self.kind == "archive":
            return
        if site:
            if not start and (record := read_saved(path, site, self.largest_page)):
                self.kind, self.reach = "archive", self.size
                yield record
        elif not named_table and not ARCHIVE_NAME.search(path):
            yield from self._rows()

    def _rows(self) -> Iterator[Record]:
        """A table cannot be entered in the middle, so its first span reads all of it."""
        try:
            if self.span.start and is_json(Path(self.span.path)):
                return  # Telling whether JSON is a table may take reading all of it.
            table = open_table(Path(self.span.path), self.span.named)
        except UserError:
            if self.span.named or (TABLE_NAME.search(self.span.path) and not self.span.site):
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
        # How much is lost with a record shows only once the next one is found.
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


def record_at(source: str, offset: int, member: str | None = None) -> Record:
    """The record that a capture or document came from."""
    # Only inside a larger compressed stretch is an offset not a place in the file.
    sites = [str(folder) for folder in Path(source).parents if HOST_FOLDER.fullmatch(folder.name)]
    saved = [Span(source, site=site) for site in sites[:1]]
    for span in (Span(source, offset, offset + 1), Span(source), *saved):
        for record in Reader(span):
            if record.offset == offset and member in (None, record.member):
                return record
    raise UserError(f"{source} has no record at offset {offset}. Has the file changed?")
