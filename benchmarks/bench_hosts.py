"""The whole study on corpora of other shapes: a monthly crawl, and many hosts of one page."""

import itertools
import random
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from fastwarc.warc import ArchiveIterator, WarcRecordType

from benchmarks.harness import Bench, Row, busy, print_profile, webstemma, write_config
from benchmarks.web import text
from webstemma.archive.writer import write_response

CHANGED = 0.05
"""The share of the pages that change from one snapshot to the next."""

Pages = dict[str, bytes]


def real_pages(bench: Bench, count: int) -> Pages:
    """Spread evenly over the newest snapshot."""
    pages = {
        record.headers["WARC-Target-URI"].strip("<>"): record.reader.read()
        for file in sorted(max((bench.data / "sites").glob("2*")).glob("*.warc.gz"))
        for record in ArchiveIterator(file.open("rb"), WarcRecordType.response, auto_decode="all")
    }
    return dict(itertools.islice(pages.items(), 0, None, len(pages) // count))


def one_page_hosts(count: int) -> Pages:
    def page(host: int) -> bytes:
        link = f'<a href="https://host{host * 7 % count}.example/">Next</a>'
        return f"<html lang=en><title>{host}</title><p>{' '.join(text(4, host))}</p>{link}".encode()

    return {f"https://host{host}.example/": page(host) for host in range(count)}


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


def run(bench: Bench) -> Iterator[Row]:
    hosts = 5000 * bench.times
    months, count = (12, 3000) if bench.large else (60, 30)
    monthly = real_pages(bench, count)
    for name, pages, snapshots, memory in (
        (f"{months} monthly snapshots of {len(monthly):,} pages", monthly, months, "2GB"),
        (f"2 snapshots of {hosts:,} one-page hosts", one_page_hosts(hosts), 2, "1GB"),
    ):
        files = write_series(bench.fresh("series"), pages, snapshots)
        write_config(study := bench.fresh("shape"), snapshots=files, memory=memory)
        cost, task = webstemma("run", study), f"`run`, all stages, `memory: {memory}`"
        print_profile(study)
        yield Row(task, name, cost, "its jobs' CPU time", busy(study))
        if snapshots > 2:
            write_config(study, snapshots=dict([*files.items()][:-1]), memory=memory)
            webstemma("run", study)
            write_config(study, snapshots=files, memory=memory)
            added = webstemma("run", study)
            print((study / "results/logs/temporal_model.log").read_text(encoding="utf-8"))
            yield Row("`run`, after adding the last snapshot", name, added, "the first run", cost)
