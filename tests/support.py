"""Build small archives and studies for tests."""

import fcntl
import html
import itertools
import json
import os
import random
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import polars as pl
import pytest

from webstemma.archive.sources import Span
from webstemma.archive.writer import write_response
from webstemma.core.storage.store import Study
from webstemma.corpus.documents import write_documents
from webstemma.corpus.intake.captures import write_captures
from webstemma.corpus.intake.parse import parse_batch
from webstemma.corpus.links import write_links
from webstemma.corpus.settings import OwnerInference
from webstemma.genealogy.settings import Method
from webstemma.meaning.owners.inference import write_owners

CHECKOUT = Path(__file__).parents[1]


def need(present, reason):
    """Skip for want of a tool or data, except in CI, which has to have them all."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def webstemma(*arguments, check=True, python=sys.executable, **options):
    """Run the command line as a user does."""
    command = [python, "-m", "webstemma", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert not check or done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done


def made_once(tmp_path_factory, name, make):
    """A folder that all test workers share, which `make` fills for the one that asks first."""
    root = tmp_path_factory.getbasetemp()
    root = root.parent if "PYTEST_XDIST_WORKER" in os.environ else root
    with (root / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (root / name).exists():
            make(root / name)
    return root / name


def table(folder, name):
    """A table of the study in a folder, read the documented way."""
    return pl.read_parquet(f"{folder}/results/data/{name}/**/*.parquet")


def write_warc(file, pages, year=2020):
    """`pages` maps a URL to its HTML, to an error status, or to (redirect status, location)."""
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("wb") as stream:
        for number, (url, page) in enumerate(pages.items()):
            at = datetime(year, 1, 1, tzinfo=UTC) + timedelta(seconds=number)
            if isinstance(page, str):
                write_response(stream, url, at, page.encode())
            elif isinstance(page, int):
                write_response(stream, url, at, b"", page)
            else:
                write_response(stream, url, at, b"", page[0], [("Location", page[1])])
    return file


def build_corpus(folder, snapshots, memory=8 * 10**9, results="results", **settings):
    """Captures, documents and links of {snapshot: pages}, made in this process, so quickly.

    In place of pages, a snapshot may have a list of records, which become a table.
    """
    study, method = Study(folder / results, memory), Method(**settings)
    earlier = {}
    for year, (name, pages) in enumerate(snapshots.items(), start=2020):
        if isinstance(pages, list):
            folder.mkdir(exist_ok=True)
            (file := folder / f"{name}.jsonl").write_text("\n".join(map(json.dumps, pages)))
        else:
            file = write_warc(folder / "crawls" / f"{name}.warc.gz", pages, year)
        parse_batch(study, name, [Span(str(file))])
        base = [None, *earlier][-1]
        write_captures(study, name, [name], earlier, identity=method, base=base)
        earlier[name] = [name]
        write_documents(study, name, method, base)
        write_links(study, name)
    return study


def build_owners(study, names, file=None):
    for previous, name in itertools.pairwise([None, *names]):
        write_owners(study, name, previous, OwnerInference(), file)


def prose(seed, sentences=10):
    """Sentences of a dozen made-up words, which no other seed repeats."""
    rng = random.Random(seed)

    def word():
        return "".join(rng.choices("abcdefghijklmnopqrstuvwxyz", k=rng.randint(3, 7)))

    return " ".join(" ".join(word() for _ in range(12)) + "." for _ in range(sentences))


def page(*paragraphs, title="", extra=""):
    body = "".join(f"<p>{html.escape(paragraph)}</p>" for paragraph in paragraphs)
    return f"<!doctype html><title>{title}</title><body>{body}{extra}</body>"


def longest_common_length(one, other):
    row = [0] * (len(other) + 1)
    for word in one:
        above, row = row, [0]
        for i, candidate in enumerate(other):
            row.append(above[i] + 1 if word == candidate else max(row[i], above[i + 1]))
    return row[-1]


def random_series(seed, length=4, pages=40):
    """{snapshot: pages} in which a few pages change, go, come, return or move each time."""
    rng, serial = random.Random(seed), itertools.count(1000 * seed)
    sites = [f"https://site{number}.example" for number in range(4)]

    def made(site):
        other = rng.choice(sites)
        links = f'<p>Source: <a href="{other}/{rng.randrange(pages)}">Other</a> <a href="0">0</a>'
        return page(prose(next(serial), 4), prose(site, 3), title=str(next(serial)), extra=links)

    live = {f"{sites[n % 4]}/{n}": made(sites[n % 4]) for n in range(pages)}
    series, gone = {"s0": dict(live)}, {}
    for number in range(1, length):
        # The first site never changes.
        changing = sorted(url for url in live if not url.startswith(sites[0]))
        edited, restyled, removed, moved = rng.sample(changing, 4)
        live[edited] = live[edited].replace("</p>", f"</p><p>{prose(next(serial), 3)}</p>", 1)
        live[restyled] += '<img src="new.png">'
        live[f"{moved}-moved"] = live.pop(moved)
        live |= gone
        gone = {removed: live.pop(removed)}
        live[f"{sites[1]}/new{number}"] = made(sites[1])
        series[f"s{number}"] = dict(live)
    return series
