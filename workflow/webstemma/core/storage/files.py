"""Write a file so that a kill or a full disk never leaves a part of it under its name."""

import shutil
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
        yield draft
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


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
