"""How a snapshot differs from its base, which is the snapshot before it.

Most pages of a series stay as they were. A job therefore makes its result from the base's result,
less the removed documents and plus the added ones, and never reads the pages that stayed. A page
that changed is removed and added. No result may depend on whether there is a base.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from webstemma.core.arrays.factorize import Factorization
from webstemma.core.hashing import stable_hash
from webstemma.core.jobs.shards import Shard
from webstemma.core.schemas import Table
from webstemma.core.storage.store import Study
from webstemma.corpus.document_keys import Mask, selected_documents
from webstemma.corpus.intake.outcomes import document_captures
from webstemma.corpus.payloads import own_captures, with_payloads
from webstemma.corpus.schemas import DOCUMENT_KEYS, DOCUMENTS


class Difference:
    """The documents that a snapshot has added and removed.

    A document stays if the base has its URL with the same `text` (and navigation, title and
    language), or with the same `page`, byte for byte. Unless more than the share `least_kept` of
    both snapshots stays, starting afresh is cheaper: `base` is then None, and all are added.
    """

    def __init__(
        self,
        study: Study,
        snapshot: str,
        base: str | None,
        by: Literal["text", "page"],
        least_kept: float = 0.5,
    ) -> None:
        self._study, self.snapshot, self.base = study, snapshot, None
        if base is not None:
            old, new = (self._keys(name, f"{by}_key") for name in (base, snapshot))
            self._base_rows, self._base_count = Factorization(old).find(new), len(old)
            if np.count_nonzero(self._base_rows >= 0) > least_kept * max(len(old), len(new)):
                self.base = base

    def _keys(self, snapshot: str, column: str) -> pl.Series:
        return self._study.scan(DOCUMENT_KEYS, snapshot).select(column).collect().to_series()

    @cached_property
    def added(self) -> Mask:
        """Whether each row of the snapshot's documents is added. This needs a `base`."""
        return self._base_rows < 0

    @cached_property
    def removed(self) -> Mask:
        """Whether each row of the base's documents is removed."""
        is_removed = np.ones(self._base_count, np.bool_)
        is_removed[self._base_rows[~self.added]] = False
        return is_removed

    def new_numbers(self) -> NDArray[np.int64]:
        """Return, by its `number` in the base, each document's number now, or -1 if removed."""
        assert self.base is not None
        old, new = (self._keys(name, "number").to_numpy() for name in (self.base, self.snapshot))
        numbers = np.full(len(old), -1)
        numbers[old[self._base_rows[~self.added]]] = new[~self.added]
        return numbers

    def added_documents(self, shard: Shard, columns: list[str]) -> Iterator[pl.DataFrame]:
        """Yield chunks of the shard's share of the added documents."""
        if self.base is None:
            return shard.reader.chunks(DOCUMENTS, self.snapshot, columns=columns)
        return selected_documents(shard.reader, self.snapshot, self.added, columns)

    def removed_documents(self, shard: Shard, columns: list[str]) -> Iterator[pl.DataFrame]:
        """Yield chunks of the shard's share of the removed documents."""
        if self.base is not None:
            yield from selected_documents(shard.reader, self.base, self.removed, columns)

    def added_payloads(self, shard: Shard, columns: list[str]) -> Iterator[pl.DataFrame]:
        """Yield the shard's share of the added pages' captures, as `with_payloads` does."""
        captures = document_captures(self._study, self.snapshot).select(
            "snapshot", "url", "site", "address", "^payload.*$"
        )
        if self.base is not None:
            added = self._keys(self.snapshot, "url_key").filter(self.added)
            captures = captures.filter(stable_hash(pl.col("url")).is_in(added.implode()))
        return with_payloads(self._study, own_captures(shard, captures), columns)

    def carried(self, shard: Shard, table: Table) -> Iterator[pl.DataFrame]:
        """Yield the base's rows of the documents that stay, from a table that has their `url`."""
        if self.base is not None:
            removed = Factorization(self._keys(self.base, "url_key").filter(self.removed))
            columns = [name for name in table.columns if name != "snapshot"]
            for chunk in shard.reader.chunks(table, self.base, columns=columns):
                runs = chunk["url"].rle().struct.unnest()
                stays = removed.find(runs.select(stable_hash(pl.col("value"))).to_series()) < 0
                rows = chunk.filter(stays.repeat(runs["len"]))
                yield rows.with_columns(snapshot=pl.lit(self.snapshot))
