"""What a stage tells the report. Its `findings.py` has `contribute(results)`, which yields these.

Texts are plain sentences for a reader who has seen neither the papers nor the manual. In them,
`[@key]` cites an entry of `resources/references.yaml`.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from webstemma.core.output.exhibits import Exhibit
from webstemma.core.output.tables import ours, scan_table
from webstemma.core.storage.store import Study


@dataclass(frozen=True)
class Results:
    """A finished study."""

    study: Study
    snapshots: list[str]
    config: dict[str, Any]
    """The whole config, with its defaults."""
    synthetic: bool

    def scan(self, name: str) -> pl.LazyFrame:
        """A table for people, unrounded and without the rows that come from a paper."""
        return ours(scan_table(self.study.results, name))

    def table(self, name: str) -> pl.DataFrame:
        return self.scan(name).collect()

    @property
    def level(self) -> str:
        """Of the intervals."""
        return f"{100 * self.config['search']['confidence']:g}%"


@dataclass(frozen=True)
class Finding:
    """A card at the top of the report."""

    rank: int
    """The lowest comes first. `webstemma run` prints the first two."""
    topic: str
    sentence: str
    caveat: str = ""
    """What most limits the finding in this study."""
    evidence: str = ""
    """The name of the table that has its numbers."""
    rows: pl.LazyFrame | None = None
    """What it counted, in order. The card shows the first rows, and links to all as CSV."""
    figure: str = ""
    verdict: str = ""
    interval: tuple[float, float, float] | None = None
    """Low, value and high on a scale from 0 to 100."""
    filters: Mapping[str, str | int | list[str]] | None = None
    """With which the explorer lists the passages behind it."""


@dataclass(frozen=True)
class Limit:
    """Bears on all findings."""

    sentence: str
    evidence: str = ""


@dataclass(frozen=True)
class Scope:
    """What was studied. It stands under the report's title."""

    sentence: str


@dataclass(frozen=True)
class Answer:
    """Opens a section, which is a top-level key of the stage's `captions.yaml`."""

    section: str
    sentence: str


@dataclass(frozen=True)
class Method:
    """A paragraph of the methods text. It tells only what this study did."""

    text: str


@dataclass(frozen=True)
class Excerpt:
    """A table or a figure on a site's page."""

    exhibit: Exhibit
    rows: pl.DataFrame | None = None
    """The site's own, for its CSV file."""
    printed: pl.DataFrame | None = None
    """The same as they are to be read, if that differs."""


@dataclass(frozen=True)
class SitePage:
    section: str
    site: str
    name: str
    """Of its file."""
    excerpts: Sequence[Excerpt]


Contribution = Finding | Limit | Scope | Answer | Method | SitePage | Exhibit
"""An `Exhibit` is one that the captions cannot list, since the config names it."""
Contributions = Iterator[Contribution]
