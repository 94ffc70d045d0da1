"""Tell the files of an earlier `webstemma surface` run from other people's, by their content."""

import csv
import hashlib
import re
import zlib
from pathlib import Path

from webstemma.archive.writer import record_id
from webstemma.collect.journal import ARCHIVE, LOOKUPS
from webstemma.core.storage.files import refuse_foreign, write_whole
from webstemma.forms.schemas import SURFACED_FORMS, TRIED_TEMPLATES

_FIGURES = ("figures/surfaced_urls.pdf", "figures/surfaced_urls.png")
_CHECKSUMS = "figures/.surfaced_urls.sha256"


def check_folder(folder: Path) -> None:
    def is_our_table(file: Path) -> bool:
        columns = SURFACED_FORMS if file.stem == "forms" else TRIED_TEMPLATES
        return next(csv.reader(_lines(file)), None) == list(columns)

    def is_our_list(file: Path) -> bool:
        urls, forms = _lines(file), csv.DictReader(_lines(folder / "forms.csv"))
        listed = sum(int(form["urls"] or 0) for form in forms)
        return len(urls) == listed and all(re.fullmatch(r"https?://\S+", url) for url in urls)

    def is_our_figure(file: Path) -> bool:
        return _checksum_line(file) in _lines(folder / _CHECKSUMS)

    for names, is_ours in (
        ((ARCHIVE, LOOKUPS), _is_our_archive),
        (("forms.csv", "templates.csv"), is_our_table),
        (("urls.txt",), is_our_list),
        (_FIGURES, is_our_figure),
    ):
        for name in names:
            refuse_foreign(folder / name, is_ours)


def record_figures(folder: Path) -> None:
    """Keep the figures' checksums beside them, since nothing in a picture says who drew it."""
    lines = (f"{_checksum_line(folder / name)}\n" for name in _FIGURES)
    write_whole(folder / _CHECKSUMS, "".join(lines))


def _checksum_line(file: Path) -> str:
    return f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}"


def _lines(file: Path) -> list[str]:
    return file.read_text(encoding="utf-8").splitlines() if file.exists() else []


def _is_our_archive(file: Path) -> bool:
    """Recognise our WARC by its first record's id, which we derive from the date and the URL."""
    with file.open("rb") as stream:
        start = stream.read(1 << 16)
    try:
        head = zlib.decompressobj(wbits=31).decompress(start, 1 << 16).partition(b"\r\n\r\n")[0]
    except zlib.error:
        return False
    fields = dict(re.findall(r"WARC-([\w-]+): ([^\r]*)", head.decode()))
    ours = record_id(fields.get("Date", ""), fields.get("Target-URI", ""))
    return not start or fields.get("Record-ID") == ours
