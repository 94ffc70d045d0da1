"""Trace a page or a text."""

from typing import Any

from webstemma.core.errors import UserError
from webstemma.core.storage.store import Study
from webstemma.provenance.trace.records import page_trace
from webstemma.provenance.trace.relatives import Tracer
from webstemma.provenance.trace.terminal import Printer


class Trace(dict[str, Any]):
    """The records of `webstemma trace --format json`. `print` shows them as the command does."""

    def __str__(self) -> str:
        return Printer(everything=False, width=100)(self)


def trace(study: Study, url: str | None, text: str | None, everything: bool = True) -> Trace:
    if url is not None and text is None:
        return Trace(page_trace(Tracer(study), url, everything))
    if text is not None and url is None:
        # This is imported here, because tracing a page needs no index.
        from webstemma.api.text_trace import text_trace

        return Trace(text_trace(Tracer(study), text, everything))
    raise UserError("give either a page's URL or a text to trace")
