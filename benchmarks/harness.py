"""Time commands, and prepare the studies that they run on."""

import functools
import json
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import psutil

from benchmarks.corpus import real_corpus

_USED = re.compile(r"Used (\S+) CPU .* peaked at (\d+) MB")


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_bytes: int | None = None
    """Of the largest process."""

    def __add__(self, later: "Cost") -> "Cost":
        return Cost(self.seconds + later.seconds, max(self.peak_bytes or 0, later.peak_bytes or 0))


@dataclass(frozen=True)
class Row:
    task: str
    size: str
    ours: Cost
    baseline: str = ""
    theirs: Cost | None = None


# A process starts with its parent's peak memory as its own, so a small one stands in between.
_MEASURE = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(f"\\n{time.perf_counter() - start} {usage.ru_maxrss}")
sys.exit(status != 0)
"""


def python(*arguments: object) -> Cost:
    """The wall time of `python ARGUMENTS`, start-up included."""
    command = [sys.executable, *map(str, arguments)]
    with tempfile.TemporaryFile("w+", errors="replace") as output:
        measure = [sys.executable, "-c", _MEASURE, *command]
        failed = subprocess.call(measure, stdout=output, stderr=output)
        output.seek(0)
        printed = output.read()
    if failed:
        raise RuntimeError(f"{command} failed:\n{printed[-3000:]}")
    seconds, peak = printed.split()[-2:]
    return Cost(float(seconds), int(peak) * (1 if sys.platform == "darwin" else 1024))


def write_config(study: Path, **config: object) -> None:
    (study / "config").mkdir(parents=True, exist_ok=True)
    (study / "config/config.yaml").write_text(json.dumps(config))


def job_costs(study: Path, since: float = 0) -> list[tuple[str, Cost]]:
    """The rule, CPU seconds and peak of each job, from its log."""
    logs = study / "results/logs"
    return [
        (log.relative_to(logs).parts[0].partition(".")[0], Cost(float(cpu), int(mb) * 10**6))
        for log in logs.rglob("*.log")
        if log.stat().st_mtime >= since
        for cpu, mb in _USED.findall(log.read_text())
    ]


def busy(study: Path) -> Cost:
    """The CPU time of all its jobs."""
    return sum((job for _, job in job_costs(study)), Cost(0))


def longest_chain(study: Path) -> list[tuple[str, float]]:
    """The jobs that take longest of those that must follow each other, with their CPU seconds."""
    root = study / "results"
    jobs = {
        str(file.relative_to(root / "fingerprints").with_suffix("")): json.loads(file.read_bytes())
        for file in (root / "fingerprints").rglob("*.json")
    }
    makers = {path: name for name, job in jobs.items() for path in job["call"]["writes"]}

    def seconds(log: Path) -> float:
        return sum(float(cpu) for cpu, _ in _USED.findall(log.read_text()))

    @functools.cache
    def chain(name: str) -> list[tuple[str, float]]:
        steps: defaultdict[str, float] = defaultdict(float)
        for log in (root / f"logs/{name}.steps").glob("*.log"):
            step = log.stem.partition("-")[0]
            steps[step] = max(steps[step], seconds(log))
        own = sum(steps.values()) + seconds(root / f"logs/{name}.log")
        return [*longest(makers.get(path) for path in jobs[name]["call"]["reads"]), (name, own)]

    def longest(names: Iterable[str | None]) -> list[tuple[str, float]]:
        chains = map(chain, filter(None, names))
        return max(chains, key=lambda steps: sum(own for _, own in steps), default=[])

    return longest(jobs)


def print_profile(study: Path, since: float = 0) -> None:
    rules: defaultdict[str, Cost] = defaultdict(lambda: Cost(0))
    for rule, cost in job_costs(study, since):
        rules[rule] += cost
    for rule, cost in sorted(rules.items(), key=lambda item: -item[1].seconds):
        print(f"  {rule:<20}{cost.seconds:8.1f} CPU s{(cost.peak_bytes or 0) / 1e6:7,.0f} MB")


def bytes_under(*folders: Path) -> int:
    return sum(file.stat().st_size for folder in folders for file in folder.rglob("*"))


def machine_seconds() -> float:
    """The CPU time that all processes have used. A run's workers are not its children."""
    times = psutil.cpu_times()
    return float(times.user + times.nice + times.system)


def webstemma(*arguments: object) -> Cost:
    started, cost = time.time(), python("-m", "webstemma", *arguments)
    # A run's workers are not its children, so their memory is known only from their logs.
    jobs = job_costs(Path(str(arguments[1])), started) if arguments[0] == "run" else []
    return Cost(cost.seconds, sum((job for _, job in jobs), cost).peak_bytes)


@dataclass(frozen=True)
class Bench:
    data: Path
    """The shared data."""
    cache: Path
    """Generated inputs and finished studies, kept between runs."""
    large: bool

    @property
    def times(self) -> int:
        return 10 if self.large else 1

    @property
    def size(self) -> str:
        return f"real corpus × {self.times}"

    def snapshots(self) -> dict[str, Path]:
        return real_corpus(self.data, self.cache, self.times)

    def fresh(self, name: str) -> Path:
        """A path in the cache with nothing at it."""
        shutil.rmtree(folder := self.cache / name, ignore_errors=True)
        return folder

    def study(self, *targets: str, fresh: bool = False) -> Path:
        """The study of the real corpus, with these targets up to date."""
        name = f"study-{self.times}x"
        folder = self.fresh(name) if fresh else self.cache / name
        if not folder.exists():
            webstemma("init", folder, *(f"--snapshot={n}={p}" for n, p in self.snapshots().items()))
        if targets:
            webstemma("run", folder, *targets)
        return folder
