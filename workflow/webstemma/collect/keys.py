"""Which page a URL is, by the study's own rules."""

from collections.abc import Iterable

import polars as pl

from webstemma.core.hashing import stable_hash
from webstemma.core.urls import key_of_spelling, spelling


def page_keys(addresses: Iterable[str]) -> list[str]:
    """Return the keys by which to fetch. /a and /a/ differ here, since they may be two pages."""
    frame = pl.Series(list(addresses), dtype=pl.String).to_frame()
    return frame.select(spelling(pl.first())).to_series().to_list()


def same_page(one: str, other: str) -> bool:
    return one == other or len(set(page_keys([one, other]))) == 1


def loose_keys(keys: Iterable[str]) -> pl.Series:
    """The keys under which a study takes /a and /a/ for one page, unless their content differs."""
    frame = pl.Series(list(keys), dtype=pl.String).to_frame()
    return frame.select(key_of_spelling(pl.first())).to_series()


def in_sample(keys: list[str], share: float) -> list[bool]:
    """Sample by the key's hash, so that every snapshot takes the same pages."""
    drawn = stable_hash(pl.lit(loose_keys(keys))) % 10**9 < share * 10**9
    return pl.select(drawn).to_series().to_list()
