"""Open a file as bytes or as text, whichever way it is compressed."""

import bz2
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

import pyarrow as pa

from webstemma.core.errors import UserError
from webstemma.core.text.charsets import detected_codec

SAMPLED_BYTES = 1 << 20
"""How much of a file's start is looked at to tell its character set and its layout."""

_DAMAGE = (OSError, EOFError, pa.ArrowException, lzma.LZMAError, zlib.error, zipfile.BadZipFile)


@contextmanager
def open_bytes(file: Path) -> Iterator[IO[bytes]]:
    """Unpack gzip, zstd, bzip2 and xz, going by the first bytes, and a `.zip` with one member."""
    try:
        with file.open("rb") as raw:
            yield _unpacked(raw)
    except _DAMAGE as error:
        if cause := getattr(error, "strerror", None):
            raise UserError(f"{file} cannot be read: {cause}. Check the path") from None
        raise UserError(f"{file} is cut off or damaged. Copy it again") from None


def _unpacked(raw: io.BufferedReader) -> IO[bytes]:
    start = raw.peek(10)
    if codec := {b"\x1f\x8b": "gzip", b"\x28\xb5": "zstd"}.get(start[:2]):
        return cast("IO[bytes]", pa.input_stream(raw, compression=codec))
    if re.match(rb"BZh\d1AY&SY", start):
        return bz2.BZ2File(raw)
    if start.startswith(b"\xfd7zXZ\0"):
        return lzma.LZMAFile(raw)
    if start.startswith(b"PK\3\4") and str(raw.name).lower().endswith(".zip"):
        if zipfile.is_zipfile(raw):
            package = zipfile.ZipFile(raw)
            members = [m for m in package.infolist() if not re.search("^__MACOSX/|/$", m.filename)]
            if len(members) == 1:
                try:
                    return package.open(members[0])
                except RuntimeError:
                    raise UserError(f"{raw.name} is locked or packed unusually. Unzip it") from None
        raw.seek(0)
    return raw


@contextmanager
def open_text(file: Path) -> Iterator[IO[str]]:
    with open_bytes(file) as stream:
        codec = detected_codec(stream.read(SAMPLED_BYTES))
    with open_bytes(file) as stream:
        yield io.TextIOWrapper(stream, codec, "replace")
