import os
import shutil
import subprocess
import sys

import pytest

from tests.support import CHECKOUT, made_once, webstemma
from tests.workflow.small import with_every_stage
from webstemma.core.paths import PACKAGE


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """The folder of the small study with every stage, run on one core. Do not write to it."""

    def run(folder):
        webstemma("run", with_every_stage(folder), "all", "report_zip", "--cores", "1")

    return made_once(tmp_path_factory, "small study", run)


@pytest.fixture
def wheel(tmp_path):
    """The variables under which `webstemma` is an installed wheel, and not the checkout."""
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=CHECKOUT, check=True)
    site = tmp_path / "site packages"
    install = [sys.executable, "-m", "uv", "pip", "install", "--no-deps", "--no-index", "--target"]
    subprocess.run([*install, site, *tmp_path.glob("*.whl")], check=True)
    for kernel in PACKAGE.rglob("*.nb[ic]"):  # The same source need not be compiled again.
        (folder := site / kernel.parent.relative_to(PACKAGE.parent)).mkdir(
            parents=True, exist_ok=True
        )
        shutil.copy(kernel, folder)
    variables = {"PYTHONPATH": str(site)}
    where = [sys.executable, "-c", "from webstemma.core.paths import CHECKOUT; print(CHECKOUT)"]
    assert str(site) in subprocess.check_output(where, text=True, env=os.environ | variables)
    return variables
