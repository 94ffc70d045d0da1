"""The filters that go by a capture's URL and date."""

from collections.abc import Callable
from datetime import datetime

import polars as pl

from webstemma.core.urls import site_of
from webstemma.corpus.settings import RecordFilters, url_pattern


class CaptureFilter:
    def __init__(self, filters: RecordFilters) -> None:
        self.hosts, self.domains = frozenset(filters.hosts), frozenset(filters.domains)
        self.bad_hosts = frozenset(filters.exclude_hosts)
        self.bad_domains = frozenset(filters.exclude_domains)
        self.urls = [url_pattern(pattern) for pattern in filters.urls]
        self.bad_urls = [url_pattern(pattern) for pattern in filters.exclude_urls]
        self.by_host = bool(self.hosts or self.domains or self.bad_hosts or self.bad_domains)
        self.start, self.end = filters.dates

    def __call__(self, url: str, address: str, captured_at: datetime | None) -> str | None:
        """Return the outcome of a capture that the filters leave out, or None if it is kept."""
        if self.by_host and not self._has_wanted_host(address):
            return "filtered_host"
        if self.urls and not _found(self.urls, url, address):
            return "filtered_url"
        if self.bad_urls and _found(self.bad_urls, url, address):
            return "filtered_url"
        if captured_at and not self.start <= captured_at < self.end:
            return "filtered_date"
        return None

    def _has_wanted_host(self, address: str) -> bool:
        site = site_of(address)
        labels = site.split(".")
        domains = {".".join(labels[start:]) for start in range(len(labels))}
        if site in self.bad_hosts or domains & self.bad_domains:
            return False
        anywhere = not (self.hosts or self.domains)
        return anywhere or site in self.hosts or bool(domains & self.domains)


def refiltered(records: pl.LazyFrame, filters: RecordFilters) -> pl.LazyFrame:
    """Apply these host and URL filters to records that were parsed under wider ones."""
    outcome, applies = CaptureFilter(filters), pl.col("outcome") != "damaged"
    urls = records.select("url", "address").drop_nulls().unique().collect()
    found = [outcome(url, address, None) for url, address in urls.iter_rows()]
    outcomes = pl.Series(found, dtype=pl.String)
    by_url = pl.col("url").replace_strict(urls["url"], outcomes, default=None)
    return records.with_columns(filtered=pl.coalesce(pl.when(applies).then(by_url), "filtered"))


def _found(patterns: list[Callable[[str], bool]], url: str, address: str) -> bool:
    return any(found_in(url) or found_in(address) for found_in in patterns)
