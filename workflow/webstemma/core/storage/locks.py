"""File locks that end with their process, so that a kill never leaves one behind."""

import errno
import fcntl
from typing import IO, Any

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
