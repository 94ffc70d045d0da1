"""The archives in a file: the file itself, or the members of a WACZ or other ZIP file."""

import io
import lzma
import shutil
import struct
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from webstemma.archive.compression import Window, recognise
from webstemma.core.errors import UserError

DEEPEST_NESTING = 4
ZIP_MAGIC = b"PK\3\4"

_ZIP_ERRORS = (
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError, struct.error),
    *(EOFError, ValueError, RuntimeError),
)


class Member(NamedTuple):
    window: Window | None
    """The archive's bytes, or None if they cannot be opened."""
    name: str | None = None
    extracted_from: int | None = None
    """For a member that had to be extracted or cannot be opened, its place in the ZIP file."""
    size: int = 0
    """For such a member, how many bytes of the ZIP file it takes up."""
    cut_off: bool | None = None
    """Whether the file is cut off, if the ZIP structure shows that and not only the records."""


class _View(io.RawIOBase):
    """Presents a window as a file, which `zipfile` needs."""

    def __init__(self, window: Window) -> None:
        self.window, self.at = window, 0

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0, /) -> int:
        self.at = max(0, offset + (0, self.at, self.window.stop - self.window.start)[whence])
        return self.at

    def read(self, size: int = -1, /) -> bytes:
        data = self.window.read(self.window.start + self.at, self.window.stop if size < 0 else size)
        self.at += len(data)
        return bytes(data)


def members(
    window: Window, start: int, end: int, scratch: Path | None, within: tuple[str, ...] = ()
) -> Iterator[Member]:
    """Yield the archives that have bytes between `start` and `end`.

    A compressed member cannot be entered midway, so only the range in which it starts gets it.
    """
    name = "/".join(within) or None
    if window.read(window.start, 4) != ZIP_MAGIC:
        yield Member(window, name)
        return
    if len(within) == DEEPEST_NESTING:
        raise UserError(f"ZIP files are nested more than {DEEPEST_NESTING} deep. Extract {name}")
    try:
        package = zipfile.ZipFile(_View(window))
    except _ZIP_ERRORS:  # The directory is lost, but uncompressed members can still be found.
        if recognise(window)[0]:
            yield Member(window, name, cut_off=True)
        elif start <= window.start:
            yield Member(None, name, window.start, window.stop - window.start, cut_off=True)
        return
    for entry in sorted(package.infolist(), key=lambda entry: entry.header_offset):
        at, path = window.start + entry.header_offset, (*within, entry.filename)
        local = window.read(at, 30) if at >= window.start else b""
        if len(local) < 30 or local[:4] != ZIP_MAGIC or entry.flag_bits & 1:  # Bit 1: encrypted.
            if start <= (at := min(max(at, window.start), window.stop - 1)) < end:
                yield Member(None, "/".join(path), at, entry.compress_size)
        elif entry.compress_type == zipfile.ZIP_STORED:
            at += 30 + sum(struct.unpack("<HH", local[26:]))
            stop = min(at + entry.compress_size, window.stop)
            if max(at, start) < min(stop, end):
                yield from members(Window(window.file, at, stop), start, end, scratch, path)
        elif start <= at < end:
            for member in _extracted(package, entry, scratch, path):
                yield member._replace(extracted_from=at)


def _extracted(
    package: zipfile.ZipFile, entry: zipfile.ZipInfo, scratch: Path | None, path: tuple[str, ...]
) -> Iterator[Member]:
    """Unpack a member to a temporary file. WACZ never needs this, but other ZIP tools do."""
    with tempfile.TemporaryFile(dir=scratch) as file:
        cut_off = None
        try:
            with package.open(entry) as compressed:
                shutil.copyfileobj(compressed, file)
        except _ZIP_ERRORS:
            cut_off = False  # The member ends early, but the ZIP file is whole.
            lost = 1 - min(1, file.tell() / max(1, entry.file_size))
            yield Member(None, "/".join(path), size=round(lost * entry.compress_size))
        if size := file.tell():
            for member in members(Window(file, 0, size), 0, size, scratch, path):
                own = member.size or (
                    member.window.stop - member.window.start if member.window else 0
                )
                own = own * entry.compress_size // max(size, entry.file_size)
                yield member._replace(size=own, cut_off=member.cut_off or cut_off)
