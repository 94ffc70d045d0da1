"""The kinds of contribution that a stage makes to the report.

A stage's `findings.py` has a function `contribute(results)`, which yields them. Texts are plain
sentences for a reader who has seen neither the papers nor the manual. In them, `[@key]` cites an
entry of `resources/references.yaml`.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

import polars as pl

from webstemma.core.output.exhibits import Exhibit
from webstemma.core.output.tables import ours, scan_table
from webstemma.core.storage.store import Study

BarKind = Literal["taken", "shared", "own", "other", "unmatched"]


@dataclass(frozen=True)
class Results:
    """A finished study."""

    study: Study
    snapshots: list[str]
    config: dict[str, Any]
    """The whole config, with its defaults."""
    synthetic: bool

    def scan(self, name: str) -> pl.LazyFrame:
        """Scan a table that `TableWriter` wrote, unrounded and without the rows from a paper."""
        return ours(scan_table(self.study.results, name))

    def table(self, name: str) -> pl.DataFrame:
        return self.scan(name).collect()

    @property
    def level(self) -> str:
        """The confidence level of the intervals, as in `95%`."""
        return f"{100 * self.config['search']['confidence']:g}%"


@dataclass(frozen=True)
class Bar:
    """One part of a whole, in a card's chart."""

    label: str
    percent: float
    kind: BarKind
    """Decides its colour."""


@dataclass(frozen=True)
class Finding:
    """A card at the top of the report."""

    rank: int
    """Cards are shown lowest rank first. `webstemma run` prints the first two."""
    topic: str
    sentence: str
    caveat: str = ""
    """What most limits the finding in this study."""
    evidence: str = ""
    """The name of the table that has its numbers."""
    rows: pl.LazyFrame | None = None
    """The rows that the finding counted. The card shows the first few, and links to all as CSV."""
    figure: str = ""
    verdict: str = ""
    interval: tuple[float, float, float] | None = None
    """The interval's lower end, the estimate and the upper end, on a scale from 0 to 100."""
    filters: Mapping[str, str | int | list[str]] | None = None
    """The explorer's filters that list the passages behind the finding."""
    _: KW_ONLY
    covers: str
    """Names the periods and the categories that its numbers are of."""
    details: str = ""
    """Further sentences and caveats, which the card keeps a click away."""
    chart: Sequence[Bar] = ()


@dataclass(frozen=True)
class Limit:
    """A limitation of the study that bears on all its findings."""

    sentence: str
    evidence: str = ""


@dataclass(frozen=True)
class Scope:
    """A sentence on what was studied, which stands under the report's title."""

    sentence: str


@dataclass(frozen=True)
class Answer:
    """The opening sentence of a section, which is a top-level key of the stage's
    `captions.yaml`."""

    section: str
    sentence: str


@dataclass(frozen=True)
class Method:
    """A paragraph of the methods text. It tells only what this study did."""

    text: str


@dataclass(frozen=True)
class SiteLink:
    """A link from a section to the page of a site."""

    section: str
    site: str
    name: str
    """The name of the page's file."""


Contribution = Finding | Limit | Scope | Answer | Method | SiteLink | Exhibit
"""A stage yields an `Exhibit` only if the config names it, so that the captions cannot list it."""
Contributions = Iterator[Contribution]
