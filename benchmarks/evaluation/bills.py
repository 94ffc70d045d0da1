"""US state bills and model bills, in groups that follow one model."""

import itertools
import re
from collections.abc import Iterator

import polars as pl
from scipy.cluster.hierarchy import fcluster, linkage

from benchmarks.evaluation.table import Row
from benchmarks.evaluation.workbench import Workbench
from webstemma.checking.accuracy import score_groups
from webstemma.provenance.schemas import DOCUMENT_GROUPS

CUTS = (0.06, 0.07, 0.08)


def average_linkage(documents: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """Yield the groups at each of the `CUTS` on the containment of word 3-grams."""
    words = (re.findall(r"\w+", text.lower()) for text in documents["text"])
    sets = [set(zip(own, own[1:], own[2:], strict=False)) for own in words]
    pairs = itertools.combinations(sets, 2)
    tree = linkage([1 - len(a & b) / min(len(a), len(b)) for a, b in pairs], "average")
    for cut in CUTS:
        yield documents.select(document="url", group=fcluster(tree, 1 - cut, "distance"))


def evaluate(bench: Workbench) -> Iterator[Row]:
    truth = bench.truth("documents/bills/truth.tsv").rename({"url": "document"})
    groups = bench.document_study("bills", "passages").scan(DOCUMENT_GROUPS)
    ours = score_groups(truth, groups.select("group", document="url").collect())
    plain = (score_groups(truth, own).f1 or 0 for own in average_linkage(bench.documents("bills")))
    yield Row(measure="Bills of one model, pair F1", ours=ours.f1, baseline=max(plain), tuned=True)
