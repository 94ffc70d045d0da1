"""The survey's measures and topics, against a process pool with re, Counter and PyStemmer."""

import json
import os
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import polars as pl

from benchmarks.harness import Bench, Row, python, webstemma
from webstemma.core.jobs.shards import Shard
from webstemma.core.jobs.steps import with_steps
from webstemma.core.storage.store import Study
from webstemma.corpus.schemas import DOCUMENTS
from webstemma.survey.comparing.history import Timeline
from webstemma.survey.comparing.topics import (
    SiteTerms,
    SiteTopics,
    find_topics,
    keep_terms,
    site_terms,
)
from webstemma.survey.measuring.outputs import PageCounts, SiteMeasures
from webstemma.survey.measuring.text import count_text, measure_text
from webstemma.survey.schemas import SURVEY, TOPICS, WORDS
from webstemma.survey.settings import Topics
from webstemma.survey.word_rows import terms_of

BASELINE = "pool with re, Counter, PyStemmer"


def _count(shard: Shard, snapshot: str) -> PageCounts:
    count_text(shard, counts := PageCounts(shard), snapshot)
    return counts


def _sum_up(shard: Shard, counts: PageCounts, snapshot: str) -> SiteMeasures:
    measure_text(shard, counts, measured := SiteMeasures(shard), snapshot, Topics())
    return measured


def _choose_stems(shard: Shard, measured: SiteMeasures, snapshot: str) -> SiteTerms:
    measured.publish(WORDS, snapshot)
    timeline = Timeline([snapshot], [True])
    terms = terms_of(shard.study.scan(WORDS, snapshot))
    samples = terms.select("site", "snapshot").unique().collect()
    keep_terms(
        kept := SiteTerms(shard), [(samples, site_terms(shard.study, terms, timeline))], timeline
    )
    return kept


def _rank(shard: Shard, kept: SiteTerms, snapshot: str) -> SiteTopics:
    return find_topics(shard, kept, [snapshot], Topics())


@with_steps(_count, _sum_up, _choose_stems, _rank)
def measure(study: Study, snapshot: str) -> None:
    """The part of a snapshot's job that the baseline does too."""


def check_agreement(study: Study, answers: Path) -> None:
    """Python's \\w leaves out combining marks, and the baseline keeps templates, so nearly."""
    theirs = pl.DataFrame(
        [
            (snapshot, site, found["tokens"], found["types"], list(found["frequent"]))
            for snapshot, sites in json.loads(answers.read_bytes()).items()
            for site, found in sites.items()
        ],
        ["snapshot", "site", "their_tokens", "their_types", "stems"],
        orient="row",
    )
    both = study.scan(SURVEY).collect().join(theirs, on=["snapshot", "site"])
    first = study.scan(TOPICS).filter(kind="frequent", rank=1).collect()
    shares = both.join(first, on=["snapshot", "site"]).select(
        tokens=pl.col("tokens").is_close(pl.col("their_tokens"), rel_tol=0.01).mean(),
        types=pl.col("types").is_close(pl.col("their_types"), rel_tol=0.01).mean(),
        first_topic=pl.col("stems").list.contains(pl.col("stem")).mean(),
    )
    if len(both) != len(theirs) or min(shares.row(0)) < 0.9:
        raise RuntimeError(f"the two sides agree on too few sites: {shares}")


def run(bench: Bench) -> Iterator[Row]:
    folder = bench.study("corpus")
    study, answers = Study(folder / "results"), bench.cache / "survey-baseline.json"
    theirs = python("-m", "benchmarks.baselines.survey", answers, study.folder(DOCUMENTS, ""))
    ours = python("-m", "benchmarks.bench_survey", study.results)
    whole = webstemma("run", folder, "survey", "--forcerun", "site_measures")
    check_agreement(study, answers)
    yield Row("Survey: text measures and topics", bench.size, ours, BASELINE, theirs)
    yield Row("`run survey`, given the corpus", bench.size, whole)


if __name__ == "__main__":
    results = Study(Path(sys.argv[1]))
    snapshots = sorted(
        (part.name for part in results.folder(DOCUMENTS, "").iterdir()), reverse=True
    )
    # The same pool as the baseline's, with the cores shared out as the workflow does.
    os.environ["POLARS_MAX_THREADS"] = str(max(1, (os.cpu_count() or 1) // len(snapshots)))
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        list(pool.map(partial(measure, results), snapshots))
