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
    """How to read it."""
    headings: dict[str, str] = field(default_factory=dict)
    """For the columns whose name, with spaces for underscores, is not heading enough."""
    labels: dict[str, dict[str, str]] = field(default_factory=dict)
    """For some columns, plain words to print in place of the codes that the CSV file has."""
    paper: str = ""
    """The reference that the rows from a paper come from."""

    def heading(self, column: str) -> str:
        words = column.replace("percent_", "% ").replace("_", " ")
        return self.headings.get(column, words[:1].upper() + words[1:])

    def caption_file(self, folder: Path) -> Path:
        """The caption as `snakemake --report` reads it: a template of reStructuredText."""
        text = re.sub(r"[\\*_`|{]", r"\\\g<0>", f"{self.title}. {self.caption}\n")
        file = folder / f"{self.name}.rst"
        if not file.is_file() or file.read_text(encoding="utf-8") != text:
            folder.mkdir(parents=True, exist_ok=True)
            file.write_text(text, encoding="utf-8")
        return file


@functools.cache
def catalogue() -> dict[str, dict[str, Any]]:
    """Each section's `title`, `tables` and `figures`, and what it `needs` if it can be skipped.

    It may define `terms`, and give all its tables a `paper`, `headings` and `labels`, also by
    naming a section that it `extends`. Sections with a `rank` open the report, the lowest first.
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
    """The words that tables print for a code, for figures to print too."""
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
    """The figures that the stage's paper printed."""
    values: dict[str, Any] = yaml.safe_load((RESOURCES / f"published/{stage}.yaml").read_bytes())
    return values
