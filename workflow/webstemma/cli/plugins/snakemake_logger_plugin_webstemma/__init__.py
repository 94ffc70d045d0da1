"""The logger that `webstemma run` gives Snakemake, which finds it by this package's name."""

import contextlib
import logging
import os
import sys
from pathlib import Path

from snakemake_interface_logger_plugins.base import LogHandlerBase

from webstemma.cli.progress import FOLDER_VARIABLE, Progress

# Snakemake's own log file still has all of these.
_ROUTINE_EVENTS = {"workflow_started", "resources_info", "job_started", "group_info"}
_ROUTINE_MESSAGES = (
    *("Using ", "Assuming ", "Building DAG", "Provided ", "Rules claiming", "Select jobs"),
    *("Conda environments", "Singularity containers", "Complete log", "Shutting down"),
    *("Removing output files", "Exiting because", "Will exit after", "Elapsed time"),
    *("DAG of jobs will be updated", "Updating checkpoint", "Updating job"),
)
_SAID_ALREADY = ("At least one job did not complete", "CalledProcessError")


class LogHandler(LogHandlerBase):
    """Progress by stage. What it does not know, it passes on in Snakemake's own words."""

    writes_to_stream = True
    writes_to_file = has_filter = has_formatter = needs_rulegraph = False

    def __post_init__(self) -> None:
        logging.raiseExceptions = False  # on a full disk, Snakemake's own log fails at every line
        settings = self.common_settings
        self.in_full = settings.dryrun or settings.verbose or settings.printshellcmds
        self.progress = Progress(
            Path(os.environ[FOLDER_VARIABLE]), sys.stdout if settings.stdout else sys.stderr
        )

    def emit(self, record: logging.LogRecord) -> None:
        with contextlib.suppress(BrokenPipeError):  # the run goes on without its reader
            self._report(record)

    def _report(self, record: logging.LogRecord) -> None:
        fields, message = vars(record), record.getMessage()
        event = fields.get("event")
        if event in _ROUTINE_EVENTS or message.startswith(_ROUTINE_MESSAGES):
            return
        if self.in_full:
            self.progress.say(self.format(record))
        elif event == "run_info" and "stats" in fields:
            self.progress.plan(fields["stats"])
        elif event == "job_info":
            self.progress.start(fields["jobid"], fields["rule_name"], fields["wildcards"])
        elif event == "job_finished":
            self.progress.finish(fields["job_id"])
        elif event == "job_error":
            self.progress.fail(fields["jobid"], fields["rule_name"], fields["log"])
        elif event == "progress":
            if fields["done"] == fields["total"]:
                self.progress.summarize()
        elif message.startswith("Terminating processes on user request"):
            self.progress.interrupt()
        elif message.startswith("Nothing to be done"):
            self.progress.summarize()
        elif not any(known in message for known in _SAID_ALREADY):
            self.progress.say(self.format(record))
