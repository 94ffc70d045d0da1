"""Which results still match their fingerprints. Nothing here changes a file."""

import functools
import os
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from webstemma.core.jobs.fingerprints import (
    Call,
    Checksums,
    Fingerprint,
    Source,
    is_intact,
    read_fingerprint,
    state,
)
from webstemma.core.schemas import PART_FILES
from webstemma.core.storage.files import files_of

DIRECTORY_TIME = ".snakemake_timestamp"
"""Snakemake goes by this file's time, in place of its folder's."""


@dataclass(eq=False)
class Job:
    call: Call
    file: Path
    """Where its fingerprint is kept."""
    told: frozenset[str] = frozenset()
    """Those of its inputs that Snakemake knows of."""
    redo: bool | None = None
    """Whether it has work left, if its rule can tell. Then its code and settings do not decide."""

    @cached_property
    def fingerprint(self) -> Fingerprint | None:
        return read_fingerprint(self.file)

    @cached_property
    def present(self) -> list[str]:
        return [file for path in self.call["writes"] for file in files_of(path)]

    @cached_property
    def own(self) -> list[str]:
        """The files on disk that it made, including those that it no longer makes.

        Without a fingerprint, their names have to tell.
        """
        recorded = set(self.fingerprint["files"] if self.fingerprint else ())
        known, work = recorded.union(self.call["writes"]), f"{self.call['results']}/work/"
        former = sorted(filter(os.path.lexists, recorded.difference(self.present)))
        return [
            file
            for file in (*self.present, *former)
            if file in known or file.startswith(work) or _is_part_file(Path(file))
        ]

    @property
    def is_damaged(self) -> bool:
        """Whether a file has changed, or is gone from a folder that Snakemake still sees."""
        recorded = self.fingerprint["files"] if self.fingerprint else {}
        present = set(self.present)
        folders = tuple(f"{path}/" for path in self.call["writes"] if Path(path).is_dir())
        return any(
            not is_intact(file, stamp) if file in present else file.startswith(folders)
            for file, stamp in recorded.items()
        )


class Freshness:
    """The state of all jobs behind some targets. `producer` gives the job that makes a path."""

    def __init__(
        self, targets: list[str], producer: Callable[[str], Job | None], checksums: Checksums
    ) -> None:
        self.upstream: dict[Job, list[Job]] = {}
        """Each job with the jobs whose results it reads. A job comes after those."""

        def visit(paths: Iterable[str]) -> list[Job]:
            jobs = list(dict.fromkeys(filter(None, map(producer, paths))))
            for job in jobs:
                if job not in self.upstream:
                    self.upstream[job] = visit(job.call["reads"])
            return jobs

        visit(targets)
        matching = [job for job in self.upstream if _has_same_call(job)]
        changed = changed_sources([j.fingerprint for j in matching if j.fingerprint], checksums)
        self.stale = set(self.upstream) - set(matching)
        for job in matching:
            if changed.intersection(path for path, *_ in job.call["sources"]) or job.is_damaged:
                self.stale.add(job)
        self._spread()
        while lost := set(filter(None, map(producer, self._missed(targets)))) - self.stale:
            self.stale |= lost
            self._spread()

    @property
    def fresh(self) -> list[Job]:
        return [job for job in self.upstream if job not in self.stale]

    def _spread(self) -> None:
        for job, suppliers in self.upstream.items():
            if not self.stale.isdisjoint(suppliers):
                self.stale.add(job)

    def _missed(self, targets: Iterable[str]) -> set[str]:
        """Return the paths that are gone and will be read, without Snakemake knowing of it."""
        wanted, untold, exists = set(targets), set[str](), functools.cache(os.path.lexists)
        for job in reversed(self.upstream):
            if job in self.stale or not all(map(exists, wanted.intersection(job.call["writes"]))):
                wanted.update(job.call["reads"])
                untold.update(set(job.call["reads"]) - job.told)
        return {path for path in untold if not exists(path)}

    def settled_times(self) -> dict[str, int]:
        """Return a time in nanoseconds for each sound result that is older than its inputs.

        Copying a study shuffles its times, and Snakemake would make such results again.
        """
        newest: dict[Job, int] = {}
        settled: dict[str, int] = {}
        for job, suppliers in self.upstream.items():
            if job not in self.stale:
                sources = _times(job.told.intersection(path for path, *_ in job.call["sources"]))
                times = [*sources.values(), *(newest.get(other, 0) for other in suppliers)]
                inputs, outputs = max(times, default=0), _times(job.call["writes"], links=False)
                settled |= {path: inputs for path, time in outputs.items() if time < inputs}
                newest[job] = max([inputs, *outputs.values()])
        return settled

    def unwanted_jobs(self, roots: Collection[str]) -> Iterator[Job]:
        """Yield the finished jobs in these results folders that the config no longer asks for."""
        current = {job.file for job in self.upstream}
        parsed = {own for job in self.upstream for own in _parsed_files(job.call)}
        for file in {f for root in roots for f in Path(root, "fingerprints").rglob("*.json")}:
            if file not in current and (found := read_fingerprint(file)):
                call = found["call"]
                # A parse is costly and out of sight, so it stays in case its snapshot returns,
                # unless it points into another parse, which may change in the meantime, or its
                # files are gone or now belong to other batches.
                files = _parsed_files(call)
                stays = files and not call["arguments"].get("earlier") and parsed.isdisjoint(files)
                stays = stays and all(os.path.lexists(path) for _, path in files)
                if call["results"] in roots and not stays:
                    yield Job(call, file)

    def unwanted_files(self, exhibits: Iterable[str]) -> set[str]:
        """Return the parts and `exhibits` that no job asks for. Release 0.1 kept no record."""
        wanted = {path for job in self.upstream for path in job.call["writes"]}
        files = {file for file in exhibits if file not in wanted and os.path.lexists(file)}
        for table in {Path(path).parent for path in wanted if Path(path).match("data/*/*")}:
            parts = (part for part in table.glob("*") if str(part) not in wanted)
            files.update(str(f) for part in parts for f in part.glob("*") if _is_part_file(f))
        return files


def _parsed_files(call: Call) -> list[tuple[str, str]]:
    """Return the results folder and the path of each file that a parse job reads."""
    sources = call["sources"] if "batch" in call["arguments"] else []
    return [(call["results"], path) for path, *_ in sources]


def _is_part_file(file: Path) -> bool:
    return file.name == DIRECTORY_TIME or file.match(PART_FILES)


def _has_same_call(job: Job) -> bool:
    recorded = job.fingerprint and job.fingerprint["call"]
    if recorded and job.redo is False and recorded.keys() == job.call.keys():
        return (recorded["reads"], recorded["writes"]) == (job.call["reads"], job.call["writes"])
    return not job.redo and recorded == job.call


def changed_sources(fingerprints: Iterable[Fingerprint], checksums: Checksums) -> set[str]:
    """A record may reach past its job's range, so a change anywhere in a file counts for all."""
    recorded = [
        (source, checksum)
        for own in fingerprints
        for source, checksum in zip(own["call"]["sources"], own["sha256"], strict=True)
    ]
    states = {path: _state_of_file(path) for path in {source[0] for source, _ in recorded}}
    changed, doubtful = set[str](), list[tuple[Source, tuple[str, str]]]()
    for source, checksum in recorded:
        if (now := states[source[0]]) == checksum[0]:
            checksums.learn(source, checksum)
        elif now and now.split()[0] == checksum[0].split()[0]:  # A state starts with the size.
            doubtful.append((source, checksum))
        else:
            changed.add(source[0])
    doubtful = [(source, checksum) for source, checksum in doubtful if source[0] not in changed]
    found = checksums.of(source for source, _ in doubtful)
    pairs = zip(doubtful, found, strict=True)
    return changed | {source[0] for (source, then), now in pairs if then[1] != now[1]}


def _state_of_file(path: str) -> str | None:
    with suppress(FileNotFoundError, NotADirectoryError):
        return state(path)
    return None


def dated_file(path: str) -> Path:
    """Return the file whose time Snakemake takes for that of the path."""
    return own if (own := Path(path, DIRECTORY_TIME)).exists() else Path(path)


def _times(paths: Iterable[str], links: bool = True) -> dict[str, int]:
    times = {}
    for path in paths:
        with suppress(OSError):
            times[path] = dated_file(path).stat(follow_symlinks=links).st_mtime_ns
    return times
