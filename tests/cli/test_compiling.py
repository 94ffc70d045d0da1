import os
import queue
from pathlib import Path

from webstemma.cli.compiling import NOTICE, CompilerWatch
from webstemma.core.paths import COMPILING_VARIABLE


def test_a_run_tells_of_compiling_once_and_only_if_one_of_its_own_jobs_does(tmp_path, monkeypatch):
    monkeypatch.setenv(COMPILING_VARIABLE, "")
    said = queue.Queue()
    (left_over := tmp_path / "compiling").touch()
    CompilerWatch(left_over, said.put, has_spare_core=False).end()
    assert said.empty()

    watch = CompilerWatch(left_over, said.put, has_spare_core=False)
    Path(os.environ[COMPILING_VARIABLE]).touch()
    assert said.get(timeout=60) == NOTICE
    watch.end()
    assert said.empty()
