"""Cut an archive's bytes into records, even where their headers give a wrong length."""

import re
from collections.abc import Generator
from typing import NamedTuple

from webstemma.archive.compression import Fault
from webstemma.archive.headers import LONGEST_HEADER, Header, read_header, starts_record
from webstemma.archive.stream import Stream

_GAP = re.compile(rb"[\r\n\t ]{0,4096}")
_REMAINS = re.compile(rb"WARC-|HTTP/1\.")
"""Finds the remains of another record, whose start was destroyed."""


class Frame(NamedTuple):
    """A record, or a stretch of damaged bytes. The record's block is `data[start:stop]`."""

    position: int
    """Where in the file to start reading in order to reach this record."""
    offset: int
    place: int
    """Where in the file the record lies. Inside a compressed run, this is an estimate."""
    header: Header | None
    fault: Fault | None
    data: bytes = b""
    start: int = 0
    stop: int = 0
    size: int = 0
    """The size of the whole block. If that is over the limit, `data` holds only its start."""
    ends_early: bool = False
    """Whether the data ends before the record does."""


def frames(stream: Stream, end: int, largest: int) -> Generator[Frame, None, int]:
    """Yield the records that start before `end`, and return where the next one starts."""
    while stream.next_run():
        run, compressed, fault_told = stream.run, stream.codec is not None, False
        at = first = _after_gap(stream, 0)
        if run >= end and starts_record(stream.data, at - stream.start):
            return run
        while at < stream.stop or not stream.ended:
            stream.hold(at, at + LONGEST_HEADER)
            offset = run if compressed and at == first else run + at
            if not compressed and offset >= end and starts_record(stream.data, at - stream.start):
                return offset
            position = run if compressed else offset
            header, place = read_header(stream.data, at - stream.start), stream.place(at)
            if header and header.length is not None:
                start = at + header.size
                fault, block, at = _block(stream, start, start + header.length, header, largest)
                short = bool(fault) and _is_cut(stream, start + header.length > stream.stop)
                yield Frame(position, offset, place, header, fault, *block, ends_early=short)
                fault_told = fault is not None and fault is stream.fault
            else:
                is_stump = b"WARC/".startswith(stream.read(at, at + 5))
                found = stream.find_record(at + 1)
                short = _is_cut(stream, is_stump and stream.stop - at < 4096)
                yield Frame(position, offset, place, header, Fault.CORRUPT, ends_early=short)
                at, fault_told = stream.stop if found is None else found, True
        if stream.fault and not fault_told:
            at, short = at if at > first else 0, _is_cut(stream, False)
            yield Frame(run, run + at, stream.place(at), None, Fault.CORRUPT, ends_early=short)
    return stream.window.stop


def _is_cut(stream: Stream, unfinished: bool) -> bool:
    if stream.fault:
        return stream.fault is Fault.CUT
    return unfinished and stream.ended and not stream.data.endswith(b"\r\n\r\n")


def _after_gap(stream: Stream, at: int) -> int:
    gap = _GAP.match(stream.data, at - stream.start)
    return max(at, stream.start + gap.end()) if gap else at


_Block = tuple[bytes, int, int, int]


def _held(stream: Stream, start: int, stop: int, largest: int) -> _Block:
    kept = stop if stop - start <= largest + LONGEST_HEADER else start + LONGEST_HEADER
    stream.hold(start, kept + LONGEST_HEADER)
    return stream.data, start - stream.start, min(kept, stream.stop) - stream.start, stop - start


def _block(
    stream: Stream, start: int, stop: int, header: Header, largest: int
) -> tuple[Fault | None, _Block, int]:
    """Return the block's fault if it has one, the block, and the position after it."""
    data, held_from = stream.data, stream.start
    if stream.ended and stream.stop - stop == 4 and data.endswith(b"\r\n\r\n"):  # The usual case.
        return stream.fault, (data, start - held_from, stop - held_from, stop - start), stream.stop
    block = _held(stream, start, stop, largest)
    stream.hold(stop, stop + LONGEST_HEADER)
    if stop <= stream.stop:
        following = _after_gap(stream, stop)
        if following == stream.stop and stream.ended:
            return stream.fault, block, following
        # The tail of an ARC header looks like a header, so it needs a separator before it.
        if following > stop and starts_record(stream.data, following - stream.start):
            return None, block, following
    fault, stop, following = _mend(stream, start, stop, header.separator, largest)
    block = _held(stream, start, stop, largest)
    stream.hold(following, following + LONGEST_HEADER)
    return fault, block, following


def _mend(
    stream: Stream, start: int, stop: int, separator: bytes, largest: int
) -> tuple[Fault | None, int, int]:
    """Search for the real end of a block whose stated length leads to no next record.

    Return the block's fault, its end, and the position at which to go on.
    """
    found = stream.find_record(start, keep=largest + 2 * LONGEST_HEADER)
    following = stream.stop if found is None else found
    broken = stream.fault if found is None else None
    if following == stop:
        return broken, stop, stop
    if following < stop:
        return broken or Fault.LENGTH, following, following
    stray = stream.read(stop, min(following, stop + LONGEST_HEADER))
    if broken and not stray.startswith(separator + b"W"):
        return broken, stop, following
    if stray.startswith(separator):
        return None, stop, stop + len(separator)
    if following - stop > LONGEST_HEADER or _REMAINS.search(stray):
        return Fault.CUT, stop, stop
    # The stated length is too short. Only in a compressed file does a checksum confirm the rest.
    stop += len(stray.removesuffix(separator))
    return None if stream.codec else Fault.LENGTH, stop, following
