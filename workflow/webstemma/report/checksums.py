"""The SHA-256 of every input, in the form that `sha256sum --check` reads."""

import os
from collections.abc import Iterable

from webstemma.archive.sources import Span, source_name
from webstemma.core.output.sharing import Redactor
from webstemma.core.storage.files import write_whole
from webstemma.core.storage.store import Study

CHECKSUMS = "inputs.sha256"
"""Part of the report, so it names no file by an absolute path."""
LOCAL_CHECKSUMS = "work/inputs.sha256"
"""The same with the real paths, for checking inputs that lie outside the study."""


def write_checksums(study: Study, spans: list[Span]) -> None:
    files, redact = [span.path for span in spans], Redactor(study.results)
    digests = [digest for _, digest in study.checksums.of((file, 0, None) for file in files)]
    write_whole(
        study.results / CHECKSUMS, _lines(digests, redact([*map(source_name, files)], "file"))
    )
    write_whole(study.results / LOCAL_CHECKSUMS, os.fsencode(_lines(digests, files)))


def _lines(digests: list[str], files: Iterable[str]) -> str:
    return "".join(_line(digest, file) for digest, file in zip(digests, files, strict=True))


def _line(digest: str, file: str) -> str:
    """As sha256sum does, start with a backslash if the name has escapes."""
    escaped = file.replace("\\", "\\\\").replace("\n", "\\n")
    return "\\" * (escaped != file) + f"{digest}  {escaped}\n"
