"""The stages of a study that no other benchmark times by themselves."""

from collections.abc import Iterator

from benchmarks.harness import Bench, Row, webstemma


def run(bench: Bench) -> Iterator[Row]:
    study = bench.study("all")
    for stage, given, rules in (
        ("report", "all else", ["lineage_tables", "report_passages", "report_sites"]),
        ("graph", "the corpus", ["link_graph"]),
    ):
        cost = webstemma("run", study, stage, "--forcerun", *rules)
        yield Row(f"`run {stage}`, given {given}", bench.size, cost)
