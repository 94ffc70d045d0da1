import json
import os
import subprocess
import sys
import tempfile

import pytest

from tests.support import need
from webstemma.core.jobs import launcher

# A job that says which process it runs in, or else ends as it is told to.
JOBS = """
import os, time
from webstemma.core.errors import UserError

def job(study, end: str):
    print("pid", os.getpid(), flush=True)
    if end == "error":
        raise UserError("a.warc is empty")
    if end == "crash":
        os._exit(9)
    if end == "never":
        time.sleep(100)
"""


@pytest.fixture
def start(tmp_path):
    need(sys.platform == "linux", "workers are used on Linux only")
    (tmp_path / "probe.py").write_text(JOBS)
    (tmp_path / "sitecustomize.py").write_text(
        "import sys, probe; sys.modules['webstemma.probe'] = probe"
    )
    path = os.pathsep.join([str(tmp_path), *sys.path])
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        call = {"function": "probe:job", "results": str(tmp_path)}
        call |= {
            "reads": [],
            "writes": [],
            "sources": [],
            "code": "0",
            "shards": None,
            "with_defaults": {},
        }

        def start(end):
            job = subprocess.Popen(
                [sys.executable, "-PS", launcher.__file__, "1000", f"{tmp_path}/logs/probe.log"],
                env=os.environ | {launcher.FOLDER_VARIABLE: folder, "PYTHONPATH": path},
                stdin=subprocess.PIPE,
                stderr=subprocess.PIPE,
                text=True,
            )
            job.stdin.write(json.dumps(call | {"arguments": {"end": end}}))
            job.stdin.close()
            return job, job.stderr.readline()

        yield start


def test_jobs_share_a_worker_only_in_turn_and_only_while_all_is_well(start):
    job, first = start("well")
    assert job.wait() == 0
    job, second = start("error")
    assert (job.stderr.read(), job.wait(), second) == ("error: a.warc is empty\n", 1, first)

    stuck, third = start("never")
    crashed, fourth = start("crash")
    assert crashed.wait() == 137
    assert len({first, third, fourth}) == 3
    stuck.kill()
    assert stuck.stderr.read() == ""  # it ends only when the worker has let go of the log
