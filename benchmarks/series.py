"""Monthly crawls of the same pages, of which a few change each month."""

import random
from datetime import UTC, datetime
from pathlib import Path

from fastwarc.warc import ArchiveIterator, WarcRecordType

from benchmarks.web import text
from webstemma.archive.writer import write_response

CHANGED = 0.05
"""The share of the pages that change from one snapshot to the next."""

Pages = dict[str, bytes]


def real_pages(data: Path, one_in: int) -> Pages:
    """Spread evenly over the newest snapshot of each corpus."""
    folders = [max((data / name).glob("2*")) for name in ("sites", "openweb", "terms")]
    pages = {
        record.headers["WARC-Target-URI"].strip("<>"): record.reader.read()
        for folder in (*folders, data / "wild")
        for file in sorted(folder.glob("*.warc.gz"))
        for record in ArchiveIterator(file.open("rb"), WarcRecordType.response, auto_decode="all")
    }
    return dict([*pages.items()][::one_in])


def write_series(folder: Path, pages: Pages, months: int) -> dict[str, str]:
    """Each month's file. A page that changes gains a paragraph."""
    files, choice = {}, random.Random(0)
    folder.mkdir(parents=True)
    for month in range(months):
        at = datetime(2020 + month // 12, month % 12 + 1, 1, tzinfo=UTC)
        files[f"{at:%Y-%m}"] = str(file := folder / f"{at:%Y-%m}.warc.gz")
        with file.open("wb") as stream:
            for number, (url, body) in enumerate(pages.items()):
                if month and choice.random() < CHANGED:
                    added = f"<p>{' '.join(text(5, month, number, phrases=10))}</p>"
                    pages[url] = body = body.replace(b"</p>", b"</p>" + added.encode(), 1)
                write_response(stream, url, at, body)
    return files
