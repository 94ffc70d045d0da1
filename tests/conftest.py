import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support import made_once, need, webstemma

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

SLOW = {"demo", "sites", "copied", "shared_data", "visit", "webstemma", "snakemake"}
"""`make quick` leaves out a test that uses one of these fixtures or functions."""
STAGE_RUNNERS = {
    *("ingest", "ingest_records", "run_genealogy", "with_passages", "results_of", "surveyed"),
    *("build", "edited", "serve"),
}
"""It also leaves out a file that imports one of these, since they run whole stages or servers."""


def pytest_make_parametrize_id(val, argname):
    """Workers must agree on the names of tests, and packed bytes hold the time of packing."""
    return argname if isinstance(val, bytes) else None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The tests of the workflow are the longest, so they must not start last."""
    items.sort(key=lambda item: item.path.parent.name != "workflow")
    for item in items:
        names = {*item.fixturenames, *item.function.__code__.co_names}
        runs_stages = STAGE_RUNNERS.intersection(vars(item.module))
        if item.path.parent.name == "workflow" or names & SLOW or runs_stages:
            item.add_marker("slow")


@pytest.fixture(scope="session")
def shared_data():
    folder = os.environ.get("WEBSTEMMA_TEST_DATA")
    need(folder and Path(folder).is_dir(), "WEBSTEMMA_TEST_DATA does not name the shared data")
    return Path(folder).resolve()


def run_once(tmp_path_factory, name, *init_arguments):
    def run(folder):
        webstemma("init", folder, *init_arguments)
        webstemma("run", folder)

    return made_once(tmp_path_factory, name, run)


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The folder of the finished demo study. Do not write to it."""
    return run_once(tmp_path_factory, "demo study")


@pytest.fixture(scope="session")
def edited_folder(tmp_path_factory):
    """The folder of a small study with an explorer, made in this process. Do not write to it."""
    from tests.report.edited import edited_study

    return edited_study(tmp_path_factory.mktemp("edited")).results.parent


@pytest.fixture(scope="session")
def sites(tmp_path_factory, shared_data):
    """The folder of the finished study of the four real snapshots. Do not write to it."""
    folders = sorted((shared_data / "sites").glob("2*"))
    return run_once(tmp_path_factory, "sites", *(f"--snapshot={f.name}={f}" for f in folders))
