"""The content of one text, HTML or PDF file, read as a study reads a page."""

from pathlib import Path

from webstemma.archive.content import HTML_START, HTML_TYPES, PDF_START, Record, set_body
from webstemma.archive.pdf import read_pdf
from webstemma.archive.sources import LARGEST_PAGE
from webstemma.archive.text import is_binary, is_text, paragraphs_of
from webstemma.core.errors import UserError
from webstemma.core.text.charsets import decoded
from webstemma.core.text.spans import content
from webstemma.corpus.html.parsing import read_page
from webstemma.corpus.html.payload_rows import to_payloads

_MARKUP = {".html": HTML_TYPES[0], ".htm": HTML_TYPES[0], ".xhtml": HTML_TYPES[1]}
_PLAIN = (".txt", ".md")
_FAULTS = {
    "too_large": "is too large to be read as one document. Split it",
    "scanned_pdf": "is a PDF with no text that can be read, such as a scan. Run OCR on it first",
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
    """An HTML page's text without navigation, a PDF's paragraphs, or a plain text unchanged."""
    with file.open("rb") as stream:
        data = stream.read(LARGEST_PAGE + 1)
        if PDF_START.match(data):
            outcome, text, *_ = read_pdf(data + stream.read(), LARGEST_PAGE)
            if outcome != "page":
                raise _refusal(file, outcome)
            return "\n".join(paragraphs_of(text))
    if len(data) > LARGEST_PAGE:
        raise _refusal(file, "too_large")
    text, suffix = decoded(data), file.suffix.lower()
    if is_binary(data) or not is_text(text):
        raise _refusal(file, "not_html")
    if suffix in _MARKUP or (suffix not in _PLAIN and HTML_START.match(text[:1024].encode())):
        return _page_content(file, data)
    return text
