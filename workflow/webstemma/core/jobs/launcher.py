"""Every rule starts this script. It hands the job to an idle worker, or else becomes the job.

It takes the job's megabytes and its log, and its call on stdin. A study has up to thousands of
jobs, so this runs as a script without site-packages, and imports next to nothing.
"""

import fcntl
import os
import socket
import sys

FOLDER_VARIABLE = "WEBSTEMMA_WORKERS"
"""Names a private folder for the workers' sockets. Unset or empty, each job runs by itself."""

SPARE_VARIABLE = "WEBSTEMMA_SPARE_THREADS"
"""Says how many threads any job may try to use, whatever its rule has reserved; see `threads`."""

_MODULE = (sys.executable, "-P", "-m")


def hand_over(folder: str, job: str) -> int:
    """Have a worker do the job, writing to this process's log. Returns its exit status."""
    threads = os.environ.get("POLARS_MAX_THREADS")  # A process cannot change this later.
    number = 0
    while not _is_claimed(address := f"{folder}/{threads}-{number}"):
        number += 1
    with _connect(address) as worker:
        socket.send_fds(worker, [b"."], [sys.stderr.fileno()])
        worker.sendall(os.fsencode(f"{job}\n"))
        status = worker.recv(1)
    return status[0] if status else 137  # The worker was killed, perhaps for lack of memory.


def _is_claimed(address: str) -> bool:
    """Try to reserve the worker at this address, for as long as this process lives."""
    lock = os.open(f"{address}.lock", os.O_WRONLY | os.O_CREAT)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(lock)
        return False
    return True


def _connect(address: str) -> socket.socket:
    try:
        return _greeted(address)
    except OSError:
        import subprocess
        from pathlib import Path

        Path(address).unlink(missing_ok=True)
        with socket.create_server(address, family=socket.AF_UNIX) as listener:
            command = [*_MODULE, "webstemma.core.jobs.workers"]
            subprocess.Popen(command, stdin=listener.fileno(), stdout=subprocess.DEVNULL)
        return _greeted(address)


def _greeted(address: str) -> socket.socket:
    worker = socket.socket(socket.AF_UNIX)
    worker.connect(address)
    if not worker.recv(1):
        raise ConnectionError(f"the worker at {address} has ended")
    return worker


if __name__ == "__main__":
    if workers := os.environ.get(FOLDER_VARIABLE):
        os._exit(hand_over(workers, "\0".join([*sys.argv[1:], sys.stdin.read().strip()])))
    os.execv(sys.executable, [*_MODULE, "webstemma.core.jobs.execute", *sys.argv[1:]])
