"""Made-up pages, each of which hides a copy or fakes one in a way that real crawls do."""

from collections.abc import Iterator

from benchmarks.evaluation.table import Row
from benchmarks.evaluation.workbench import Workbench
from webstemma.provenance.schemas import HISTORY, PASSAGES


def evaluate(bench: Workbench) -> Iterator[Row]:
    study = bench.crawl_study("field", "passages")
    copies = study.scan(PASSAGES).select("child_url", "parent_url").collect()
    versions = study.scan(HISTORY).select("url", "old_url").collect()
    wrong = []
    for url, answer, old_url, _ in (cases := bench.truth("field/cases.tsv")).rows():
        is_right = {
            "copy": (url, old_url) in copies.rows(),
            "same page": (url, old_url) in versions.rows(),
            "no copy": url not in copies["child_url"],
        }
        if not is_right[answer]:
            wrong.append(url)
            print(f"Wrong: {url} should be '{answer}'")
    right = f"{len(cases) - len(wrong)} of {len(cases)}"
    yield Row(measure="Pages with the right answer", ours=right, tuned=True)
