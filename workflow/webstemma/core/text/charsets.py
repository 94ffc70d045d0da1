"""The Encoding Standard's character sets, as Python names them."""

import codecs
from contextlib import suppress

from turbohtml.detect import detect

# These character sets have another name in Python than in the standard.
_CODECS = {
    "Shift_JIS": "cp932",
    "EUC-KR": "cp949",
    "Big5": "big5hkscs",
    "windows-874": "cp874",
    "ISO-8859-8-I": "iso8859-8",
    "x-mac-cyrillic": "mac-cyrillic",
    "x-user-defined": "ascii",
}


def codec_name(charset: str) -> str:
    return codecs.lookup(_CODECS.get(charset, charset)).name


def stray_share(data: bytes) -> float:
    """Return the share of the non-ASCII characters that are invalid if the data are read as
    UTF-8."""
    text = data.decode(errors="replace")
    return text.count("\ufffd") / max(1, len(text) - len(text.encode("ascii", "ignore")))


def detected_codec(start: bytes) -> str:
    """Guess a text's codec.

    UTF-8 is preferred, so that a few stray bytes cannot garble the rest.
    """
    if stray_share(start) <= 0.5:
        return "utf-8"
    return codec_name(detect(start).encoding or "utf-8")


def decoded(data: bytes, label: str | None = None) -> str:
    """Decode by the byte order mark, else by a label that the standard knows, else by detection."""
    if label and not data.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        with suppress(LookupError):
            return data.decode(f"whatwg-{label}", "replace")  # turbohtml registers these
    return data.decode(detected_codec(data[: 1 << 20]), "replace").removeprefix("\ufeff")
