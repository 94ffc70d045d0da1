"""A job's hash covers what can change its result, and nothing else."""

import json
import os
import re
import shutil
import subprocess
import sys
from importlib import metadata

import pytest

from tests.support import CHECKOUT
from webstemma.wiring.code import code_of

JOBS = {
    "parse": "corpus.intake.parse:parse_batch",
    "captures": "corpus.intake.captures:write_captures",
    "links": "corpus.links:write_links",
    "survey": "survey.measuring.measures:write_survey",
    "relations": "genealogy.relations:write_relations",
    "owners": "meaning.owners.inference:write_owners",
    "report": "report.build:write_report",
}
RULES = "".join(file.read_text() for file in CHECKOUT.glob("workflow/rules/*.smk"))
PROGRAM = """
import json, sys
from webstemma.wiring import code
for line in sys.stdin:
    for cached in vars(code).values():
        getattr(cached, "cache_clear", lambda: None)()
    codes = {job: code.code_of(name) for job, name in json.loads(line).items()}
    print(json.dumps(codes), flush=True)
"""


@pytest.fixture(scope="module")
def changed_by(tmp_path_factory):
    """Edits a copy of the library, and tells which jobs that makes out of date."""
    root = tmp_path_factory.mktemp("checkout")
    for folder in ("workflow", "resources"):
        ignored = shutil.ignore_patterns("__pycache__")
        shutil.copytree(CHECKOUT / folder, root / folder, ignore=ignored)
    environment = os.environ | {"PYTHONPATH": str(root / "workflow")}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", PROGRAM], env=environment, **pipes) as hasher:
        known = {job: list(code_of(name)) for job, name in JOBS.items()}

        def changed_by(name, old, new):
            (file := root / name).parent.mkdir(parents=True, exist_ok=True)
            text = file.read_text() if file.exists() else ""
            file.write_text(edited := re.sub(old, new, text, count=1))
            assert edited != text
            print(json.dumps(JOBS), file=hasher.stdin, flush=True)
            before = dict(known)
            known.update(json.loads(hasher.stdout.readline()))
            return {job for job in JOBS if known[job] != before[job]}

        yield changed_by


LIBRARY = "workflow/webstemma"


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        (f"{LIBRARY}/core/storage/store.py", '"""A ', '# A comment\n"""One '),
        ("resources/survey/tags.yaml", "^", "# A comment\n"),
        (f"{LIBRARY}/core/dates.py", r"\Z", "UNUSED = 1\n"),
        (f"{LIBRARY}/corpus/schemas.py", r"\Z", 'MORE = Table("more", "study", {})\n'),
        (
            f"{LIBRARY}/corpus/settings.py",
            r"(class RecordFilters.*\n)",
            r"\1    unread_: int = 1\n",
        ),
        (f"{LIBRARY}/corpus/settings.py", r"(class Identity.*\n)", r"\1    unread_: int = 1\n"),
    ],
)
def test_what_no_job_uses_changes_no_hash(changed_by, name, old, new):
    assert changed_by(name, old, new) == set()


def test_a_hash_follows_the_code_and_resources_that_a_job_reaches(changed_by):
    assert changed_by("resources/survey/tags.yaml", r"\Z", "more: [blink]\n") == {"survey"}
    assert "survey" in changed_by("resources/words/english_stop_words.txt", r"\Z", "web\n")
    assert changed_by(f"{LIBRARY}/report/templates/base.html", r"\Z", "<hr>") == {"report"}
    tables = changed_by(f"{LIBRARY}/corpus/schemas.py", r"Table\(.links", 'Table("hyperlinks')
    assert {"links", "survey"} <= tables and not {"parse", "captures"} & tables
    # A function that a step imports only when it needs it.
    late = f"{LIBRARY}/corpus/intake/revisits.py", r"(def find_originals\()", r"\1more, "
    assert changed_by(*late) == {"captures"}
    assert "parse" in changed_by(f"{LIBRARY}/core/dates.py", r"\Z", "print('on import')\n")


def test_the_default_of_a_setting_counts_for_the_jobs_that_mention_it(changed_by):
    edit = r"(template_share: float = (Field\()?)", r"\g<1>0.5 * "
    assert changed_by(f"{LIBRARY}/survey/settings.py", *edit) == {"survey"}


@pytest.mark.parametrize(
    ("library", "job"), [("turbohtml", "parse"), ("pystemmer", "survey"), ("polars", None)]
)
def test_an_upgrade_counts_if_the_library_decides_results(changed_by, library, job):
    changed = changed_by(f"workflow/{library}-99.dist-info/METADATA", "^", "Version: 99\n")
    assert job in changed if job else not changed
    assert "links" not in changed


def test_a_new_suffix_list_counts_without_a_new_version(changed_by):
    suffixes = "workflow/tldextract/.tld_set_snapshot"
    version = f"Version: {metadata.version('tldextract')}\n"
    changed_by(suffixes, "^", "com\n")
    changed_by("workflow/tldextract-0.dist-info/METADATA", "^", version)
    assert "owners" in changed_by(suffixes, "^", "org\n")


def test_every_job_is_found_and_every_library_has_a_version():
    functions = set(re.findall(r'call\(\s*"([\w.]+:\w+)"', RULES))
    codes = [code_of(function) for function in functions]
    assert len({code.digest for code in codes}) == len(functions) > 40
    assert "not installed" not in {version for code in codes for version in code.libraries.values()}


def test_numpy_counts_only_for_jobs_that_draw_random_numbers():
    assert "numpy.random" in code_of("graph.page_graph:write_graphs").libraries
    assert not [name for name in code_of(JOBS["parse"]).libraries if "numpy" in name]
