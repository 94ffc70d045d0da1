import json
import os
import shutil
import subprocess
import sys

from tests.support import CHECKOUT

JOBS = [
    "corpus.intake.parse",
    "corpus.intake.captures",
    "survey.measuring.measures",
    "genealogy.relations",
    "report.build",
]


def hashes(checkout):
    program = "import json, sys; from webstemma.wiring.code import code_hash as h\n"
    program += "print(json.dumps({name: h(name) for name in sys.argv[1:]}))"
    environment = os.environ | {"PYTHONPATH": str(checkout / "workflow")}
    command = [sys.executable, "-c", program, *JOBS]
    return json.loads(subprocess.check_output(command, env=environment))


def test_a_hash_follows_what_code_and_resources_mean_and_nothing_else(tmp_path):
    for folder in ("workflow", "resources"):
        ignored = shutil.ignore_patterns("__pycache__")
        shutil.copytree(CHECKOUT / folder, tmp_path / folder, ignore=ignored)
    known = hashes(CHECKOUT)

    def changed_by(name, edit):
        (file := tmp_path / name).write_text(edit(file.read_text()))
        before = dict(known)
        known.update(hashes(tmp_path))
        return {job for job in JOBS if known[job] != before[job]}

    store, tags = "workflow/webstemma/core/storage/store.py", "resources/survey/tags.yaml"
    assert not changed_by(store, lambda text: "# A comment\n" + text.replace('"""A ', '"""One '))
    assert not changed_by(tags, lambda text: "# A comment\n" + text)
    assert changed_by(tags, lambda text: text + "more: [blink]\n") == {"survey.measuring.measures"}
    stop_words = next(tmp_path.glob("resources/**/english_stop_words.txt"))
    assert "survey.measuring.measures" in changed_by(stop_words, lambda text: text + "web\n")
    dates = "workflow/webstemma/core/dates.py"
    assert {"corpus.intake.parse", "corpus.intake.captures"} <= changed_by(
        dates, lambda text: text + "X = 1\n"
    )
    page = "workflow/webstemma/report/templates/base.html"
    assert changed_by(page, lambda text: text + "<hr>") == {"report.build"}
