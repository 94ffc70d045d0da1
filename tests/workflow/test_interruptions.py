"""Kills and full disks, at every rule of a whole study."""

import os
import re
import signal
import subprocess
import sys
import time

import pytest

from tests.support import need, webstemma
from tests.workflow.small import HEADLINE, configure, results

YEARS = [2020, 2021]
MORE = "query_logs: {2020: log.csv}\nqueries: {pages: 'search \"start\"'}\n"

# Each function's first job finds the disk full, and its second is killed in mid-write.
SABOTAGE = """
import json, pathlib, resource, signal, sys

if "webstemma.core.jobs.workers" in sys.orig_argv:
    from webstemma.core.jobs import execute as module

    def execute(memory, log, call, execute=module.execute):
        name, limit = json.loads(call)["function"], resource.RLIM_INFINITY
        for fate, action in (("full", signal.SIG_IGN), ("killed", signal.SIG_DFL)):
            if not (met := pathlib.Path("fates", f"{name} {fate}")).exists():
                met.touch()
                signal.signal(signal.SIGXFSZ, action)
                limit = 400
                break
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, resource.RLIM_INFINITY))
        return execute(memory, log, call)

    module.execute = execute
"""


def study(folder):
    (folder / "log.csv").write_text("query,count,url\nstart,9,https://a.example/2020\n")
    return configure(folder, YEARS, MORE)


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    webstemma("run", folder := study(tmp_path_factory.mktemp("undisturbed")), "--cores", "1")
    return results(folder)


def test_every_rule_survives_a_full_disk_and_a_kill(tmp_path, undisturbed):
    need(sys.platform == "linux", "workers are used on Linux only")
    (study(tmp_path) / "fates").mkdir()
    (tmp_path / "sitecustomize.py").write_text(SABOTAGE)
    sabotaged = os.environ | {"PYTHONPATH": str(tmp_path), "PYTHONWARNINGS": "ignore"}
    full, killed = set(), set()
    for _ in range(60):
        # Without --keep-incomplete, Snakemake would clear up, which it cannot if killed itself.
        run = webstemma("run", tmp_path, "-k", "--keep-incomplete", env=sabotaged, check=False)
        left = results(tmp_path)
        assert left == {name: undisturbed[name] for name in left}
        for rule, cause in re.findall(r"error: (\w+).*? failed: (.*)", run.stderr):
            assert "Check the space" in cause or "stopped from outside" in cause, run.stderr
            (full if "Check the space" in cause else killed).add(rule)
        if run.returncode == 0:
            break
    assert left == undisturbed
    assert not list(tmp_path.glob("results/**/*.part"))
    rules = {log.stem for log in (tmp_path / "results/logs").iterdir()}
    assert full == killed == rules


def test_a_run_that_is_killed_whole_resumes(tmp_path, undisturbed):
    command = [sys.executable, "-m", "webstemma", "run", study(tmp_path)]
    with subprocess.Popen(command, start_new_session=True, stderr=subprocess.DEVNULL) as run:
        while run.poll() is None and not list(tmp_path.glob("results/logs/shingles/*")):
            time.sleep(0.02)
        os.killpg(run.pid, signal.SIGKILL)
    assert not (tmp_path / HEADLINE).exists()

    webstemma("run", tmp_path, "--config", "memory=2GB")
    assert results(tmp_path) == undisturbed
