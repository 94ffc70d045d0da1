"""The profile that the wheel ships, on a real SLURM of one node."""

import gzip
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.collect.servers import pages, serve
from tests.support import CHECKOUT, need, webstemma
from tests.workflow.small import configure, results

LOCAL_SLURM = CHECKOUT / ".ci" / "local-slurm"
# It keeps no accounts, and its jobs are short.
OPTIONS = "--slurm-status-command squeue --slurm-init-seconds-before-status-checks 2"
OPTIONS += " --seconds-between-status-checks 2"
TARGETS = ["results/data/clusters/2020", "results/data/clusters/2021"]
FILLER_BYTES = 51 * 10**6
FILLER = b"WARC/1.1\r\nWARC-Type: metadata\r\nContent-Length: %d\r\n\r\n" % FILLER_BYTES


@pytest.fixture
def cluster():
    path = f"{os.environ['PATH']}:/usr/sbin"
    need(all(shutil.which(tool, path=path) for tool in ("slurmctld", "munged")), "needs SLURM")
    with tempfile.TemporaryDirectory() as folder:
        node = os.environ | {"LOCAL_SLURM_CPUS": "8", "LOCAL_SLURM_MEM_MB": "32000"}
        subprocess.run([LOCAL_SLURM, "up", folder], check=True, env=node)
        try:
            yield Path(folder)
        finally:
            subprocess.run([LOCAL_SLURM, "down", folder], check=True)


def test_a_cluster_gives_the_same_tables(tmp_path, cluster, wheel):
    local, remote = (configure(tmp_path / name, [2020, 2021]) for name in ("local", "remote"))
    for folder in (local, remote):
        with (folder / "my crawls/2020.warc.gz").open("ab") as stream:
            stream.write(
                gzip.compress(FILLER + random.Random(0).randbytes(FILLER_BYTES) + b"\r\n\r\n", 0)
            )
    webstemma("run", local, *TARGETS)
    # Snakemake itself does not quote the path of Python in a job's script.
    (spaced := tmp_path / "my environment").symlink_to(sys.prefix)
    environment = (
        os.environ
        | wheel
        | {
            "SLURM_CONF": str(cluster / "slurm.conf"),
            "PATH": f"{cluster}/bin:{os.environ['PATH']}",
        }
    )
    on_slurm = ["--profile", "slurm", *OPTIONS.split()]
    arguments = [remote, *TARGETS, *on_slurm]
    python, in_two = spaced / "bin/python", ["--config", f"job_size={FILLER_BYTES // 2}"]
    done = webstemma("run", *arguments, *in_two, python=python, env=environment, cwd=tmp_path)
    assert f"Using profile {wheel['PYTHONPATH']}" in done.stderr
    submitted = (cluster / "jobs.txt").read_text().count("JobState=COMPLETED")
    assert submitted == len(list(remote.glob("results/logs/**/*.log")))
    assert results(remote) == results(local)
    assert len(list(remote.glob("results/logs/documents/2020.steps/*.log"))) == 2
    # A job uses the processors that it reserves, and a small one reserves few.
    for snapshot, threads in (("2020", "2 threads"), ("2021", "1 thread")):
        assert f"on {threads}." in (remote / f"results/logs/clusters/{snapshot}.log").read_text()
    assert set(re.findall(r"ProcCnt=(\d+)", (cluster / "jobs.txt").read_text())) == {"1", "2"}

    with serve(pages({"/": "A page."})) as server:
        webstemma("init", crawled := tmp_path / "crawled", "--site", server.url)
        webstemma("run", crawled, "collect", *on_slurm, env=environment, cwd=tmp_path)
    assert server.log
    # Only the table's job was submitted, and not the one that needs the network.
    assert (cluster / "jobs.txt").read_text().count("JobState=COMPLETED") == submitted + 1
