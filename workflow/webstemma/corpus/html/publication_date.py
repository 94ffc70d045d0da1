"""When a page says that it was first published."""

import re
from contextlib import suppress
from datetime import UTC, datetime

# Open Graph's and schema.org's. A plain "date" is as often that of the site's last build.
_NAMES = (b"article:published_time", b"datePublished")
_TIME = re.compile(
    rb"(?:199|20\d)\d-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?)?"
)
_JSON_VALUE = re.compile(rb'"\s*:\s*"([^"]{0,40})')
_TAG_BYTES = 200


def _stated(body: bytes, start: int, end: int) -> bytes:
    """The value of the JSON key there, or else the tag around it."""
    if value := _JSON_VALUE.match(body, end):
        return value[1]
    before = body[max(start - _TAG_BYTES, 0) : start].rpartition(b"<")[2]
    return b"" if b">" in before else before + body[start : end + _TAG_BYTES].partition(b">")[0]


def published_at(body: bytes) -> datetime | None:
    """Searching the bytes costs far less than visiting the elements that might say it."""
    for name in _NAMES if body.rfind(b"ublished") >= 0 else ():  # one quick search, for most pages
        if (at := body.find(name)) >= 0 and (
            found := _TIME.search(_stated(body, at, at + len(name)))
        ):
            with suppress(ValueError):
                time = datetime.fromisoformat(found[0].decode())
                return time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC)
    return None
