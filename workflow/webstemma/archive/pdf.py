"""A PDF's text, taken by PDFium in a process of its own.

A small PDF can demand any amount of memory or time. The limits then end only that process, and
the job goes on with the next file.
"""

import atexit
import functools
import os
import pickle
import re
import resource
import signal
import subprocess
import sys
from contextlib import closing, suppress
from typing import Any, NamedTuple

from webstemma.core.paths import PACKAGE

MOST_PAGES = 2000
MOST_SECONDS = 60
MOST_MEMORY = 400 * 10**6
LEAST_CHARACTERS_A_PAGE = 10
"""A scan may still have a page number or a stamp as text."""
LONGEST_STAMP = 300
"""Lines that are on every page, and have no more letters than this, are a scanner's stamp."""


class Pdf(NamedTuple):
    outcome: str
    """`page`, `scanned_pdf`, `broken_pdf` or `too_large`."""
    text: str = ""
    """Its lines, with a form feed between pages."""
    title: str = ""
    lacks_pages: bool = False
    """Whether some pages could not be read."""


def read_pdf(data: bytes, largest: int) -> Pdf:
    """A PDF whose text has more than `largest` characters is `too_large`."""
    helper = _helper()
    assert helper.stdin and helper.stdout
    try:
        pickle.dump((data, largest), helper.stdin)
        helper.stdin.flush()
        return Pdf(*pickle.load(helper.stdout))
    except (EOFError, BrokenPipeError, pickle.UnpicklingError):
        _helper.cache_clear()
        _stop(helper)
        if helper.returncode > 0:  # The limits end it by a signal, which gives a negative code.
            raise OSError("PDFium cannot run. Install pypdfium2 again") from None
        return Pdf("too_large")


@functools.cache
def _helper() -> "subprocess.Popen[bytes]":
    path = os.pathsep.join(filter(None, (os.environ.get("PYTHONPATH"), str(PACKAGE.parent))))
    helper = subprocess.Popen(
        [sys.executable, "-P", __file__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": path},
    )
    atexit.register(_stop, helper)
    return helper


def _stop(helper: "subprocess.Popen[bytes]") -> None:
    with suppress(BrokenPipeError, ValueError):
        helper.communicate()
    helper.wait()


def _extract(data: bytes, largest: int) -> Pdf:
    import pypdfium2

    from webstemma.archive.layout.pdf_page import page_text

    pages, missing, unreadable = [], 0, 0
    try:
        with closing(pypdfium2.PdfDocument(data)) as document:
            if len(document) > MOST_PAGES:
                return Pdf("too_large")
            title = _title(document)
            for number in range(len(document)):
                try:
                    with closing(document[number]) as page:
                        text = page_text(page.get_textpage())
                except pypdfium2.PdfiumError:
                    missing += 1
                    continue
                unreadable += text is None
                pages.append(text or "")
                if (largest := largest - len(pages[-1])) < 0:
                    return Pdf("too_large")
    except pypdfium2.PdfiumError:
        return Pdf("broken_pdf")
    except MemoryError:
        return Pdf("too_large")
    if _own_letters(pages) < LEAST_CHARACTERS_A_PAGE * max(1, len(pages)):
        return Pdf("broken_pdf" if missing else "scanned_pdf")
    return Pdf("page", "\n\f".join(pages), title, missing + unreadable > 0)


def _title(document: Any) -> str:
    try:
        return str(document.get_metadata_value("Title")).strip()
    except UnicodeError:
        return ""


def _own_letters(pages: list[str]) -> int:
    """How many letters the pages have, apart from a stamp that is on all of them."""
    letters = [re.sub(r"[^\w\n]+|[\d_]+", "", page).split() for page in pages]
    stamp = set.intersection(*map(set, letters)) if len(pages) > 1 else set()
    if sum(map(len, stamp)) > LONGEST_STAMP:
        stamp = set()
    return sum(len(line) for page in letters for line in page if line not in stamp)


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEMORY, MOST_MEMORY))
    with suppress(EOFError):
        while True:
            request = pickle.load(sys.stdin.buffer)
            signal.setitimer(signal.ITIMER_PROF, MOST_SECONDS)
            pickle.dump(tuple(_extract(*request)), sys.stdout.buffer)
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
