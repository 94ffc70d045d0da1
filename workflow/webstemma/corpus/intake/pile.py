"""Find the periods of a pile before any job runs, from a sample of each file.

If the sample misses a period, the job of the neighbouring snapshot stops the study and names it.
"""

import itertools
import json
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

import xxhash

from webstemma.archive.content import HTML_TYPES, PDF, Record
from webstemma.archive.pdf import read_pdf
from webstemma.archive.records import Reader
from webstemma.archive.replay import replay_of
from webstemma.archive.saved.origins import SavedFiles
from webstemma.archive.sources import LARGEST_PAGE, Span, find_sources
from webstemma.core.errors import UserError
from webstemma.core.urls import address_of
from webstemma.corpus.intake.filters import CaptureFilter
from webstemma.corpus.settings import Filters, Pile

SAMPLED_RECORDS = 20_000
"""The records sampled from all files, about a second's work. Each file gives at least one page."""
PLACES = 32
MOST_WITHOUT_A_PAGE = 2000

CACHE_FILE = Path(".snakemake/pile.json")
"""The periods are cached here, since the Snakefile is loaded often: on a cluster, by every job."""


def find_periods(pile: Pile, filters: Filters, files: list[Span] | None = None) -> list[str]:
    """`files` are the pile's sources, if the caller has found them already."""
    files = files or find_sources(pile.files, "pile.files")
    states = [
        (file, (status := Path(file.path).stat()).st_size, status.st_mtime_ns) for file in files
    ]
    key = xxhash.xxh3_64_hexdigest(repr((pile, filters, states)).encode())
    if CACHE_FILE.is_file() and (lines := CACHE_FILE.read_text().split("\n"))[::2] == [key, ""]:
        return list(json.loads(lines[1]))
    capture_filter, share = CaptureFilter(filters), SAMPLED_RECORDS // len(files)
    saved, found = SavedFiles(), set(pile.at)
    for file, size, _ in states:
        if (known := _saved_time(file, saved)) and pile.name_of(known) in found:
            continue  # Skipping known periods avoids reading nearly all of a mirror.
        for time, record in _sample(file._replace(end=size), share, capture_filter, saved):
            if (name := pile.name_of(time)) not in found and _has_text(record):
                found.add(name)
    names = sorted(found, key=pile.bounds)
    if not names:
        raise UserError(
            "pile: no dated page was found in a sample of its files. Check pile.files and the "
            "filters, or name the snapshots under pile.periods"
        )
    if CACHE_FILE.parent.is_dir():
        CACHE_FILE.write_text(f"{key}\n{json.dumps(names)}\n")
    return names


def _saved_time(file: Span, saved: SavedFiles) -> datetime | None:
    """Return the time of a saved page, or None for a file that may be an archive."""
    if not file.site_digest or file.path.lower().endswith((".gz", ".zst", ".zip")):
        return None
    if file.saved_at is not None:
        return datetime.fromtimestamp(file.saved_at, UTC)
    origin = saved.origin(file.path, file.site)
    return origin and (replay.time if (replay := replay_of(origin.url)) else origin.time)


def _has_text(record: Record) -> bool:
    return record.mime != PDF or read_pdf(record.body or b"", LARGEST_PAGE).outcome == "page"


def _sample(
    whole: Span, share: int, capture_filter: CaptureFilter, saved: SavedFiles
) -> Iterator[tuple[datetime, Record]]:
    """Yield about `share` dated pages from places spread over a file.

    A table is read whole, since its rows are often sorted by date and it cannot be entered midway.
    """
    size = whole.end or 0
    places = 1 if whole.site_digest else max(1, min(PLACES, share // 20, size >> 16))
    for start, end in itertools.pairwise(size * place // places for place in range(places + 1)):
        # Only the file's start is sure to lead to a record, so the search from other places is
        # limited.
        stop = min(end, start + (4 << 20)) if start else end
        span = whole._replace(start=start, end=stop)
        enough = MOST_WITHOUT_A_PAGE
        for number, record in enumerate(reader := Reader(span, saved=saved), start=1):
            is_page = record.body or (record.outcome == "revisit" and record.mime in HTML_TYPES)
            if is_page and record.url and record.captured_at:
                address = address_of(record.url)
                if address and not capture_filter(record.url, address, record.captured_at):
                    yield record.captured_at, record
                    enough = share // places
            if number >= enough and not reader.is_table:
                break
        if reader.is_table:
            return
