"""From a rule's `call(...)` to what its job is told."""

import json
import os
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_json

from webstemma.core.errors import UserError
from webstemma.core.jobs import launcher
from webstemma.core.jobs.fingerprints import Call, Source
from webstemma.core.stages import stage_files
from webstemma.wiring.code import code_hash

SHARDS = "/work/shards/"

KEEP_MEMORY = (
    "POLARS_THP=1 GLIBC_TUNABLES=glibc.malloc.hugetlb=1 "
    "MALLOC_TRIM_THRESHOLD_=134217728 MALLOC_MMAP_THRESHOLD_=33554432"
)
"""Without these, a tenth of the time goes to handing memory back and faulting it in again."""


def command(allocator: str = KEEP_MEMORY, live: bool = False) -> str:
    """A rule's shell command. A `live` job has a process of its own, and shows its progress."""
    job = (
        f"{allocator} POLARS_MAX_THREADS={{threads}} OPENBLAS_NUM_THREADS=1 "
        "{params.call[python]:q} -P -S {params.call[script]:q} {resources.mem_mb} {log:q} "
        "<<< {params.call[json]:q}"
    )
    if live:
        return f"{launcher.FOLDER_VARIABLE}= {job} 2>&1 | tee {{log:q}} >&2"
    return f"{job} > {{log:q}} 2>&1"


@dataclass(frozen=True)
class Implied:
    """An input that the rule's other inputs were made from, but for its `last` few paths.

    The job may read it all and its fingerprint covers it all. Snakemake is told only of the last,
    since it plans for a millisecond on each path, and a long series has their square.
    """

    paths: Callable[[Any], list[str]]
    last: int = 0

    def __call__(self, wildcards: Any) -> list[str]:
        return self.paths(wildcards)[-self.last :] if self.last else []


@dataclass
class Caller:
    """The job `module:function(study, **wildcards, **arguments)`, as a rule's parameter.

    An argument may be a function of the wildcards.
    """

    function: str
    arguments: Mapping[str, Any] = field(default_factory=dict)
    results: str = "results"
    redo: Callable[[Any], bool] | None = None
    """Says when the job has work left, although nothing that it depends on has changed."""
    rounds: int = 0
    """How often the function scatters its work; see `core.jobs.shards`."""
    shard_count: Callable[[Any], int] = lambda wildcards: 1
    extends: bool = False
    """Whether the job builds on its own outdated results, as `Study.previous`."""
    implied: Sequence[Implied] = ()

    @property
    def prefix(self) -> str:
        return self.results.removesuffix("results")

    def call(self, wildcards: Any, reads: Sequence[str], writes: Sequence[str]) -> Call:
        arguments = {key: value for key, value in wildcards.items() if key != "turn"}
        implied = (path for given in self.implied for path in given.paths(wildcards))
        reads = sorted({*(str(path) for path in reads if SHARDS not in path), *implied})
        arguments |= {k: v(wildcards) if callable(v) else v for k, v in self.arguments.items()}
        results = self.prefix + arguments.pop("results", "results")
        module = self.function.partition(":")[0]
        # These files are found by the list of stages, and not by an import.
        found_for = {"captions.yaml": ("tables", "figures", "report"), "findings.py": ("report",)}
        found = [
            file
            for name, folders in found_for.items()
            if any(path.startswith(f"{results}/{own}/") for path in writes for own in folders)
            for file in stage_files(name)
        ]
        # Archives count by their bytes even if a rule made them, since a crawl may have gone on.
        made = _made_under(self.results)
        outside: list[Source] = [(path, 0, None) for path in reads if not path.startswith(made)]
        call = Call(
            function=self.function,
            arguments=arguments,
            code=code_hash(module, *found),
            results=results,
            reads=reads,
            writes=list(map(str, writes)),
            sources=[span[:3] for span in arguments.get("spans", ())] or outside,
        )
        plain: Call = json.loads(to_json(call))
        return plain

    def __call__(self, wildcards: Any, input: Any, output: Any) -> dict[str, str]:
        """Snakemake ignores a parameter made from the files, so moving Python reruns nothing."""
        shards = [Path(path) for path in (*output, *input) if SHARDS in path]
        turn = wildcards.get("turn")
        sharding = (self.shard_count(wildcards), str(shards[0].parent), turn) if shards else None
        call = {**self.call(wildcards, input, output), "sharding": sharding or (1, None, None)}
        return {"python": sys.executable, "script": launcher.__file__, "json": json.dumps(call)}


def _made_under(results: str) -> tuple[str, ...]:
    folders = ("data", "work", "tables", "figures", "graphs", "report", "references", "variants")
    results = re.sub(r"(?<=results)/variants/[^/]+/results$", "", results)  # it reads its study's
    return tuple(f"{results}/{folder}/" for folder in folders)


def only(section: type[BaseModel], settings: BaseModel) -> dict[str, Any]:
    """The settings that a narrower section declares, so that changing the others reruns nothing."""
    return settings.model_dump(include=set(section.model_fields))


@contextmanager
def plain_errors() -> Iterator[None]:
    """Snakemake would bury any exception in a Snakefile, even SystemExit, in a traceback."""
    try:
        yield
    except UserError as error:
        sys.stderr.write(f"error: {error}\n")
        os._exit(1)
