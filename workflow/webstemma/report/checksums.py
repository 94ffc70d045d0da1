"""The SHA-256 of every input, in the form that `sha256sum --check` reads."""

from webstemma.archive.sources import Span
from webstemma.core.storage.files import write_whole
from webstemma.core.storage.store import Study

CHECKSUMS = "inputs.sha256"


def write_checksums(study: Study, spans: list[Span]) -> None:
    files = [span.path for span in spans]
    sums = study.checksums.of((file, 0, None) for file in files)
    lines = (_line(digest, file) for (_, digest), file in zip(sums, files, strict=True))
    write_whole(study.results / CHECKSUMS, "".join(lines))


def _line(digest: str, file: str) -> str:
    escaped = file.replace("\\", "\\\\").replace("\n", "\\n")
    return "\\" * (escaped != file) + f"{digest}  {escaped}\n"
