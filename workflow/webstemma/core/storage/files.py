"""Write a file so that a kill or a full disk never leaves a part of it under its name."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from webstemma.core.errors import UserError


def write_whole(file: Path, content: str | bytes) -> None:
    with drafted(file) as draft:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)


@contextmanager
def drafted(file: Path) -> Iterator[Path]:
    """Yield a temporary path that replaces `file` if the block ends without an error."""
    file.parent.mkdir(parents=True, exist_ok=True)
    # The name is fixed, so that the next try overwrites a draft that a kill left behind.
    draft = file.with_name(f".{file.name}.part")
    try:
        with explaining_failed_writes(file.parent):
            yield draft
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def explaining_failed_writes(folder: Path) -> Iterator[None]:
    """If the body fails and the folder takes no more data, raise the `OSError` that says why.

    Polars and Tantivy report a full disk in exceptions of their own, like any other fault.
    """
    try:
        yield
    except (UserError, OSError):
        raise
    except Exception:
        with tempfile.TemporaryFile(dir=folder) as probe:
            probe.write(os.urandom(1 << 20))
            probe.flush()
        raise


def files_of(path: str) -> list[str]:
    """Return the path if it is a file, or all files under it if it is a folder."""
    if not Path(path).is_dir():
        return [path] if os.path.lexists(path) else []
    return sorted(f"{folder}/{name}" for folder, _, names in os.walk(path) for name in names)


def disk_usage(folder: Path) -> int:
    """Return the bytes of all files under a folder, which need not exist."""
    return sum(os.lstat(file).st_size for file in files_of(str(folder)))


def link_or_copy(source: str | Path, target: str | Path) -> None:
    try:
        Path(target).hardlink_to(source)
    except OSError:  # exFAT and some network drives have no links
        shutil.copyfile(source, target)


def refuse_foreign(file: Path, is_ours: Callable[[Path], bool], option: str = "--out") -> None:
    """Raise an error if writing `file` would overwrite something that the command did not write."""
    if blocked := [parent for parent in file.parents if parent.is_file()]:
        raise UserError(
            f"{blocked[0]} is a file, where a folder is needed. Choose another {option}"
        )
    try:
        free = not file.is_symlink() and (not file.exists() or (file.is_file() and is_ours(file)))
    except ValueError:  # `is_ours` could not even parse the file.
        free = False
    if not free:
        raise UserError(
            f"{file} is not as this command wrote it, and would be overwritten. "
            f"Move it away, or choose another {option}"
        )
