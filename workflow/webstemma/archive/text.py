"""Tell text from other data, and write it as HTML, so that one parse serves every document."""

import html
import re

from webstemma.archive.layout.running_text import RunningText
from webstemma.archive.layout.wrapping import unwrapped

_SAMPLE = 4096
_CONTROLS = re.compile("[\0-\x08\x0e-\x1f]")
# The MIME Sniffing standard's binary bytes, but for the zero, which UTF-16 is full of.
_BINARY_BYTES = bytes([*range(1, 9), 0x0B, *range(0x0E, 0x1B), *range(0x1C, 0x20)])
_NO_CHARACTER = re.compile("[\0-\x07\x0e-\x1a\ufffd]")
_OTHER_FORMAT = re.compile(
    r"\s*(?:%PDF-\d|%!PS|\{\\rtf|#EXTM3U|begin [0-7]{3} \S+\r?\nM|data:\w+/[\w.+-]+;base64,"
    r"|-----BEGIN (?!PGP SIGNED MESSAGE|PRIVACY-ENHANCED MESSAGE)[A-Z ]+-----)"
)
_ENCODED = re.compile("[A-Za-z0-9+/]{32,}")
_STRAY_CONTROLS = 4


def is_binary(body: bytes, charset: str | None = None) -> bool:
    """Whether these bytes, which were called HTML or text, are neither."""
    start = body[:_SAMPLE]
    is_markup = start.lstrip(b"\xef\xbb\xbf\0 \t\r\n").startswith(b"<")
    if is_markup or start.startswith((b"\xff\xfe", b"\xfe\xff")) or "16" in (charset or ""):
        return False
    controls = len(start) - len(start.translate(None, _BINARY_BYTES))
    controls += start.strip(b"\0").count(b"\0\0")
    return controls > max(_STRAY_CONTROLS, len(start) // 25)


def is_text(text: str) -> bool:
    """False for a binary file that was decoded as text, for base64, and for formats such as RTF."""
    start = text[:_SAMPLE]
    if len(_NO_CHARACTER.findall(start)) > max(_STRAY_CONTROLS, len(start) // 4):
        return False
    if _OTHER_FORMAT.match(start) or is_binary(start.encode(errors="replace")):
        return False
    sample = start + text[len(text) // 2 :][:_SAMPLE]
    encoded = (run for run in _ENCODED.findall(sample) if not (run.isalpha() or run.isdigit()))
    return sum(map(len, encoded)) <= 0.9 * len(sample)


def paragraphs_of(text: str) -> list[str]:
    """The paragraphs of a plain text or a PDF, without the traces of its pages and lines."""
    return unwrapped(RunningText(text).text)


def as_html(paragraphs: list[str], title: str | None = None) -> bytes:
    """A page in UTF-8 that shows these paragraphs."""
    body = "".join(f"<p>{html.escape(paragraph, quote=False)}" for paragraph in paragraphs)
    return title_element(title) + _CONTROLS.sub("", body).encode(errors="replace")


def title_element(title: str | None) -> bytes:
    return f"<title>{html.escape(title)}</title>".encode(errors="replace") if title else b""
