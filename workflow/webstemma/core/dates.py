"""Dates and times as people type them. Each is the period that it names: `2010` is that year."""

import contextlib
import re
from datetime import UTC, datetime, timedelta

FOREVER = datetime(9999, 12, 31, tzinfo=UTC)

_TIMESTAMP = re.compile(r"(\d{4})(\d\d)(\d\d)(\d\d)(\d\d)?(\d\d)?()()")
_YEAR_FIRST = re.compile(
    r"(?i)(\d{4})(?:[-/. ]?(\d\d?)(?:[-/. ]?(\d\d?)"
    r"(?:[T ](\d\d?)(?::?(\d\d)(?::?(\d\d)(?:\.(\d{1,6}))?)?)?)?)?)? ?(Z|UTC|[+-]\d\d:\d\d)?"
)
_YEAR_LAST = ("%d %m %Y", "%m %d %Y", "%d %b %Y", "%b %d %Y", "%d %B %Y", "%B %d %Y")
_MONTHS = ("%m %Y", "%b %Y", "%B %Y")
_LENGTHS = ("days", "hours", "minutes", "seconds", "microseconds")
_ADVICE = "Write the year first, as in 2021, 2021-03, 2021-03-31 or 2021-03-31T12:30"


def date_bounds(given: str) -> tuple[datetime, datetime]:
    """Return the start and the exclusive end, in UTC, of the period that a date names."""
    fields, zone = _fields(given)
    year, month, day, hour, minute, second, micro = [*fields, *(1, 1, 1, 0, 0, 0, 0)[len(fields) :]]
    try:
        start = datetime(year, month, day, hour, minute, second, micro, UTC)
        if len(fields) > 2:
            end = start + timedelta(**{_LENGTHS[len(fields) - 3]: 1})
        else:
            years, month = divmod(month - 1 + (1 if len(fields) == 2 else 12), 12)
            end = start.replace(year + years, month + 1) if year + years < 10_000 else FOREVER
        ahead = datetime.strptime(zone or "Z", "%z").utcoffset() or timedelta()
        return start - ahead, end - ahead
    except (ValueError, OverflowError) as error:
        raise ValueError(f"'{given}' is not a date: {error}. {_ADVICE}") from None


def iso_date(given: str) -> str:
    """Return the standard spelling of a date, as in 2021-03 or 2021-03-31T1230."""
    date_bounds(given)
    fields, zone = _fields(given)
    forms = ("{:04}", "-{:02}", "-{:02}", "T{:02}", "{:02}", "{:02}", ".{:06}")
    return "".join(map(str.format, forms, fields)) + zone


def date_text(start: datetime | None, precision: str | None) -> str | None:
    """Write a date as precisely as it is known, as in 2019 or 2019-03-04."""
    length = {"year": 4, "month": 7, "day": 10}.get(precision or "")
    return start.isoformat(timespec="seconds").replace("+00:00", "Z")[:length] if start else None


def _fields(given: str) -> tuple[list[int], str]:
    """Return the year, month and so on, as far as they are given, and any offset from UTC."""
    if found := _TIMESTAMP.fullmatch(given.strip()) or _YEAR_FIRST.fullmatch(given.strip()):
        *parts, fraction, zone = found.groups("")
        fields = [int(part) for part in (*parts, fraction and fraction.ljust(6, "0")) if part]
        return fields, zone if ":" in zone else ""
    for form in _MONTHS:
        with contextlib.suppress(ValueError):
            month = datetime.strptime(re.sub(r"\W+", " ", given).strip(), form)
            return [month.year, month.month], ""
    readings = set()
    for form in _YEAR_LAST:
        with contextlib.suppress(ValueError):
            readings.add(str(datetime.strptime(re.sub(r"\W+", " ", given).strip(), form).date()))
    if len(readings) > 1:
        raise ValueError(
            f"'{given}' can be read in two ways. Write {' or '.join(sorted(readings))}"
        )
    if not readings:
        raise ValueError(f"'{given}' is not a date. {_ADVICE}")
    return _fields(readings.pop())


def whole_stamp(stamp: str) -> str:
    """Pad or cut an archive's timestamp to exactly 14 digits."""
    return (stamp + "00000101000000"[len(stamp) :])[:14]


def period_named(snapshot: str) -> tuple[datetime, datetime] | None:
    """Return the bounds of the period that a snapshot is named after, if it is."""
    with contextlib.suppress(ValueError):
        start, end = date_bounds(snapshot)
        return (start, end) if 1000 < start.year < 2100 else None
    return None
