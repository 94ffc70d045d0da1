"""What the model keeps of its previous state when snapshots are added.

A version is kept if its page's history is the same up to it. Its rows get new numbers, and those
that were still open get a new end. Only a page that has changed is followed on, from its last kept
version.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl

from webstemma.core.arrays.factorize import Factorization, Keys
from webstemma.core.hashing import stable_hash
from webstemma.core.jobs.shards import Shard
from webstemma.core.schemas import WHOLE, Table
from webstemma.core.storage.store import Study
from webstemma.temporal.index.reader import postings_files
from webstemma.temporal.index.writer import read_postings
from webstemma.temporal.schemas import (
    HISTORY_HASHES,
    IMPORTANCES,
    INDEX,
    MOST_BLOCKS,
    OF_FRAMES,
    VERSIONS,
)

IS_KEPT = pl.col("old_version").is_not_null()

_ENDS = ["valid_to", "last_seen"]
_WITHIN_FRAME = ("media", "label", "target")
"""The columns that tell apart the rows of one frame in one version."""


def _history_hashes(versions: pl.DataFrame) -> Keys:
    """Hash all that decides a page's rows up to each version, except where the open rows end."""
    is_first = pl.col("page").is_first_distinct()
    times = [pl.col("valid_from"), *(pl.when(~is_first).then(pl.col(end).shift()) for end in _ENDS)]
    facts = [pl.col("key", "address", "site", "signature"), *(time.dt.epoch() for time in times)]
    own, firsts = versions.select(
        stable_hash(pl.concat_str(facts, separator=" ", ignore_nulls=True)),
        first=pl.when(is_first).then(pl.row_index()).forward_fill(),
    )
    sums: Keys = np.cumsum(own.to_numpy())
    return np.asarray(sums - (sums - own.to_numpy())[firsts.to_numpy()])


def with_old_versions(versions: pl.DataFrame, previous: Study | None) -> pl.DataFrame:
    """Add each version's `history` hash, its `old_version` if it is kept, and `followed`.

    A version's blocks are followed if it is new, or if it is the last kept one before a new one.
    """
    histories = _history_hashes(versions)
    old, known, start = np.full(len(versions), -1), Factorization(histories), 0
    for chunk in previous.chunks(HISTORY_HASHES, WHOLE) if previous else ():
        found = known.find(chunk["history"])
        old[known.firsts[found[found >= 0]]] = start + np.flatnonzero(found >= 0)
        start += len(chunk)
    goes_on = (pl.col("step").diff(-1) == -1) & ~IS_KEPT.shift(-1)
    return versions.with_columns(
        history=histories, old_version=pl.Series(old).replace(-1, None).cast(pl.UInt32)
    ).with_columns(followed=~IS_KEPT | goes_on.fill_null(False))


class KeptRows:
    """The previous model's rows of some whole pages, of which at least one version is kept."""

    def __init__(self, previous: Study, versions: pl.DataFrame) -> None:
        last = pl.col("version", "valid_from", *_ENDS).last().over("page")
        self._versions = versions.filter(IS_KEPT).select(
            "page", "version", "old_version", last.name.prefix("last_")
        )
        self._previous = previous
        self._rows = {table: self._renumbered(table) for table in OF_FRAMES}
        places = self._rows[IMPORTANCES].filter("is_open")
        self._frames = places["frame"]
        place = pl.col("last_version").cast(pl.Int64) * MOST_BLOCKS + pl.col("position")
        self._places = Factorization(places.select(place).to_series())

    def _read(self, table: Table) -> tuple[pl.DataFrame, pl.DataFrame]:
        """Return the previous model's rows of the kept versions, and the version of each row."""
        old, rows = self._versions["old_version"], self._previous.scan(table, WHOLE)
        version = pl.col("version")
        # The range test lets the scan skip most files.
        is_near = version.is_between(old.min(), old.max())
        kept = rows.filter(is_near, version.is_in(old.implode())).collect()
        return kept, self._versions[Factorization(old).find(kept["version"])]

    def titles(self) -> pl.DataFrame:
        rows, own = self._read(VERSIONS)
        return own.select("version", rows["title"])

    def _renumbered(self, table: Table) -> pl.DataFrame:
        rows, own = self._read(table)
        moved = own["version"].cast(pl.Int64) - own["old_version"]
        is_open = rows["last_seen"] >= own["last_valid_from"]
        return rows.with_columns(
            *own["page", "version", "last_version"],
            *(own[f"last_{end}"].zip_with(is_open, rows[end]).alias(end) for end in _ENDS),
            frame=rows["frame"] + moved * MOST_BLOCKS,
            is_open=is_open,
        )

    def extended(self, table: Table, followed: pl.DataFrame) -> pl.DataFrame:
        """Join the kept rows with those found by following each changed page from its last kept
        version."""
        rows, found = self._rows[table], self._places.find(followed["frame"])
        frames = self._frames.gather(found[found >= 0])
        followed = followed.with_columns(
            followed["frame"].scatter(np.flatnonzero(found >= 0), frames)
        ).select(*table.columns)
        again = followed["version"].is_in(self._versions["last_version"].implode())
        key = ["frame", *(name for name in _WITHIN_FRAME if name in table.columns)]
        open_rows = rows.with_row_index("row").filter("is_open").select("row", *key)
        ended = open_rows.join(followed.filter(again), on=key)
        rows = rows.with_columns(rows[end].scatter(ended["row"], ended[end]) for end in _ENDS)
        both = [rows.select(*table.columns), followed.filter(~again)]
        return pl.concat(both, how="vertical_relaxed").sort("version", maintain_order=True)


def kept_postings(shard: Shard, previous: Study, numbers: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """Yield the shard's share of the previous index's postings, renumbered.

    `numbers` has each kept `version` with its `old_version`.
    """
    known = Factorization(numbers["old_version"])
    for file in shard.share(postings_files(previous.results / INDEX)):
        for postings in read_postings(file):
            found = known.find(postings["version"])
            yield postings.filter(found >= 0).with_columns(numbers["version"][found[found >= 0]])
