"""Twenty known cases of copying among four snapshots of 25 documentation sites."""

from collections.abc import Iterator

import polars as pl

from benchmarks.evaluation.table import Row
from benchmarks.evaluation.workbench import Workbench
from benchmarks.harness import python
from webstemma.core.storage.store import Study
from webstemma.corpus.schemas import DOCUMENTS
from webstemma.genealogy.schemas import RELATIONS
from webstemma.provenance.schemas import PASSAGES

KNOWN = "sites/known_reuse.tsv"


def cases_with_passages(known: pl.DataFrame, passages: pl.DataFrame) -> int:
    """Count the copies with a passage from the right site, and half of their shared words found."""
    count = 0
    for case in known.to_dicts():
        own = passages.filter(new=str(case["new_year"]), child_url=case["new_url"])
        is_traced = case["old_url"].split("/")[2] in {u.split("/")[2] for u in own["parent_url"]}
        count += is_traced and own["shared_words"].sum() > case["shared_words"] / 2
    return count


def cases_with_relations(known: pl.DataFrame, study: Study) -> int:
    """Count the copies whose parent in the genealogy is the known source or a duplicate of it."""
    pages = study.scan(DOCUMENTS).select("snapshot", "url", "instance").collect()
    known = known.with_columns(pl.col("old_year", "new_year").cast(pl.String))
    for side, role in (("old", "parent"), ("new", "child")):
        named = pages.rename({"snapshot": f"{side}_year", "url": f"{side}_url", "instance": role})
        known = known.join(named, on=[f"{side}_year", f"{side}_url"])
    return len(known.join(study.scan(RELATIONS).collect(), on=["parent", "child"], how="semi"))


def _chained_shingles(bench: Workbench, known: pl.DataFrame) -> pl.DataFrame:
    documents, out = bench.cache / "sites/results/data/documents", bench.cache / "runs.parquet"
    found = []
    for old, new in known["old_year", "new_year"].unique().rows():
        python("-m", "benchmarks.baselines.passages", documents, old, new, out)
        words = pl.col("last") - pl.col("first")
        found.append(pl.read_parquet(out).with_columns(new=pl.lit(str(new)), shared_words=words))
    return pl.concat(found)


def evaluate(bench: Workbench) -> Iterator[Row]:
    known, study = bench.truth(KNOWN), bench.crawl_study("sites", "passages", "genealogy")
    ours, plain = (
        f"{cases_with_passages(known, found)} of {len(known)}"
        for found in (study.scan(PASSAGES).collect(), _chained_shingles(bench, known))
    )
    yield Row(measure="Known copies found as passages", ours=ours, baseline=plain, tuned=True)
    related = f"{cases_with_relations(known, study)} of {len(known)}"
    yield Row(measure="Known copies with the right parent page", ours=related, tuned=True)
