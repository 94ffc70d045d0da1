from datetime import UTC, datetime

import polars as pl
import pytest

from webstemma.core.dates import date_bounds
from webstemma.core.schemas import TIME
from webstemma.meaning.dates import lag_days, published_before

PRECISIONS = {4: "year", 7: "month", 10: "day", 16: "time"}


def dated(role, date):
    return {
        f"{role}_published_at": pl.lit(date and date_bounds(date)[0], TIME),
        f"{role}_published_precision": pl.lit(date and PRECISIONS[len(date)], pl.String),
    }


@pytest.mark.parametrize(
    ("first", "second", "days"),
    [
        ("1858-03-01", "1858-03-02", 1),
        ("1858-03-01", "1858-03-01", 0),
        ("2020-03-01T23:00", "2020-03-02T22:59", 0),
        ("2020-03-01T23:00", "2020-03-02T23:00", 1),
        ("2020-03-01", "2020-03-02T01:00", 0),  # It may be the same day in the writer's zone.
        ("2020-03-01", "2020-03-02T13:00", 1),
        ("1850", "1858", (datetime(1858, 1, 1, tzinfo=UTC) - date_bounds("1850")[0]).days),
        ("2021-07", "2021-08", 31),
        ("2020", "2020", None),
        ("2020", "2020-12-31", None),
        ("2020-03", "2020-03-01T00:00", None),
        ("2020", None, None),
    ],
)
def test_the_lag_and_the_order_of_two_dates(first, second, days):
    pair = pl.select(**dated("parent", first), **dated("child", second))
    assert pair.select(lag_days()).item() == days
    assert pair.select(lag_days("child_", "parent_")).item() == (days and -days)
    assert pair.select(published_before()).item() is bool(days)
    assert pair.select(published_before("child_", "parent_")).item() is False
