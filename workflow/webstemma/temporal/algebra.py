"""The relational operators, over LazyFrames.

A frame with `valid_from` and `valid_to` gets an operator's temporal form. At every instant, that
gives what the plain form would give for the rows valid then. A null `valid_to` is an open end.
"""

import itertools
from collections.abc import Callable, Sequence

import polars as pl

from webstemma.core.errors import UserError
from webstemma.core.schemas import TIME
from webstemma.core.storage.store import row_count
from webstemma.temporal.periods import ALWAYS, Period

MOST_ROWS = 10_000_000
"""An operator that multiplies rows refuses to make more."""

VALIDITY = ("valid_from", "valid_to")
OBSERVATION_COLUMNS = (
    "captured_at",
    "last_seen",
    "source",
    "offset",
    "score",
    "snippet",
    "coherence",
)
"""These columns say how a row was observed. Operators carry them along, but never compare them."""

_DAWN, _FOREVER = ALWAYS.edges
START, END = pl.col("valid_from"), pl.col("valid_to").fill_null(_FOREVER)
_OTHER_START, _OTHER_END = pl.col("valid_from_right"), pl.col("valid_to_right").fill_null(_FOREVER)

Edges = tuple[pl.Expr, pl.Expr]
_ALLEN: dict[tuple[str, str], Callable[[pl.Expr, pl.Expr, pl.Expr, pl.Expr], pl.Expr]] = {
    ("before", "after"): lambda a, b, c, d: b < c,
    ("meets", "met_by"): lambda a, b, c, d: b == c,
    ("overlaps", "overlapped_by"): lambda a, b, c, d: (a < c) & (c < b) & (b < d),
    ("starts", "started_by"): lambda a, b, c, d: (a == c) & (b < d),
    ("during", "contains"): lambda a, b, c, d: (c < a) & (b < d),
    ("finishes", "finished_by"): lambda a, b, c, d: (c < a) & (b == d),
    ("equals", "equals"): lambda a, b, c, d: (a == c) & (b == d),
}
RELATIONS = tuple(dict.fromkeys(name for pair in _ALLEN for name in pair))
UNITS = {"year": "1y", "month": "1mo", "day": "1d"}


def allen(relation: str, other: Edges, own: Edges = (START, END)) -> pl.Expr:
    """Test whether a row's validity stands in one of Allen's 13 relations to another interval."""
    for (name, inverse), holds in _ALLEN.items():
        if relation in (name, inverse):
            return holds(*own, *other) if relation == name else holds(*other, *own)
    raise UserError(f"'{relation}' is not a relation. Use one of: {', '.join(RELATIONS)}")


def names(rows: pl.LazyFrame) -> list[str]:
    return rows.collect_schema().names()


def is_temporal(rows: pl.LazyFrame) -> bool:
    return set(VALIDITY) <= set(names(rows))


def value_columns(rows: pl.LazyFrame) -> list[str]:
    """Return the columns that decide whether two rows are the same."""
    columns = names(rows)
    aside = [
        *(VALIDITY if is_temporal(rows) else ()),
        *(OBSERVATION_COLUMNS if "version" in columns else ()),
    ]
    return [name for name in columns if name not in aside]


def valid_in(start: pl.Expr, end: pl.Expr) -> pl.Expr:
    """Test whether a row is valid at some instant from `start` up to `end`."""
    return (end > START) & (start < END) & (start < end)


def _clipped(rows: pl.LazyFrame, start: pl.Expr, end: pl.Expr) -> pl.LazyFrame:
    """Clip each row's validity to the interval, and drop the rows that lie outside it."""
    until = pl.min_horizontal(END, end)
    return rows.filter(valid_in(start, end)).with_columns(
        valid_from=pl.max_horizontal(START, start), valid_to=pl.when(until < _FOREVER).then(until)
    )


def during(rows: pl.LazyFrame, period: Period) -> pl.LazyFrame:
    """Clip each row's validity to the period. This is the temporal select."""
    return rows if period == ALWAYS else _clipped(rows, *period.edges)


def project(rows: pl.LazyFrame, columns: Sequence[pl.Expr]) -> pl.LazyFrame:
    """Select these columns, and the validity if the rows have one."""
    chosen = names(rows.select(columns))
    kept = [name for name in VALIDITY if is_temporal(rows) and name not in chosen]
    return rows.select(*columns, *kept)


def collapse(rows: pl.LazyFrame) -> pl.LazyFrame:
    """Merge the rows with the same values whose validities overlap or meet."""
    columns, same = names(rows), value_columns(rows)
    notes = [name for name in columns if name not in (*same, *VALIDITY)]
    group = pl.struct(same).rle_id() if same else pl.repeat(0, pl.len())
    reach = END.cum_max().shift().over("_group")
    return (
        rows.sort(*same, "valid_from", *(name for name in notes if name != "snippet"))
        .with_columns(_group=group)
        .with_columns(_run=(reach < START).fill_null(True).cum_sum(), valid_to=END)
        .with_columns(pl.col("^(valid_to|last_seen)$").max().over("_run"))
        .filter(pl.col("_run").is_first_distinct())
        .with_columns(valid_to=pl.when(END < _FOREVER).then(END))
        .select(columns)
    )


def distinct(rows: pl.LazyFrame) -> pl.LazyFrame:
    if is_temporal(rows):
        return collapse(rows)
    return rows.sort(names(rows)).unique(value_columns(rows), keep="first")


def _refuse_above_limit(count: float, what: str, advice: str) -> None:
    if count > MOST_ROWS:
        raise UserError(
            f"{what} would make {count:,.0f} rows; the limit is {MOST_ROWS:,}. {advice}"
        )


def _while_both(pairs: pl.LazyFrame) -> pl.LazyFrame:
    """Clip each joined row to the time in which both of its sides are valid."""
    return _clipped(pairs, _OTHER_START, _OTHER_END).drop("valid_from_right", "valid_to_right")


def look_up(rows: pl.LazyFrame, history: pl.LazyFrame, *on: str) -> pl.LazyFrame:
    """Join the rows in time with a history, which has one valid row at a time for each key.

    It finds each row's stretch of the history by bisection, so it never forms the pairs that do
    not overlap: a page with thousands of versions would have millions. Nulls are equal here.
    """

    def moment(at: pl.Expr) -> pl.Expr:
        return pl.col("_key").cast(pl.Int128) * 2**62 + at.dt.epoch("us")

    known = history.sort(*on, "valid_from").with_columns(_key=pl.struct(on).rle_id()).collect()
    starts, ends = map(pl.lit, known.select(start=moment(START), end=moment(END)))
    stretch = pl.int_ranges(
        ends.search_sorted(moment(START), "right"),
        starts.search_sorted(moment(END), "left"),
        dtype=pl.UInt32,
    )
    pairs = (
        rows.join(known.lazy().select(*on, "_key").unique("_key"), on=on, nulls_equal=True)
        .with_columns(_row=stretch)
        .explode("_row", empty_as_null=False)
        .join(known.lazy().drop(*on, "_key").with_row_index("_row"), on="_row")
    )
    return _while_both(pairs.drop("_key", "_row"))


def join(
    left: pl.LazyFrame, right: pl.LazyFrame, on: Sequence[str], relation: str | None = None
) -> pl.LazyFrame:
    """Pair the rows that agree on the columns `on`, for the time in which both are valid.

    With no column, this is the product. Given one of Allen's relations, it keeps the pairs whose
    validities stand in that relation, and each side keeps its own validity.
    """
    if on:
        sides = [side.group_by(on).agg(_rows=pl.len().cast(pl.Float64)) for side in (left, right)]
        pairs = sides[0].join(sides[1], on=on).select(pl.col("_rows").dot("_rows_right"))
        size = pairs.collect().item() or 0
    else:
        size = row_count(left) * row_count(right)
    _refuse_above_limit(size, "this join" if on else "this product", "Narrow a side with `where`")
    taken = {*names(left), *names(right)}
    for name in set(names(right)) & set(names(left)) - {*on, *VALIDITY}:
        if f"{name}_right" in taken:  # An earlier join already used that name.
            free = (new for n in itertools.count(2) if (new := f"{name}_right{n}") not in taken)
            right = right.rename({name: next(free)})
    pairs = left.join(right, on=on) if on else left.join(right, how="cross")
    if relation:
        return pairs.filter(allen(relation, (_OTHER_START, _OTHER_END)))
    return _while_both(pairs) if is_temporal(left) and is_temporal(right) else pairs


def union(left: pl.LazyFrame, right: pl.LazyFrame, keep_all: bool = False) -> pl.LazyFrame:
    _check_same_form(left, right)
    if odd := set(value_columns(left)) ^ set(value_columns(right)):
        raise UserError(
            f"only one side of the union has {', '.join(sorted(odd))}. "
            "Give both the same columns with `project`"
        )
    both = pl.concat([left, right], how="diagonal_relaxed")
    return both if keep_all else distinct(both)


def intersection(left: pl.LazyFrame, right: pl.LazyFrame) -> pl.LazyFrame:
    """Keep each left row for the time in which some right row has the same shared columns."""
    shared, right = _comparable(left, right)
    if is_temporal(left):
        return look_up(left, right, *shared)
    return left.join(right, on=shared, how="semi", nulls_equal=True)


def difference(left: pl.LazyFrame, right: pl.LazyFrame) -> pl.LazyFrame:
    """Keep each left row for the time in which no right row has the same shared columns."""
    shared, right = _comparable(left, right)
    left, right = left.collect().lazy(), right.collect().lazy()  # each is used several times
    untouched = left.join(right, on=shared, how="anti", nulls_equal=True)
    if not is_temporal(left):
        return untouched
    right = right.sort("valid_from")
    gaps = pl.concat(
        [
            right.select(*shared, valid_from=END.shift().over(shared), valid_to=START),
            right.group_by(shared).agg(valid_from=END.max(), valid_to=pl.lit(None, TIME)),
        ]
    ).with_columns(START.fill_null(_DAWN))
    return pl.concat([untouched, look_up(left, gaps.filter(START < END), *shared)])


def _check_same_form(left: pl.LazyFrame, right: pl.LazyFrame) -> None:
    if is_temporal(left) != is_temporal(right):
        raise UserError("only one side has a validity. Drop it with `plain`, or keep it on both")


def _comparable(left: pl.LazyFrame, right: pl.LazyFrame) -> tuple[list[str], pl.LazyFrame]:
    """Return the columns that both sides have, and the right side's distinct rows in those."""
    _check_same_form(left, right)
    shared = [name for name in value_columns(left) if name in value_columns(right)]
    if not shared:
        raise UserError("the two sides have no column in common. Name one with `project ... as`")
    return shared, distinct(project(right, [pl.col(name) for name in shared]))


def expand(rows: pl.LazyFrame, unit: str, period: Period, horizon: pl.Expr) -> pl.LazyFrame:
    """Repeat each row for every year, month or day that its validity touches within the period.

    An open end stops at the period's end or, if that is open too, at `horizon`.
    """
    if unit not in UNITS:
        raise UserError(f"cannot expand by '{unit}'. Use one of: {', '.join(UNITS)}")
    rows, step = during(rows, period), UNITS[unit]
    last_instant = pl.col("valid_to") - pl.duration(microseconds=1)
    first, last = START, last_instant.fill_null(pl.max_horizontal(horizon, START))
    number: Callable[[pl.Expr], pl.Expr] = {
        "year": lambda at: at.dt.year(),
        "month": lambda at: at.dt.year() * 12 + at.dt.month(),
        "day": lambda at: at.dt.epoch("d"),
    }[unit]
    size = rows.select((number(last) - number(first) + 1).cast(pl.Int64).sum()).collect().item()
    advice = "Give a period, as in `during 2010`, or a longer unit, or narrow the rows first"
    _refuse_above_limit(size, f"expanding by {unit}", advice)
    starts = pl.datetime_ranges(first.dt.truncate(step), last, step)
    return (
        rows.with_columns(valid_from=starts)
        .explode("valid_from")
        .with_columns(valid_to=START.dt.offset_by(step))
    )
