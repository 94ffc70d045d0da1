"""Score labelled sets, and rewrite their rows of the table in docs/evaluation.md."""

import argparse
import importlib
import os
import pkgutil
import time
from pathlib import Path
from types import ModuleType

from benchmarks.evaluation.table import line, with_rows
from benchmarks.evaluation.workbench import Workbench

HERE = Path(__file__).parent
CHECKOUT = HERE.parents[1]
PAGE = CHECKOUT / "docs" / "evaluation.md"


def labelled_sets() -> dict[str, ModuleType]:
    names = (module.name for module in pkgutil.iter_modules([str(HERE)]))
    modules = {n: importlib.import_module(f"{__package__}.{n}") for n in names if n != "__main__"}
    return {name: module for name, module in modules.items() if hasattr(module, "evaluate")}


def main() -> None:
    sets = labelled_sets()
    parser = argparse.ArgumentParser(prog="python -m benchmarks.evaluation", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"some of: {', '.join(sets)} (default: all)")
    parser.add_argument("--data", type=Path, default=os.environ.get("WEBSTEMMA_TEST_DATA"))
    parser.add_argument("--cache", type=Path, default=CHECKOUT / "build" / "evaluation")
    parser.add_argument("--cores", default="all", help="for each study (default: all)")
    options = parser.parse_args()
    if not options.data or not options.data.is_dir():
        parser.error("name the folder of the labelled data with --data or WEBSTEMMA_TEST_DATA")
    if unknown := set(options.names) - set(sets):
        parser.error(f"no set is called {', '.join(sorted(unknown))}")
    bench = Workbench(options.data.resolve(), options.cache.resolve(), options.cores)
    for name in options.names or sets:
        started = time.perf_counter()
        rows = list(sets[name].evaluate(bench))
        PAGE.write_text(with_rows(PAGE.read_text("utf-8"), name, rows), "utf-8")
        print(*(line(name, row) for row in rows), sep="", end="")
        print(f"{name} took {time.perf_counter() - started:.0f} s", flush=True)


main()
