"""One test for each thing that we assume of Snakemake's undocumented objects."""

import json
import os
import subprocess
import sys
import tomllib
from importlib import metadata

import pytest

from tests.support import CHECKOUT

MODULE = """
from webstemma.wiring.snakemake_internals import Workflow
config["seen"]["module"] = [Workflow(workflow).prefixed("out"), Workflow(workflow).in_module]

rule inner:
    output: "inner"
    shell: "touch {output}"

rule left_out:
    output: "left"
    shell: "touch {output}"
"""
SNAKEFILE = """
import atexit, json, os
from webstemma.wiring.snakemake_internals import Workflow, as_wildcards, rules_in

configfile: "first.yaml"
W, seen = Workflow(workflow), {}
seen["top"] = [W.prefixed("out"), W.in_module, W.is_dry_run]
seen["config"] = [[file.name for file in W.config_files], W.config_overrides]

rule all:
    input: "out/a", "folder"

def source(wildcards):
    return f"in/{wildcards.name}"

rule copy:
    input: source
    output: "out/{name}"
    log: "logs/{name}.log"
    params: call="copying", mark=config.get("mark", 0)
    shell: "echo {params.mark} && cp {input} {output} && echo copy >> ran && test -s {output}"

rule fill:
    output: directory("folder")
    shell: "mkdir -p {output} && echo fill >> ran"

module part:
    snakefile: "module.smk"
    config: {"seen": seen}
    prefix: "sub"

use rule inner from part as part_inner

RULES = rules_in(rules)
copy = RULES["copy"]
seen["declared"] = copy.declared_inputs == [source]
if config.get("redirect"):
    copy.redirect_inputs(lambda paths: [path.replace("in/", "other/") for path in paths])

def planning():
    if "state" in seen:
        return
    seen["state"] = [W.is_started, W.runs_jobs, W.is_main_process, W.is_forced]
    seen["before_jobs"] = not os.path.exists("ran")
    values = copy.wildcards("out/b")
    seen["job"] = [values, copy.inputs(values), copy.outputs(values), copy.log(values)]
    seen["rule"] = [copy.name, copy.file.name, copy.parameter("call"), as_wildcards(values).name]
    seen["makes"] = [copy.makes("out/b"), copy.makes("in/b")]
    seen["producers"] = [rule.name for rule in W.producers([*RULES.values()])("out/b")]
    seen["targets"] = [rule.name for rule in W.rules if rule.only_names_targets]
    seen["used"] = {name: rule.is_used for name, rule in W.rules_of_module("part").items()}
    if W.runs_jobs:
        seen["machine"] = [W.is_local, W.cores]
        limit = workflow.scheduling_settings.max_jobs_per_timespan
        W.drop_default_rate_limit()
        seen["limit"] = [bool(limit), bool(workflow.scheduling_settings.max_jobs_per_timespan)]
    exec(os.environ["ACT"])

W.before_planning([copy], planning)

def report(file=os.path.abspath("seen.json")):
    seen["left"] = W.runs_jobs and W.has_jobs_left
    json.dump(seen, open(file, "w"))

atexit.register(report)
"""


def snakemake(folder, *arguments, act=""):
    (folder / "ran").unlink(missing_ok=True)
    command = [sys.executable, "-m", "snakemake", "--cores", "1", *arguments]
    done = subprocess.run(
        command, cwd=folder, env=os.environ | {"ACT": act}, capture_output=True, text=True
    )
    ran = sorted((folder / "ran").read_text().split()) if (folder / "ran").exists() else []
    return json.loads((folder / "seen.json").read_text()) | {"ran": ran, "said": done.stdout}


def workflow(folder):
    texts = {"Snakefile": SNAKEFILE, "module.smk": MODULE, "in/a": "in", "other/a": "other"}
    for name, text in (texts | {"first.yaml": "a: 1", "second.yaml": "b: 2"}).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    return folder


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return workflow(tmp_path_factory.mktemp("workflow"))


@pytest.fixture(scope="module")
def seen(folder):
    return snakemake(folder, "--configfile", "second.yaml", "--config", "third=3")


def test_snakemake_is_capped_at_the_minor_version_that_is_tested():
    major, minor, _ = metadata.version("snakemake").split(".")
    needs = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert f"snakemake[reports]>={major}.{minor},<{major}.{int(minor) + 1}" in needs


@pytest.mark.parametrize(
    ("assumption", "value"),
    {
        "top": ["out", False, False],
        "module": ["sub/out", True],
        "state": [True, True, True, False],
        "before_jobs": True,
        "declared": True,
        "job": [{"name": "b"}, ["in/b"], ["out/b"], "logs/b.log"],
        "rule": ["copy", "Snakefile", "copying", "b"],
        "makes": [True, False],
        "producers": ["copy"],
        "targets": ["all"],
        "used": {"inner": True, "left_out": False},
        "machine": [True, 1],
        "limit": [True, False],
        "left": False,
        "ran": ["copy", "fill"],
    }.items(),
)
def test_a_plain_run(seen, assumption, value):
    assert seen[assumption] == value


def test_the_config_files_and_overrides_are_known(seen):
    files, overrides = seen["config"]
    assert (sorted(files), overrides) == (["first.yaml", "second.yaml"], {"third": 3})


def test_drawing_the_graph_starts_no_run(folder, seen):
    assert snakemake(folder, "--dag")["state"][:2] == [False, False]


def test_a_dry_run_believes_the_times_that_it_is_told(folder, seen):
    time = (folder / "out/a").stat().st_mtime
    os.utime(folder / "out/a", (1000, 1000))
    (folder / ".snakemake/metadata").rename(folder / "metadata")  # It has the input's checksum.
    assert "rule copy" in snakemake(folder, "-n")["said"]
    dry = snakemake(folder, "-n", act=f"W.look_again({{'out/a': {time}}})")
    assert "Nothing to be done" in dry["said"]
    assert (dry["top"][2], dry["state"][:2]) == (True, [True, False])
    os.utime(folder / "out/a", (time, time))


def test_a_forced_output_is_made_again_and_a_spared_folder_is_not_emptied(folder, seen):
    (folder / "folder/mine").touch()
    act = "W.force(['folder']); RULES['fill'].spare_output(0, 'folder')"
    assert snakemake(folder, act=act)["ran"] == ["fill"]
    assert (folder / "folder/mine").exists()


def test_redirected_inputs_are_read_and_a_forgotten_origin_causes_no_rerun(tmp_path):
    snakemake(workflow(tmp_path), "--config", "redirect=1")
    assert (tmp_path / "out/a").read_text() == "other"
    assert snakemake(tmp_path, "--config", "mark=1", act="W.forget_origin(['out/a'])")["ran"] == []


def test_a_forced_run_that_fails_has_jobs_left(tmp_path):
    (workflow(tmp_path) / "in/a").write_text("")
    failed = snakemake(tmp_path, "--forceall")
    assert failed["state"][3] and failed["left"]
