"""Make a rule's call, in a worker or in a process of its own. `launcher` starts either."""

import gc
import importlib
import inspect
import json
import logging
import os
import resource
import sys
import time
import traceback
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import polars as pl
from pydantic import TypeAdapter

from webstemma.core.errors import UserError
from webstemma.core.jobs.fingerprints import fingerprint_file, fingerprinted
from webstemma.core.output.wording import count
from webstemma.core.storage.files import explaining_failed_writes
from webstemma.core.storage.store import Study


def load_function(name: str) -> Any:
    """`name` is as in `corpus.links:write_links`."""
    module, function = name.split(":")
    return getattr(importlib.import_module(f"webstemma.{module}"), function)


def typed_arguments(function: Callable[..., Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """Turn plain values into the paths and settings that the function's annotations name."""
    parameters = inspect.signature(function, eval_str=True).parameters
    types = {name: parameters[name].annotation for name in given}
    return {
        name: value if kind is inspect.Parameter.empty else TypeAdapter(kind).validate_python(value)
        for (name, kind), value in zip(types.items(), given.values(), strict=True)
    }


def _run(call: Any, memory: int, log: str) -> None:
    shards, given = call.pop("shards"), call["arguments"] | call.pop("with_defaults")
    study = Study(
        Path(call["results"]),
        memory,
        reads=frozenset(map(Path, call["reads"])),
        writes=frozenset(map(Path, call["writes"])),
        shard_count=shards["count"] if shards else 1,
    )
    function = load_function(call["function"])
    arguments = typed_arguments(function, given)
    if shards and shards["step"]:  # Its outputs last only for the run, and need no fingerprint.
        root, number = Path(shards["root"]), int(shards["number"])
        function.run_step(study, root, shards["step"], number, arguments)
        return
    with fingerprinted(call, fingerprint_file(call["results"], log), study.checksums):
        if shards:
            function.run_finish(study, Path(shards["root"]), arguments)
        else:
            function(study, **arguments)


def execute(memory_mb: int, log: str, text: str) -> int:
    """Make a call, and return its exit status."""
    logging.basicConfig(format="%(message)s")
    logging.getLogger("webstemma").setLevel(logging.INFO)
    gc.set_threshold(100_000)  # Jobs make many objects and hardly any cycles.
    call, started = json.loads(text), time.process_time()
    try:
        with explaining_failed_writes(Path(call["results"])):
            _run(call, memory_mb * 10**6, log)
    except UserError as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except OSError as error:
        hint = f"Check the space and the permissions under {Path.cwd()}"
        print(f"error: {error}. {hint}", file=sys.stderr)
        return 1
    except Exception:
        traceback.print_exc()
        return 1
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    peak_mb = peak / 1e6 * (1 if sys.platform == "darwin" else 1024)
    seconds = time.process_time() - started
    threads = count(pl.thread_pool_size(), "thread")
    print(f"Used {seconds:.1f} CPU seconds on {threads}. Its process peaked at {peak_mb:.0f} MB.")
    return 0


def main() -> None:
    status = execute(int(sys.argv[1]), sys.argv[2], sys.stdin.read())
    sys.stdout.flush()
    os._exit(status)  # All is written, and unloading the libraries takes a tenth of a second.


if __name__ == "__main__":
    main()
