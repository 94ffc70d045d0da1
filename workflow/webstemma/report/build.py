"""Write the report's main page."""

import importlib
import platform
import re
from importlib import metadata
from typing import Any, TypeVar

import yaml

from webstemma.core.output.exhibits import Exhibit
from webstemma.core.output.findings import (
    Answer,
    Contribution,
    Finding,
    Limit,
    Method,
    Results,
    Scope,
    SiteLink,
)
from webstemma.core.output.sharing import Redactor
from webstemma.core.output.wording import printable
from webstemma.core.settings import FigureStyle
from webstemma.core.stages import stage_files
from webstemma.core.storage.files import write_whole
from webstemma.core.storage.store import Study
from webstemma.report.cards import card
from webstemma.report.checksums import CHECKSUMS
from webstemma.report.explorer.embed import read_explorer
from webstemma.report.references import Bibliography
from webstemma.report.rendering import template_environment
from webstemma.report.sections import sections

Kind = TypeVar("Kind", bound=Contribution)

_LISTED_INPUTS = 200


def _versions() -> dict[str, str]:
    needed = [line for line in metadata.requires("webstemma") or [] if "extra ==" not in line]
    names = ["webstemma", *(re.split(r"[^\w.-]", line)[0] for line in needed)]
    return {"Python": platform.python_version()} | {name: metadata.version(name) for name in names}


def write_report(
    study: Study, snapshots: list[str], config: dict[str, Any], synthetic: bool
) -> None:
    """`config` is the whole config but for `memory`, on which no result depends."""
    results, environment = Results(study, snapshots, config, synthetic), template_environment()
    style = FigureStyle(**config["figures"])
    redact = Redactor(study.results, config)
    shown_config = redact.settings(config)
    stages = (file.parent.name for file in stage_files("findings.py"))
    modules = [importlib.import_module(f"webstemma.{stage}.findings") for stage in stages]
    told = [redact(one) for module in modules for one in module.contribute(results)]

    def of(kind: type[Kind]) -> list[Kind]:
        return [contribution for contribution in told if isinstance(contribution, kind)]

    explorer = read_explorer(study)
    findings = sorted(of(Finding), key=lambda finding: finding.rank)
    every, versions = sections(study.results, style, of(Exhibit)), _versions()
    shown = {one.anchor: one for section in every for one in section.exhibits}
    inputs = (study.results / CHECKSUMS).read_text(encoding="utf-8").splitlines()

    bibliography = Bibliography()
    software = f"We used webstemma {versions['webstemma']}, run by Snakemake [@moelder2021]."
    methods = [bibliography.cite(method.text) for method in [*of(Method), Method(software)]]
    for one in shown.values():
        if one.table and any(one.table.from_paper):
            bibliography.cite(f"[@{one.exhibit.paper}]")
    environment.filters["cite"] = bibliography.cite
    environment.globals.update(synthetic=synthetic, has_explorer=bool(explorer.embedded))

    folder = study.results / "report"
    with study.replacing(folder / "rows") as rows:
        cards = [card(finding, rows, synthetic) for finding in findings]
    index = environment.get_template("index.html").render(
        snapshots=snapshots,
        config=shown_config,
        settings=yaml.safe_dump(shown_config, sort_keys=False, allow_unicode=True),
        scopes=of(Scope),
        cards=cards,
        limits=of(Limit),
        explorer=explorer,
        sections=[section for section in every if section.exhibits],
        skipped=[section for section in every if not section.exhibits],
        shown=shown,
        answers=of(Answer),
        site_pages=of(SiteLink),
        methods=methods,
        bibliography=bibliography,
        versions=versions,
        inputs=inputs[:_LISTED_INPUTS],
        input_count=len(inputs),
    )
    write_whole(folder / "references.bib", bibliography.bibtex())
    write_whole(folder / "findings.txt", "".join(map(_summary, findings[:2])))
    write_whole(folder / "index.html", index)


def _summary(finding: Finding) -> str:
    text = " ".join(filter(None, [finding.sentence, finding.caveat, finding.details]))
    return printable(re.sub(r" \[@\w+\]", "", text)) + "\n"
