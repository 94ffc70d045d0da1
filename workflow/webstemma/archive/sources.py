"""Find a snapshot's files, and cut them into the batches that parse jobs take."""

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

from webstemma.archive.saved.folders import ARCHIVE_NAME, TABLE_NAME, folder_date, saved_sites
from webstemma.core.errors import UserError

LARGEST_PAGE = 20 * 10**6
"""The most bytes that a page may have, unless the config says otherwise."""
BATCH_BYTES = 96 * 10**6
"""A batch of this size is about ten seconds of work, so starting its job costs little."""
SMALLEST_BATCH_BYTES = 6 * 10**6
MOST_BATCHES = 256
"""A snapshot has roughly this many batches at most. They double in size to stay under it."""
LEAST_FILE_BYTES = 50_000
"""Opening a file takes about as long as reading so many bytes, so a small one counts as these."""

_STUDY_FOLDERS = ("results", ".snakemake", "config")
_SINGLE_PAGE = re.compile(r"(?i)\.(?:[xm]?html?|mht)$")

_Inode = tuple[int, int]


class Span(NamedTuple):
    """The records of a file that start in a range of bytes."""

    path: str
    start: int = 0
    end: int | None = None
    site: str | None = None
    """If the file was saved from a site, the folder above it that is named after the host."""
    named: bool = False
    """Whether the config names this very file, which then must not be passed over."""
    saved_at: int | None = None
    """For a saved page that does not note its own time, the estimate, in seconds since 1970."""
    site_digest: str | None = None
    """For a saved page, a hash of the URLs and statuses of its site's files.

    Those come from other files too, such as HTTrack's log, and the page's links depend on them.
    """
    doubtful_extension: bool = False
    """Whether this is a saved page whose .html may have been added by `wget -E`."""

    @property
    def is_saved(self) -> bool:
        """Whether the file was saved from a site, and so may be one of very many."""
        return bool(self.site or self.site_digest)


def source_name(path: str) -> str:
    """Write a path for tables and messages, with `\\xe9` for each byte that is not UTF-8."""
    return os.fsencode(path).decode(errors="backslashreplace")


def source_path(name: str) -> str:
    """Undo `source_name`."""
    if os.path.lexists(name):
        return name
    return re.sub(r"\\x([89a-f][0-9a-f])", lambda byte: os.fsdecode(bytes.fromhex(byte[1])), name)


def find_files(patterns: Iterable[str], owner: str) -> list[str]:
    """List the files that folders, paths and globs name, each once however many paths it has."""
    return sorted(paths[0] for paths in _paths_by_file(patterns, owner))


def find_sources(
    patterns: Sequence[str], owner: str, snapshot: str = "", cache: Path | None = None
) -> list[Span]:
    """Return a whole span for each archive, table and saved page. `snapshot` may name a period.

    `cache` is a file in which to remember what the saved pages say about themselves.
    """
    files = _paths_by_file(patterns, owner)
    sites = saved_sites(itertools.chain(*files), patterns)
    named = {str(Path(pattern).expanduser()) for pattern in patterns}
    spans = [
        Span(path, site=sites.get(path), named=not named.isdisjoint(paths))
        for paths in files
        for path in _distinct_sources(paths, sites)
    ]
    if pages := {span.path: span.site for span in spans if span.site or _may_be_page(span.path)}:
        from webstemma.archive.saved.plan import page_facts  # It takes a while to import.

        try:
            facts = page_facts(pages, snapshot, cache)
        except OSError as error:
            raise _unreadable(owner, error) from None
        spans = [s._replace(**facts[s.path]._asdict()) if s.path in facts else s for s in spans]
    return sorted(spans)


def _may_be_page(path: str) -> bool:
    return not (ARCHIVE_NAME.search(path) or TABLE_NAME.search(path))


def _paths_by_file(patterns: Iterable[str], owner: str) -> list[list[str]]:
    """Group the paths that lead to the same file. Those without a symbolic link come first."""
    found = defaultdict[_Inode, set[str]](set)
    for pattern in patterns:
        path = Path(pattern).expanduser()
        matches = [path] if path.exists() else map(Path, glob.glob(str(path), recursive=True))  # noqa: PTH207
        try:
            files = [entry for match in matches for entry in _files_under(str(match))]
        except OSError as error:
            raise _unreadable(owner, error) from None
        if not files:
            raise UserError(
                f"{owner}: '{pattern}' matches no file. "
                f"Check the path; it is relative to {Path.cwd()}"
            )
        for file, inode in files:
            found[inode].add(file)
    return [
        sorted(paths, key=_by_links) if len(paths) > 1 else [*paths] for paths in found.values()
    ]


def _by_links(path: str) -> tuple[int, str]:
    return sum(map(Path.is_symlink, (Path(path), *Path(path).parents))), path


def _unreadable(owner: str, error: OSError) -> UserError:
    return UserError(
        f"{owner}: cannot open {error.filename}: {error.strerror}. Repair or remove it"
    )


def _files_under(path: str, above: tuple[_Inode, ...] = ()) -> Iterator[tuple[str, _Inode]]:
    status = os.stat(path)  # noqa: PTH116 (pathlib would take three times as long)
    inode = (status.st_dev, status.st_ino)
    if stat.S_ISREG(status.st_mode):
        yield path, inode
    elif stat.S_ISDIR(status.st_mode) and inode not in above:  # A link may lead in a circle.
        is_study = (Path(path) / ".snakemake").is_dir()
        for entry in list(os.scandir(path)):
            if not (is_study and entry.name in _STUDY_FOLDERS):
                yield from _files_under(entry.path.removeprefix("./"), (*above, inode))


def _distinct_sources(paths: list[str], sites: dict[str, str]) -> list[str]:
    """Choose which paths of one file to read.

    An archive is read once. A saved page's path is its URL and its date, so it is read under each
    path, except one that only leads to the same mirror by a link such as `latest`.
    """
    if len(paths) == 1:
        return paths
    kept, dates = [], defaultdict[object, set[object]](set)
    for path in paths:
        place: object = None
        if site := sites.get(path):
            place = (os.path.realpath(site), path[site.rfind("/") + 1 :])
        elif _SINGLE_PAGE.search(path):
            place = os.path.realpath(path)
        date = folder_date(site or path) if place else None
        if place not in dates or (date and date not in dates[place]):
            kept.append(path)
        dates[place].add(date)
    return kept


def plan_batches(files: list[Span], batch_bytes: int = BATCH_BYTES) -> dict[str, list[Span]]:
    """Cut whole files into named batches. Files added at the end leave the full batches alone."""
    sizes = [max(Path(file.path).stat().st_size, LEAST_FILE_BYTES) for file in files]
    while sum(sizes) > batch_bytes * MOST_BATCHES:
        batch_bytes *= 2
    # Even a small snapshot gets two batches, since the next one's parse has to wait for it.
    while 2 * sum(sizes) < 3 * batch_bytes and batch_bytes > SMALLEST_BATCH_BYTES:
        batch_bytes //= 2
    batches: list[list[Span]] = []
    room = 0
    for file, size in zip(files, sizes, strict=True):
        count = math.ceil(size / batch_bytes)
        edges = [size * piece // count for piece in range(count)]
        for start, end in itertools.zip_longest(edges, edges[1:]):
            if 2 * room < size / count:
                batches.append([])
                room = batch_bytes
            batches[-1].append(file._replace(start=start, end=end))
            room -= size // count
    return {batch_name(spans): spans for spans in batches}


def plan_source(patterns: Sequence[str], owner: str, snapshot: str = "") -> dict[str, list[Span]]:
    return plan_batches(find_sources(patterns, owner, snapshot))


def batch_name(spans: list[Span]) -> str:
    """Name a batch by its files alone, so that reading them anew replaces its old results."""
    places = [(span.path, span.start, span.end, span.site) for span in spans]
    return xxhash.xxh3_64_hexdigest(repr(places).encode())
