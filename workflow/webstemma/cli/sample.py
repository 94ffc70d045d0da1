"""Write a random sample of passages, as a sheet for you to label."""

import argparse
import os
import shlex
from pathlib import Path

from webstemma.core.errors import UserError
from webstemma.core.output.wording import count
from webstemma.core.storage.files import refuse_foreign, write_whole


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="the study's folder")
    parser.add_argument(
        "--size", "-n", metavar="N", type=int, default=100, help="passages to draw (default: 100)"
    )
    parser.add_argument(
        "--seed", metavar="N", type=int, default=1, help="another gives another sample (default: 1)"
    )
    parser.add_argument(
        "--category",
        metavar="NAME",
        action="append",
        default=[],
        help="draw only from this category, such as reuse; may be repeated",
    )
    parser.add_argument(
        "--answers", action="store_true", help="show webstemma's categories, which may sway you"
    )
    parser.add_argument(
        "--out", metavar="FILE", type=Path, help="default: DIR/labels/sample-SEED.csv"
    )


def execute(options: argparse.Namespace) -> None:
    from webstemma.core.storage.store import Study
    from webstemma.corpus.schemas import CATEGORIES
    from webstemma.meaning.labels import LABELS
    from webstemma.provenance.results.sample import sheet, sheet_bytes

    if options.size < 1:
        raise UserError("--size must be 1 or more")
    if unknown := set(options.category) - set(CATEGORIES):
        raise UserError(f"'{min(unknown)}' is not a category. Use: {', '.join(CATEGORIES)}")
    folder: Path = options.folder
    file = options.out or folder / "labels" / f"sample-{options.seed}.csv"
    study = Study(folder / "results")
    rows = sheet(study, options.size, options.seed, options.category, options.answers)
    content = sheet_bytes(rows)
    refuse_foreign(file, lambda present: present.read_bytes() == content)
    write_whole(file, content)
    print(
        f"Wrote {count(len(rows), 'passage')} to {file}\n"
        f"1. From the top, fill in `label` with one of: {', '.join(LABELS)}\n"
        f"2. Save it as CSV, and add to the config:  labels: {os.path.relpath(file, folder)}\n"
        f"3. Run: webstemma run {shlex.quote(str(folder))}"
    )
