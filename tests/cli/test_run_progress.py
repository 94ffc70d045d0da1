import io
import os
import re
import signal
import socket
import subprocess
import sys

import psutil
import pytest

from tests.support import webstemma, write_warc
from webstemma.cli.progress import Progress, cause


def _lives(process):
    return process.status() != psutil.STATUS_ZOMBIE


class Terminal(io.StringIO):
    def isatty(self):
        return True

    def screen(self):
        """What is left once the cursor has moved up and erased."""
        lines = []
        for up, line in re.findall(r"(?:\x1b\[(\d+)F\x1b\[J)?(.*)\n", self.getvalue()):
            lines[len(lines) - int(up or 0) :] = [line]
        return lines


def test_a_terminal_shows_one_bar_for_each_stage_under_any_message(tmp_path, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    progress = Progress(tmp_path, terminal := Terminal())
    stages = {"parse": "corpus", "shingles": "genealogy", "components": "genealogy"}
    progress.plan({"shingles": 1, "components": 1, "parse": 1, "all": 1, "total": 4}, stages)
    for number, rule in enumerate(["parse", "shingles", "components"]):
        progress.start(number, rule, {"results": "results", "snapshot": "2019"})
    progress.finish(0)
    progress.say("A warning")
    progress.finish(1)
    assert [line.split() for line in terminal.screen()] == [
        ["A", "warning"],
        ["corpus", "━" * 20, "1/1", "done"],
        ["genealogy", "━" * 10 + "·" * 10, "1/2", "components", "2019"],
    ]


@pytest.mark.parametrize(
    ("log", "expected"),
    [
        ("reading\nerror: a.warc is damaged. Remove it\n", "a.warc is damaged. Remove it"),
        ("Traceback (most recent call last):\n  File x\nKeyError: 'a'\n\nPlan:\n", "KeyError: 'a'"),
        ("", "it was stopped from outside. If it ran out of memory, lower `memory`."),
    ],
)
def test_the_cause_is_taken_from_the_log(tmp_path, log, expected):
    (tmp_path / "log").write_text(log)
    assert cause(tmp_path / "log") == expected


def test_a_failure_is_its_cause_and_the_path_of_its_log(tmp_path):
    write_warc(tmp_path / "errors.warc.gz", {"https://a.example/": 500})
    webstemma("init", "study", "--snapshot", "2019=errors.warc.gz", cwd=tmp_path)
    done = webstemma("run", "study", "corpus", cwd=tmp_path, check=False)
    *_, error, log = done.stderr.splitlines()
    assert done.returncode == 1
    assert re.match(r"error: captures 2019 failed: .*2019", error)
    assert (tmp_path / log.removeprefix("  log: ")).is_file()


@pytest.mark.parametrize(
    ("send", "number"), [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)], ids=["^C", "kill"]
)
def test_a_stopped_run_leaves_no_process_and_tells_of_no_failure(tmp_path, send, number):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(60)
        archive = f"http://127.0.0.1:{silent.getsockname()[1]}/cdx"
        webstemma("init", tmp_path, "--site", "a.test", "--years", "2020", "--archive", archive)
        command = [sys.executable, "-m", "webstemma", "run", tmp_path, "collect"]
        with subprocess.Popen(
            command, stderr=subprocess.PIPE, text=True, start_new_session=True
        ) as run:
            try:
                connection, _ = silent.accept()  # so the job is running
                started = psutil.Process(run.pid).children(recursive=True)
            finally:
                send(run.pid, number)
            with connection:
                _, said = run.communicate(timeout=60)
    assert len(started) >= 2
    assert not [process for process in psutil.wait_procs(started, 10)[1] if _lives(process)]
    assert run.returncode == 128 + number
    assert "Run the same command again" in said
    assert "failed" not in said
    assert "memory" not in said


def test_a_job_that_the_scheduler_ended_gets_its_words(tmp_path):
    reason = "slurmstepd: error: *** JOB 7 ON node1 CANCELLED DUE TO TIME LIMIT ***"
    (tmp_path / "7.log").write_text(f"Building DAG of jobs...\n{reason}\nExiting.\n")
    assert cause(tmp_path / "log", tmp_path / "7.log") == f"the cluster's log says: {reason}"
