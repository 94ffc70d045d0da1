"""Each temporal operator against its plain form at every instant, and both against Python."""

import itertools
from collections import Counter
from datetime import timedelta

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.temporal.archives import time
from webstemma.core.errors import UserError
from webstemma.core.schemas import TIME
from webstemma.temporal import algebra
from webstemma.temporal.periods import ALWAYS, Period, period

DAYS = [time("2011-12-29") + timedelta(days) for days in range(7)]
SCHEMA = {"a": pl.Int64, "b": pl.String, "valid_from": TIME, "valid_to": TIME}
SPANS = [*itertools.combinations(DAYS[:-1], 2), *((day, None) for day in DAYS[:-1])]
ROWS = st.lists(
    st.tuples(st.sampled_from([0, 1, None]), st.sampled_from("xy"), st.sampled_from(SPANS)).map(
        lambda row: (*row[:2], *row[2])
    ),
    max_size=7,
)

OPERATORS = {
    "project": (
        lambda r, s: algebra.project(r, [pl.col("a")]),
        lambda r, s: [row[:1] for row in r],
    ),
    "distinct": (lambda r, s: algebra.distinct(r), lambda r, s: set(r)),
    "product": (
        lambda r, s: algebra.join(r, s, []),
        lambda r, s: [x + y for x in r for y in s],
    ),
    "join": (
        lambda r, s: algebra.join(r, s, ["a"]),
        lambda r, s: [x + y[1:] for x in r for y in s if x[0] == y[0] and x[0] is not None],
    ),
    "union": (algebra.union, lambda r, s: {*r, *s}),
    "union all": (lambda r, s: algebra.union(r, s, keep_all=True), lambda r, s: r + s),
    "intersection": (algebra.intersection, lambda r, s: [x for x in r if x in s]),
    "difference": (algebra.difference, lambda r, s: [x for x in r if x not in s]),
}


def frame(rows):
    return pl.LazyFrame(rows, SCHEMA, orient="row")


def valid_at(rows, day):
    return [row[:-2] for row in rows if row[-2] <= day and (row[-1] is None or day < row[-1])]


def rows_of(result):
    return result.select(pl.exclude(algebra.VALIDITY), *algebra.VALIDITY).collect().rows()


@pytest.mark.parametrize("name", OPERATORS)
@settings(max_examples=30)
@given(ROWS, ROWS)
def test_the_temporal_form_is_the_plain_form_at_every_instant(name, left, right):
    operator, in_python = OPERATORS[name]
    result = rows_of(operator(frame(left), frame(right)))
    assert all(end is None or start < end for *_, start, end in result)
    for day in DAYS:
        sides = [valid_at(rows, day) for rows in (left, right)]
        plain = (pl.LazyFrame(rows, {"a": int, "b": str}, orient="row") for rows in sides)
        expected = Counter(in_python(*sides))
        assert Counter(operator(*plain).collect().rows()) == expected
        assert Counter(valid_at(result, day)) == expected


@settings(max_examples=40)
@given(ROWS, st.sampled_from(SPANS))
def test_temporal_select(rows, span):
    asked = Period(span[0], span[1] or ALWAYS.end)
    result = rows_of(algebra.during(frame(rows), asked))
    for day in DAYS:
        expected = valid_at(rows, day) if asked.start <= day < asked.end else []
        assert Counter(valid_at(result, day)) == Counter(expected)


@settings(max_examples=40)
@given(ROWS)
def test_collapse_leaves_nothing_to_merge(rows):
    result = rows_of(algebra.collapse(frame(rows)))
    ends = {(a, b, end) for a, b, _, end in result}
    assert not any(row[:3] in ends for row in result)
    assert all(set(valid_at(result, day)) == set(valid_at(rows, day)) for day in DAYS)


@pytest.mark.parametrize(
    ("unit", "floor"), [("day", {}), ("month", {"day": 1}), ("year", {"day": 1, "month": 1})]
)
@settings(max_examples=25)
@given(ROWS, st.sampled_from([ALWAYS, period("2012-01-01..2012-01-02")]))
def test_expand_gives_each_unit_that_has_a_valid_instant(unit, floor, rows, within):
    result = algebra.expand(frame(rows), unit, within, pl.lit(DAYS[-1], TIME))
    days = [day for day in DAYS if within.start <= day < within.end]
    expected = [
        (*row[:2], start)
        for row in rows
        for start in {day.replace(**floor) for day in days if valid_at([row], day)}
    ]
    assert Counter(row[:3] for row in rows_of(result)) == Counter(expected)


def test_exactly_one_of_allens_relations_holds():
    # How the first interval's start and end compare with the second's start and end.
    signs = {
        "before": "<<<<",
        "meets": "<<=<",
        "overlaps": "<<><",
        "starts": "=<><",
        "during": "><><",
        "finishes": "><>=",
        "equals": "=<>=",
        "finished_by": "<<>=",
        "contains": "<<>>",
        "started_by": "=<>>",
        "overlapped_by": "><>>",
        "met_by": ">=>>",
        "after": ">>>>",
    }
    assert set(signs) == set(algebra.RELATIONS)
    spans = frame([(0, "x", *span) for span in SPANS])
    seen = []
    for name, expected in signs.items():
        pairs = algebra.join(spans, spans, [], name).select("^valid_.*$").collect().rows()
        assert pairs
        for pair in pairs:
            edges = [edge or ALWAYS.end for edge in pair]
            found = ("=><"[(x > y) - (x < y)] for x in edges[:2] for y in edges[2:])
            assert "".join(found) == expected
        seen += pairs
    assert len(seen) == len(SPANS) ** 2


def test_what_would_explode_is_refused():
    many = frame([(0, "x", DAYS[0], None)] * 4000)
    for keys in ([], ["a"]):
        with pytest.raises(UserError, match="16,000,000 rows"):
            algebra.join(many, many, keys)
    with pytest.raises(UserError, match="expanding by day"):
        algebra.expand(many, "day", period("2011..9000"), pl.lit(DAYS[-1], TIME))


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        (2010, "2010-01-01", "2011-01-01"),
        ("2010-12", "2010-12-01", "2011-01-01"),
        ("2010/8/19", "2010-08-19", "2010-08-20"),
        ("20100819", "2010-08-19", "2010-08-20"),
        ("20100819123005", "2010-08-19T12:30:05", "2010-08-19T12:30:06"),
        ("2010-08-19 12:30", "2010-08-19T12:30", "2010-08-19T12:31"),
        ("2010-08-19T12:30+02:00", "2010-08-19T10:30", "2010-08-19T10:31"),
        ("2010..2012-02", "2010-01-01", "2012-03-01"),
        ("2010..", "2010-01-01", "9999-12-31"),
    ],
)
def test_a_time_point_is_an_interval(text, start, end):
    assert period(text) == Period(time(start), time(end))


@pytest.mark.parametrize("text", ["01/02/2010", "2010-13", "2010-02-30", "2012..2010", "soon", ""])
def test_unclear_times_are_refused(text):
    with pytest.raises(UserError):
        period(text)
