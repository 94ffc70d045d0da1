"""One run of Snakemake: bring the results into line with their fingerprints before it plans."""

import atexit
import functools
import json
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import chdir, suppress
from pathlib import Path
from typing import Any

from webstemma.core.errors import UserError
from webstemma.core.jobs import launcher, workers
from webstemma.core.jobs.fingerprints import Checksums, fingerprint_file
from webstemma.core.output.sharing import CONFIG_OF_RUN
from webstemma.core.output.wording import count
from webstemma.core.storage.files import write_whole
from webstemma.core.storage.locks import lock_study
from webstemma.wiring.calls import Caller, Implied, plain_errors
from webstemma.wiring.freshness import Freshness, Job, dated_file
from webstemma.wiring.named_files import NamedFile
from webstemma.wiring.outdated import Outdated
from webstemma.wiring.python_path import unquoted_python
from webstemma.wiring.snakemake_internals import Rule, Workflow, as_wildcards

OWN_RULES = "your rules"

_MOST_SPARE_THREADS = 4


class Run:
    """What the Snakefile, and each module that uses it again, has told of its study."""

    def __init__(self) -> None:
        self.workflow: Workflow | None = None
        self.targets: dict[str, list[str]] = {}
        """For each results folder, all that its config asks for."""
        self.restored = 0
        """The jobs whose outdated results have become current again."""
        self._rules: list[Rule] = []
        self._exhibits: list[str] = []
        self._named: list[NamedFile] = []
        self._configs: dict[str, Mapping[str, Any]] = {}
        self._memory = 0
        self._folder = Path()
        self._is_checked = False
        self._stale: list[Job] = []
        self._moved: list[Job] = []
        self._outdated: dict[str, Outdated] = {}
        self._rule_of: dict[Job, Rule] = {}

    def watch(
        self,
        workflow: Workflow,
        rules: Iterable[Rule],
        results: str,
        targets: list[str],
        exhibits: list[str],
        named_files: list[NamedFile],
        memory: int,
        config: Mapping[str, Any],
    ) -> None:
        self.workflow, self._memory = workflow, max(self._memory, memory)
        self._exhibits += exhibits
        self._named += named_files
        self.targets.setdefault(results, targets)
        self._configs.setdefault(results, config)
        rules = [rule for rule in rules if rule.parameter("call") is not None]
        for rule in rules:
            if isinstance(caller := rule.parameter("call"), Caller):
                caller.implied = [own for own in rule.declared_inputs if isinstance(own, Implied)]
                self._rules.append(rule)
        workflow.before_planning(rules, functools.partial(self._check_once, workflow))

    @property
    def started(self) -> bool:
        return bool(self.workflow and self.workflow.is_started)

    @property
    def executing(self) -> bool:
        return bool(self.workflow and self.workflow.runs_jobs)

    def stages(self) -> dict[str, str]:
        """Return the stage of each rule that does work. The user's own rules make one more."""
        ours = {rule.name: rule.file.stem.partition("_")[0] for rule in self._rules}

        def stage(rule: Rule) -> str:
            if rule.parameter("call") is None:
                return OWN_RULES
            # The rule of a step has the name of its job's rule in front.
            return ours[max(filter(rule.name.startswith, ours), key=len)]

        rules = self.workflow.rules if self.workflow else ()
        return {rule.name: stage(rule) for rule in rules if not rule.only_names_targets}

    @property
    def unreplaced(self) -> int:
        """How many tables and figures were set aside, are still wanted, and are not made again."""
        paths = (path for job in self._moved for path in job.call["writes"] if "/work/" not in path)
        return sum(not os.path.lexists(self._folder / path) for path in paths)

    def conclude(self) -> None:
        """Drop the outdated results that are no longer needed, if the run has succeeded."""
        if not (self._outdated and self.workflow):
            return
        with chdir(self._folder):  # Snakemake has left the study's folder by now.
            unfinished = [job for job in self._stale if not job.file.exists()]
            for outdated in self._outdated.values():
                outdated.release_backup()
                if not self.workflow.has_jobs_left:
                    outdated.keep_one_generation(unfinished)

    def _check_once(self, workflow: Workflow) -> None:
        if not self._is_checked:
            self._is_checked = True
            with plain_errors():
                if workflow.runs_jobs:
                    sys.executable = unquoted_python(workflow.is_local)
                if workflow.is_main_process:
                    try:
                        self._check(workflow)
                    except OSError as error:
                        hint = f"Check the space and the permissions under {Path.cwd()}"
                        raise UserError(f"{error}. {hint}") from None

    def _check(self, workflow: Workflow) -> None:
        if workflow.runs_jobs:
            lock_study(Path())
            for root in self.targets:
                Outdated(root).finish_moves()
        checksums = Checksums(Path(next(iter(self.targets))))
        found = self._freshness(workflow, checksums)
        sources = {path for job in found.stale for path, *_ in job.call["sources"]}
        for named in self._named:
            named.check(closely=not sources.isdisjoint(named.paths))
        outdated = {root: Outdated(root) for root in self.targets}
        if workflow.runs_jobs:
            found = self._move_results(workflow, found, outdated, checksums)
            self._prepare_jobs(workflow, found)
            checksums.save()
        elif skipped := sum(len(own.returning(found, checksums)) for own in outdated.values()):
            jobs = count(skipped, "job")
            print(f"A real run would skip {jobs}, whose results it brings back.", file=sys.stderr)
        times = found.settled_times()
        for path, time in times.items() if workflow.runs_jobs else ():
            with suppress(OSError):  # The file may be another user's.
                os.utime(dated_file(path), ns=(time, time), follow_symlinks=False)
        # Snakemake compares seconds as floats, and computes them in this way.
        workflow.look_again({path: t // 10**9 + t % 10**9 * 1e-9 for path, t in times.items()})
        outputs = (path for job in found.stale for path in job.call["writes"])
        workflow.force(filter(os.path.lexists, outputs))

    def _freshness(self, workflow: Workflow, checksums: Checksums) -> Freshness:
        # The look-up includes the rules that a module leaves out, since their results are there.
        producers, jobs = workflow.producers(self._rules), dict[Path, Job]()

        @functools.cache
        def producer(path: str) -> Job | None:
            if not (rules := producers(path)):
                return None
            rule = max(rules, key=lambda rule: (rule.is_used, self._rules.index(rule)))
            values, caller = rule.wildcards(path), rule.parameter("call")
            results = caller.prefix + values.get("results", "results")
            if (file := fingerprint_file(results, rule.log(values))) not in jobs:
                reads, wildcards = rule.inputs(values), as_wildcards(values)
                call = caller.call(wildcards, reads, rule.outputs(values))
                redo = caller.redo(wildcards) if caller.redo else None
                jobs[file] = Job(call, file, frozenset(reads), redo)
                self._rule_of[jobs[file]] = rule
            return jobs[file]

        targets = [path for paths in self.targets.values() for path in paths]
        return Freshness(targets, producer, checksums)

    def _move_results(
        self,
        workflow: Workflow,
        found: Freshness,
        outdated: dict[str, Outdated],
        checksums: Checksums,
    ) -> Freshness:
        """Set the stale results aside and bring back those that fit. Returns the new state."""
        leaving = {file for job in found.stale for file in job.own}
        for job in found.upstream:
            foreign = sorted(set(job.present).difference(job.own) - leaving)
            self._spare_foreign_files(workflow, job, foreign, job in found.stale)
        self._outdated, self._folder = outdated, Path.cwd()
        atexit.register(self.conclude)
        self._moved = [job for job in found.stale if job.own]
        files = found.unwanted_files(self._exhibits)
        for root, store in outdated.items():
            returning = store.returning(found, checksums)
            jobs = [*found.stale, *found.unwanted_jobs(_results_folders(root))]
            store.set_aside(_within(root, jobs), filter(_is_under(root), files), found.fresh)
            workflow.forget_origin(path for job in returning for path in job.call["writes"])
            store.bring_back(returning)
            self.restored += len(returning)
        if self.restored:
            found = self._freshness(workflow, checksums)
            # A collected archive can be checked only once the link to it is back. If the crawl
            # has gone on since, what has just returned with that link has to leave again.
            self.restored -= sum(bool(job.fingerprint) for job in found.stale)
            for root, store in outdated.items():
                store.set_aside(_within(root, found.stale), (), found.fresh)
        for job in found.fresh:
            _refresh_stamps(job)
        for root, store in outdated.items() if workflow.is_forced else ():
            store.back_up(_within(root, found.fresh))
        return found

    def _prepare_jobs(self, workflow: Workflow, found: Freshness) -> None:
        self._stale = list(found.stale)
        for root in self._outdated:
            write_whole(Path(root, CONFIG_OF_RUN), json.dumps(self._configs[root]))
            for folder in _results_folders(root):
                for temporary in ("work/scratch", "work/shards"):
                    shutil.rmtree(Path(folder, temporary), ignore_errors=True)
        workflow.drop_default_rate_limit()
        if workflow.is_local:
            _share_workers(self._memory)
            if workflow.has_all_cores:  # Extra threads then cannot exceed what the user allowed.
                threads = min(workflow.cores or 1, _MOST_SPARE_THREADS)
                os.environ[launcher.SPARE_VARIABLE] = str(threads)

    def _spare_foreign_files(
        self, workflow: Workflow, job: Job, foreign: list[str], stale: bool
    ) -> None:
        """Snakemake empties a job's folders before it runs, with any files of the user's."""
        if foreign:
            if not workflow.is_local and (stale or workflow.is_forced):
                raise UserError(f"{foreign[0]} is in a folder that a cluster job empties. Move it")
            for place, path in enumerate(job.call["writes"]):
                if any(map(_is_under(path), foreign)):
                    self._rule_of[job].spare_output(place, path)


RUN = Run()


def _is_under(folder: str) -> Callable[[str], bool]:
    return lambda path: path.startswith(f"{folder}/")


def _results_folders(root: str) -> Sequence[str]:
    """Return a study's results folder, and those of its references and variants."""
    own = [root, *map(str, Path(root).glob("variants/*/results"))]
    return [*own, *(f"{folder}/references" for folder in own)]


def _within(root: str, jobs: Iterable[Job]) -> list[Job]:
    folders = _results_folders(root)
    return [job for job in jobs if job.call["results"] in folders]


def _refresh_stamps(job: Job) -> None:
    """Note the new times of intact files, so that the next run need not read them again."""
    recorded = job.fingerprint["files"] if job.fingerprint else {}
    times = {file: os.lstat(file).st_mtime_ns for file in job.present if file in recorded}
    if changed := {file: time for file, time in times.items() if time != recorded[file][1]}:
        recorded |= {file: (recorded[file][0], t, recorded[file][2]) for file, t in changed.items()}
        with suppress(OSError):
            write_whole(job.file, json.dumps(job.fingerprint, indent=1))


def _share_workers(memory: int) -> None:
    """Let the jobs that this process starts reuse each other's processes."""
    if sys.platform == "linux" and memory >= workers.LEAST_MEMORY:
        # TMPDIR may be longer than the address of a socket can be.
        folder = os.environ[launcher.FOLDER_VARIABLE] = tempfile.mkdtemp("", "webstemma-", "/tmp")
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
