"""`webstemma trace` for the page with the most descendants, and for the most spread text."""

from collections.abc import Iterator

from benchmarks.harness import Bench, Row, webstemma
from webstemma.core.storage.store import Study
from webstemma.provenance.families.lineage import links, most_copied
from webstemma.provenance.schemas import FAMILIES


def run(bench: Bench) -> Iterator[Row]:
    study = bench.study("genealogy", "passages", "temporal")
    url = most_copied(links(Study(study / "results"))).collect()["parent_url"][0]
    yield Row("`trace`, the most copied page", bench.size, webstemma("trace", study, url))
    spread = Study(study / "results").scan(FAMILIES).top_k(1, by=["pages", "family"]).collect()
    text = " ".join(spread["text"][0].split()[:20])
    cost = webstemma("trace", study, f"--text={text}")
    yield Row("`trace --text`, 20 words of the most spread text", bench.size, cost)
