"""HTTrack's log of a mirror, which has the URL, the status and the type of each file."""

import functools
import itertools
import os
import re
from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from webstemma.archive.headers import http_date

_LOGS = ("hts-cache/old.txt", "hts-cache/new.txt")
"""An update that was interrupted leaves the other files in the old log."""
_DATED = ("hts-log.txt", "hts-cache/doit.log")
LOG_FILES = (*_LOGS, *_DATED)
_LAUNCHED = re.compile(rb"(?:launched|automatically) on (\w{3}, \d+ \w{3} \d{4} [\d:]+)")
_DELAYED = re.compile(r"(.*)\.([0-9a-f]+)\.delayed")


class Entry(NamedTuple):
    url: str
    status: int
    mime: str


class Log:
    """The log of the project in a folder. It is empty if there is none."""

    def __init__(self, project: str) -> None:
        self._project = Path(project)
        self._entries: dict[str, Entry] = {}
        for log in _LOGS:
            self._entries |= self._read(self._project / log)

    def entry(self, name: str) -> Entry | None:
        """Look a file up by its path below the project."""
        return self._entries.get(_unescaped(name)) if self._entries else None

    @functools.cached_property
    def launched(self) -> datetime | None:
        """When the mirror was made, by the clock of the machine that made it."""
        for file in map(self._project.joinpath, _DATED):
            if file.is_file():
                with file.open("rb") as stream:
                    if found := _LAUNCHED.search(stream.read(1 << 14)):
                        return http_date(found[1])
        return None

    def _read(self, log: Path) -> dict[str, Entry]:
        if not log.is_file():
            return {}
        entries, errors = dict[str, Entry](), list[tuple[re.Match[str], Entry]]()
        names_in = functools.cache(self._names_in)
        for name, entry in self._rows(log, names_in):
            if not (delayed := _DELAYED.fullmatch(name)):
                entries[name] = entry
            elif entry.status >= 400:
                errors.append((delayed, entry))
        # An error page is logged under a provisional name, such as list.3681a.delayed. It is then
        # saved as list681a.html, with its query's hash, or as list681a-2.html if that is taken.
        for delayed, entry in errors:
            stem = delayed[1] + (delayed[2][-4:] if "?" in entry.url else "")
            suffix = ".txt" if entry.mime == "text/plain" else ".html"
            numbered = (f"{stem}-{number}{suffix}" for number in itertools.count(2))
            name = next(n for n in itertools.chain([stem + suffix], numbered) if n not in entries)
            entries[name] = entry
        return entries

    def _rows(self, log: Path, names_in: Callable[[str], set[str]]) -> Iterator[tuple[str, Entry]]:
        with log.open("rb") as stream:
            for line in stream:
                cells = os.fsdecode(line).split("\t")
                if len(cells) < 9 or not re.fullmatch(r"[2-5]\d\d", cells[3].strip()):
                    continue
                url = cells[7] if "://" in cells[7] else f"http://{cells[7]}"
                # The path starts where the project was when it was made, perhaps on Windows.
                parts = _unescaped(cells[8].replace("\\", "/")).split("/")
                for start in range(len(parts) - 1):
                    if parts[start] in names_in("") and self._has(parts[start:-1], names_in):
                        yield "/".join(parts[start:]), Entry(url, int(cells[3]), cells[5])
                        break

    def _has(self, folders: list[str], names_in: Callable[[str], set[str]]) -> bool:
        return len(folders) == 1 or folders[1] in names_in(folders[0])

    def _names_in(self, folder: str) -> set[str]:
        path = self._project / folder
        return {_unescaped(entry.name) for entry in path.iterdir()} if path.is_dir() else set()


def _unescaped(name: str) -> str:
    """The log and the files' names differ in which characters they escape."""
    return unquote(name, errors="surrogateescape")
