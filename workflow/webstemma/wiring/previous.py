"""Keep a job's outdated results from being removed, if its rule `extends` them."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from webstemma.core.jobs.fingerprints import PREVIOUS, previous_folder, read_fingerprint, stamp
from webstemma.wiring.freshness import Job

_FINGERPRINT = "fingerprint.json"


def set_aside(jobs: Iterable[Job], results: Iterable[str]) -> None:
    """Afterwards only these jobs have previous results, and only such as today's code left them."""
    wanted = set()
    for job in jobs:
        wanted.add(folder := previous_folder(job.call))
        if job.fingerprint and job.fingerprint["call"]["code"] == job.call["code"]:
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
            shutil.move(job.file, folder / _FINGERPRINT)
            for file in set(job.fingerprint["files"]).intersection(job.present):
                target = folder / Path(file).relative_to(job.call["results"])
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.move(file, target)
    for folder in [own for root in results for own in Path(root, PREVIOUS).glob("*")]:
        if folder not in wanted or not _is_untouched(folder):
            shutil.rmtree(folder, ignore_errors=True)


def _is_untouched(folder: Path) -> bool:
    if not (then := read_fingerprint(folder / _FINGERPRINT)):
        return False
    files = (folder / Path(file).relative_to(then["call"]["results"]) for file in then["files"])
    return [*map(stamp, files)] == then.get("stamps")
