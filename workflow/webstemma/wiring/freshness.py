"""Which results still match their fingerprints, and the removal of those that do not."""

import functools
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from webstemma.core.jobs.fingerprints import (
    Call,
    Checksums,
    Fingerprint,
    files_of,
    read_fingerprint,
)
from webstemma.core.schemas import PART_FILES

_DIRECTORY_TIME = ".snakemake_timestamp"
"""Snakemake goes by this file's time, in place of its folder's."""


@dataclass(eq=False)
class Job:
    call: Call
    file: Path
    """Where its fingerprint is kept."""
    told: frozenset[str] = frozenset()
    """Those of its inputs that Snakemake knows of."""
    redo: bool = False
    extends: bool = False

    @cached_property
    def fingerprint(self) -> Fingerprint | None:
        return read_fingerprint(self.file)

    @cached_property
    def present(self) -> list[str]:
        return [file for path in self.call["writes"] for file in files_of(path)]

    @cached_property
    def own(self) -> list[str]:
        """The files on disk that it made. Without a fingerprint, their names have to tell."""
        known = {*self.call["writes"], *(self.fingerprint["files"] if self.fingerprint else ())}
        work = f"{self.call['results']}/work/"
        return [
            file
            for file in self.present
            if file in known or file.startswith(work) or _is_part_file(Path(file))
        ]

    @property
    def has_lost_files(self) -> bool:
        """From a folder that is still there, so that Snakemake cannot tell."""
        lost = set(self.fingerprint["files"] if self.fingerprint else ()) - set(self.present)
        folders = tuple(f"{path}/" for path in self.call["writes"] if Path(path).is_dir())
        return any(file.startswith(folders) for file in lost)


class Freshness:
    """The state of all jobs behind some targets. `producer` gives the job that makes a path."""

    def __init__(
        self, targets: list[str], producer: Callable[[str], Job | None], checksums: Checksums
    ) -> None:
        self.upstream: dict[Job, list[Job]] = {}
        """Each job's suppliers. A job comes after them."""

        def visit(paths: Iterable[str]) -> list[Job]:
            jobs = list(dict.fromkeys(filter(None, map(producer, paths))))
            for job in jobs:
                if job not in self.upstream:
                    self.upstream[job] = visit(job.call["reads"])
            return jobs

        visit(targets)
        matching = [job for job in self.upstream if _has_same_call(job)]
        changed = _changed_sources(matching, checksums)
        self.stale = set(self.upstream) - set(matching)
        for job in matching:
            if changed.intersection(path for path, *_ in job.call["sources"]):
                self.stale.add(job)
        self._spread()
        while lost := set(filter(None, map(producer, self._missed(targets)))) - self.stale:
            self.stale |= lost
            self._spread()
        self.stale.update(job for job in matching if job.has_lost_files)

    def _spread(self) -> None:
        for job, suppliers in self.upstream.items():
            if not self.stale.isdisjoint(suppliers):
                self.stale.add(job)

    def _missed(self, targets: Iterable[str]) -> set[str]:
        """What is gone and will be read, although Snakemake does not know that."""
        wanted, untold, exists = set(targets), set[str](), functools.cache(os.path.lexists)
        for job in reversed(self.upstream):
            if job in self.stale or not all(map(exists, wanted.intersection(job.call["writes"]))):
                wanted.update(job.call["reads"])
                untold.update(set(job.call["reads"]) - job.told)
        return {path for path in untold if not exists(path)}

    def settle_times(self) -> None:
        """Copying a study shuffles its times, so date no sound result before its inputs."""
        newest: dict[Job, int] = {}
        for job, suppliers in self.upstream.items():
            if job not in self.stale:
                sources = _times(path for path, *_ in job.call["sources"])
                times = [*sources.values(), *(newest.get(other, 0) for other in suppliers)]
                inputs, outputs = max(times, default=0), _times(job.call["writes"], links=False)
                for path in (path for path, time in outputs.items() if time < inputs):
                    with suppress(OSError):  # a study that may only be read
                        os.utime(path, ns=(inputs, inputs), follow_symlinks=False)
                newest[job] = max([inputs, *outputs.values()])

    def remove_outdated(self, results: Iterable[str], exhibits: Iterable[str]) -> None:
        """Also what the config no longer asks for, be it of `exhibits` or an unrecorded part."""
        doomed = [file for job in self.stale for file in job.own]
        records = [job.file for job in self.stale]
        wanted = {path for job in self.upstream for path in job.call["writes"]}
        current = {job.file for job in self.upstream}
        for file in {f for root in results for f in Path(root, "fingerprints").rglob("*.json")}:
            if file not in current and (found := read_fingerprint(file)):
                call = found["call"]
                # A parse is costly and out of sight, so it is kept in case its snapshot returns.
                # Not one that points into another, which may change in the meantime.
                is_kept = "batch" in call["arguments"] and not call["arguments"].get("earlier")
                if call["results"] in results and not is_kept:
                    doomed += found["files"]
                    records.append(file)
        for table in {Path(path).parent for path in wanted if Path(path).match("data/*/*")}:
            parts = (part for part in table.glob("*") if str(part) not in wanted)
            doomed += [str(file) for part in parts for file in part.glob(PART_FILES)]
        doomed += (file for file in exhibits if file not in wanted)
        kept = {file for job in self.upstream if job not in self.stale for file in job.present}
        removed = [file for file in map(Path, set(doomed) - kept) if os.path.lexists(file)]
        for file in (*removed, *filter(Path.exists, records)):
            file.unlink()
        for folder in {file.parent for file in removed}:
            with suppress(OSError):  # it still holds the user's files
                (folder / _DIRECTORY_TIME).unlink(missing_ok=True)
                os.removedirs(folder)


def _is_part_file(file: Path) -> bool:
    return file.name == _DIRECTORY_TIME or file.match(PART_FILES)


def _has_same_call(job: Job) -> bool:
    recorded = job.fingerprint and job.fingerprint["call"]
    return not job.redo and recorded == job.call


def _changed_sources(jobs: list[Job], checksums: Checksums) -> set[str]:
    """A record may reach past its job's range, so a change anywhere in a file counts for all."""
    recorded = [
        (source, checksum)
        for job in jobs
        if job.fingerprint
        for source, checksum in zip(job.call["sources"], job.fingerprint["sha256"], strict=True)
    ]
    changed = {path for (path, *_), _ in recorded if not Path(path).is_file()}
    for source, checksum in recorded:
        if source[0] not in changed:
            checksums.learn(source, checksum)
            if Path(source[0]).stat().st_size != int(checksum[0].split()[0]):
                changed.add(source[0])
    doubtful = [(source, checksum) for source, checksum in recorded if source[0] not in changed]
    found = checksums.of(source for source, _ in doubtful)
    pairs = zip(doubtful, found, strict=True)
    return changed | {source[0] for (source, then), now in pairs if then[1] != now[1]}


def _times(paths: Iterable[str], links: bool = True) -> dict[Path, int]:
    """Of the paths that exist, as Snakemake reads them."""
    times = {}
    for path in map(Path, paths):
        with suppress(OSError):
            file = path / _DIRECTORY_TIME if (path / _DIRECTORY_TIME).exists() else path
            times[file] = file.stat(follow_symlinks=links).st_mtime_ns
    return times
