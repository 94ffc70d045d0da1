"""A snapshot's pages as the search for templates sees them, and the sites that it can skip."""

import numpy as np
import polars as pl

from webstemma.core.arrays.factorize import Factorization
from webstemma.core.hashing import stable_hash
from webstemma.core.storage.store import Study
from webstemma.corpus.difference import Difference
from webstemma.corpus.schemas import DOCUMENT_KEYS, DOCUMENTS


def _pages(study: Study, snapshot: str, counted: pl.Expr) -> pl.DataFrame:
    numbers = study.scan(DOCUMENT_KEYS, snapshot).select("number").collect().to_series()
    pages = study.scan(DOCUMENTS, snapshot).select(stable_hash(pl.col("site")), "instance")
    return pages.collect(engine="streaming")[numbers.arg_sort()].with_columns(counted=counted)


class SitePages:
    """The pages of a snapshot, and those of its `base` if enough of them stay.

    Row i of `pages` and of `old_pages` is the document with the number i. It has the hash of its
    `site`, its `instance`, and whether it is `counted` as evidence of templates.
    """

    def __init__(self, study: Study, snapshot: str, base: str | None, counted: pl.Expr) -> None:
        difference = Difference(study, snapshot, base, by="text")
        self.snapshot, self.base = snapshot, difference.base
        self.pages = _pages(study, snapshot, counted)
        self.is_settled = np.zeros(len(self.pages), np.bool_)
        """Whether nothing has changed on each page's site, which so has the base's templates."""
        if self.base is not None:
            self.old_pages = _pages(study, self.base, counted)
            self.new_numbers = difference.new_numbers()
            stays = np.flatnonzero(self.new_numbers >= 0)
            old, new = self.old_pages[stays], self.pages[self.new_numbers[stays]]
            same = stays[(old["site"] == new["site"]) & (old["counted"] == new["counted"])]
            changed = np.union1d(
                np.delete(self.old_pages["site"].to_numpy(), same),
                np.delete(self.pages["site"].to_numpy(), self.new_numbers[same]),
            )
            self.is_settled = Factorization(changed).find(self.pages["site"]) < 0

    def renumbered(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Give rows of the base the `number` that their page has now, and drop those of others."""
        numbers = self.new_numbers.take(rows["number"].to_numpy())
        return rows.with_columns(number=numbers.astype(np.uint32)).filter(numbers >= 0)
