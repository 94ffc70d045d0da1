"""On one machine, let a job run in a process that an earlier job has warmed up.

Loading Polars, Numba and SciPy takes longer than most jobs of a small study do. Snakemake still
decides what runs and when; each job's own process only borrows an idle worker (`launcher`).
"""

import gc
import os
import socket
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

LEAST_MEMORY = 2 * 10**9
"""A worker keeps every library that its jobs loaded, for which a smaller budget has no room."""

_RETIRE_AT_BYTES = 750 * 10**6
_IDLE_SECONDS = 60


def _serve_one(job: socket.socket) -> bool:
    """Returns whether this process is fit for another job."""
    from webstemma.core.jobs.execute import execute

    job.sendall(b".")
    _, (log,), _, _ = socket.recv_fds(job, 1, 1)
    with job.makefile("rb") as lines:
        megabytes, *call = os.fsdecode(lines.readline()).split("\0")
    memory_mb = int(megabytes)
    finished = threading.Event()

    def end_with_job() -> None:
        job.recv(1)
        if not finished.is_set():
            os._exit(1)

    (watcher := threading.Thread(target=end_with_job, daemon=True)).start()
    _write_to(log)
    with suppress(OSError):  # This resets the process's peak, so that the log has the job's own.
        Path("/proc/self/clear_refs").write_text("5")
    # What earlier jobs left in this process comes out of this one's budget.
    status = execute(max(memory_mb - _resident_bytes() // 10**6, (memory_mb + 1) // 2), *call)
    _write_to(os.open(os.devnull, os.O_WRONLY))
    finished.set()
    job.sendall(bytes([status]))
    watcher.join()
    gc.collect()
    gc.freeze()  # Only modules are left, and they need not be searched for garbage again.
    return status == 0 and _is_small_again()


def _is_small_again() -> bool:
    """Wait up to a second for freed memory to be returned, since a new worker takes longer."""
    if _resident_bytes() >= _RETIRE_AT_BYTES:
        import ctypes

        if arrow := sys.modules.get("pyarrow"):
            arrow.default_memory_pool().release_unused()
        with suppress(AttributeError):  # Only glibc has this function.
            ctypes.CDLL(None).malloc_trim(0)
    for _ in range(50):
        if _resident_bytes() < _RETIRE_AT_BYTES:
            return True
        time.sleep(0.02)
    return False


def _resident_bytes() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def _write_to(descriptor: int) -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.flush()
        os.dup2(descriptor, stream.fileno())
    os.close(descriptor)


def _serve() -> None:
    listener, idle = socket.socket(fileno=sys.stdin.fileno()), 0.0
    listener.settimeout(wait := 0.2)
    # The folder goes when the run ends. If the run is killed, idleness ends the worker.
    while idle < _IDLE_SECONDS and Path(listener.getsockname()).exists():
        try:
            job, _ = listener.accept()
        except TimeoutError:
            idle += wait
            continue
        with job:
            if not _serve_one(job):
                break
        idle = 0
    os._exit(0)


if __name__ == "__main__":
    _serve()
