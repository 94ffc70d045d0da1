"""File locks that end with their process, so that a kill never leaves one behind."""

import errno
import fcntl
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from webstemma.core.errors import UserError

_UNSUPPORTED = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP)


def lock(file: IO[Any] | int, wait: bool = True) -> None:
    """Lock an open file. Without `wait`, raise BlockingIOError if another process has the lock.

    NFS needs the file to be open for writing. Some shared file systems are mounted without locks,
    and there the work goes on unguarded.
    """
    try:
        fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
    except OSError as error:
        if error.errno not in _UNSUPPORTED:
            raise


def lock_study(folder: Path) -> None:
    """Unlike Snakemake's own lock, this one ends with its process, so a killed run just resumes."""
    (folder / ".snakemake").mkdir(exist_ok=True)
    file = os.open(folder / ".snakemake" / "webstemma.lock", os.O_WRONLY | os.O_CREAT, 0o666)
    for _ in range(50):  # A run that was just killed takes a moment to end.
        with suppress(BlockingIOError):
            return lock(file, wait=False)
        time.sleep(0.1)
    raise UserError(f"{folder.resolve()} is running. Wait for that run, or stop it")
