"""Spread one job's work over many: in rounds, each of which is cut into shards.

    with sharded(study) as scatter:
        counted = scatter(count_words, snapshot)      # count_words(shard, snapshot)
        summed = scatter(sum_words, counted)
        summed.publish(WORDS, snapshot)

On a small input this runs as it reads, with one shard. On a large one, each shard of each round is
a job that runs the same code: it skips the rounds before its own, whose results are on disk, does
its share, and stops. The rule's own job skips them all, and does the rest. So what comes before the
last round must be cheap and write nothing, and no result may depend on the number of shards.
"""

import itertools
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

import polars as pl

from webstemma.core.schemas import PART_FILES, WHOLE, Table
from webstemma.core.storage.files import link_or_copy
from webstemma.core.storage.store import PartWriter, Spill, Study, row_count

Arguments = ParamSpec("Arguments")
Item = TypeVar("Item")

_BUFFERED_BYTES = 64 * 10**6


class ShardFinished(Exception):
    """The job has done its share of a round, and has no part in what follows."""


@dataclass
class Shard:
    study: Study
    number: int
    count: int
    folder: Path
    _waiting: dict[str, list[pl.DataFrame]] = field(default_factory=lambda: defaultdict(list))
    _writers: dict[Table, PartWriter] = field(default_factory=dict)
    _serial: Iterator[int] = field(default_factory=itertools.count)

    def _range(self, total: int) -> slice:
        """Rounded up, so that the first shard has something if any has."""
        return slice(*(-(-total * edge // self.count) for edge in (self.number, self.number + 1)))

    def share(self, items: Sequence[Item]) -> Sequence[Item]:
        """The shards' shares, end to end, are all items."""
        return items[self._range(len(items))]

    def rows(self, rows: pl.DataFrame | pl.LazyFrame) -> pl.DataFrame:
        """Its share of rows that have the same order in every job."""
        if self.count > 1:
            own = self._range(row_count(rows.lazy()))
            rows = rows.slice(own.start, own.stop - own.start)
        return rows.lazy().collect()

    @property
    def reader(self) -> Study:
        """The study, which scans whole tables but streams only this shard's share of them."""
        return replace(self.study, share=self.share)

    def owner(self, key: str | pl.Expr) -> pl.Expr:
        """The shard that a key belongs to. `partitions` goes by another hash, to stay even."""
        return (pl.col(key) if isinstance(key, str) else key).hash(seed=1) % self.count

    def owns(self, key: str | pl.Expr) -> pl.Expr:
        return self.owner(key) == self.number if self.count > 1 else pl.lit(True)

    def keep(self, name: str, rows: pl.DataFrame) -> None:
        """Pass rows on to the shard of the same number in later rounds."""
        self._write(name, self.number, rows)

    def send(self, name: str, rows: pl.DataFrame, to: pl.Expr) -> None:
        """Pass each row on to the shard of some number. Some shard must send, if only no rows."""
        if self.count == 1:
            return self.keep(name, rows)
        (waiting := self._waiting[name]).append(rows.with_columns(_to=to))
        if sum(frame.estimated_size() for frame in waiting) > _BUFFERED_BYTES:
            self._flush(name)
        return None

    def writer(self, table: Table) -> PartWriter:
        """For its share of a table, which `Round.publish` puts in place."""
        if table not in self._writers:
            (folder := self.folder / table.name).mkdir()
            self._writers[table] = PartWriter(table, folder, self.study.memory)
        return self._writers[table]

    def finish(self) -> None:
        for name in list(self._waiting):
            self._flush(name)
        for writer in self._writers.values():
            writer.flush()

    def _flush(self, name: str) -> None:
        rows = pl.concat(self._waiting.pop(name), how="vertical_relaxed")
        groups = rows.partition_by("_to", as_dict=True, include_key=False)
        for number in range(self.count):
            self._write(name, number, groups.get((number,), rows.clear().drop("_to")))

    def _write(self, name: str, to: int, rows: pl.DataFrame) -> None:
        (folder := self.folder / f"{name}-{to}").mkdir(exist_ok=True)
        # A view of a string would drag all its neighbours along.
        plain = pl.CompatLevel.oldest() if self.count > 1 else None
        rows.write_ipc(folder / Spill.file_name(next(self._serial), rows), compat_level=plain)


@dataclass(frozen=True)
class Round:
    """What the shards of one round have left."""

    study: Study
    folders: list[Path]

    def received(self, name: str, shard: Shard) -> Spill:
        """In the order of the senders, and of their sending."""
        return self._spill(f"{name}-{shard.number}")

    def collected(self, name: str, shard: Shard) -> pl.DataFrame:
        return self.received(name, shard).scan().collect()

    def everything(self, name: str) -> Spill:
        """What each shard has kept, in their order."""
        return self._spill(f"{name}-*")

    def _spill(self, pattern: str) -> Spill:
        files = [f for folder in self.folders for f in sorted(folder.glob(f"{pattern}/*.arrow"))]
        return Spill(self.folders[0], files)

    def files(self, table: Table) -> list[Path]:
        return [f for own in self.folders for f in sorted((own / table.name).glob(PART_FILES))]

    def publish(self, table: Table, part: str = WHOLE) -> None:
        with self.study.writer(table, part) as writer:
            for file in self.files(table):
                writer.link(file)

    def publish_folder(self, name: str, target: Path) -> None:
        """Merge the folders of that name which the shards made in their own."""
        for own in self.folders:
            shutil.copytree(own / name, target, copy_function=link_or_copy, dirs_exist_ok=True)


@dataclass
class Scatter:
    study: Study
    folder: Path
    _rounds: int = 0

    def __call__(
        self,
        work: Callable[Concatenate[Shard, Arguments], None],
        *arguments: Arguments.args,
        **named: Arguments.kwargs,
    ) -> Round:
        plan, self._rounds = self.study.sharding, self._rounds + 1
        folders = [self.folder / f"{self._rounds}-{number}" for number in range(plan.count)]
        for number, folder in enumerate(folders):
            if plan.folder is None or plan.turn == folder.name:
                folder.mkdir(parents=True, exist_ok=True)
                work(shard := Shard(self.study, number, plan.count, folder), *arguments, **named)
                shard.finish()
                if plan.turn:
                    raise ShardFinished
            elif not (plan.turn or folder.is_dir()):
                raise RuntimeError(f"the rule declares fewer than {self._rounds} rounds")
        return Round(self.study, folders)


@contextmanager
def sharded(study: Study) -> Iterator[Scatter]:
    with study.scratch() as scratch:
        yield Scatter(study, study.sharding.folder or scratch)
