"""The logger that `webstemma run` gives Snakemake, which finds it by this package's name."""

import contextlib
import json
import logging
import os
import signal
import sys
from pathlib import Path

from snakemake_interface_logger_plugins.base import LogHandlerBase

from webstemma.cli.compiling import CompilerWatch
from webstemma.cli.progress import FOLDER_VARIABLE, Progress
from webstemma.wiring.run import OWN_RULES, RUN

# Snakemake's own log file still has all of these.
_ROUTINE_EVENTS = {"workflow_started", "resources_info", "job_started", "group_info"}


class LogHandler(LogHandlerBase):
    """Progress by stage while jobs run. It goes by events and levels, never by their wording."""

    writes_to_stream = True
    writes_to_file = has_filter = has_formatter = needs_rulegraph = False

    def __post_init__(self) -> None:
        logging.raiseExceptions = False  # On a full disk, Snakemake's log fails at each line.
        settings = self.common_settings
        self.in_full = settings.dryrun or settings.verbose or settings.printshellcmds
        typed, root = map(Path, json.loads(os.environ[FOLDER_VARIABLE]))
        self.progress = Progress(typed, sys.stdout if settings.stdout else sys.stderr, root)
        self.held: list[logging.LogRecord] = []
        """Messages that wait for the end, when a failed job's log may explain them better."""
        self.ended = False
        self.compiler: CompilerWatch | None = None
        signal.signal(signal.SIGINT, self._interrupt)

    def _interrupt(self, *_: object) -> None:
        """Raise only once, since both the terminal and `webstemma run` send the signal."""
        if not self.progress.interrupted:
            self.progress.interrupted = True
            raise KeyboardInterrupt

    def emit(self, record: logging.LogRecord) -> None:
        with contextlib.suppress(BrokenPipeError):  # The run goes on if its reader has gone.
            self._report(record)

    def _report(self, record: logging.LogRecord) -> None:
        fields, progress = vars(record), self.progress
        event, is_routine = fields.get("event"), _routine(record)
        if event in _ROUTINE_EVENTS or (is_routine and not RUN.workflow):
            return
        if is_routine and not RUN.started:
            self.held.append(record)
        elif self.in_full or not RUN.executing:
            progress.say(self.format(record))
        elif event == "run_info" and "stats" in fields:
            progress.plan(fields["stats"], RUN.stages())
            self._watch_compiler()
        elif event == "job_info":
            progress.start(fields["jobid"], fields["rule_name"], fields["wildcards"])
        elif event == "job_finished":
            progress.finish(fields["job_id"])
        elif event == "job_error" and progress.stages.get(fields["rule_name"]) != OWN_RULES:
            progress.fail(fields["jobid"], fields["rule_name"], fields["log"])
        elif not is_routine:
            self.held.append(record)

    def _watch_compiler(self) -> None:
        def say(message: str) -> None:
            with self.lock or contextlib.nullcontext(), contextlib.suppress(BrokenPipeError):
                self.progress.say(message)

        if (workflow := RUN.workflow) and not self.compiler:
            sign = self.progress.root / ".snakemake" / "compiling"
            self.compiler = CompilerWatch(sign, say, workflow.is_local and workflow.cores != 1)

    def close(self) -> None:
        if self.compiler:
            self.compiler.end()
        with contextlib.suppress(BrokenPipeError):
            if not self.ended:
                self.ended = True
                self._conclude()

    def _conclude(self) -> None:
        progress = self.progress
        if progress.interrupted:
            return progress.say("Stopped. Run the same command again to go on.")
        if progress.failed:
            return progress.say("\n".join(progress.outdated_notes(list(RUN.targets))))
        errors = any(record.levelno >= logging.ERROR for record in self.held)
        done = not (progress.planned - progress.done) if progress.planned else not errors
        # If all is done, any errors were those of jobs that a retry has made good.
        levels = {logging.WARNING, logging.ERROR * (not done), logging.INFO * (not RUN.started)}
        for record in self.held:
            if record.levelno in levels:
                progress.say(self.format(record))
        if done and RUN.executing and not self.in_full:
            RUN.conclude()
            progress.summarize(list(RUN.targets), RUN.unreplaced, RUN.restored)
        return None


def _routine(record: logging.LogRecord) -> bool:
    return record.levelno < logging.WARNING
