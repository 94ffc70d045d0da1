"""A study's results folder: the edge where stages read and write their tables."""

import math
import os
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from webstemma.core.errors import UserError
from webstemma.core.jobs.fingerprints import Checksums
from webstemma.core.schemas import PART_FILES, WHOLE, Table
from webstemma.core.storage.files import explaining_failed_writes, link_or_copy

Frame = pl.DataFrame | pl.LazyFrame

REFERENCES = "references"
"""The folder of the results that holds the tables of the references, laid out like the study's."""

_GATHERED_BYTES, _LARGEST_FILE_BYTES = 24 * 10**6, 64 * 10**6
_PAGE_BYTES = 8 * 10**6
"""Parquet compresses each of its data pages alone, so large ones find more repeated text."""


class UndeclaredError(Exception):
    """A job reached for a table that its rule does not name: a fault in the rule."""


@dataclass(frozen=True)
class Study:
    results: Path
    memory: int = 8 * 10**9
    """The bytes that this job may use. No result depends on it."""
    reads: frozenset[Path] | None = None
    writes: frozenset[Path] | None = None
    """What a job's rule declares, which is all that the job can reach. None outside a job."""
    shard_count: int = 1
    """Into how many shards the steps of a job are cut. No result depends on it."""
    share: Callable[[list[Path]], Sequence[Path]] = list
    """Picks the files that are streamed. A shard's `reader` streams only its own."""

    @cached_property
    def checksums(self) -> Checksums:
        return Checksums(self.results)

    @cached_property
    def _declared(self) -> dict[str, list[Path]]:
        """The declared parts of each table. They may lie in its study's results folder."""
        parts = defaultdict(list)
        for path in sorted({*(self.reads or ()), *(self.writes or ())}):
            parts["/".join(path.parts[-3:-1])].append(path)
        return parts

    def folder(self, table: Table, part: str = WHOLE) -> Path:
        own = self.results / table.folder / part
        if self.reads is None:
            of_reference = self.results / REFERENCES / table.folder / part
            return of_reference if of_reference.is_dir() and not own.is_dir() else own
        if own in self.reads or own in (self.writes or ()):
            return own
        for path in self._declared[table.folder]:
            if path.name == part:
                return path
        raise UndeclaredError(f"the rule does not declare {own}")

    def declared(self, file: Path) -> Path:
        """Return where the job may read a file that is no table's part. See `_declared`."""
        if self.reads is None or file in self.reads:
            return file
        for path in self._declared["/".join(file.parts[-3:-1])]:
            if path.name == file.name:
                return path
        raise UndeclaredError(f"the rule does not declare {file}")

    def files(self, table: Table, *parts: str) -> list[Path]:
        """Return the files of the named parts, or else of all that the job may read."""
        folders = [self.folder(table, part) for part in parts]
        if not parts and self.reads is None:
            folders = sorted(filter(Path.is_dir, (self.results / table.folder).glob("*")))
        elif not parts and not (folders := self._declared[table.folder]):
            raise UndeclaredError(f"the rule does not declare {table.folder}")
        for folder in folders:
            if not folder.is_dir():
                raise UserError(f"{folder} is missing. Run the study first: webstemma run DIR")
        files = [file for folder in folders for file in sorted(folder.glob(PART_FILES))]
        # Before a job starts, the run has checked its inputs against their fingerprints.
        for file in files if self.reads is None else ():
            if not _ends_as_parquet(file):
                raise UserError(
                    f"{file} is cut off or damaged, as after an interrupted copy. "
                    "Copy it again, or make it again with: webstemma run DIR"
                )
        return files

    def scan(self, table: Table, *parts: str) -> pl.LazyFrame:
        files = self.files(table, *parts)
        return pl.scan_parquet(files, glob=False) if files else table.empty().lazy()

    def chunks(
        self, table: Table, *parts: str, columns: list[str] | None = None
    ) -> Iterator[pl.DataFrame]:
        """Stream a table file by file. Writers keep each file small enough for that."""
        for file in self.share(self.files(table, *parts)):
            yield pl.read_parquet(file, columns=columns, glob=False)

    def write(self, table: Table, part: str, frames: Frame | Iterable[Frame]) -> None:
        with self.writer(table, part) as writer:
            for frame in [frames] if isinstance(frames, Frame) else frames:
                writer.add(frame)

    @contextmanager
    def writer(self, table: Table, part: str = WHOLE) -> Iterator["PartWriter"]:
        with self.replacing(self.folder(table, part)) as folder:
            writer = PartWriter(table, folder, self.memory)
            yield writer
            writer.flush()
            if not writer.count:
                writer.add(table.empty())

    @contextmanager
    def replacing(self, target: Path) -> Iterator[Path]:
        """Yield a folder that takes the place of `target` only once it is complete.

        If the user keeps files of their own in `target`, ours are moved in beside them.
        """
        if self.writes is not None and not any(p.is_relative_to(target) for p in self.writes):
            raise UndeclaredError(f"the rule does not declare {target} as an output")
        with self.scratch() as scratch:
            (folder := scratch / "new").mkdir()
            yield folder
            if target.is_relative_to(self.results / "work"):
                shutil.rmtree(target, ignore_errors=True)
            for file in target.glob(PART_FILES):
                file.unlink()
            _move(folder, target)

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A temporary folder on the study's own disk, since /tmp is often small or in memory."""
        (root := self.results / "work" / "scratch").mkdir(parents=True, exist_ok=True)
        folder = Path(tempfile.mkdtemp(dir=root))
        try:
            with explaining_failed_writes(folder):
                yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    @contextmanager
    def spilled(self, frames: Iterable[pl.DataFrame]) -> Iterator["Spill"]:
        """Keep the frames on disk, for work that reads them more than once."""
        with self.scratch() as folder:
            spill = Spill(folder)
            for frame in frames:
                spill.add(frame)
            yield spill

    def partition_count(self, working_bytes: int) -> int:
        """Return how many partitions such work needs to leave half of `memory` free."""
        return max(1, math.ceil(2 * working_bytes / self.memory))


@dataclass
class Spill:
    folder: Path
    files: list[Path] = field(default_factory=list)

    @staticmethod
    def file_name(number: int, frame: pl.DataFrame) -> str:
        """The name holds the number of rows, so that they can be counted without opening it."""
        return f"{number:09}-{len(frame)}.arrow"

    def add(self, frame: pl.DataFrame) -> None:
        self.files.append(self.folder / self.file_name(len(self.files), frame))
        frame.write_ipc(self.files[-1])

    @property
    def rows(self) -> int:
        return sum(int(file.stem.partition("-")[2]) for file in self.files)

    @property
    def bytes(self) -> int:
        return sum(file.stat().st_size for file in self.files)

    def __iter__(self) -> Iterator[pl.DataFrame]:
        return (pl.scan_ipc(file, glob=False).collect() for file in self.files)

    def scan(self) -> pl.LazyFrame:
        """Return all frames as one. At least one must have been added, to give the schema."""
        return pl.scan_ipc(self.files, glob=False)

    def collect(self) -> pl.DataFrame:
        return self.scan().collect()


@dataclass
class PartWriter:
    table: Table
    folder: Path
    memory: int
    count: int = 0
    _gathered: list[pl.DataFrame] = field(default_factory=list)
    _size: int = 0

    @property
    def next_name(self) -> str:
        return f"{self.count:06}.parquet"

    def add(self, frame: Frame) -> None:
        """Write one more file, with exactly the table's columns and types."""
        columns = (pl.col(name).cast(dtype) for name, dtype in self.table.columns.items())
        rows, file = frame.lazy().select(columns), self.folder / self.next_name
        options: dict[str, Any] = {
            "compression": "zstd",
            "compression_level": 3,
            "data_page_size": _PAGE_BYTES,
            "row_group_size": self.table.row_group_size,
        }
        if encodings := dict(self.table.encodings):
            import pyarrow.parquet as pq  # Polars cannot be told the encodings.

            others = [name for name in self.table.columns if name not in encodings]
            options |= {"column_encoding": encodings, "use_dictionary": others}
            pq.write_table(rows.collect().to_arrow(), file, **options)
        else:
            rows.sink_parquet(file, **options)
        self.count += 1

    def link(self, file: Path) -> None:
        """Add a file that another writer of this table has written."""
        link_or_copy(file, self.folder / self.next_name)
        self.count += 1

    def gather(self, frame: pl.DataFrame) -> None:
        """Like `add`, but small frames share a file, since a query has to open every one.

        A very large frame is cut, since readers take one file at a time.
        """
        frame = frame.select(*self.table.columns)
        pieces = int(frame.estimated_size()) // _LARGEST_FILE_BYTES + 1
        for piece in frame.iter_slices(len(frame) // pieces + 1) if pieces > 1 else [frame]:
            self._gathered.append(piece)
            self._size += int(piece.estimated_size())
            if self._size > min(_GATHERED_BYTES, self.memory // 40):
                self.flush()

    def flush(self) -> None:
        if self._gathered:
            self.add(pl.concat(self._gathered, how="vertical_relaxed"))
            self._gathered, self._size = [], 0


def _ends_as_parquet(file: Path) -> bool:
    with file.open("rb", buffering=0) as stream:
        stream.seek(max(0, stream.seek(0, os.SEEK_END) - 4))
        return stream.read() == b"PAR1"


def _move(source: Path, target: Path) -> None:
    if source.is_dir() and target.is_dir() and any(target.iterdir()):
        for entry in list(source.iterdir()):
            _move(entry, target / entry.name)
    else:
        target.parent.mkdir(parents=True, exist_ok=True)
        source.replace(target)


def gathered(
    frames: Iterable[pl.DataFrame], rows: int = 10**6, measure: Callable[[pl.DataFrame], int] = len
) -> Iterator[pl.DataFrame]:
    """Concatenate small frames until each has about so many rows, or so much of a `measure`."""
    waiting, size = [], 0
    for frame in frames:
        waiting.append(frame)
        if (size := size + measure(frame)) > rows:
            yield pl.concat(waiting, rechunk=True)
            waiting, size = [], 0
    if waiting:
        yield pl.concat(waiting, rechunk=True)


def collected(frame: Frame) -> pl.DataFrame:
    return frame if isinstance(frame, pl.DataFrame) else frame.collect()


def row_count(frame: Frame) -> int:
    if isinstance(frame, pl.DataFrame):
        return len(frame)
    return int(frame.select(pl.len()).collect().item())
