"""What made each result: one JSON file a job, under results/fingerprints."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypedDict

import xxhash

from webstemma.core.storage.files import files_of, write_whole

Source = tuple[str, int, int | None]
"""A file from outside the workflow, and the range of its bytes that a job reads."""

Stamp = tuple[int, int, str]
"""The size of a result's file, its modification time, and a hash of its content."""

_BLOCK, _THREADS = 1 << 20, 4


class Call(TypedDict):
    """All that a job's results depend on, except the content of the files that it reads."""

    function: str
    arguments: dict[str, Any]
    """Of a section of settings, only those that differ from their defaults."""
    code: str
    libraries: dict[str, str]
    results: str
    reads: list[str]
    writes: list[str]
    sources: list[Source]


class Fingerprint(TypedDict):
    call: Call
    sha256: list[tuple[str, str]]
    """For each of the sources, its state on disk and its checksum."""
    files: dict[str, Stamp]
    """What the job wrote, which is all that is moved when it is out of date."""


def fingerprint_file(results: str, log: str) -> Path:
    return Path(
        results, "fingerprints", Path(log).relative_to(results, "logs").with_suffix(".json")
    )


def read_fingerprint(file: Path) -> Fingerprint | None:
    with suppress(FileNotFoundError, ValueError):
        found: Fingerprint = json.loads(file.read_bytes())
        return found
    return None


def state(path: str, links: bool = True) -> str:
    """Return a text that changes with any write, and when another file is moved into place."""
    status = os.stat(path, follow_symlinks=links)  # noqa: PTH116 (three times as fast)
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"


def _stamp(path: str) -> Stamp:
    status = os.lstat(path)
    return status.st_size, status.st_mtime_ns, _content_hash(Path(path))


def _content_hash(file: Path) -> str:
    if file.is_symlink():
        return str(file.readlink())
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, xxhash.xxh3_64).hexdigest()


def is_intact(path: str | Path, stamp: Stamp) -> bool:
    """Whether a file is as its job wrote it. It is read only if its time has changed."""
    size, time, content = stamp
    with suppress(FileNotFoundError):
        status = os.lstat(path)
        return status.st_size == size and (
            status.st_mtime_ns == time or _content_hash(Path(path)) == content
        )
    return False


class Checksums:
    """The SHA-256 of sources. A file is read again only if its state on disk has changed."""

    def __init__(self, results: Path) -> None:
        self.file = results / "work" / "sha256.json"
        self.known: dict[str, tuple[str, str]] = {}
        with suppress(FileNotFoundError, ValueError):
            self.known = json.loads(self.file.read_bytes())

    def of(self, sources: Iterable[Source]) -> list[tuple[str, str]]:
        with ThreadPoolExecutor(_THREADS) as pool:
            return list(pool.map(self._checksum, sources))

    def learn(self, source: Source, checksum: tuple[str, str]) -> None:
        self.known[_key(source)] = checksum

    def save(self) -> None:
        write_whole(self.file, json.dumps(self.known))

    def _checksum(self, source: Source) -> tuple[str, str]:
        path, start, end = source
        now = state(path)
        if (known := self.known.get(_key(source))) and known[0] == now:
            return known
        digest = hashlib.sha256()
        with Path(path).open("rb") as file:
            file.seek(start)
            while block := file.read(_BLOCK if end is None else min(_BLOCK, end - file.tell())):
                digest.update(block)
        self.known[_key(source)] = now, digest.hexdigest()
        return now, digest.hexdigest()


def _key(source: Source) -> str:
    return "{} {} {}".format(*source)


@contextmanager
def fingerprinted(call: Call, file: Path, checksums: Checksums) -> Iterator[None]:
    """Checksums are taken first, so that the next run notices a source changed meanwhile."""

    def written() -> set[tuple[str, str]]:
        names = (name for path in call["writes"] for name in files_of(path))
        return {(name, state(name, links=False)) for name in names}

    earlier = read_fingerprint(file)
    file.unlink(missing_ok=True)
    for name in earlier["files"] if earlier else ():
        Path(name).unlink(missing_ok=True)
    sums, before = checksums.of(call["sources"]), written()
    yield
    files = sorted(name for name, _ in written() - before)
    fingerprint = Fingerprint(call=call, sha256=sums, files={name: _stamp(name) for name in files})
    write_whole(file, json.dumps(fingerprint, indent=1))
