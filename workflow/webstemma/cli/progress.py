"""What `webstemma run` shows: progress by stage, the cause of a failure, and a summary."""

import os
import re
import shlex
import shutil
import textwrap
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from webstemma.core.output.wording import byte_size, count, printable
from webstemma.core.paths import OUTDATED
from webstemma.core.storage.files import disk_usage

FOLDER_VARIABLE = "WEBSTEMMA_STUDY"
"""Holds the study's folder as it was typed, and its full path. Snakemake runs inside it."""

_BAR = 20
_FULL_BYTES = 10**6
_TALKATIVE = ("fetch", "surface")
"""These rules print their own progress, which our bars would overwrite."""


def cause(log: Path, scheduler_log: Path | None = None) -> str:
    """Return why a job failed: our own message, or its exception, or what the scheduler says."""
    text = _text(log)
    if own := re.search(r"^error: (.*)", text, re.MULTILINE | re.DOTALL):
        return "\n".join(own[1].splitlines()[:6])
    if "Traceback" in text:
        raised = re.findall(r"^[\w.]+(?:Error|Exception|Interrupt)\b.*", text, re.MULTILINE)
        return str((raised or text.splitlines())[-1][:300])
    if shutil.disk_usage(Path.cwd()).free < _FULL_BYTES:  # The job could not log its error.
        return f"the disk is full. Check the space under {Path.cwd()}"
    if scheduler_log and (said := _text(scheduler_log).splitlines()):
        # Snakemake's own account of the failure follows SLURM's, and says less.
        reasons = [line for line in said if re.match(r"(slurmstepd|srun)\S* error", line)] or said[
            -1:
        ]
        return f"the cluster's log says: {' '.join(reasons[:2])[:400]}"
    last = f" Its last words: {text.splitlines()[-1][:200]}" if text else ""
    return f"it was stopped from outside. If it ran out of memory, lower `memory`.{last}"


def _text(log: Path) -> str:
    return log.read_text(encoding="utf-8", errors="replace").strip() if log.is_file() else ""


@dataclass(frozen=True)
class _Job:
    stage: str
    name: str
    started: float


class Progress:
    """On a terminal, a bar for each stage; elsewhere, a line for each finished job."""

    def __init__(self, folder: Path, stream: TextIO, root: Path | None = None) -> None:
        """`folder` is the study as it was typed, and `root` its full path."""
        self.folder, self.stream, self.root = folder, stream, root or folder
        self.live = stream.isatty() and os.environ.get("TERM") != "dumb"
        self.stages: dict[str, str] = {}
        self.planned, self.done = Counter[str](), Counter[str]()
        self.running: dict[int, _Job] = {}
        self.failed: dict[int, str] = {}
        self.interrupted = False
        self.drawn = 0
        self.started = time.monotonic()

    def plan(self, jobs: dict[str, int], stages: dict[str, str]) -> None:
        """Snakemake plans anew after a user's checkpoint, and counts the finished jobs too."""
        self.stages = stages
        self.planned.clear()
        self.live &= not any(rule.endswith(_TALKATIVE) for rule in jobs)
        for rule, stage in self.stages.items():
            if jobs.get(rule):
                self.planned[stage] += jobs[rule]
        self.say("" if self.live else f"Running {count(self.planned.total(), 'job')}.")

    def start(self, job: int, rule: str, wildcards: dict[str, str]) -> None:
        if rule in self.stages:
            names = [value for key, value in wildcards.items() if key not in ("results", "shard")]
            if "shard" in wildcards:
                names.append(f"shard {wildcards['shard']}")
            variant, _, step = rule.rpartition("__")  # This is how checking.smk names rules.
            if own := re.fullmatch(r"v\d+_(.+)", variant):
                names.append(f"for {own[1]}")
            name = " ".join([step if own else rule, *names])
            self.running[job] = _Job(self.stages[rule], name, time.monotonic())
            self.say("")

    def finish(self, number: int) -> None:
        self.failed.pop(number, None)  # A retry has succeeded.
        if job := self.running.pop(number, None):
            self.done[job.stage] += 1
            self.planned |= self.done  # a checkpoint may have added jobs
            place = f"{self.done.total()}/{self.planned.total()}"
            seconds = time.monotonic() - job.started
            self.say("" if self.live else f"[{place}] {job.stage}: {job.name} ({seconds:.1f} s)")

    def fail(self, number: int, rule: str, logs: list[str]) -> None:
        if self.interrupted or number in self.failed:  # Snakemake repeats its errors at the end
            return
        job = self.running.pop(number, None)
        self.failed[number] = self.stages.get(rule, rule)
        lines = [f"error: {job.name if job else rule} failed"]
        if logs:
            lines[0] += f": {cause(*(self.root / log for log in logs[:2]))}"
            lines += [f"  log: {self.folder / log}" for log in logs]
        self.say("\n".join(map(printable, "\n".join(lines).split("\n"))))

    def summarize(self, results: list[str], unreplaced: int, restored: int) -> None:
        """Print what the run did, and what the results folders now say."""
        self.drawn, jobs = 0, self.done.total()  # The finished bars stay on the screen.
        self.planned.clear()
        seconds = time.monotonic() - self.started
        parts = [
            f"Finished {count(jobs, 'job')} in {seconds:.0f} s."
            if jobs
            else "Nothing to be done: the results are up to date."
        ]
        if restored:
            parts[0] = f"Brought back the earlier results of {count(restored, 'job')}. {parts[0]}"
        for name in results:
            folder = self.root / name
            for summary in filter(Path.is_file, (folder / "intake.txt", folder / "accuracy.txt")):
                parts.append(summary.read_text(encoding="utf-8").strip())
            if (findings := folder / "report" / "findings.txt").is_file():
                lines = findings.read_text(encoding="utf-8").splitlines()
                parts.append("\n".join(textwrap.fill(line, 100) for line in lines))
                parts.append(f"Report: {self.folder / name / 'report' / 'index.html'}")
            else:
                parts.append(f"Results: {self.folder / name}")
        if unreplaced:
            parts.append(
                f"Set aside {count(unreplaced, 'outdated result')} that these targets do not "
                "remake. "
                f"To make all results again: webstemma run {shlex.quote(str(self.folder))}"
            )
        self.say("\n" * bool(jobs) + "\n\n".join([*parts, *self.outdated_notes(results)]))

    def outdated_notes(self, results: list[str]) -> list[str]:
        """Say how much room each results folder gives to outdated results, and how to free it."""
        sizes = {self.folder / name: disk_usage(self.root / name / OUTDATED) for name in results}
        return [
            f"Outdated results take {byte_size(size)} in {folder / OUTDATED}, and come back if "
            f"their config does. To delete them: webstemma clean {shlex.quote(str(folder.parent))}"
            for folder, size in sizes.items()
            if size
        ]

    def say(self, message: str) -> None:
        """Print above the bars, and draw them anew."""
        bars = self._bars() if self.live else []
        erase = f"\x1b[{self.drawn}F\x1b[J" if self.drawn else ""
        lines = [message] * bool(message) + bars
        self.stream.write(erase + "".join(f"{line}\n" for line in lines))
        self.stream.flush()
        self.drawn = len(bars)

    def _bars(self) -> list[str]:
        columns, rows = shutil.get_terminal_size()
        bars = []
        for stage, total in self.planned.items():
            done = min(self.done[stage], total)
            bar = ("━" * (_BAR * done // total)).ljust(_BAR, "·")
            state = ", ".join(job.name for job in self.running.values() if job.stage == stage)
            state = (
                "failed" if stage in self.failed.values() else "done" if done == total else state
            )
            bars.append(f"{stage:<11}{bar} {f'{done}/{total}':>7}  {state}"[: columns - 1])
        return bars[: rows - 1]
