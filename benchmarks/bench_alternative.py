"""`provenance` against what a researcher would run without it: trafilatura, and then passim."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from benchmarks.baselines import passim
from benchmarks.corpus import real_corpus
from benchmarks.harness import Bench, Cost, Row, print_profile, python, webstemma, write_config

Snapshots = dict[str, list[Path]]
"""The folders of each snapshot, oldest first."""

SMALL = ("openweb", "terms")


def _provenance(bench: Bench, snapshots: Snapshots) -> Cost:
    sources = {name: list(map(str, folders)) for name, folders in snapshots.items()}
    write_config(study := bench.fresh("alternative-study"), snapshots=sources, memory="2GB")
    return webstemma("run", study, "provenance")


def _passim(texts: Path, out: Path) -> Cost:
    cost = python("-m", "benchmarks.baselines.passim", texts, out)
    passages = (
        pl.scan_parquet(out / passim.PASSAGES / "*.parquet").select(pl.len()).collect().item()
    )
    if not passages:
        raise RuntimeError(f"passim found no reuse in {texts}, so its time says nothing")
    print(f"  passim found {passages:,} passages")
    return cost


def _compare(bench: Bench, snapshots: Snapshots, size: str) -> Iterator[Row]:
    _provenance(bench, snapshots)  # The first run compiles the kernels, and is not counted.
    ours = _provenance(bench, snapshots)
    print_profile(bench.cache / "alternative-study")

    folders = [folder for snapshot in snapshots.values() for folder in snapshot]
    for settings in ("default", "fast"):
        texts = bench.fresh("alternative-texts")
        extraction = python("-m", "benchmarks.baselines.trafilatura", settings, texts, *folders)
        task = f"`run provenance`, against {settings} extraction alone"
        yield Row(task, size, ours, f"trafilatura, {settings}", extraction)

    if bench.large:
        return
    if not passim.seriatim():
        print(passim.MISSING)
        return
    both = extraction + _passim(texts, bench.fresh("alternative-passim"))
    yield Row("`run provenance`", size, ours, "trafilatura, fast, then passim", both)


def run(bench: Bench) -> Iterator[Row]:
    if bench.large:
        corpus = real_corpus(bench.data, bench.cache, times=1)
        return _compare(bench, {name: [path] for name, path in corpus.items()}, "real corpus × 1")
    years = sorted(folder.name for folder in (bench.data / SMALL[0]).glob("2*"))
    snapshots = {year: [bench.data / name / year for name in SMALL] for year in years}
    return _compare(bench, snapshots, "open web and terms")
