"""The content of one text, HTML or PDF file, read as a study reads a page."""

import re
from pathlib import Path

from webstemma.archive.content import HTML_START, HTML_TYPES, PDF_START, Record, set_body
from webstemma.archive.pdf import read_pdf
from webstemma.archive.sources import LARGEST_PAGE
from webstemma.archive.text import unwrapped
from webstemma.core.errors import UserError
from webstemma.core.text.charsets import decoded
from webstemma.core.text.spans import content
from webstemma.corpus.html.parsing import read_page
from webstemma.corpus.html.payload_rows import to_payloads

_MARKUP = {".html": HTML_TYPES[0], ".htm": HTML_TYPES[0], ".xhtml": HTML_TYPES[1]}
_PLAIN = (".txt", ".md")
_BINARY, _STRAY_CONTROLS = re.compile("[\0-\x08\x0e-\x1a]"), 4
_FAULTS = {
    "too_large": "is too large to be read as one document. Split it",
    "scanned_pdf": "is a PDF of pictures with no text. Run OCR on it first",
    "broken_pdf": "is a damaged or locked PDF. Save a copy from a PDF reader",
    "not_html": "is not text, HTML or PDF. Unpack it, or save it as one of those",
}


def _refusal(file: Path, outcome: str) -> UserError:
    return UserError(f"{file} {_FAULTS[outcome]}")


def _page_content(file: Path, data: bytes) -> str:
    record = Record(0, 0, mime=_MARKUP.get(file.suffix.lower(), HTML_TYPES[0]))
    if (outcome := set_body(record, data, LARGEST_PAGE)) != "page":
        raise _refusal(file, outcome)
    if (page := read_page(record.body or b"")).too_large:
        raise _refusal(file, "too_large")
    payloads = to_payloads([page])
    return str(content(payloads["text"], payloads["navigation"]).item())


def read_content(file: Path) -> str:
    """A page is without its menus. Plain text stays as it is, with its line ends."""
    with file.open("rb") as stream:
        data = stream.read(LARGEST_PAGE + 1)
        if PDF_START.match(data):
            outcome, text, _ = read_pdf(data + stream.read(), LARGEST_PAGE)
            if outcome != "page":
                raise _refusal(file, outcome)
            return "\n".join(unwrapped(text))
    if len(data) > LARGEST_PAGE:
        raise _refusal(file, "too_large")
    text, suffix = decoded(data), file.suffix.lower()
    if len(_BINARY.findall(text[:1024])) > _STRAY_CONTROLS or text.startswith("{\\rtf"):
        raise _refusal(file, "not_html")
    if suffix in _MARKUP or (suffix not in _PLAIN and HTML_START.match(text[:1024].encode())):
        return _page_content(file, data)
    return text
