"""The distinct main texts of WARC files, by trafilatura on all cores: SETTINGS OUT FOLDER...

Give the folders oldest first, since a text keeps the URL and date of its first capture. A repeated
body is extracted once. OUT gets JSON Lines in passim's format, with the site as the series.
"""

import functools
import itertools
import json
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from multiprocessing import Pool
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from fastwarc.warc import ArchiveIterator, WarcRecordType
from trafilatura import extract
from xxhash import xxh3_64_intdigest as digest

SETTINGS: dict[str, dict[str, Any]] = {
    "default": {},
    # These are the three settings that trafilatura's manual advises for speed.
    "fast": {"fast": True, "include_comments": False, "include_tables": False},
}


class Capture(NamedTuple):
    url: str
    date: str
    body: bytes


def captures(folders: Iterable[Path]) -> Iterator[Capture]:
    for file in (file for folder in folders for file in sorted(folder.glob("*.warc.gz"))):
        with file.open("rb") as stream:
            for record in ArchiveIterator(stream, WarcRecordType.response, auto_decode="all"):
                if (record.http_headers.status_code, record.http_content_type) == (
                    200,
                    "text/html",
                ):
                    url, date = record.headers["WARC-Target-URI"], record.headers["WARC-Date"][:10]
                    yield Capture(url, date, record.reader.read())


def is_new(content: bytes, seen: set[int]) -> bool:
    before = len(seen)
    seen.add(digest(content))
    return len(seen) > before


def document(settings: str, capture: Capture) -> dict[str, str]:
    url, date, body = capture
    text = extract(body, **SETTINGS[settings]) or ""
    site = (urlsplit(url).hostname or "").removeprefix("www.")
    return {"url": url, "date": date, "series": site, "text": text}


def main(settings: str, out: Path, *folders: Path) -> None:
    bodies: set[int] = set()
    texts: set[int] = set()
    distinct = (capture for capture in captures(folders) if is_new(capture.body, bodies))
    cores = os.cpu_count() or 1
    out.mkdir(parents=True)
    with Pool(cores) as pool, ExitStack() as stack:
        # passim runs as many tasks as its input has parts, so each core gets a file.
        parts = itertools.cycle(
            [stack.enter_context((out / f"{core}.jsonl").open("w")) for core in range(cores)]
        )
        documents = pool.imap(functools.partial(document, settings), distinct, chunksize=16)
        for number, found in enumerate(documents):
            if found["text"] and is_new(found["text"].encode(), texts):
                print(json.dumps({"id": str(number), **found}), file=next(parts))


if __name__ == "__main__":
    main(sys.argv[1], *map(Path, sys.argv[2:]))
