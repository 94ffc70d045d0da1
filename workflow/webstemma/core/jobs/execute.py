"""Make a rule's call, in a worker or in a process of its own. `launcher` starts either."""

import gc
import importlib
import json
import logging
import os
import resource
import shutil
import sys
import time
import traceback
from contextlib import suppress
from pathlib import Path

import polars as pl
from pydantic import validate_call

from webstemma.core.errors import UserError
from webstemma.core.jobs.fingerprints import fingerprint_file, fingerprinted, previous_folder
from webstemma.core.jobs.shards import ShardFinished
from webstemma.core.output.wording import count
from webstemma.core.storage.store import Sharding, Study

_SYSTEM_ERRORS = ("(os error ", "thrift: transport error")
"""How Polars and Tantivy word a failed write, in exceptions of their own."""


def execute(memory_mb: int, log: str, text: str) -> int:
    """Make a call, and return its exit status."""
    logging.basicConfig(format="%(message)s")
    logging.getLogger("webstemma").setLevel(logging.INFO)
    gc.set_threshold(100_000)  # jobs make many objects and hardly any cycles
    call, started = json.loads(text), time.process_time()
    module, name = call["function"].split(":")
    reads, writes = (frozenset(map(Path, call[key])) for key in ("reads", "writes"))
    shards, folder, turn = call.pop("sharding")
    sharding = Sharding(shards, folder and Path(folder), turn)
    previous = Study(aside) if (aside := previous_folder(call)).is_dir() else None
    results = Path(call["results"])
    study = Study(results, memory_mb * 10**6, reads, writes, sharding, previous=previous)
    try:
        function = getattr(importlib.import_module(f"webstemma.{module}"), name)
        # A shard's results last only for the run, so they need no fingerprint.
        with (
            suppress(ShardFinished)
            if turn
            else fingerprinted(call, fingerprint_file(call["results"], log), study.checksums)
        ):
            # The annotations turn JSON back into paths and settings.
            validate_call(function)(study, **call["arguments"])
            shutil.rmtree(aside, ignore_errors=True)
    except UserError as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except Exception as error:
        if isinstance(error, OSError) or any(sign in str(error) for sign in _SYSTEM_ERRORS):
            hint = f"Check the space and the permissions under {Path.cwd()}"
            print(f"error: {error}. {hint}", file=sys.stderr)
        else:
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
    os._exit(status)  # all is written, and unloading the libraries takes a tenth of a second


if __name__ == "__main__":
    main()
