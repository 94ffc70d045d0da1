"""From WARC files to who copied whom, and to everything, against the expert's script."""

from collections.abc import Iterator

from benchmarks.harness import Bench, Row, bytes_under, print_profile, python, webstemma


def run(bench: Bench) -> Iterator[Row]:
    snapshots = bench.snapshots().values()
    script = python("-m", "benchmarks.baselines.genealogy", bench.fresh("script"), *snapshots)
    for task, target in (("`run genealogy`", "genealogy"), ("`run`, all stages", "all")):
        ours = webstemma("run", study := bench.study(fresh=True), target, "--config", "memory=2GB")
        yield Row(task, bench.size, ours, "expert's script", script)
        print_profile(study)
    size = bytes_under(study / "results") / bytes_under(*snapshots)
    print(f"The results take {size:.2f} times the size of the archives.")
