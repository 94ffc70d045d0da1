"""Kills and full disks, at every rule of a whole study."""

import json
import os
import re
import signal
import subprocess
import sys
import time

import pytest

from tests.support import need, webstemma
from tests.workflow.small import HEADLINE, results, with_every_stage

# Each function's first job finds the disk full, tries again, and is killed in mid-write.
SABOTAGE = """
import contextlib, io, json, pathlib, resource, signal, sys

if "webstemma.core.jobs.workers" in sys.orig_argv:
    from webstemma.core.jobs import execute as module

    def limit_files(size, action):
        signal.signal(signal.SIGXFSZ, action)
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    def execute(memory, log, text, execute=module.execute):
        call = json.loads(text)
        if not (fate := pathlib.Path("fates", call["function"])).exists():
            fate.touch()
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            limit_files(400, signal.SIG_IGN)
            with contextlib.redirect_stderr(io.StringIO()) as said:
                status = execute(memory, log, text)
            is_finished = module.fingerprint_file(call["results"], log).exists()
            limit_files(resource.RLIM_INFINITY, signal.SIG_IGN)
            fate.write_text(json.dumps([log, status, is_finished, said.getvalue()]))
            limit_files(400, signal.SIG_DFL)
        return execute(memory, log, text)

    module.execute = execute
"""


@pytest.fixture(scope="module")
def undisturbed(finished):
    return results(finished)


def test_every_rule_survives_a_full_disk_and_a_kill(tmp_path, undisturbed):
    need(sys.platform == "linux", "workers are used on Linux only")
    (with_every_stage(tmp_path) / "fates").mkdir()
    (tmp_path / "sitecustomize.py").write_text(SABOTAGE)
    sabotaged = os.environ | {"PYTHONPATH": str(tmp_path), "PYTHONWARNINGS": "ignore"}
    full, killed = set(), set()
    for _ in range(60):
        # Without --keep-incomplete, Snakemake would clear up, which it cannot if killed itself.
        run = webstemma("run", tmp_path, "-k", "--keep-incomplete", env=sabotaged, check=False)
        left = results(tmp_path)
        assert left == {name: undisturbed[name] for name in left}
        for rule, cause in re.findall(r"error: (\w+).*? failed: (.*)", run.stderr):
            assert "stopped from outside" in cause, run.stderr
            killed.add(rule)
        if run.returncode == 0:
            break
    assert left == undisturbed
    assert not list(tmp_path.glob("results/**/*.part"))
    for fate in (tmp_path / "fates").iterdir():
        log, status, is_finished, said = json.loads(fate.read_text())
        assert (status, is_finished) == (1, False), log
        assert re.search(r"^error: .*Check the space", said, re.MULTILINE | re.DOTALL), said
        full.add(re.search(r"logs/(\w+)", log)[1])
    rules = {log.stem for log in (tmp_path / "results/logs").iterdir()}
    assert full == killed == rules


def test_a_run_that_is_killed_whole_resumes(tmp_path, undisturbed):
    command = [sys.executable, "-m", "webstemma", "run", with_every_stage(tmp_path)]
    with subprocess.Popen(command, start_new_session=True, stderr=subprocess.DEVNULL) as run:
        while run.poll() is None and not list(tmp_path.glob("results/logs/shingles/*")):
            time.sleep(0.02)
        os.killpg(run.pid, signal.SIGKILL)
    assert not (tmp_path / HEADLINE).exists()

    webstemma("run", tmp_path, "--config", "memory=2GB")
    assert results(tmp_path) == undisturbed
