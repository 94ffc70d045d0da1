"""One run of Snakemake: all that reaches into its rules and its graph of jobs is here."""

import atexit
import functools
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from webstemma.core.errors import UserError
from webstemma.core.jobs import launcher, workers
from webstemma.core.jobs.fingerprints import Checksums, fingerprint_file
from webstemma.core.storage.locks import lock
from webstemma.wiring.calls import Caller, Implied, plain_errors
from webstemma.wiring.cluster import unquoted_python
from webstemma.wiring.freshness import Freshness, Job
from webstemma.wiring.previous import set_aside

OWN_RULES = "your rules"


def _is_ours(rule: Any) -> bool:
    return isinstance(rule.params.get("call"), Caller)


def complete_rules(workflow: Any, rules: Any, resources: Mapping[str, Any]) -> list[Any]:
    """Give each rule that calls the library its log, and the resources that it does not name."""
    completed = []
    for name, proxy in rules._rules.items():
        if _is_ours(rule := proxy.rule):
            rule.params.call.implied = [own for own in rule.input if isinstance(own, Implied)]
            wildcards = sorted(rule.wildcard_names, key=lambda key: rule.output[0].find("{" + key))
            own = "+".join(f"{{{key}}}" for key in wildcards if key != "results")
            name = name.rpartition("__")[2]  # a variant's folder has its name already
            steps = f"{name}/{own}" if own else name
            rule.log_modifier = rule.output_modifier
            rule.set_log(f"{'{results}' if 'results' in wildcards else 'results'}/logs/{steps}.log")
            if rule.ruleinfo:  # or else a module's user has left the rule out
                named = rule.ruleinfo.resources[1] if rule.ruleinfo.resources else {}
                given = workflow.resource_settings.overwrite_resources.get(rule.name, {})
                for key in resources.keys() - named.keys() - given.keys():
                    rule.resources[key] = resources[key]
            completed.append(rule)
    return completed


class Run:
    """Brings the results into line with their fingerprints, before Snakemake looks at any file."""

    def __init__(self) -> None:
        self.workflow: Any = None
        self.rules: list[Any] = []
        self.targets: dict[str, list[str]] = {}
        """For each results folder, all that its config asks for."""
        self.exhibits: list[str] = []
        self.memory = 0
        self.outdated: list[str] = []
        """The results that were removed, and that the config still asks for."""
        self._checked = False
        self._jobs: dict[Path, Job] = {}
        self._rule_of: dict[Job, Any] = {}

    def watch(
        self,
        workflow: Any,
        rules: list[Any],
        results: str,
        targets: list[str],
        exhibits: list[str],
        memory: int,
    ) -> None:
        self.workflow, self.memory = workflow, max(self.memory, memory)
        self.rules += rules
        self.exhibits += exhibits
        self.targets.setdefault(results, targets)
        # Only an input function runs late enough to know whether jobs will run, yet before they do.
        for rule in dict.fromkeys([*rules, *workflow.rules]):
            if rule in rules or rule.norun:
                rule.set_input(self._check_once)

    @property
    def started(self) -> bool:
        """Not if Snakemake only draws the graph of jobs, lists them, or writes its report."""
        return bool(self.workflow and self.workflow.execution_settings)

    @property
    def executing(self) -> bool:
        return self.started and not (self.workflow.dryrun or self.workflow.touch)

    @property
    def _is_forced(self) -> bool:
        dag = self.workflow.dag_settings
        return bool(dag.forceall or dag.forcerun or dag.forcetargets)

    def stages(self) -> dict[str, str]:
        """The stage of each rule that does work. The user's own rules make one more."""
        return {
            rule.name: Path(rule.snakefile).stem.partition("_")[0] if _is_ours(rule) else OWN_RULES
            for rule in (self.workflow.rules if self.workflow else ())
            if not rule.norun
        }

    def _check_once(self, wildcards: Any) -> list[str]:
        if not self._checked:
            self._checked = True
            with plain_errors():
                if self.executing and (self.workflow.remote_exec or not self.workflow.local_exec):
                    sys.executable = unquoted_python()
                if self.workflow.is_main_process:
                    self._check(type(wildcards))
        return []

    def _check(self, as_wildcards: type) -> None:
        workflow, roots = self.workflow, list(self.targets)
        if self.executing:
            _lock()
            _drop_default_rate_limit(workflow.scheduling_settings)
        checksums = Checksums(Path(roots[0]))
        index = type(workflow.dag.output_index)(self.rules)  # with those that a module leaves out
        producer = functools.cache(functools.partial(self._producer, index, as_wildcards))
        targets = [path for paths in self.targets.values() for path in paths]
        found = Freshness(targets, producer, checksums)
        found.settle_times()
        if self.executing:
            for job in found.upstream:
                self._spare_foreign_files(job, job in found.stale)
            variants = [
                str(path) for root in roots for path in Path(root).glob("variants/*/results")
            ]
            roots += [f"{root}/references" for root in roots] + variants
            made = (path for job in found.stale if job.own for path in job.call["writes"])
            self.outdated = [path for path in made if "/work/" not in path]
            set_aside((job for job in found.stale if job.extends and not self._is_forced), roots)
            found.remove_outdated(roots, self.exhibits)
            for root in roots:
                for temporary in ("scratch", "shards"):
                    shutil.rmtree(Path(root, "work", temporary), ignore_errors=True)
            checksums.save()
            if workflow.local_exec:
                _share_workers(self.memory)
        workflow.iocache.clear()
        outputs = (path for job in found.stale for path in job.call["writes"])
        workflow.dag.forcefiles.update(filter(os.path.lexists, outputs))

    def _producer(self, index: Any, as_wildcards: type, path: str) -> Job | None:
        if not (rules := index.match_producers(path)):
            return None
        rule = max(rules, key=lambda rule: (bool(rule.ruleinfo), self.rules.index(rule)))
        wildcards, caller = rule.get_wildcards(path), rule.params.call
        results = caller.prefix + wildcards.get("results", "results")
        file = fingerprint_file(results, rule.expand_log(wildcards)[0])
        if file not in self._jobs:
            reads, named = rule.expand_input(wildcards)[0], as_wildcards(fromdict=wildcards)
            self._jobs[file] = job = Job(
                caller.call(named, reads, rule.expand_output(wildcards)[0]),
                file,
                told=frozenset(map(str, reads)),
                redo=bool(caller.redo and caller.redo(named)),
                extends=caller.extends,
            )
            self._rule_of[job] = rule
        return self._jobs[file]

    def _spare_foreign_files(self, job: Job, stale: bool) -> None:
        """Snakemake empties a job's folders before it runs, unless they are marked `update`."""
        if foreign := sorted(set(job.present) - set(job.own)):
            if not self.workflow.local_exec and (stale or self._is_forced):
                raise UserError(f"{foreign[0]} is in a folder that a cluster job empties. Move it")
            for pattern, path in zip(self._rule_of[job].output, job.call["writes"], strict=True):
                if any(file.startswith(f"{path}/") for file in foreign):
                    pattern.flags["update"] = True
                    self.workflow.persistence.cleanup_backup(Path(path))  # left by a killed run


RUN = Run()


def _lock() -> None:
    """Unlike Snakemake's own lock, this one ends with its process, so a killed run just resumes."""
    file = os.open(".snakemake/webstemma.lock", os.O_WRONLY | os.O_CREAT, 0o666)
    for _ in range(50):  # a run that was just killed takes a moment to end
        with suppress(BlockingIOError):
            return lock(file, wait=False)
        time.sleep(0.1)
    raise UserError(f"{Path.cwd()} is running. Wait for that run, or stop it")


def _drop_default_rate_limit(settings: Any) -> None:
    """No run reaches it, and under any limit each finished job leaves a timer that wakes
    Snakemake's scheduler every second from then on.
    """
    if (limit := settings.max_jobs_per_timespan) and limit.max_jobs >= 100 * limit.timespan:
        settings.max_jobs_per_timespan = None


def _share_workers(memory: int) -> None:
    """Let the jobs that this process starts reuse each other's processes."""
    if sys.platform == "linux" and memory >= workers.LEAST_MEMORY:
        # Not under TMPDIR, which may be longer than a socket's address can be.
        folder = os.environ[launcher.FOLDER_VARIABLE] = tempfile.mkdtemp("", "webstemma-", "/tmp")
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
