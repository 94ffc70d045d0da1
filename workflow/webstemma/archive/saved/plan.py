"""All that decides a saved page's record besides its own bytes, for the plan of the parse jobs.

A parse job is out of date when its plan changes, so this is how a corrected date reaches it.
"""

import json
import os
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import xxhash

from webstemma.archive.replay import replay_of
from webstemma.archive.saved.origins import Origin, SavedFiles, consulted_paths
from webstemma.core.dates import period_named
from webstemma.core.jobs.fingerprints import state
from webstemma.core.storage.files import write_whole


class PageFacts(NamedTuple):
    """These become fields of the page's `Span`, which explains them."""

    saved_at: int | None
    site_digest: str
    doubtful_extension: bool


def page_facts(
    sites: dict[str, str | None], snapshot: str, cache: Path | None = None
) -> dict[str, PageFacts]:
    """Return the facts of those files that are saved pages. `sites` has each file's host folder.

    If `snapshot` is named after a period, no estimated time lies outside that period.
    The facts are kept in `cache` until a file changes, since on a cluster every job plans anew.
    """
    if not cache:
        return _read_facts(sites, snapshot)
    key = xxhash.xxh3_128(ascii((snapshot, sorted(sites.items()))).encode())
    for path in sorted(consulted_paths(sites)):
        with suppress(FileNotFoundError, NotADirectoryError):
            key.update(os.fsencode(f"{path} {state(path)}\n"))
    with suppress(OSError, ValueError):
        if (known := json.loads(cache.read_bytes()))[0] == key.hexdigest():
            return {file: PageFacts(*facts) for file, facts in known[1].items()}
    found = _read_facts(sites, snapshot)
    with suppress(OSError):
        write_whole(cache, json.dumps([key.hexdigest(), found]))
    return found


def _read_facts(sites: dict[str, str | None], snapshot: str) -> dict[str, PageFacts]:
    saved, period = SavedFiles(), period_named(snapshot)
    origins = {file: found for file in sorted(sites) if (found := saved.origin(file, sites[file]))}
    digests = defaultdict[str | None, xxhash.xxh3_64](xxhash.xxh3_64)
    for file, origin in origins.items():
        facts = (file.removeprefix(sites[file] or ""), origin._replace(time=None))
        digests[sites[file]].update(ascii(facts).encode())

    def saved_at(file: str, origin: Origin) -> int | None:
        if origin.time or replay_of(origin.url):
            return None
        time = saved.estimated_time(file, sites[file])
        return int(
            (period[0] if period and not period[0] <= time < period[1] else time).timestamp()
        )

    return {
        file: PageFacts(
            saved_at(file, origin), digests[sites[file]].hexdigest(), origin.doubtful_extension
        )
        for file, origin in origins.items()
    }
