"""Which snapshots a study has, and the parse batches that each is read in."""

import copy
import functools
import itertools
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

from xxhash import xxh3_64_hexdigest

from webstemma.archive.saved.folders import ARCHIVE_NAME, TABLE_NAME
from webstemma.archive.sources import Span, batch_name, find_sources, plan_batches
from webstemma.config.load import CONFIG_FILE, check_config
from webstemma.config.model import Config
from webstemma.corpus.settings import Period
from webstemma.wiring.code import code_of

MOST_SHARDS = 128
"""A shard waits for all shards of an earlier step, and Snakemake keeps every such pair."""
SAMPLED_TABLES = 5
"""The headings of so many of a snapshot's tables are read to plan the study."""
PARSED_AFRESH = 24
"""After this many snapshots, one parses all its pages again. Otherwise the unchanged pages of a
long series would lie scattered over the files of all earlier parses."""

_CACHE = Path(".snakemake/saved_pages")


class Plan:
    def __init__(self, config: Config, prefix: str = "") -> None:
        """`prefix` comes before `results/`, if the workflow is a module."""
        self.named: dict[str, list[Span]] = {}
        """By their key in the config, the archives and tables that it names one by one."""
        pile = self._sources(config.pile.files, "pile.files") if config.pile else []
        self.config = config = _with_pile_split(config, pile)
        self.parse_filters = config.filters
        self.batches: dict[str, dict[str, list[Span]]] = {}
        self._made: set[str] = set()
        if config.pile:
            self.batches = dict.fromkeys(config.names, plan_batches(pile))
        for name, snapshot in {} if config.pile else config.snapshots.items():
            if made := snapshot.made_archive(name):
                self.batches[name] = {batch_name(spans := [Span(prefix + made)]): spans}
                self._made.update(self.batches[name])
            else:
                files = self._sources(snapshot.files, f"snapshots.{name}", name)
                self.batches[name] = plan_batches(files)
        for name, paths in config.references.items():
            self.batches[name] = plan_batches(self._sources(paths, f"references.{name}", name))
        self.spans = {batch: s for group in self.batches.values() for batch, s in group.items()}
        doubtful = {
            b for b, spans in self.spans.items() if any(s.doubtful_extension for s in spans)
        }
        self._doubtful = {name for name in config.names if doubtful & self.batches[name].keys()}

    def _sources(self, patterns: Sequence[str], key: str, snapshot: str = "") -> list[Span]:
        code = code_of("archive.sources:find_sources")
        cache = _CACHE / f"{xxh3_64_hexdigest(ascii((key, patterns, code)).encode())}.json"
        spans = find_sources(patterns, key, snapshot, cache if _CACHE.parent.is_dir() else None)
        self.named[key] = [span for span in spans if span.named]
        return spans

    def of_variant(self, name: str) -> Self:
        """A variant has the study's batches, and shares its parse unless its filters are wider."""
        plan = copy.copy(self)
        plan.config = self.config.model_copy(update=self.config.variants[name].changed)
        if not plan.config.filters.lie_within(self.parse_filters):
            plan.parse_filters = plan.config.filters
        return plan

    def earlier(self, name: str) -> dict[str, list[str]]:
        """The batches of the snapshots before this one, into which its revisits may point."""
        if self.config.pile or name in self.config.references:
            return {}
        return {other: list(self.batches[other]) for other in self.config.up_to(name)[:-1]}

    def later_tables(self, name: str) -> list[str]:
        """Return the later snapshots whose tables may hold documents older than this one's."""
        return self._dated[self._dated.index(name) + 1 :] if name in self._dated else []

    @functools.cached_property
    def _dated(self) -> list[str]:
        names = self.config.names
        if self.config.pile:  # Its snapshots all have the same files.
            return names if self._has_own_dates(names[0]) else []
        return list(filter(self._has_own_dates, names)) if len(names) > 1 else []

    def _has_own_dates(self, name: str) -> bool:
        """Tell whether a snapshot has dates of publication other than those that it was cut by."""
        spans = (span for batch in self.batches[name].values() for span in batch)
        tables = (s.path for s in spans if not s.site and (s.named or TABLE_NAME.search(s.path)))
        tables = (path for path in tables if not ARCHIVE_NAME.search(path))
        found = [*map(_date_columns, itertools.islice(tables, SAMPLED_TABLES))]
        needed = 2 if self.config.pile else 1
        return any(_kinds_of_date(own) >= needed for own in found if own - {"crawl_date"})

    def parsed_before(self, batch: str) -> list[str]:
        """Return the batches of the snapshot before, whose pages need not be parsed again."""
        names = self.config.names
        place = next((n for n, name in enumerate(names) if batch in self.batches[name]), 0)
        return list(self.batches[names[place - 1]]) if place % PARSED_AFRESH else []

    def has_doubtful_extensions(self, name: str) -> bool:
        """Say whether a snapshot has saved pages whose .html may have been added by `wget -E`."""
        return name in self._doubtful

    def needed_by(self, name: str) -> list[str]:
        groups = [self.batches[name], *self.earlier(name).values()]
        return list(dict.fromkeys(batch for group in groups for batch in group))

    def period(self, name: str) -> Period | None:
        pile, names = self.config.pile, self.config.names
        return pile.period(name, names) if pile and name in names else None

    def archive_mb(self, wildcards: Mapping[str, str], weight: float = 1) -> float:
        """Return the size of the archives behind a job, or a shard's share of them."""
        size = sum(_batch_mb(*self.spans[batch]) for batch in self._behind(wildcards))
        return size / self.shard_count(wildcards, weight) if "shard" in wildcards else size

    def shard_count(self, wildcards: Mapping[str, str], weight: float = 1) -> int:
        """The count must not change during a run, so archives that the run makes do not count."""
        given = self._behind(wildcards) - self._made
        size = sum(_batch_mb(*self.spans[batch]) for batch in given) * 1e6
        count = round(size / self.config.job_size)
        return min(math.ceil(weight * count), MOST_SHARDS) if count > 1 else 1

    def _behind(self, wildcards: Mapping[str, str]) -> set[str]:
        if "batch" in wildcards:
            return {wildcards["batch"]}
        names = [wildcards[key] for key in ("snapshot", "old", "new") if key in wildcards]
        return {batch for name in names or self.batches for batch in self.batches[name]}


def _kinds_of_date(columns: set[str]) -> int:
    """A `year` beside a date of publication only repeats it."""
    return len(columns) - ("year" in columns and bool(columns & {"date", "published"}))


@functools.cache
def _date_columns(path: str) -> set[str]:
    from webstemma.archive.rows import date_columns  # Studies of archives need not load this.

    return date_columns(Path(path))


@functools.cache
def _batch_mb(*spans: Span) -> float:
    """A snapshot that is yet to be collected counts as empty."""
    present = (span for span in spans if Path(span.path).exists())
    return sum((span.end or Path(span.path).stat().st_size) - span.start for span in present) / 1e6


def _with_pile_split(config: Config, files: list[Span]) -> Config:
    """A pile stands for one snapshot a period, each of which has all its files."""
    if not (pile := config.pile):
        return config
    from webstemma.corpus.intake.pile import find_periods  # brings the readers with it

    names = sorted(pile.periods or find_periods(pile, config.filters, files), key=pile.bounds)
    return check_config(dict(config) | {"snapshots": dict.fromkeys(names, pile.files)}, CONFIG_FILE)
