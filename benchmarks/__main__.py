"""Run benchmarks, and rewrite their rows of the table in docs/performance.md."""

import argparse
import importlib
import os
import re
import tempfile
from pathlib import Path

from benchmarks.harness import Bench, Row

HERE = Path(__file__).parent
PAGE = HERE.parent / "docs" / "performance.md"
NAMES = (
    *("start", "alternative", "genealogy", "series", "scale", "hosts", "one_file", "ingest"),
    *("passages", "trace", "stages", "graph", "graph_huge", "replay", "logs", "survey"),
    *("temporal", "collect", "serve", "streaming"),
)
TABLE = re.compile(r"(\| Task \|.*\n\|[-:| ]+\n)((?:\|.*\n)*)")


def cells(row: Row) -> list[str]:
    def seconds(value: float) -> str:
        return f"{value:.3g}" if value < 100 else f"{value:.0f}"

    ours, theirs = row.ours, row.theirs
    return [
        *(row.task, row.size, seconds(ours.seconds)),
        f"{ours.peak_bytes / 1e6:,.0f}" if ours.peak_bytes else "",
        row.baseline,
        seconds(theirs.seconds) if theirs else "",
        f"{theirs.seconds / ours.seconds:.2f}" if theirs else "",
    ]


def record(row: Row) -> None:
    line = f"| {' | '.join(cells(row))} |\n"
    print(line, end="", flush=True)

    def updated(table: re.Match[str]) -> str:
        lines = [*table[2].splitlines(keepends=True), line]
        return table[1] + "".join({tuple(old.split("|")[1:3]): old for old in lines}.values())

    PAGE.write_text(TABLE.sub(updated, PAGE.read_text(encoding="utf-8")), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"some of: {', '.join(NAMES)} (default: all)")
    parser.add_argument("--size", choices=["small", "large"], help="default: both")
    parser.add_argument("--data", type=Path, default=os.environ.get("WEBSTEMMA_TEST_DATA"))
    parser.add_argument("--cache", type=Path, default=Path(tempfile.gettempdir(), "webstemma"))
    options = parser.parse_args()
    if not options.data:
        parser.error("name the shared data with --data or WEBSTEMMA_TEST_DATA")
    if unknown := set(options.names) - set(NAMES):
        parser.error(f"no benchmark is called {', '.join(sorted(unknown))}")
    options.cache.mkdir(parents=True, exist_ok=True)
    if not options.names and not options.size:  # no row of an earlier run may stay
        PAGE.write_text(TABLE.sub(r"\1", PAGE.read_text(encoding="utf-8")), encoding="utf-8")
    for name in options.names or NAMES:
        for size in [options.size] if options.size else ["small", "large"]:
            bench = Bench(options.data.resolve(), options.cache.resolve(), size == "large")
            for row in importlib.import_module(f"benchmarks.bench_{name}").run(bench):
                record(row)


main()
