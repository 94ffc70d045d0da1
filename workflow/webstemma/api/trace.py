"""Trace a page or a text."""

import shlex
from typing import Any

from webstemma.core.errors import UserError
from webstemma.core.output.masking import MASK, masked
from webstemma.core.output.sharing import Redactor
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
        found = page_trace(Tracer(study), url, everything)
        if MASK in url and (spellings := len({one["url"] for one in found["captures"]})) > 1:
            found["notes"].append(
                f"{spellings} URLs look like this once they are masked, and are traced together. "
                "To trace one alone, give it in full."
            )
    elif text is not None and url is None:
        from webstemma.api.text_trace import text_trace  # a page's trace needs no index

        found = text_trace(Tracer(study), masked(text, keep_length=True), everything)
    else:
        raise UserError("give either a page's URL or a text to trace")
    if (folder := study.results.parent).is_absolute():  # a note may quote a command to run
        found["notes"] = [note.replace(shlex.quote(str(folder)), "DIR") for note in found["notes"]]
    return Trace(Redactor(study.results)(found))
