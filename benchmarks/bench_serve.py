"""How long a running `webstemma serve` takes to answer a search or a page for the first time."""

import subprocess
import sys
import time
from collections.abc import Iterator

import httpx
import polars as pl
import psutil

from benchmarks.harness import Bench, Cost, Row
from webstemma.core.storage.store import Study
from webstemma.provenance.schemas import FAMILIES, PASSAGES

_TRIES = 9

Question = tuple[str, dict[str, str | list[str]]]


def _questions(study: Study) -> dict[str, list[Question]]:
    """Ask for the texts and pages that spread furthest, and for some that are drawn at random."""
    families = (
        study.scan(FAMILIES).select("pages", "family", pl.col("text").str.head(400)).collect()
    )
    texts = pl.concat([families.top_k(1, by=["pages", "family"]), families.sample(_TRIES, seed=1)])
    words = [text.split()[:20] for text in texts["text"]]
    passages = study.scan(PASSAGES).collect()
    drawn = (
        passages.sample(_TRIES, seed=1).select("new", "child_start", "child_url").cast(pl.String)
    )
    most_copied = passages["parent_url"].mode().sort()[0]
    return {
        "a sentence": [("results", {"phrase": " ".join(some)}) for some in words],
        "two words": [("results", {"term": sorted(some, key=len)[-2:]}) for some in words],
        "the word `the`": [("results", {"term": "the"})],
        "a filter": [("results", {"category": "reuse", "sort": "spread"})],
        "a passage": [("passage", name) for name in drawn.to_dicts()],
        "a page": [("page", {"url": url}) for url in (most_copied, *drawn["child_url"])],
    }


def run(bench: Bench) -> Iterator[Row]:
    folder = bench.study("provenance", "temporal")
    questions = _questions(Study(folder / "results"))
    command = [sys.executable, "-m", "webstemma", "serve", str(folder), "--port", "0"]
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            address, token = server.stdout.readline().split()[1].split("?token=")
            memory = psutil.Process(server.pid).memory_info().rss
            yield Row("`serve`, start", bench.size, Cost(time.perf_counter() - started, memory))
            headers = {"Authorization": f"token {token}"}
            with httpx.Client(base_url=address, headers=headers, trust_env=False) as client:
                for name, asked in questions.items():
                    answers = (client.get(f"api/{path}", params=query) for path, query in asked)
                    slowest = max(answer.raise_for_status().elapsed for answer in answers)
                    task = f"`serve`, {name}" + f", slowest of {len(asked)}" * (len(asked) > 1)
                    yield Row(task, bench.size, Cost(slowest.total_seconds()))
        finally:
            server.terminate()
