"""Find a snapshot's files, and cut them into the batches that parse jobs take."""

import functools
import glob
import itertools
import math
import os
import re
import stat
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import xxhash

from webstemma.core.errors import UserError

LARGEST_PAGE = 20 * 10**6
"""Unless the config says otherwise."""
BATCH_BYTES = 96 * 10**6
"""About ten seconds of work, so that starting the job costs little."""
MOST_BATCHES = 256
"""Of one snapshot, roughly. Batches double in size to stay under it."""
LEAST_FILE_BYTES = 50_000
"""What opening a file counts for."""

HOST_FOLDER = re.compile(
    r"(?i)(?:(?:[\w-]+\.)+(?:[^\W\d_]{2,}|xn--[\w-]+)|\d+(?:\.\d+){3}|localhost)(?:[:_+]\d+)?"
)
ARCHIVE_NAME = re.compile(r"(?i)\.(?:w?arc|wacz|wet)(?:\.\w+){0,2}$")
TABLE_NAME = re.compile(r"(?i)\.(?:[ct]sv|jsonl?|ndjson|parquet)(?:\.(?:gz|zstd?|bz2|xz|zip))?$")

_STUDY_FOLDERS = ("results", ".snakemake", "config")


class Span(NamedTuple):
    """The records of a file that start in a range of bytes."""

    path: str
    start: int = 0
    end: int | None = None
    site: str | None = None
    """If the file is a saved page, the folder above it that is named after its host."""
    named: bool = False
    """Whether the config names this very file, which then must not be passed over."""


def find_files(patterns: Iterable[str], owner: str) -> list[str]:
    """The files that folders, paths and globs name, each once however it is spelled."""
    found: dict[tuple[int, int], str] = {}
    for pattern in patterns:
        path = Path(pattern).expanduser()
        matches = [path] if path.exists() else map(Path, glob.glob(str(path), recursive=True))  # noqa: PTH207
        try:
            files = [entry for match in matches for entry in _files_under(str(match))]
        except OSError as error:
            raise UserError(
                f"{owner}: cannot open {error.filename}: {error.strerror}. Repair or remove it"
            ) from None
        if not files:
            raise UserError(
                f"{owner}: '{pattern}' matches no file. "
                f"Check the path; it is relative to {Path.cwd()}"
            )
        for file, identity in files:
            found[identity] = min(file, found.get(identity, file))
    return sorted(found.values())


def _files_under(
    path: str, above: tuple[tuple[int, int], ...] = ()
) -> Iterator[tuple[str, tuple[int, int]]]:
    status = os.stat(path)  # noqa: PTH116 (pathlib would take three times as long)
    identity = (status.st_dev, status.st_ino)
    if stat.S_ISREG(status.st_mode):
        yield path, identity
    elif stat.S_ISDIR(status.st_mode) and identity not in above:  # a link may lead in a circle
        is_study = (Path(path) / ".snakemake").is_dir()
        for entry in list(os.scandir(path)):
            if not (is_study and entry.name in _STUDY_FOLDERS):
                yield from _files_under(entry.path.removeprefix("./"), (*above, identity))


def saved_sites(files: list[str], patterns: Sequence[str]) -> dict[str, str]:
    """For each saved page, its host's folder. That is one that a pattern names, or one below it."""
    named = [Path(re.sub(r"[^/]*[*?[].*", "", pattern)).expanduser() for pattern in patterns]
    named += [Path(pattern).expanduser() for pattern in patterns]  # a name may hold a bracket
    roots = {str(path.parent if path.is_file() else path) for path in named}
    below: dict[str, set[str]] = defaultdict(set)
    holders, candidates = set[str](), {}
    for file in files:
        parts = file.split("/")
        folders = ["/".join(parts[:end]) for end in range(1, len(parts))]
        start = 0 if "." in roots else next((at for at, f in enumerate(folders) if f in roots), 0)
        hosts = [at for at in range(start, len(folders)) if HOST_FOLDER.fullmatch(parts[at])]
        if ARCHIVE_NAME.search(file):
            holders.update(folders[at] for at in hosts)
        elif hosts:
            candidates[file] = [folders[at] for at in hosts]
            for at in hosts:
                below[folders[at]].add(parts[at + 1] + "/" * (at + 1 < len(folders)))

    @functools.cache
    def is_site(folder: str) -> bool:
        """Folders of archives, and of whole mirrors, are often named after a site, too."""
        names, own = below[folder], Path(folder).name.removeprefix("www.")
        if names & {"hts-log.txt", "hts-cache/", f"{own}/", f"www.{own}/"}:
            return False
        if all(name[-1] == "/" and HOST_FOLDER.fullmatch(name[:-1]) for name in names):
            return False
        return folder not in holders or "index.html" in names

    sites = {file: next(filter(is_site, folders), None) for file, folders in candidates.items()}
    return {file: site for file, site in sites.items() if site}


def plan_batches(
    files: list[str], batch_bytes: int = BATCH_BYTES, patterns: Sequence[str] = ()
) -> dict[str, list[Span]]:
    """Batches named after what they hold. Files added at the end leave the full ones alone.

    `patterns` are those that found the files.
    """
    sites = saved_sites(files, patterns) if patterns else {}
    named = {str(Path(pattern).expanduser()) for pattern in patterns}
    sizes = [max(Path(file).stat().st_size, LEAST_FILE_BYTES) for file in files]
    while sum(sizes) > batch_bytes * MOST_BATCHES:
        batch_bytes *= 2
    batches: list[list[Span]] = []
    room = 0
    for file, size in zip(files, sizes, strict=True):
        count = math.ceil(size / batch_bytes)
        edges = [size * piece // count for piece in range(count)]
        for start, end in itertools.zip_longest(edges, edges[1:]):
            if 2 * room < size / count:
                batches.append([])
                room = batch_bytes
            batches[-1].append(Span(file, start, end, sites.get(file), file in named))
            room -= size // count
    return {batch_name(spans): spans for spans in batches}


def plan_source(patterns: Sequence[str], owner: str) -> dict[str, list[Span]]:
    return plan_batches(find_files(patterns, owner), patterns=patterns)


def batch_name(spans: list[Span]) -> str:
    """Name a batch by its files alone, so that reading them anew replaces its old results."""
    places = [(span.path, span.start, span.end, span.site) for span in spans]
    return xxhash.xxh3_64_hexdigest(repr(places).encode())
