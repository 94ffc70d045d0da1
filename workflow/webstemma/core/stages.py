"""The stages, in the order of the data's flow. Each is a package, and a file of rules."""

from pathlib import Path

from webstemma.core.paths import PACKAGE

STAGES = (
    "demo",
    "collect",
    "corpus",
    "genealogy",
    "provenance",
    "checking",
    "graph",
    "search",
    "survey",
    "temporal",
    "forms",
    "report",
)


def stage_files(name: str) -> list[Path]:
    """Return the file of this name from each stage that has one."""
    return [file for stage in STAGES if (file := PACKAGE / stage / name).is_file()]
