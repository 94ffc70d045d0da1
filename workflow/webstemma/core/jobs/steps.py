"""A job whose work grows with the corpus is a list of steps, each of which can be cut into shards.

    class WordCounts(Outputs):
        words = Rows()

    class WordTotals(Outputs):
        tables = (WORDS,)

    def count_words(shard: Shard, snapshot: str) -> WordCounts: ...
    def sum_words(shard: Shard, counts: WordCounts) -> WordTotals: ...

    @with_steps(count_words, sum_words)
    def write_words(study: Study, snapshot: str, *, totals: WordTotals) -> None:
        totals.publish(WORDS, snapshot)

A parameter whose type is a class of `Outputs` gets what the step that returns this class has made.
Any other parameter of a step gets the job's argument of the same name.

Calling `write_words(study, snapshot)` runs all steps in turn, as the one job of a small study does.
In a large study each shard of each step is a Snakemake job, and the rule's own job only runs the
decorated function. No result may depend on the number of shards.
"""

import functools
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from webstemma.core.jobs.outputs import Outputs
from webstemma.core.jobs.shards import Shard
from webstemma.core.storage.store import Study


@dataclass(frozen=True)
class Step:
    function: Callable[..., Outputs]
    is_cut: bool = True

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def outputs(self) -> type[Outputs]:
        returned: type[Outputs] = inspect.signature(self.function).return_annotation
        return returned

    def folders(self, root: Path, shard_count: int) -> list[Path]:
        """Return the folder in which each shard leaves its outputs."""
        return [root / self.name / str(n) for n in range(shard_count if self.is_cut else 1)]


def uncut(function: Callable[..., Outputs]) -> Step:
    """Mark a step that needs all of its input at once, and so always has a single shard."""
    return Step(function, is_cut=False)


class SteppedJob:
    def __init__(self, finish: Callable[..., None], steps: list[Step], reserve: int) -> None:
        functools.update_wrapper(self, finish)
        self.finish, self.steps, self._reserve = finish, steps, reserve
        for place, step in enumerate(steps):
            if not set(self.inputs(step.function).values()) <= set(steps[:place]):
                raise TypeError(f"{step.name} is listed before a step whose outputs it needs")

    def inputs(self, function: Callable[..., Any]) -> dict[str, Step]:
        """Return the step behind each parameter of the function that takes `Outputs`."""
        found = {}
        for name, parameter in inspect.signature(function).parameters.items():
            if inspect.isclass(kind := parameter.annotation) and issubclass(kind, Outputs):
                makers = [step for step in self.steps if issubclass(step.outputs, kind)]
                if len(makers) != 1:
                    raise TypeError(f"exactly one step must return {kind.__name__}")
                found[name] = makers[0]
        return found

    def __call__(self, study: Study, *arguments: Any, **named: Any) -> None:
        given = inspect.signature(self.finish).bind_partial(study, *arguments, **named).arguments
        del given["study"]
        with study.scratch() as root:
            for step in self.steps:
                for number in range(len(step.folders(root, study.shard_count))):
                    self.run_step(study, root, step.name, number, given)
            self.run_finish(study, root, given)

    def run_step(
        self, study: Study, root: Path, name: str, number: int, arguments: Mapping[str, Any]
    ) -> None:
        """Run one shard of a step. The outputs of earlier steps are under `root`."""
        step = next(step for step in self.steps if step.name == name)
        folders = step.folders(root, study.shard_count)
        folders[number].mkdir(parents=True)
        study = replace(study, memory=max(study.memory - self._reserve, study.memory // 4))
        shard = Shard(study, number, len(folders), folders[number])
        step.function(shard, **self._parameters(step.function, study, root, arguments)).flush()

    def run_finish(self, study: Study, root: Path, arguments: Mapping[str, Any]) -> None:
        self.finish(study, **self._parameters(self.finish, study, root, arguments))

    def _parameters(
        self, function: Callable[..., Any], study: Study, root: Path, arguments: Mapping[str, Any]
    ) -> dict[str, Any]:
        job = inspect.signature(self.finish).bind_partial(study, **arguments)
        job.apply_defaults()
        known = job.arguments | {
            name: step.outputs.stored(study, step.folders(root, study.shard_count))
            for name, step in self.inputs(function).items()
        }
        _, *names = inspect.signature(function).parameters
        return {name: known[name] for name in names}


def with_steps(
    *steps: Callable[..., Outputs] | Step, reserve: int = 0
) -> Callable[[Callable[..., None]], SteppedJob]:
    """Declare the steps before a job's function. Their `memory` is less by `reserve` bytes."""
    listed = [step if isinstance(step, Step) else Step(step) for step in steps]
    return lambda finish: SteppedJob(finish, listed, reserve)
