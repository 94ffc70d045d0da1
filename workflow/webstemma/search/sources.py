"""Find each log's files before any job starts."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from webstemma.archive.sources import find_files
from webstemma.collect.snapshots import Snapshot
from webstemma.core.errors import UserError
from webstemma.search.settings import DEMO_LOG, QueryLog


class LogFiles(NamedTuple):
    log: list[str]
    results: list[str]


def _tables(patterns: Iterable[str], owner: str) -> list[str]:
    """List the matching files, without strays such as .DS_Store or a spreadsheet's lock file."""
    found = find_files(patterns, owner)
    stray = (".", "~$", "_SUCCESS", "Thumbs.db", "desktop.ini")
    files = [file for file in found if not Path(file).name.startswith(stray)]
    if found and not files:
        raise UserError(f"{owner} matches only hidden files, such as {found[0]}. Check the path")
    return files


def log_files(
    snapshots: dict[str, Snapshot], logs: dict[str, QueryLog], prefix: str = ""
) -> dict[str, LogFiles]:
    """Return the files of each snapshot that has a log, oldest first.

    `prefix` is put before the path of the demo's log, which starts with `results/`.
    """
    found = {}
    for name, snapshot in snapshots.items():
        if log := logs.get(name):
            files = _tables(log.files, f"query_logs.{name}")
            found[name] = LogFiles(
                [prefix + DEMO_LOG.format(number=snapshot.demo)] if log.demo else files,
                _tables(log.results, f"query_logs.{name}.results"),
            )
    return found
