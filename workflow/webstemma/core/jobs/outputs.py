"""What a step passes on to later steps. All of it is on disk, and lasts only until the job ends."""

import copy
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import ClassVar, Self

import polars as pl

from webstemma.core.jobs.shards import Shard
from webstemma.core.schemas import PART_FILES, WHOLE, Table
from webstemma.core.storage.files import link_or_copy
from webstemma.core.storage.store import PartWriter, Spill, Study

_BUFFERED_BYTES = 64 * 10**6


class _Field:
    """One field of `Outputs`. It has a folder of its name in the folder of each shard."""

    paths: list[Path]
    _writer: Shard

    def bound(self, name: str, folders: list[Path], writer: Shard | None) -> Self:
        own = copy.deepcopy(self)
        own.paths = [folder / name for folder in folders]
        if writer:
            own._writer = writer
            own.paths[0].mkdir()
        return own

    def flush(self) -> None:
        """Write what is still held in memory."""


class Rows(_Field):
    """Frames for later steps. Each is addressed to one shard, but any shard may read them all."""

    def __init__(self) -> None:
        self._waiting: list[pl.DataFrame] = []
        self._written = 0

    def keep(self, rows: pl.DataFrame) -> None:
        """Address the rows to the shard that has the same number as the writer."""
        self._write(self._writer.number, rows)

    def send(self, rows: pl.DataFrame, to: pl.Expr) -> None:
        """Address each row to the shard whose number the expression gives.

        Call this even with an empty frame, so that later steps can read the schema.
        """
        if self._writer.count == 1:
            return self.keep(rows)
        self._waiting.append(rows.with_columns(_to=to))
        if sum(frame.estimated_size() for frame in self._waiting) > _BUFFERED_BYTES:
            self.flush()
        return None

    def of(self, shard: Shard) -> Spill:
        """Return the frames addressed to a shard, by writer and then in the order of writing."""
        return self._spill(str(shard.number))

    def all(self) -> Spill:
        """Return every frame, by writer and then by the shard that it is addressed to."""
        return self._spill("*")

    def flush(self) -> None:
        if self._waiting:
            rows, self._waiting = pl.concat(self._waiting, how="vertical_relaxed"), []
            groups = rows.partition_by("_to", as_dict=True, include_key=False)
            for number in range(self._writer.count):
                self._write(number, groups.get((number,), rows.clear().drop("_to")))

    def _write(self, to: int, rows: pl.DataFrame) -> None:
        (folder := self.paths[0] / str(to)).mkdir(exist_ok=True)
        # A slice of string views would write the strings of all the other shards too.
        plain = pl.CompatLevel.oldest() if self._writer.count > 1 else None
        rows.write_ipc(folder / Spill.file_name(self._written, rows), compat_level=plain)
        self._written += 1

    def _spill(self, to: str) -> Spill:
        files = [file for path in self.paths for file in sorted(path.glob(f"{to}/*.arrow"))]
        return Spill(self.paths[0], files)


class Files(_Field):
    """A folder for each shard, with files in any format."""

    @property
    def path(self) -> Path:
        """The folder of the shard that is writing."""
        return self._writer.folder / self.paths[0].name

    def merge_into(self, target: Path) -> None:
        for path in self.paths:
            shutil.copytree(path, target, copy_function=link_or_copy, dirs_exist_ok=True)


class Outputs:
    """A subclass declares what one step makes: `Rows` and `Files` as fields, and its `tables`.

    The step fills an instance for its shard and returns it. A later step that names the class in a
    parameter gets an instance that reads the outputs of all shards.
    """

    tables: ClassVar[tuple[Table, ...]] = ()
    """The tables of which each shard writes some files, and which the job then publishes."""

    def __init__(self, shard: Shard) -> None:
        self._bind(shard.study, [shard.folder], shard)

    @classmethod
    def stored(cls, study: Study, folders: list[Path]) -> Self:
        (outputs := cls.__new__(cls))._bind(study, folders, None)
        return outputs

    def _bind(self, study: Study, folders: list[Path], writer: Shard | None) -> None:
        self._study, self._folders = study, folders
        self._writers: dict[Table, PartWriter] = {}
        for name in (name for name in dir(type(self)) if not name.startswith("_")):
            match getattr(type(self), name):
                case _Field() as field:
                    setattr(self, name, field.bound(name, folders, writer))
                case Mapping() as fields:
                    named = ((key, f"{name}.{key}", field) for key, field in fields.items())
                    setattr(self, name, {k: f.bound(n, folders, writer) for k, n, f in named})

    def _fields(self) -> Iterator[_Field]:
        for value in vars(self).values():
            group = value.values() if isinstance(value, Mapping) else [value]
            yield from (field for field in group if isinstance(field, _Field))

    def _table_folders(self, table: Table) -> list[Path]:
        if table not in self.tables:
            raise TypeError(f"{type(self).__name__} does not declare the table {table.name}")
        return [folder / f"{table.name}.table" for folder in self._folders]

    def writer(self, table: Table) -> PartWriter:
        if table not in self._writers:
            (folder := self._table_folders(table)[0]).mkdir()
            self._writers[table] = PartWriter(table, folder, self._study.memory)
        return self._writers[table]

    def flush(self) -> None:
        for field in self._fields():
            field.flush()
        for writer in self._writers.values():
            writer.flush()

    def publish(self, table: Table, part: str = WHOLE) -> None:
        """Make the files of all shards a part of the study's table."""
        with self._study.writer(table, part) as writer:
            for folder in self._table_folders(table):
                for file in sorted(folder.glob(PART_FILES)):
                    writer.link(file)
