"""Where a URL leads in a snapshot, by the study's URL rules and through redirects."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from webstemma.core.arrays.factorize import Factorization, factorize_strings
from webstemma.core.storage.selection import is_among
from webstemma.core.urls import key_of_spelling, may_differ_from_key, spelling
from webstemma.corpus.intake.outcomes import IS_DOCUMENT, STATUS
from webstemma.corpus.settings import Identity

MOST_REDIRECTS = 20
"""The Fetch standard stops a browser after this many redirects."""


def answers(captures: pl.LazyFrame, identity: Identity) -> pl.DataFrame:
    """Return what each address answered, with its `address` and `key` as hashes."""
    document, is_page = pl.col("document"), pl.col("outcome").is_in(["document", "superseded"])
    answered = captures.with_columns(STATUS).drop_nulls(["address", "status"])
    rows = answered.select(
        pl.col("address", "key").hash(),
        *("status", "captured_at"),
        is_page=is_page,
        redirect=pl.when(~is_page).then("redirect"),
        document=pl.when(IS_DOCUMENT).then("url"),
    ).collect(engine="streaming")
    # A spelling that another has superseded leads to that one's document.
    is_alias = pl.col("is_page") & document.is_null().all().over("address")
    is_alias &= identity.urls == "canonical"
    is_alone = pl.Series(_is_unique(rows["key"]) & _is_unique(rows["address"]))
    # Addresses take much memory, so only those that must be compared are kept.
    spellings = answered.select(spelled="address").with_row_index("row")
    spellings = spellings.filter(pl.col("row").is_in((~is_alone).arg_true().implode()))
    rivals = (
        rows.filter(~is_alone)
        .hstack(spellings.drop("row").collect(engine="streaming"))
        .with_columns(pl.when(~is_alias).then(document).otherwise(document.min().over("key")))
        .sort(
            document.is_not_null(),
            *("captured_at", "document", "status", "redirect"),
            descending=[True, True, False, False, False],
        )
        .unique("address", keep="first", maintain_order=True)
        # Of the spellings of one page, prefer a page, and then a redirect.
        .sort(document.is_null(), pl.col("redirect").is_null(), "spelled")
    )
    columns = ["address", "key", "status", "redirect", "document"]
    return pl.concat([rows[columns].filter(is_alone), rivals[columns]])


def _is_unique(hashes: pl.Series) -> NDArray[np.bool_]:
    """This takes a fraction of the memory of Polars' own test."""
    distinct = Factorization(hashes)
    return np.asarray((distinct.counts == 1)[distinct.numbers])


class RedirectResolver:
    """Built once from captures, or from their `answers`, then asked about many addresses."""

    def __init__(self, captures: pl.LazyFrame | pl.DataFrame, identity: Identity) -> None:
        self.canonical = identity.urls == "canonical"
        known = captures if isinstance(captures, pl.DataFrame) else answers(captures, identity)
        self._by_address = Factorization(known["address"])
        self._by_key = Factorization(known["key"])

        start = pl.int_range(len(known), dtype=pl.UInt32, eager=True)
        leading_on = known["redirect"].is_not_null().arg_true()
        targets = self._answer(known["redirect"].gather(leading_on)).fill_null(leading_on)
        onward = start.clone().scatter(leading_on, targets)
        end = leading_on
        for _ in range(MOST_REDIRECTS):
            end = onward.gather(end)
        # A loop leads nowhere, so each of its URLs stays where it is.
        end = end.zip_with(onward.gather(end) == end, leading_on)
        self._ends = known.select("document", "status")[start.scatter(leading_on, end)]

    def _answer(self, addresses: pl.Series) -> pl.Series:
        """Return the row of the answer to each address: by the address itself, or else by its
        key."""
        found = self._by_address.find(addresses.hash())
        others = np.flatnonzero(found < 0)
        keys = addresses.gather(others).to_frame()
        for step in (spelling, key_of_spelling) if self.canonical else ():
            keys = keys.select(step(pl.first()))
            by_key = self._by_key.find(keys.to_series().hash())
            found[others[by_key >= 0]] = self._by_key.firsts[by_key[by_key >= 0]]
            may_differ = keys.select(may_differ_from_key(pl.first()).fill_null(False))
            is_open = (by_key < 0) & may_differ.to_series().to_numpy()
            others, keys = others[is_open], keys.filter(is_open)
        return pl.Series(found).replace(-1, None).cast(pl.UInt32)

    def __call__(self, addresses: pl.Series) -> pl.DataFrame:
        """Return the `document` and the last `status` of each address from `urls.resolve`.

        `document` is the URL of the document that a browser ends at. Both are null for an
        address that was not crawled.
        """
        distinct = factorize_strings(addresses)
        answers = self._answer(addresses.gather(distinct.firsts)).gather(distinct.numbers)
        return self._ends.select(pl.all().gather(answers))


def resolved(captures: pl.LazyFrame, addresses: pl.Series, identity: Identity) -> pl.DataFrame:
    """Answer as a `RedirectResolver` does, but load only the captures that the addresses reach."""
    wanted, keys = addresses.drop_nulls().unique(), pl.Series(dtype=pl.String)
    # Each redirect takes a round, and so do the other spellings of the page that it leads to.
    for _ in range(2 * (MOST_REDIRECTS + 2)):
        spelled = wanted.to_frame().select(spelling(pl.first()))
        keys = pl.concat([keys, *spelled, *spelled.select(key_of_spelling(pl.first()))])
        near = captures.filter(is_among("address", wanted) | is_among("key", keys)).collect()
        reached = pl.concat([wanted, near["address"], near["redirect"]]).drop_nulls().unique()
        if len(reached) == len(wanted) and near["key"].is_in(keys.implode()).all():
            break
        wanted, keys = reached, near["key"]
    return RedirectResolver(near.lazy(), identity)(addresses)
