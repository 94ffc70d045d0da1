"""One ZIP file to send: the report, and every file that it links to."""

import os
import zipfile
from collections.abc import Iterator
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

from webstemma.core.storage.store import Study

BUNDLE = "report.zip"


class _Links(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.paths: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        address = urlsplit(dict(attrs).get("href") or "")
        if tag == "a" and address.path and not address.scheme:
            self.paths.append(unquote(address.path))


def _linked(page: Path, seen: set[Path]) -> Iterator[Path]:
    """Yield the page and every file that can be reached from it by relative links."""
    seen.add(page)
    yield page
    if page.suffix == ".html":
        (links := _Links()).feed(page.read_text(encoding="utf-8"))
        for path in links.paths:
            if (target := Path(os.path.normpath(page.parent / path))) not in seen:
                yield from _linked(target, seen)


def write_bundle(study: Study) -> None:
    with study.scratch() as scratch:
        with zipfile.ZipFile(scratch / BUNDLE, "w", zipfile.ZIP_DEFLATED) as bundle:
            for file in sorted(_linked(study.results / "report" / "index.html", set())):
                bundle.write(file, file.relative_to(study.results))
        (scratch / BUNDLE).replace(study.results / BUNDLE)
