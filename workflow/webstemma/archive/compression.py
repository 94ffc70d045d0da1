"""Decompress a run of gzip members or zstd frames, and carry on after a broken one."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, BinaryIO, NamedTuple

import deflate
import zstandard
from isal import isal_zlib

from webstemma.archive.headers import find_record, starts_record

BLOCK = 1 << 20
SEARCHED_BYTES = 16 * BLOCK
"""A file with no record this near its start is not an archive."""
DECOMPRESSION_ERRORS: tuple[Any, ...] = (isal_zlib.error, zstandard.ZstdError, EOFError)

_SMALL_STEP = 64
_ZSTD_DICTIONARY = b"\x5d\x2a\x4d\x18"


class Fault(Enum):
    LENGTH = auto()
    """A record does not end where its header says."""
    CUT = auto()
    CORRUPT = auto()


class Piece(NamedTuple):
    run: int | None
    """Where in the file the piece starts, if it is the first of a run (see `pieces`)."""
    data: bytes
    fault: Fault | None
    """The fault that follows the data, if there is one."""
    reached: int
    """The place in the file up to which the data has been read."""


@dataclass
class Window:
    """The bytes of one archive: a whole file, or a member that is stored in a ZIP file."""

    file: BinaryIO
    start: int
    stop: int
    _block: bytes = b""
    _block_start: int = 0
    _block_stop: int = 0

    def read(self, at: int, size: int) -> memoryview:
        inside = at - self._block_start
        if inside < 0 or (at + size > self._block_stop and self._block_stop < self.stop):
            self.file.seek(at)
            wanted = min(max(size, min(8 * size, BLOCK), 1 << 14), self.stop - at)
            self._block = self.file.read(max(0, wanted))
            self._block_start, self._block_stop, inside = at, at + len(self._block), 0
        return memoryview(self._block)[inside : inside + size]

    def read_until(self, at: int, mark: bytes, most: int) -> memoryview:
        """Read up to the next `mark` after `at`, or `most` bytes if none comes sooner."""
        data, inside = self.read(at, most), at - self._block_start
        found = self._block.find(mark, inside + 1, inside + most)
        return data if found < 0 else data[: found - inside]


@dataclass(frozen=True)
class Codec:
    magic: re.Pattern[bytes]
    decompressor: Callable[[], Any]
    step: int
    """How many bytes to decompress at a time, so that the output stays under about 32 MB."""


GZIP = Codec(
    re.compile(rb"\x1f\x8b\x08[\0-\x1f]....[\0\2\4]", re.DOTALL),
    lambda: isal_zlib.decompressobj(31),
    1 << 15,
)


def zstd(dictionary: bytes = b"") -> Codec:
    known = zstandard.ZstdCompressionDict(dictionary) if dictionary else None
    context = zstandard.ZstdDecompressor(known)
    return Codec(re.compile(re.escape(zstandard.FRAME_HEADER)), context.decompressobj, 1 << 10)


def pieces(window: Window, codec: Codec | None, at: int) -> Iterator[Piece]:
    """Yield the decompressed bytes in pieces.

    A run is a compressed member that starts with a record, together with the members after it that
    do not. Reading can begin at any run. An uncompressed file is one run.
    """
    if codec is None:
        for start in range(at, window.stop, BLOCK):
            data = bytes(window.read(start, BLOCK))
            yield Piece(at if start == at else None, data, None, start + len(data))
        return
    new_run = True
    while at < window.stop:
        if codec is GZIP and (small := _small_member(window, at)):
            data, member, at = small[0], at, small[1]
            yield Piece(member if new_run or _opens(data) else None, data, None, at)
            new_run = False
            continue
        member, decompressor, parts, size, sent = at, codec.decompressor(), [], 0, 0
        try:
            while chunk := window.read(at, codec.step):
                at += len(chunk)
                parts.append(part := decompressor.decompress(chunk))
                size += len(part)
                if size > BLOCK or decompressor.eof:
                    data, parts = b"".join(parts), []
                    if data:
                        opens = not sent and (new_run or _opens(data))
                        reached = at - len(decompressor.unused_data)
                        yield Piece(member if opens else None, data, None, reached)
                        new_run, sent, size = False, sent + size, 0
                    if decompressor.eof:
                        at -= len(decompressor.unused_data)
                        break
            else:
                raise EOFError
        except DECOMPRESSION_ERRORS:
            first = bytes(window.read(member, _SMALL_STEP))
            if line_ends := len(first) - len(first.lstrip(b"\r\n")):
                at = member + line_ends
                continue
            data, fault, reached, at = _salvage(window, codec, member, at, sent)
            yield Piece(None if sent else member, data, fault, reached)
            new_run = True


def _small_member(window: Window, at: int) -> tuple[bytes, int] | None:
    """Return the data and the end of a small, undamaged gzip member, as nearly all are.

    libdeflate is over twice as fast as a stream, but has to be told where the member ends.
    """
    member = window.read_until(at, b"\x1f\x8b\x08", BLOCK // 8)
    checksum, size = (int.from_bytes(field, "little") for field in (member[-8:-4], member[-4:]))
    if 0 < size <= BLOCK:
        with suppress(deflate.DeflateError, ValueError):
            data = bytes(deflate.gzip_decompress(member))
            # libdeflate ignores what follows the member, which may even be a damaged copy of it.
            ends_once = bytes(member[-8:]) not in bytes(member[:-1])
            if len(data) == size and deflate.crc32(data) == checksum and ends_once:
                return data, at + len(member)
    return None


def _opens(data: bytes) -> bool:
    return starts_record(data) or starts_record(data[: 1 << 14].lstrip(b"\r\n"))


def _salvage(
    window: Window, codec: Codec, member: int, failed_by: int, sent: int
) -> tuple[bytes, Fault, int, int]:
    """Recover what a broken member holds after the `sent` bytes that were already yielded.

    Return that data, the fault, the place in the file that it reaches, and where to go on.
    """
    # A member that is cut off would take the next members for its own data, so stop at those.
    following = next_run(window, codec, member + 1, failed_by)
    stop = failed_by if following is None else following
    decompressor, at = codec.decompressor(), member
    parts: list[bytes] = []
    while at < stop:
        step = codec.step if at + 2 * codec.step < stop else _SMALL_STEP
        try:
            part = decompressor.decompress(window.read(at, min(step, stop - at)))
        except DECOMPRESSION_ERRORS:
            after = _members(window, codec, max(member + 1, at - _SMALL_STEP), window.stop)
            onward = next(after, window.stop)
            return b"".join(parts), Fault.CORRUPT, at, min(onward, following or onward)
        if len(part) > sent:
            parts.append(part[sent:])
        at, sent = at + step, max(0, sent - len(part))
    return b"".join(parts), Fault.CUT, stop, stop


def _members(window: Window, codec: Codec, start: int, stop: int) -> Iterator[int]:
    """Yield the places that look like the start of a gzip member or a zstd frame."""
    stride = BLOCK // 16
    for at in range(start, stop, stride):
        for match in codec.magic.finditer(window.read(at, stride + 16)):
            if match.start() < min(stride, stop - at):
                yield at + match.start()


def _peek(window: Window, codec: Codec, at: int, size: int = 1 << 14) -> bytes:
    decompressor, data = codec.decompressor(), b""
    for start in range(at, min(at + BLOCK, window.stop), _SMALL_STEP):
        try:
            data += decompressor.decompress(window.read(start, _SMALL_STEP))
        except DECOMPRESSION_ERRORS:
            break
        if decompressor.eof or len(data) >= size or starts_record(data):
            break
    return data


def next_run(window: Window, codec: Codec | None, start: int, stop: int) -> int | None:
    """Return the first place in this range where a record seems to start."""
    if codec:
        members = _members(window, codec, start, stop)
        return next((at for at in members if _opens(_peek(window, codec, at))), None)
    for at in range(start, stop, BLOCK):
        found = find_record(bytes(window.read(at, BLOCK + (1 << 14))))
        if found is not None and found < BLOCK:
            return at + found if at + found < stop else None
    return None


def recognise(window: Window) -> tuple[bool, Codec | None]:
    """Return whether the bytes are an archive, and the codec if they are compressed."""
    start = bytes(window.read(window.start, 1 << 14))
    if _opens(start):
        return True, None
    codecs: list[Codec | None] = [GZIP, None]
    if start.startswith(_ZSTD_DICTIONARY):
        return True, _with_dictionary(window, int.from_bytes(start[4:8], "little"))
    if start.startswith((b"\x1f\x8b", zstandard.FRAME_HEADER)):
        codec = GZIP if start.startswith(b"\x1f\x8b") else zstd()
        content = _peek(window, codec, window.start)
        if _opens(content) or _is_stump(content) or find_record(content) is not None:
            return True, codec
        codecs = [codec]
    elif _is_stump(start):
        return True, None
    else:
        codecs.append(zstd())
    # The file's start may be damaged, so search on. The earliest record shows the compression.
    stop, found, compression = min(window.stop, window.start + SEARCHED_BYTES), False, None
    for candidate in codecs:
        if (at := next_run(window, candidate, window.start, stop)) is not None:
            stop, found, compression = at, True, candidate
    return found, compression


def _is_stump(start: bytes) -> bool:
    return any(magic.startswith(start[: len(magic)]) for magic in (b"WARC/", b"filedesc:"))


def _with_dictionary(window: Window, size: int) -> Codec:
    dictionary = bytes(window.read(window.start + 8, min(size, SEARCHED_BYTES)))
    try:
        if dictionary.startswith(zstandard.FRAME_HEADER):
            dictionary = zstandard.ZstdDecompressor().stream_reader(dictionary).read(SEARCHED_BYTES)
        (codec := zstd(dictionary)).decompressor()
    except zstandard.ZstdError:
        return zstd()  # Without its dictionary, each frame counts as damaged.
    return codec
