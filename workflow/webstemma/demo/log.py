"""A synthetic query log in which the pages that other sites will copy are sought more often."""

import math
import random
from collections import Counter

import polars as pl

from webstemma.core.storage.files import write_whole
from webstemma.core.storage.store import Study
from webstemma.core.text.words import words_in
from webstemma.demo.web import SEED, Snapshot, grow_web

PLANTED_FACTOR = 6
"""A page that another site will copy gets this many times as many visitors."""
VISITORS = 40
ELSEWHERE = "https://elsewhere.example/"


def synthetic_log(snapshot: Snapshot, following: list[Snapshot], seed: int = SEED) -> pl.DataFrame:
    """Make a log in which each visitor types a few of a page's most telling words, and may
    click."""
    rng = random.Random(seed)
    relations = [relation for later in following[:1] for relation in later.relations]
    sought = {r.parent.number for r in relations if r.scope == "inter" and not r.mirror}
    words = {
        page.number: Counter(words_in(" ".join(page.paragraphs)))
        for page in snapshot.pages.values()
    }
    page_frequency = Counter(word for counts in words.values() for word in counts)
    requests: Counter[tuple[str, str]] = Counter()
    for page in snapshot.pages.values():
        counts = words[page.number]
        telling = sorted(
            counts, key=lambda w: (-counts[w] * math.log(len(words) / page_frequency[w]), w)
        )
        factor = PLANTED_FACTOR if page.number in sought else 1
        for _ in range(round(VISITORS * factor * rng.lognormvariate(0, 0.4))):
            query = " ".join(sorted(rng.sample(telling[:5], rng.randint(3, 4))))
            requests[query, rng.choices([page.url, "", ELSEWHERE], [12, 7, 1])[0]] += 1
    rows = [(query, n, url or None, n if url else 0) for (query, url), n in requests.items()]
    return pl.DataFrame(sorted(rows, key=str), ["query", "count", "url", "clicks"], orient="row")


def write_log(study: Study, number: int) -> None:
    web, file = grow_web(), study.results / "demo" / f"synthetic-log-{number}.csv"
    write_whole(file, synthetic_log(web[number - 1], web[number:]).write_csv())
