"""Index a snapshot and run a log's queries, against bm25s."""

import json
import random
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.harness import Bench, Cost, Row, python
from webstemma.core.storage.store import Study
from webstemma.corpus.schemas import DOCUMENTS
from webstemma.graph.schemas import PAGERANK
from webstemma.search.replay import index
from webstemma.search.settings import Replay

SNAPSHOT = "bench"
LEAST_AGREEMENT = 0.75
"""Not 1, since ties fall differently and the two split words by different rules."""


def generate(source: Study, folder: Path, documents: int, queries: int) -> None:
    """Stretches of the real pages' text, and queries of one to four words from one of them."""
    rng, study = random.Random(0), Study(folder / "results")
    pages = source.scan(DOCUMENTS).select("text").unique().sort("text").collect()["text"]
    pages = pages.filter(pages.str.len_bytes() < 1.05 * pages.str.len_chars())  # for one stemmer
    text = pages.str.head(20_000).str.join(" ").item()
    starts = (rng.randrange(len(text)) for _ in range(documents))
    texts = [text[start : start + int(rng.lognormvariate(7.3, 0.6))] for start in starts]
    table = pl.DataFrame({"text": texts}).with_row_index("instance")
    ranks = 1 + np.random.default_rng(0).pareto(1.1, documents)
    table = table.with_columns(
        url=pl.format("https://bench.example/{}", "instance"),
        language=pl.lit("en"),
        pagerank=ranks / ranks.sum(),
    )
    for kind in (DOCUMENTS, PAGERANK):
        whole = pl.concat([table, kind.empty().drop(table.columns, strict=False)], how="diagonal")
        study.write(kind, SNAPSHOT, whole.iter_slices(32_000))
    asked: dict[str, None] = {}
    while len(asked) < queries:
        words = sorted({word for word in rng.choice(texts).lower().split() if word.isalpha()})
        if len(words) >= 4:
            asked[" ".join(rng.sample(words, rng.choices([1, 2, 3, 4], [2, 4, 3, 1])[0]))] = None
    pl.DataFrame({"query": list(asked)}).write_csv(folder / "log.csv")


def replay(folder: Path, out: Path, settings: Replay) -> None:
    start = time.perf_counter()
    queries = pl.read_csv(folder / "log.csv")["query"]
    with index(Study(folder / "results"), SNAPSHOT, queries, settings) as results:
        indexed = time.perf_counter()
        out.mkdir()
        pl.concat(results).write_parquet(out / "hits.parquet")
        seconds = {"index": indexed - start, "queries": time.perf_counter() - indexed}
    (out / "seconds.json").write_text(json.dumps(seconds))


def run(bench: Bench) -> Iterator[Row]:
    documents, queries = (200_000, 100_000) if bench.large else (10_000, 5_000)
    folder, size = bench.cache / f"replay-{documents}", f"{queries:,} on {documents:,} documents"
    if not (folder / "log.csv").exists():
        source = Bench(bench.data, bench.cache, large=False).study("corpus")
        generate(Study(source / "results"), folder, documents, queries)

    theirs, plain, weighted = (bench.fresh(f"hits-{name}") for name in ("bm25s", "plain", "ours"))
    baseline = python(
        "-m", "benchmarks.baselines.search", folder / "results", folder / "log.csv", theirs
    )
    cost = python("-m", __name__, folder, weighted, Replay().pagerank_weight)
    yield Row("Replay", size, cost, "bm25s", baseline)
    ours, other = (json.loads((f / "seconds.json").read_text()) for f in (weighted, theirs))
    for step, seconds in ours.items():
        alone = Cost(seconds, cost.peak_bytes)
        yield Row(f"Replay: {step} alone", size, alone, "bm25s", Cost(other[step]))

    python("-m", __name__, folder, plain, 0)  # without PageRank, the two should agree
    found, expected = (pl.read_parquet(f / "hits.parquet") for f in (plain, theirs))
    agreement = len(found.join(expected, on=["query", "document"])) / len(expected)
    if agreement < LEAST_AGREEMENT:
        raise RuntimeError(f"only {agreement:.0%} of bm25s's results are also ours")


if __name__ == "__main__":
    replay(Path(sys.argv[1]), Path(sys.argv[2]), Replay(pagerank_weight=float(sys.argv[3])))
