"""Compress the explorer's records in shards, of which the browser unpacks only those it shows."""

import itertools
import json
from collections.abc import Iterable, Iterator
from typing import Any

import deflate

from webstemma.core.text.chinese import forms_in


def as_json(data: object) -> str:
    return json.dumps(data, ensure_ascii=False, separators=(",", ":"))


def packed(text: str) -> bytes:
    return bytes(deflate.gzip_compress(text.encode(), 5))


def packed_shards(records: Iterable[Any], size: int, forms: set[str]) -> Iterator[bytes]:
    """Yield the records as gzipped JSON, and add their Chinese characters' forms to `forms`."""
    waiting = iter(records)
    while some := list(itertools.islice(waiting, size)):
        forms |= forms_in(text := as_json(some))
        yield packed(text)
