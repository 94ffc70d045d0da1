"""Find the periods of a pile before any job runs, from a sample of each file.

If the sample misses a period, the job of the neighbouring snapshot stops the study and names it.
"""

import itertools
import json
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import xxhash

from webstemma.archive.content import HTML_TYPES, PDF, Record
from webstemma.archive.mirrors import origin, saved_at
from webstemma.archive.pdf import read_pdf
from webstemma.archive.records import Reader
from webstemma.archive.replay import replay_of
from webstemma.archive.sources import LARGEST_PAGE, Span, find_files, saved_sites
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


def find_periods(pile: Pile, filters: Filters) -> list[str]:
    files = find_files(pile.files, "pile.files")
    states = [(file, (status := Path(file).stat()).st_size, status.st_mtime_ns) for file in files]
    key = xxhash.xxh3_64_hexdigest(repr((pile, filters, states)).encode())
    if CACHE_FILE.is_file() and (lines := CACHE_FILE.read_text().split("\n"))[::2] == [key, ""]:
        return list(json.loads(lines[1]))
    capture_filter, share = CaptureFilter(filters), SAMPLED_RECORDS // len(files)
    sites, found = saved_sites(files, pile.files), set(pile.at)
    for file, size, _ in states:
        site = sites.get(file)
        if site and file.endswith(".html") and pile.name_of(_saved_time(file, site)) in found:
            continue  # Skipping known periods avoids reading nearly all of a mirror.
        for time, record in _sample(Span(file, 0, size, site), share, capture_filter):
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


def _saved_time(file: str, site: str) -> datetime:
    url, time = origin(file, site)
    return replay.time if (replay := replay_of(url)) else time or saved_at(file, site)


def _has_text(record: Record) -> bool:
    return record.mime != PDF or read_pdf(record.body or b"", LARGEST_PAGE).outcome == "page"


def _sample(
    whole: Span, share: int, capture_filter: CaptureFilter
) -> Iterator[tuple[datetime, Record]]:
    """Yield about `share` dated pages from places spread over a file.

    A table is read whole, since its rows are often sorted by date and it cannot be entered midway.
    """
    file, size, site = whole.path, whole.end or 0, whole.site
    places = 1 if site else max(1, min(PLACES, share // 20, size >> 16))
    for start, end in itertools.pairwise(size * place // places for place in range(places + 1)):
        # Only the file's start is sure to lead to a record, so the search from other places is
        # limited.
        span = Span(file, start, min(end, start + (4 << 20)) if start else end, site)
        enough = MOST_WITHOUT_A_PAGE
        for number, record in enumerate(reader := Reader(span), start=1):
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
