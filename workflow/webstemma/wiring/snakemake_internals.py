"""All use of Snakemake's undocumented objects. No other module or rule file touches them.

The documented features offer no way to act between reading the rules and planning the jobs, nor to
ask what a rule would read and write. `tests/wiring/test_snakemake_internals.py` has a test for each
assumption made here, and `pyproject.toml` caps Snakemake at the minor version that passed them.
"""

import copy
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from snakemake.io import IOFile
from snakemake.iocontainers import Wildcards
from snakemake.utils import available_cpu_count
from snakemake_interface_storage_plugins.io import Mtime

Values = Mapping[str, str]
"""The values of a job's wildcards."""


def as_wildcards(values: Values) -> Any:
    """Return the object that a rule's functions take."""
    return Wildcards(fromdict=values)


@dataclass(frozen=True)
class Rule:
    _rule: Any

    @property
    def name(self) -> str:
        return str(self._rule.name)

    @property
    def file(self) -> Path:
        return Path(self._rule.snakefile)

    @property
    def is_used(self) -> bool:
        """False if the user of a module has left the rule out."""
        return bool(self._rule.ruleinfo)

    @property
    def only_names_targets(self) -> bool:
        return bool(self._rule.norun)

    @property
    def declared_inputs(self) -> list[Any]:
        """The paths and functions as the rule has them."""
        return list(self._rule.input)

    def parameter(self, name: str) -> Any:
        return self._rule.params.get(name)

    def makes(self, path: str) -> bool:
        return bool(self._rule.is_producer(path))

    def wildcards(self, output: str) -> dict[str, str]:
        return dict(self._rule.get_wildcards(output))

    def inputs(self, values: Values) -> list[str]:
        return list(map(str, self._rule.expand_input(values)[0]))

    def outputs(self, values: Values) -> list[str]:
        return list(map(str, self._rule.expand_output(values)[0]))

    def log(self, values: Values) -> str:
        return str(self._rule.expand_log(values)[0])

    def redirect_inputs(self, redirect: Callable[[list[str]], list[str]]) -> None:
        """From now on, the rule reads the paths that `redirect` gives for those it declares."""
        rule, declared = self._rule, Rule(copy.copy(self._rule))
        rule._input, rule.dependencies = type(rule.input)(), {}
        # The rules of its steps have borrowed its input functions, which need some modifier.
        rule.input_modifier = SimpleNamespace(modify=lambda path, property: path)
        rule.set_input(lambda wildcards: redirect(declared.inputs(dict(wildcards.items()))))

    def spare_output(self, place: int, path: str) -> None:
        """Keep Snakemake from emptying this output's folder before the job runs."""
        self._rule.output[place].flags["update"] = True
        # A backup that a killed run has left would make Snakemake refuse the job.
        self._rule.workflow.persistence.cleanup_backup(Path(path))


def rules_in(rules: Any) -> dict[str, Rule]:
    """Return all rules of a Snakefile's `rules`, under the names that it gives them."""
    return {name: Rule(proxy.rule) for name, proxy in rules._rules.items()}


class Workflow:
    """A Snakefile's `workflow`."""

    def __init__(self, workflow: Any) -> None:
        self._workflow = workflow

    # While a Snakefile is being read.

    def prefixed(self, path: str) -> str:
        """Return the path under the `prefix` of the module that is being read."""
        return str(self._workflow.modifier.modify_path(path))

    @property
    def in_module(self) -> bool:
        return not self._workflow.modifier.is_main_snakefile()

    @property
    def config_files(self) -> list[Path]:
        named = [*self._workflow.configfiles, *self._workflow.config_settings.configfiles]
        return list(dict.fromkeys(map(Path, named)))

    @property
    def config_overrides(self) -> Mapping[str, Any]:
        """What `--config` says."""
        return dict(self._workflow.config_settings.config)

    @property
    def is_dry_run(self) -> bool:
        return bool(self._workflow.output_settings.dryrun)

    def rules_of_module(self, name: str) -> dict[str, Rule]:
        return rules_in(self._workflow.modules[name].rule_proxies)

    def before_planning(self, rules: Iterable[Rule], callback: Callable[[], None]) -> None:
        """Call back whenever Snakemake starts to plan a job of these rules or of a target rule.

        An input function is the only code that runs late enough to know whether jobs will run, yet
        before Snakemake has looked at their files.
        """

        def no_inputs(wildcards: Any) -> list[str]:
            callback()
            return []

        for rule in {*rules, *(rule for rule in self.rules if rule.only_names_targets)}:
            rule._rule.set_input(no_inputs)

    # Once Snakemake plans.

    @property
    def rules(self) -> list[Rule]:
        return [Rule(rule) for rule in self._workflow.rules]

    @property
    def is_started(self) -> bool:
        """False if Snakemake only draws the graph of jobs, lists them, or writes its report."""
        return bool(self._workflow.execution_settings)

    @property
    def runs_jobs(self) -> bool:
        return self.is_started and not (self._workflow.dryrun or self._workflow.touch)

    @property
    def is_main_process(self) -> bool:
        """False in the Snakemake that a cluster job or a `run:` rule starts."""
        return bool(self._workflow.is_main_process)

    @property
    def is_local(self) -> bool:
        return bool(self._workflow.local_exec and not self._workflow.remote_exec)

    @property
    def is_forced(self) -> bool:
        settings = self._workflow.dag_settings
        return bool(settings.forceall or settings.forcerun or settings.forcetargets)

    @property
    def cores(self) -> int | None:
        cores: int | None = self._workflow.resource_settings.cores
        return cores

    @property
    def has_all_cores(self) -> bool:
        """Whether the run may use every core that this process can run on."""
        return bool((self.cores or 0) >= available_cpu_count())

    @property
    def has_jobs_left(self) -> bool:
        dag = self._workflow.dag
        return self._workflow.scheduler is None or any(True for _ in dag.needrun_jobs())

    def producers(self, rules: Sequence[Rule]) -> Callable[[str], list[Rule]]:
        """Return a quick look-up of those of the rules that can make a path."""
        index = type(self._workflow.dag.output_index)([rule._rule for rule in rules])
        return lambda path: [Rule(rule) for rule in index.match_producers(path)]

    def look_again(self, assumed_times: Mapping[str, float]) -> None:
        """Make Snakemake forget what it has seen of the files, and believe in these times."""
        self._workflow.iocache.clear()
        for path, seconds in assumed_times.items():
            self._workflow.iocache.mtime[path] = Mtime(local=seconds)

    def force(self, outputs: Iterable[str]) -> None:
        self._workflow.dag.forcefiles.update(outputs)

    def forget_origin(self, outputs: Iterable[str]) -> None:
        """Drop Snakemake's own record of the job that last made, or began to make, each output."""
        for path in outputs:
            self._workflow.persistence.cleanup_metadata(IOFile(path))

    def drop_default_rate_limit(self) -> None:
        """No run reaches that limit, but under any limit each finished job leaves a timer that
        wakes Snakemake's scheduler every second from then on."""
        settings = self._workflow.scheduling_settings
        if (limit := settings.max_jobs_per_timespan) and limit.max_jobs >= 100 * limit.timespan:
            settings.max_jobs_per_timespan = None
