"""Undo a body's transfer and content codings, going by its bytes, since headers are often wrong."""

import re
import zlib
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import brotli
import zstandard
from isal import isal_zlib

from webstemma.archive.compression import DECOMPRESSION_ERRORS

MOST_CODINGS = 4

_CHUNK = re.compile(rb"[ \t]*(?:0[xX])?([0-9a-fA-F]{1,32})[ \t]*(?:;[^\n]{0,1024})?\r?\n")
_LINE_END = re.compile(rb"\r?\n|\r?\Z")
_BINARY_BYTES = bytes([*range(9), 11, *range(14, 27), *range(28, 32)])
_BYTE_ORDER_MARKS = (b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff")
_GZIP, _ZSTD = b"\x1f\x8b\x08", zstandard.FRAME_HEADER
_ERRORS: tuple[type[Exception], ...] = (zlib.error, brotli.error, *DECOMPRESSION_ERRORS)


class TooLargeError(Exception):
    pass


class Body(NamedTuple):
    data: bytes
    ended: bool = True
    """Whether the chunks or the compressed stream ended as they should."""
    broken: bool = False


def decode(data: bytes, transfer_coding: bytes, content_coding: bytes, largest: int) -> Body:
    """Return the decoded body. If none of it can be decoded, it is empty and `broken`."""
    claimed = (content_coding + transfer_coding).lower()
    body = Body(data)
    if b"chunked" in claimed:
        body = _dechunked(data) or body
    elif data.endswith(b"\n0\r\n\r\n") and (unclaimed := _dechunked(data)) and unclaimed.ended:
        body = unclaimed
    guesses = sum(map(claimed.count, (b"br", b"deflate", b"gzip", b"zstd"))) if claimed else 0
    for layer in range(MOST_CODINGS):
        if body.data.startswith(_GZIP):
            inner = _decompress(_gzip, body.data, largest)
        elif body.data.startswith(_ZSTD):
            inner = _decompress(_zstd, body.data, largest)
        elif layer < guesses and body.data:
            inner = _guess(body.data, b"br" in claimed, largest)
        else:
            break
        if inner.data is body.data:
            break
        body = Body(inner.data, body.ended and inner.ended, body.broken or inner.broken)
    return body


def ends_properly(page: bytes) -> bool:
    return page[-256:].rstrip().lower().endswith(b"</html>")


def _dechunked(data: bytes) -> Body | None:
    kept, at = bytearray(), 0
    while chunk := _CHUNK.match(data, at):
        if not (size := int(chunk[1], 16)):
            return Body(bytes(kept)) if at or not data[chunk.end() :].strip() else None
        stop = min(chunk.end() + size, len(data))
        if not at and stop < chunk.end() + size and ends_properly(data):
            return None  # This is a plain page whose first line happens to be a number.
        if not (line_end := _LINE_END.match(data, stop)):
            return Body(bytes(kept) + data[chunk.end() :], False) if at else None
        kept += data[chunk.end() : stop]
        at = line_end.end()
    rest = data[at:]
    return Body(bytes(kept) + (rest if len(rest) > 16 else b""), False) if at else None


_Decompressor = Callable[[bytes, int], Iterator[bytes]]
"""Decompresses data in steps of at most the given size, and raises EOFError if it is cut off."""


def _members(new: Callable[[], Any], magic: bytes | None, most: int) -> _Decompressor:
    def decompress(data: bytes, step: int) -> Iterator[bytes]:
        decompressor, at, step = new(), 0, min(step, most)
        while chunk := data[at : at + step]:
            yield decompressor.decompress(chunk)
            at += len(chunk)
            if decompressor.eof:
                at -= len(decompressor.unused_data)
                # Data remains, so this was never such a stream.
                if not magic and len(data) - at > 8:
                    break
                if not magic or not data.startswith(magic, at):
                    return
                decompressor = new()
        raise EOFError

    return decompress


# The steps are so small that none can decompress to more than about 32 MB.
_gzip = _members(lambda: isal_zlib.decompressobj(31), _GZIP, 1 << 15)
_zstd = _members(lambda: zstandard.ZstdDecompressor().decompressobj(), _ZSTD, 1 << 10)
_zlib = _members(zlib.decompressobj, None, 1 << 15)
_deflate = _members(lambda: zlib.decompressobj(-15), None, 1 << 15)


def _brotli(data: bytes, step: int) -> Iterator[bytes]:
    decompressor = brotli.Decompressor()
    for at in range(0, len(data), step):
        part = decompressor.process(data[at : at + step], output_buffer_limit=1 << 20)
        while part or not decompressor.can_accept_more_data():
            yield part
            part = decompressor.process(b"", output_buffer_limit=1 << 20)
        if decompressor.is_finished() and not data[at + step :].strip():
            return
    raise EOFError


def _decompress(decompressor: _Decompressor, data: bytes, largest: int) -> Body:
    # An error discards the output of its whole step, so a second try takes small steps.
    for step in (len(data), 1 + len(data) // 4096):
        parts, size = [], 0
        try:
            for part in decompressor(data, step):
                parts.append(part)
                if (size := size + len(part)) > largest:
                    raise TooLargeError
        except EOFError:
            return Body(b"".join(parts), ended=False, broken=not size)
        except _ERRORS:
            continue
        return Body(b"".join(parts))
    return Body(b"".join(parts), ended=False, broken=True)


def _guess(data: bytes, brotli_first: bool, largest: int) -> Body:
    """Try brotli and deflate, which have no signature. Many crawlers store them already decoded."""
    start = data[:1024]
    binary = len(start) - len(start.translate(None, _BINARY_BYTES))
    if start.startswith(_BYTE_ORDER_MARKS) or (not binary and len(start) > 200):
        return Body(data)
    tried = []
    for decompressor in (_brotli, _zlib, _deflate) if brotli_first else (_zlib, _deflate, _brotli):
        tried.append(body := _decompress(decompressor, data, largest))
        if body.ended and (body.data or len(data) <= 8):
            return body
    cut_off = [body for body in tried if not body.broken and len(body.data) > len(data)]
    if cut_off and binary and not start.lstrip().startswith(b"<"):
        return cut_off[0]
    # One byte in ten of compressed data is a control character.
    if binary <= 2 + len(start) // 40 or start.lstrip().startswith(b"<"):
        return Body(data)
    return Body(b"", ended=False, broken=True)
