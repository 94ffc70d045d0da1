"""The catalogue of tables and figures: a stage's `captions.yaml` names and explains each."""

import functools
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import yaml

from webstemma.core.paths import RESOURCES
from webstemma.core.stages import stage_files

Kind = Literal["tables", "figures"]
KINDS: tuple[Kind, ...] = ("tables", "figures")
SYNTHETIC = "Synthetic data"


@dataclass(frozen=True)
class Exhibit:
    name: str
    stage: str
    kind: Kind
    title: str
    caption: str
    """Tells the reader how to read the table or figure."""
    headings: dict[str, str] = field(default_factory=dict)
    """Headings for the columns whose names would not explain them."""
    labels: dict[str, dict[str, str]] = field(default_factory=dict)
    """For some columns, the plain words to print in place of the codes in the CSV file."""
    paper: str = ""
    """The key in `references.yaml` of the paper whose figures stand beside ours."""

    def heading(self, column: str) -> str:
        words = column.replace("percent_", "% ").replace("_", " ")
        return self.headings.get(column, words[:1].upper() + words[1:])

    def caption_file(self, folder: Path) -> Path:
        """Write the caption as the reStructuredText template that `snakemake --report` reads."""
        text = re.sub(r"[\\*_`|{]", r"\\\g<0>", f"{self.title}. {self.caption}\n")
        file = folder / f"{self.name}.rst"
        if not file.is_file() or file.read_text(encoding="utf-8") != text:
            folder.mkdir(parents=True, exist_ok=True)
            file.write_text(text, encoding="utf-8")
        return file


@functools.cache
def catalogue() -> dict[str, dict[str, Any]]:
    """Return the report's sections by name, merged from the `captions.yaml` of all stages.

    A section has a `title`, `tables` and `figures`. One that can be skipped says what it `needs`.
    It may define `terms`, and give all its tables a `paper`, `headings` and `labels`. It inherits
    headings and labels from a section that it `extends`. Sections with a `rank` open the report,
    the lowest first.
    """
    files = stage_files("captions.yaml")
    loaded = (yaml.load(file.read_bytes(), yaml.CSafeLoader) for file in files)
    return {name: section for sections in loaded for name, section in sections.items()}


@functools.cache
def exhibits(stage: str) -> dict[str, Exhibit]:
    section = catalogue()[stage]

    def exhibit(name: str, kind: Kind, entry: dict[str, Any]) -> Exhibit:
        layers = (catalogue().get(section.get("extends", ""), {}), section, entry)
        shared = {
            key: {column: value for layer in layers for column, value in layer.get(key, {}).items()}
            for key in ("headings", "labels")
        }
        return Exhibit(name, stage, kind, **{"paper": section.get("paper", ""), **entry, **shared})

    return {n: exhibit(n, kind, e) for kind in KINDS for n, e in section.get(kind, {}).items()}


def exhibit_named(name: str) -> Exhibit | None:
    return next(filter(None, (exhibits(section).get(name) for section in catalogue())), None)


def plain(column: str, code: str) -> str:
    """Return the words that tables print for a code, so that figures can print the same."""
    labels = (section.get("labels", {}).get(column, {}) for section in catalogue().values())
    return next((str(words[code]) for words in labels if code in words), code)


@functools.cache
def references() -> dict[str, dict[str, Any]]:
    entries: dict[str, dict[str, Any]] = yaml.safe_load(
        (RESOURCES / "references.yaml").read_bytes()
    )
    return entries


def citation(key: str) -> str:
    return str(references()[key]["short"])


def published(stage: str) -> dict[str, Any]:
    """Return the numbers that the stage's paper published."""
    values: dict[str, Any] = yaml.safe_load((RESOURCES / f"published/{stage}.yaml").read_bytes())
    return values
