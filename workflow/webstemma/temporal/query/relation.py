"""Rows from an archive, with the operators as methods. Each returns a new relation."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Protocol, Self

import polars as pl
import polars.selectors as cs

from webstemma.core.errors import UserError
from webstemma.core.storage.store import Study
from webstemma.corpus.lookup import Lookup
from webstemma.provenance.schemas import LINK
from webstemma.temporal import algebra
from webstemma.temporal.algebra import UNITS, VALIDITY
from webstemma.temporal.index.fulltext import BLOCK, PAGE, Matcher, selection
from webstemma.temporal.periods import When, period
from webstemma.temporal.query import navigation
from webstemma.temporal.query.replay import replay_link
from webstemma.temporal.query.scalars import column, scalar
from webstemma.temporal.query.views import Views

Scalar = str | pl.Expr
"""A Polars expression, or one in SQL, as in `"site like '%.fr'"` or `"year(at) as y"`."""

_PASSAGE = (*LINK, "parent_start", "parent_end", "child_start", "child_end")
_QUOTED = ("parent_text", "child_text")

_INTERNAL = cs.matches(r"^(page|version|content|target_page)(_right\d*)?$") & cs.unsigned_integer()
"""The internal id columns that operators join on. Results leave them out."""


@contextmanager
def explained() -> Iterator[None]:
    """Report Polars' errors, such as a sum of texts, as mistakes in the user's query."""
    try:
        yield
    except pl.exceptions.PolarsError as error:
        raise UserError(f"the query cannot run: {str(error).strip().splitlines()[0]}") from None


class Source(Protocol):
    """What a relation needs of the archive that its rows came from."""

    study: Study
    replay_prefix: str | None

    @property
    def views(self) -> Views: ...


@dataclass(frozen=True)
class Relation:
    """Rows with operators. While the rows have a validity, operators take their temporal form."""

    archive: Source
    rows: pl.LazyFrame
    ordered: bool = False
    expanded: bool = False
    note: str = ""
    """Tells the user how to read the result, where it is easily misread."""

    def collect(self) -> pl.DataFrame:
        """Compute the result. Its rows always come in the same order."""
        with explained():
            return self.lazy().collect()

    def lazy(self) -> pl.LazyFrame:
        """Return the result as a LazyFrame, for further work in Polars."""
        rows, names = self._sorted(), algebra.names(self.rows)
        times = [name for name in ("captured_at", "at") if name in names]
        if self.archive.replay_prefix and times and "url" in names:
            link = replay_link(self.archive.replay_prefix, pl.col(times[0]), pl.col("url"))
            rows = rows.with_columns(replay=link)
        return rows.drop(_INTERNAL) if self.is_whole else rows

    @property
    def is_whole(self) -> bool:
        """Whether rows still have all their columns, rather than those that a user chose."""
        return self._has("page", "version")

    def where(self, condition: Scalar) -> Self:
        """Keep the rows that satisfy a condition."""
        return replace(self, rows=self.rows.filter(self._scalar(condition)))

    def during(self, when: When) -> Self:
        """Clip each row's validity to a period. This is the temporal select."""
        if not algebra.is_temporal(self.rows) and "at" in algebra.names(self.rows):
            return self.where(pl.col("at").is_between(*period(when).edges, closed="left"))
        self._need("during", *VALIDITY)
        return replace(self, rows=algebra.during(self.rows, period(when)))

    def at(self, when: When) -> Self:
        """Clip like `during`, and give blocks the importance and position that they had then."""
        rows = self.during(when)
        return rows.flatten() if self._has("frame", "content") else rows

    def valid(self, relation: str, when: When) -> Self:
        """Keep the rows whose validity stands in one of Allen's 13 relations to a period."""
        self._need("valid", *VALIDITY)
        return self.where(algebra.allen(relation, period(when).edges))

    def contains(self, words: str, inblock: bool = False) -> Self:
        """Keep the blocks or page versions that satisfy a full-text selection."""
        index, is_block = self.archive.views.index, self._has("content")
        if not is_block:
            self._need_pages_or_blocks("contains")
        found = Matcher(index)(selection(words), BLOCK if is_block or inblock else PAGE)
        wanted = found["content" if is_block else "version"].unique()
        return self.where(pl.col(wanted.name).is_in(wanted.implode()))

    def select(self, *columns: Scalar) -> Self:
        """Keep exactly these columns. This is the plain project."""
        return replace(self, rows=self.rows.select(map(self._scalar, columns)))

    def project(self, *columns: Scalar) -> Self:
        """Keep these columns and the validity. This is the temporal project."""
        return replace(self, rows=algebra.project(self.rows, [*map(self._scalar, columns)]))

    def plain(self) -> Self:
        """Drop the validity, so that the operators that follow take their plain form."""
        return replace(self, rows=self.rows.drop(VALIDITY, strict=False))

    def distinct(self) -> Self:
        """Remove duplicates; with a validity, the duplicates at each instant."""
        return self._of(algebra.distinct(self.rows))

    def collapse(self) -> Self:
        """Merge equal rows whose validities overlap or meet."""
        self._need("collapse", *VALIDITY)
        return self._of(algebra.collapse(self.rows))

    def expand(self, unit: str, within: When | None = None) -> Self:
        """Repeat each row for every `year`, `month` or `day` that its validity touches."""
        self._need("expand", *VALIDITY)
        rows = algebra.expand(self.rows, unit, period(within), self.archive.views.horizon)
        return replace(self._of(rows), expanded=True)

    def flatten(self) -> Self:
        """Split blocks' rows wherever their importance, position or media change (T-FLAT)."""
        self._need("flatten", "frame", *VALIDITY)
        return self._of(self.archive.views.flatten(self.rows))

    def text(self) -> Self:
        """Add each page version's `text`, joined from its blocks, or both texts of each passage."""
        if self._has(*_PASSAGE):
            rows = self.rows.drop(_QUOTED, strict=False).collect()
            quoted = Lookup(self.archive.study).quoted(rows)
            return replace(self, rows=quoted.select(*rows.columns, *_QUOTED).lazy())
        self._need_pages_or_blocks("text")
        if self._has("content"):
            return self  # Blocks already have their text.
        return replace(self, rows=self.archive.views.with_text(self.rows))

    def join(self, other: "Relation", on: str | Sequence[str], when: str | None = None) -> Self:
        """Pair the rows that agree on some columns, for the time in which both are valid.

        Given one of Allen's relations as `when`, pair those whose validities stand in it instead.
        """
        keys = [on] if isinstance(on, str) else on
        for side in (self, other):
            keys = [column(key, side.rows.collect_schema()) for key in keys]
            side._need("when", *(VALIDITY if when else ()))
        return self._of(algebra.join(self.rows, other.rows, keys, when))

    def product(self, other: "Relation", when: str | None = None) -> Self:
        """Pair every row with every row of the other, for the time in which both are valid."""
        return self.join(other, [], when)

    def union(self, other: "Relation", keep_all: bool = False) -> Self:
        """Return the rows of both relations, without duplicates unless `keep_all` is set."""
        return self._of(algebra.union(self.rows, other.rows, keep_all))

    def intersect(self, other: "Relation") -> Self:
        """Keep the rows that the other has too, judged by the columns that both have."""
        return self._of(algebra.intersection(self.rows, other.rows))

    def difference(self, other: "Relation") -> Self:
        """Keep the rows that the other lacks, judged by the columns that both have."""
        return self._of(algebra.difference(self.rows, other.rows))

    def group(self, *aggregates: Scalar, by: Scalar | Sequence[Scalar] = ()) -> Self:
        """Aggregate each group, as in `group("count(*) as n", "max(score)", by="site")`."""
        keys = [*map(self._key, [by] if isinstance(by, str | pl.Expr) else by)]
        results = [*map(self._scalar, aggregates)]
        if not keys:
            return self._of(self.rows.select(results))
        grouped = self.rows.group_by(keys).agg(results)
        if any(dtype.is_nested() for dtype in grouped.collect_schema().values()):
            raise UserError("a group needs an aggregate, as in count(*), min(x), max(x) or sum(x)")
        names, note = algebra.names(grouped)[: len(keys)], self.note
        for unit in UNITS.keys() & names if self._has(*VALIDITY) and not self.expanded else ():
            note = (
                f"A row counts only in the {unit} in which it began. To count it in every {unit} "
                f"in which it was valid, put `expand {unit}` first."
            )
        return replace(self, rows=grouped.sort(names), ordered=True, note=note)

    def count(self, distinct: Scalar | None = None, by: Scalar | Sequence[Scalar] = ()) -> Self:
        """Count the rows, or the distinct values, into the column `count`."""
        counted = pl.len() if distinct is None else self._scalar(distinct).drop_nulls().n_unique()
        return self.group(counted.cast(pl.Int64).alias("count"), by=by)

    def order(self, *by: Scalar, descending: bool | Sequence[bool] = False) -> Self:
        """Sort. Ties keep the order that they had, and nulls come last."""
        keys = [*map(self._key, by)]
        rows = self._sorted().sort(
            keys, descending=descending, nulls_last=True, maintain_order=True
        )
        return replace(self, rows=rows, ordered=True)

    def limit(self, count: int) -> Self:
        """Keep the first rows."""
        return replace(self, rows=self._sorted().head(min(count, 2**31)), ordered=True)

    def next(self) -> Self:
        """Return the version after each page version, or the next text in each block's frame."""
        return self._neighbour(later=True)

    def previous(self) -> Self:
        """Return the version before each page version, or the text before in each block's frame."""
        return self._neighbour(later=False)

    def out(self) -> Self:
        """Return the page versions that these pages or blocks link to, for as long as they do."""
        return self.jump(1)

    def incoming(self) -> Self:
        """Return the blocks that link to these pages, for as long as they do (the paper's `in`)."""
        self._need("in", "page", *VALIDITY)
        return self._of(navigation.incoming(self.archive.views, self.rows))

    def jump(self, steps: int, direction: str = "out") -> Self:
        """Return the page versions 1 to `steps` links away, `out` along links or `in` against
        them."""
        self._need(direction, "page", *VALIDITY)
        if direction not in ("out", "in"):
            raise UserError(f"a jump goes out or in, not '{direction}'")
        rows = self.rows if direction == "out" else self.rows.select("page", *VALIDITY)
        return self._of(navigation.jump(self.archive.views, rows, steps, direction == "out"))

    def coherent(self, url: str | None = None) -> Self:
        """Return the version that most likely was live when each row was captured.

        It is a version of the page at `url` or, by default, of each page that the row links to.
        """
        self._need_pages_or_blocks("coherent")
        self._need("coherent", "url", *VALIDITY)
        return self._of(navigation.coherent(self.archive.views, self.rows, url))

    def _neighbour(self, later: bool) -> Self:
        views, of = self.archive.views, "frame" if self._has("frame") else "page"
        self._need_pages_or_blocks("next" if later else "previous")
        everything = views.blocks() if of == "frame" else views.pages()
        return self._of(navigation.neighbour(self.rows, everything, of, later))

    def _of(self, rows: pl.LazyFrame) -> Self:
        return replace(self, rows=rows, ordered=False)

    def _sorted(self) -> pl.LazyFrame:
        if self.ordered:
            return self.rows
        names = algebra.names(self.rows)
        first = [name for name in ("url", "valid_from", "position", "frame") if name in names]
        return self.rows.sort([*dict.fromkeys([*first, *names])], nulls_last=True)

    def _scalar(self, given: Scalar) -> pl.Expr:
        return scalar(given, self.rows.collect_schema()) if isinstance(given, str) else given

    def _key(self, given: Scalar) -> pl.Expr:
        """Turn a key for grouping or sorting into an expression.

        `year`, `month` and `day` refer to the row's time. SQL's `by 2` and `by "site"` are refused,
        because here they would be constants.
        """
        if isinstance(given, str) and (unit := given.lower()) in UNITS and not self._has(unit):
            time = "at" if self._has("at") else "valid_from"
            self._need(unit, time)
            start = pl.col(time).dt
            return (start.year() if unit == "year" else start.truncate(UNITS[unit])).alias(unit)
        if (key := self._scalar(given)).meta.is_literal(allow_aliasing=True):
            raise UserError(f"{given} is the same in every row. Name a column, without quotes")
        return key

    def _has(self, *columns: str) -> bool:
        return set(columns) <= set(algebra.names(self.rows))

    def _need_pages_or_blocks(self, operator: str) -> None:
        if not self.is_whole or self._has("frame") != self._has("content"):
            raise UserError(f"`{operator}` needs pages or blocks, before any `select` or `project`")

    def _need(self, operator: str, *columns: str) -> None:
        if missing := [name for name in columns if not self._has(name)]:
            raise UserError(
                f"`{operator}` needs rows with {' and '.join(missing)}, and these have none. "
                "Use it on pages or blocks, before any `select`, `project` or `count`"
            )
