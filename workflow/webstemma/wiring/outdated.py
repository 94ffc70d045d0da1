"""Outdated results wait under `results/.outdated`, from where they return if their config does.

A run that finds outdated results moves them into a new generation: a numbered folder that is laid
out like `results`, with the same fingerprints. Nothing is deleted until a run has succeeded. Then
each job keeps one outdated result, which is the one that it had before the config began to change.
"""

import json
import os
import shutil
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from xxhash import xxh3_128_hexdigest

from webstemma.core.jobs.fingerprints import Checksums, Fingerprint, is_intact, read_fingerprint
from webstemma.core.paths import OUTDATED
from webstemma.core.storage.files import write_whole
from webstemma.wiring.freshness import Freshness, Job, changed_sources, dated_file

_INDEX = "generation.json"
_MOVES = "moves.json"
"""Lists the files that are being moved, so that the next run can finish what a kill cut short."""
_UNRECORDED = ""
"""The name in a generation's index of the files that belong to no known job."""


class Lineage:
    """Tells which versions of other results a result was made from, however many jobs back."""

    def __init__(self, fingerprints: Iterable[Fingerprint | None]) -> None:
        self._makers: dict[str, Fingerprint] = {}
        self._versions: dict[int, str] = {}
        for fingerprint in filter(None, fingerprints):
            self.add(fingerprint)

    def add(self, fingerprint: Fingerprint) -> None:
        self._makers |= dict.fromkeys(fingerprint["call"]["writes"], fingerprint)

    def of(self, fingerprint: Fingerprint) -> str:
        if id(fingerprint) not in self._versions:
            makers = filter(None, map(self._makers.get, fingerprint["call"]["reads"]))
            sources = [checksum for _, checksum in fingerprint["sha256"]]
            facts = [fingerprint["call"], sources, sorted({self.of(own) for own in makers})]
            self._versions[id(fingerprint)] = xxh3_128_hexdigest(json.dumps(facts).encode())
        return self._versions[id(fingerprint)]


@dataclass
class Generation:
    folder: Path
    results: Path
    jobs: dict[str, tuple[str | None, list[str]]]
    """By the file of its fingerprint: each job's `Lineage`, and all its files, that one first."""
    is_settled: bool = False
    """Whether a run has succeeded since these results were moved here."""

    def place(self, file: str | Path) -> Path:
        """Return where a file of the results folder lies while it is outdated."""
        return self.folder / Path(file).relative_to(self.results)

    def intact_fingerprint(self, job: Job) -> Fingerprint | None:
        """Return the job's fingerprint if all that it lists is here as it was written."""
        found = read_fingerprint(self.place(job.file)) if str(job.file) in self.jobs else None
        if found and found["call"]["code"] == job.call["code"]:
            stamps = found["files"].items()
            return found if all(is_intact(self.place(f), stamp) for f, stamp in stamps) else None
        return None

    def save(self) -> None:
        if self.jobs:
            write_whole(self.folder / _INDEX, json.dumps([self.jobs, self.is_settled]))
        else:
            shutil.rmtree(self.folder, ignore_errors=True)


class Outdated:
    """The generations of one study's results folder, oldest first."""

    def __init__(self, results: str) -> None:
        self.results, self.folder = Path(results), Path(results, OUTDATED)
        self.generations: list[Generation] = []
        self._backup: Generation | None = None
        self._backed_up: list[Job] = []
        for index in sorted(self.folder.glob(f"*/{_INDEX}")):
            with suppress(ValueError):
                jobs, is_settled = json.loads(index.read_bytes())
                self.generations.append(Generation(index.parent, self.results, jobs, is_settled))

    def returning(self, found: Freshness, checksums: Checksums) -> dict[Job, Generation]:
        """Find the stale jobs that have been run before just as they would be run now."""
        returning: dict[Job, Generation] = {}
        if not (self.generations and found.stale):
            return returning
        lineage = Lineage(job.fingerprint for job in found.upstream if job not in found.stale)
        kept = []  # A lineage knows a fingerprint by its identity, so none may be freed.
        for job, suppliers in found.upstream.items():
            if job not in found.stale or job.redo:
                continue
            if any(own in found.stale and own not in returning for own in suppliers):
                continue
            made = {path for own in suppliers if own in returning for path in own.call["writes"]}
            for generation in reversed(self.generations):
                if (then := generation.intact_fingerprint(job)) and then["call"] == job.call:
                    kept.append(then)
                    same_inputs = lineage.of(then) == generation.jobs[str(job.file)][0]
                    if same_inputs and changed_sources([then], checksums) <= made:
                        returning[job] = generation
                        lineage.add(then)
                        break
        return returning

    def set_aside(self, jobs: Iterable[Job], files: Iterable[str], others: Iterable[Job]) -> None:
        """Move the results of these jobs, and these further files, to a new generation.

        `others` are the jobs whose results stay, which the outdated ones may have been made from.
        """
        if new := self._new_generation(jobs, list(files), list(others)):
            self._move({file: str(new.place(file)) for _, own in new.jobs.values() for file in own})

    def back_up(self, jobs: list[Job]) -> None:
        """Keep hard links to current results, since a forced job deletes its own as it starts."""
        self._backed_up = [job for job in jobs if _has_results(job)]
        if new := self._new_generation(jobs, [], []):
            self._backup = new
            for file in (file for _, own in new.jobs.values() for file in own):
                new.place(file).parent.mkdir(parents=True, exist_ok=True)
                with suppress(OSError):  # exFAT and some network drives have no links.
                    os.link(file, new.place(file), follow_symlinks=False)

    def release_backup(self) -> None:
        """Delete the backup, unless a job has lost its results and will need them back."""
        lost = [job for job in self._backed_up if not _has_results(job)]
        for job in lost:  # One that was cancelled in a cluster's queue still has its fingerprint.
            job.file.unlink(missing_ok=True)
        if self._backup and not lost:
            self.generations.remove(self._backup)
            shutil.rmtree(self._backup.folder, ignore_errors=True)
        self._backup, self._backed_up = None, []

    def _new_generation(
        self, given: Iterable[Job], files: list[str], others: list[Job]
    ) -> Generation | None:
        jobs = [job for job in given if job.fingerprint or job.own]
        if not (jobs or files):
            return None
        lineage = Lineage(job.fingerprint for job in [*jobs, *others])
        number = max((int(own.name) for own in self.folder.glob("[0-9]" * 6)), default=0) + 1
        new = Generation(self.folder / f"{number:06}", self.results, {})
        taken = {file for job in others for file in job.present}
        for job in jobs:
            own = [str(job.file), *(file for file in job.own if file not in taken)]
            new.jobs[str(job.file)] = job.fingerprint and lineage.of(job.fingerprint), own
            taken.update(own)
        if rest := sorted(set(files) - taken):
            new.jobs[_UNRECORDED] = None, rest
        new.save()
        self.generations.append(new)
        return new

    def bring_back(self, returning: Mapping[Job, Generation]) -> None:
        targets: dict[str, str] = {}
        for job, generation in returning.items():
            _, files = generation.jobs.pop(str(job.file))
            # The fingerprint goes last, so that a kill leaves no result that only looks whole.
            targets |= {str(generation.place(file)): file for file in reversed(files)}
            # The user's own rules may have run on other results since, and must see these as new.
            for path in filter(os.path.lexists, map(generation.place, job.call["writes"])):
                with suppress(PermissionError):  # The file may be another user's.
                    os.utime(dated_file(str(path)), follow_symlinks=False)
        if targets:
            self._move(targets)
            for generation in self.generations:
                generation.save()

    def _move(self, targets: Mapping[str, str]) -> None:
        write_whole(self.folder / _MOVES, json.dumps(targets))
        self.finish_moves()

    def finish_moves(self) -> None:
        if (listed := self.folder / _MOVES).is_file():
            targets = json.loads(listed.read_bytes())
            _move({Path(source): Path(target) for source, target in targets.items()})
            listed.unlink()

    def keep_one_generation(self, unfinished: Iterable[Job]) -> None:
        """Delete what a successful run has replaced. The `unfinished` jobs have no replacement."""
        if all(generation.is_settled for generation in self.generations):
            return
        waiting = {str(job.file) for job in unfinished}
        holders: dict[str, list[Generation]] = defaultdict(list)
        for generation in self.generations:
            for name in generation.jobs:
                holders[name].append(generation)
        for name, generations in holders.items():
            # Later ones that are not settled hold only what failed runs have made.
            recent = [own for own in generations if not own.is_settled][:1]
            kept = recent or (generations[-1:] if name in waiting else [])
            for own in (own for own in generations if own not in kept):
                for file in own.jobs.pop(name)[1]:
                    own.place(file).unlink(missing_ok=True)
        for generation in self.generations:
            generation.is_settled = True
            generation.save()


def _has_results(job: Job) -> bool:
    return job.file.exists() and all(map(os.path.lexists, job.call["writes"]))


def _move(targets: Mapping[Path, Path]) -> None:
    for source, target in targets.items():
        if os.path.lexists(source):
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(source, target)
    for folder in {source.parent for source in targets}:
        with suppress(OSError):  # It still holds other files.
            os.removedirs(folder)
