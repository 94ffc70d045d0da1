"""What the rule files promise, checked on their text."""

import re

from tests.support import CHECKOUT
from webstemma.core.jobs.execute import load_function
from webstemma.core.jobs.steps import SteppedJob

FILES = [CHECKOUT / "Snakefile", *CHECKOUT.glob("workflow/rules/*.smk")]
RULES = {
    rule[2]: rule[0]
    for file in FILES
    for rule in re.finditer(r"(?m)^( *)rule (\w+):\n(?:\1 .*\n)+", file.read_text())
    if "call=call(" in rule[0]
}


def test_each_rule_names_its_log_its_resources_and_any_steps():
    assert len(RULES) > 40
    for name, text in RULES.items():
        assert re.search(rf"/logs/{name}[./]", text) and "resources:" in text, name
        function = load_function(re.search(r'call\(\s*"(.*?)"', text)[1])
        assert (f'steps=steps_of("{name}"' in text) == isinstance(function, SteppedJob), name


def test_only_one_module_knows_snakemake():
    files = [*FILES, *CHECKOUT.glob("workflow/webstemma/**/*.py")]
    knowing = r"(?m)^\s*(?:from|import) snakemake\b|(?<![\w.`/])_?workflow\.[a-z_]+_settings"
    reaching = r"(?m)^[^#\n]*\bworkflow\.[a-z_]"
    found = {file.name for file in files if re.search(knowing, file.read_text())}
    found |= {file.name for file in FILES if re.search(reaching, file.read_text())}
    assert found == {"snakemake_internals.py"}
