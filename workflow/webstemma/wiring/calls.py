"""From a rule's `call(...)` to what its job is told."""

import json
import os
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel, TypeAdapter

from webstemma.core.errors import UserError
from webstemma.core.jobs import launcher
from webstemma.core.jobs.fingerprints import Call, Source
from webstemma.core.stages import stage_files
from webstemma.wiring.code import code_of

SHARDS = "/work/shards/"
"""Under this folder of the results, the shards of steps leave their outputs."""

_ANY = TypeAdapter[Any](Any)

_PYTHON = sys.executable
"""Kept, since `Run` may point `sys.executable` at a script that stands in for it."""

_KEEP_MEMORY = (
    "POLARS_THP=1 GLIBC_TUNABLES=glibc.malloc.hugetlb=1 "
    "MALLOC_TRIM_THRESHOLD_=134217728 MALLOC_MMAP_THRESHOLD_=33554432 "
    "_RJEM_MALLOC_CONF=muzzy_decay_ms:0"
)
"""Without these, a tenth of the time goes to handing memory back and faulting it in again. The last
has Polars return what it has not reused within half a second, since a worker may wait for that."""

_FOUND_BY_STAGE = {"captions.yaml": ("tables", "figures", "report"), "findings.py": ("report",)}
"""Files that no import leads to, with the folders of the results that are made from them."""


def command(live: bool = False) -> str:
    """Return a rule's shell command. A `live` job has its own process, and shows its progress."""
    job = (
        f"{_KEEP_MEMORY} POLARS_MAX_THREADS={{threads}} OPENBLAS_NUM_THREADS=1 "
        "{params.call[python]:q} -P -S {params.call[script]:q} {resources.mem_mb} {log:q} "
        "<<< {params.call[json]:q}"
    )
    if live:
        return f"{launcher.FOLDER_VARIABLE}= {job} 2>&1 | tee {{log:q}} >&2"
    return f"{job} > {{log:q}} 2>&1"


@dataclass(frozen=True)
class Implied:
    """An input of which Snakemake is told only the `last` few paths.

    The rule's other inputs were made from the rest, so those exist when the job starts. The job may
    read them all, and its fingerprint covers them all. Snakemake takes a millisecond to plan for
    each path, and the paths of a series grow with the square of its length.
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
    """Says whether the job has work left, for a job that makes its result only once."""
    implied: Sequence[Implied] = ()
    shards: Callable[[Any], Mapping[str, Any] | None] = lambda wildcards: None
    """Says where the outputs of the job's steps are, if those are jobs of their own."""

    @property
    def prefix(self) -> str:
        return self.results.removesuffix("results")

    def _arguments(self, wildcards: Any) -> dict[str, Any]:
        arguments = {k: v for k, v in wildcards.items() if k not in ("results", "shard")}
        return arguments | {
            k: v(wildcards) if callable(v) else v for k, v in self.arguments.items()
        }

    def call(self, wildcards: Any, reads: Sequence[str], writes: Sequence[str]) -> Call:
        implied = (path for given in self.implied for path in given.paths(wildcards))
        reads = sorted({*(str(path) for path in reads if SHARDS not in path), *implied})
        arguments = self._arguments(wildcards)
        results = self.prefix + wildcards.get("results", "results")
        found = [
            file
            for name, folders in _FOUND_BY_STAGE.items()
            if any(path.startswith(f"{results}/{own}/") for path in writes for own in folders)
            for file in stage_files(name)
        ]
        code = code_of(self.function, *found)
        # Archives count by their bytes even if a rule made them, since a crawl may have gone on.
        made = _made_under(self.results)
        outside: list[Source] = [(path, 0, None) for path in reads if not path.startswith(made)]
        call = Call(
            function=self.function,
            arguments=arguments,
            code=code.digest,
            libraries=code.libraries,
            results=results,
            reads=reads,
            writes=list(map(str, writes)),
            sources=[span[:3] for span in arguments.get("spans", ())] or outside,
        )
        # The defaults of settings are in the code's hash, as far as the job's code uses them.
        plain: Call = _ANY.dump_python(call, mode="json", exclude_defaults=True)
        return plain

    def __call__(self, wildcards: Any, input: Any, output: Any) -> dict[str, str]:
        """Snakemake ignores a parameter made from the files, so moving Python reruns nothing."""
        return self.message(wildcards, input, output, step=None)

    def message(self, wildcards: Any, input: Any, output: Any, step: str | None) -> dict[str, str]:
        """Return what `command` needs to start the job, or one shard of one of its steps."""
        call, shards = self.call(wildcards, input, output), self.shards(wildcards)
        complete = _ANY.dump_python(self._arguments(wildcards), mode="json")
        message = {
            **call,
            "with_defaults": {k: v for k, v in complete.items() if v != call["arguments"][k]},
            "shards": shards and {**shards, "step": step, "number": wildcards.get("shard")},
        }
        return {"python": _PYTHON, "script": launcher.__file__, "json": json.dumps(message)}


def _made_under(results: str) -> tuple[str, ...]:
    folders = ("data", "work", "tables", "figures", "graphs", "report", "references", "variants")
    # A variant also reads the results of its study.
    results = re.sub(r"(?<=results)/variants/[^/]+/results$", "", results)
    return tuple(f"{results}/{folder}/" for folder in folders)


def only(section: type[BaseModel], settings: BaseModel) -> BaseModel:
    """Return the settings that a narrower section declares, so that the others rerun nothing."""
    return section.model_construct(**{key: getattr(settings, key) for key in section.model_fields})


@contextmanager
def plain_errors() -> Iterator[None]:
    """Snakemake would bury any exception in a Snakefile, even SystemExit, in a traceback."""
    try:
        yield
    except UserError as error:
        sys.stderr.write(f"error: {error}\n")
        os._exit(1)
