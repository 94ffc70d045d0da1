"""Delete a study's outdated results, which it keeps in case their config returns."""

import argparse
import shutil
from pathlib import Path

from webstemma.core.errors import UserError
from webstemma.core.output.wording import byte_size
from webstemma.core.paths import OUTDATED
from webstemma.core.storage.files import disk_usage
from webstemma.core.storage.locks import lock_study


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", metavar="DIR", type=Path, help="the study's folder, or a module's `prefix`"
    )


def execute(options: argparse.Namespace) -> None:
    if not (results := options.folder / "results").is_dir():
        raise UserError(f"{options.folder} has no results folder. Name the folder of a study")
    if not (size := disk_usage(results / OUTDATED)):
        return print("There are no outdated results.")
    lock_study(options.folder)
    shutil.rmtree(results / OUTDATED)
    return print(f"Deleted {byte_size(size)} of outdated results.")
