"""Tell `steps.smk` the rule of each step of a job, for a study that is large enough to be cut."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from webstemma.core.jobs.execute import load_function
from webstemma.core.jobs.steps import Step, SteppedJob
from webstemma.wiring.calls import SHARDS, Caller
from webstemma.wiring.plan import Plan

Paths = Callable[[Any], list[str]]


@dataclass(frozen=True)
class StepRule:
    name: str
    earlier_steps: Paths
    output: str
    log: str
    call: Callable[..., dict[str, str]]


@dataclass(eq=False)  # Snakemake hashes the inputs of a rule that names another rule's output.
class CutJob:
    """An input of a rule: the outputs of its steps, if those are jobs of their own."""

    name: str
    plan: Plan
    weight: float
    """The job is cut into so many times the usual number of shards."""
    has_step_rules: bool = field(default=False, init=False)

    def __call__(self, wildcards: Any) -> list[str]:
        return self._inputs(self._job.finish, wildcards) if self.has_step_rules else []

    def step_rules(self, caller: Caller, log: str) -> Iterator[StepRule]:
        """The steps' outputs and logs lie in folders that are named after the rule's own `log`."""
        self._job: SteppedJob = load_function(caller.function)
        logs = log.removeprefix(caller.prefix).removesuffix(".log")
        self._root, self._prefix = SHARDS.join(logs.rsplit("/logs/", 1)), caller.prefix
        caller.shards = self._shards
        for step in self._job.steps:
            yield StepRule(
                name=f"{self.name}_{step.name}",
                earlier_steps=self._inputs_of(step),
                output=f"{self._root}/{step.name}/{{shard}}",
                log=f"{logs}.steps/{step.name}-{{shard}}.log",
                call=_step_call(caller, step),
            )

    def shard_count(self, wildcards: Any) -> int:
        return self.plan.shard_count(dict(wildcards.items()), self.weight)

    def _folder(self, wildcards: Any) -> str:
        return self._root.format_map(dict(wildcards.items()))

    def _shards(self, wildcards: Any) -> dict[str, Any] | None:
        count = self.shard_count(wildcards) if self.has_step_rules else 1
        return (
            {"count": count, "root": self._prefix + self._folder(wildcards)} if count > 1 else None
        )

    def _inputs_of(self, step: Step) -> Paths:
        return lambda wildcards: self._inputs(step.function, wildcards)

    def _inputs(self, function: Callable[..., Any], wildcards: Any) -> list[str]:
        root, count = Path(self._folder(wildcards)), self.shard_count(wildcards)
        steps = self._job.inputs(function).values() if count > 1 else ()
        return [str(folder) for step in steps for folder in step.folders(root, count)]


def _step_call(caller: Caller, step: Step) -> Callable[..., dict[str, str]]:
    return lambda wildcards, input, output: caller.message(wildcards, input, output, step.name)
