"""Place the explorer's captures in time: by their snapshots, or by their dates of publication."""

import polars as pl

from webstemma.meaning.dates import DATED_BY_TABLE, PUBLICATION

MOST_STOPS = 12

_LENGTHS = {"year": 4, "month": 7, "day": 10}
"""The characters of an ISO date that name each."""


def on_timeline(captures: pl.DataFrame, snapshots: list[str]) -> tuple[pl.DataFrame, list[str]]:
    """Return the captures with `when`, `time` and `stop`, and the names of the stops.

    `when` is shown, `time` orders them, and `stop` is their bar in the chart of a text's spread.
    """
    snapshot, length = (
        pl.col("snapshot"),
        pl.col("published_precision").replace_strict(_LENGTHS, default=10),
    )
    date = pl.when(DATED_BY_TABLE).then(
        pl.col("published_at").dt.strftime("%Y-%m-%d").str.head(length)
    )
    stops, stop = snapshots, snapshot
    # A reference that has no date comes before everything else.
    time = snapshot.replace_strict(snapshots, range(len(snapshots)), default=-1)
    dates = captures.select(date).to_series().drop_nulls()
    if 2 * len(dates) > len(captures):
        named = [dates.str.head(n).unique().sort().to_list() for n in _LENGTHS.values()]
        stops = max((own for own in named if len(own) <= MOST_STOPS), key=len, default=named[0])
        stop = date.str.head(max(map(len, stops)))
        undated = pl.when(snapshot.is_in(snapshots)).then(pl.len()).otherwise(-1)
        time = pl.when(DATED_BY_TABLE).then("published_at").rank("dense").fill_null(undated)
    last = pl.when(time < 0).then(0).otherwise(len(stops) - 1)
    placed = captures.with_columns(
        when=pl.coalesce(date, snapshot),
        time=time,
        stop=stop.replace_strict(stops, range(len(stops)), default=None).fill_null(last),
        # A row's time of capture is only a stand-in for its date.
        date=pl.when(~DATED_BY_TABLE).then("date"),
    )
    return placed.drop(*PUBLICATION, "dated_by"), stops
