"""The whole config."""

import importlib
import itertools
from collections.abc import Iterator
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, ByteSize, Field, field_validator, model_validator

from webstemma.collect.snapshots import Snapshot
from webstemma.config.variants import Variant, laid_over
from webstemma.core.paths import PACKAGE
from webstemma.core.settings import FigureStyle, Name, Section
from webstemma.core.stages import STAGES
from webstemma.corpus.settings import Placeholders

LEAST_MEMORY = 500 * 10**6


def _stage_keys() -> Iterator[type[Section]]:
    """Yield each stage's config keys, which its `settings` declares in a class like `GraphKeys`."""
    for stage in reversed(STAGES):
        if (PACKAGE / stage / "settings.py").is_file():
            settings = importlib.import_module(f"webstemma.{stage}.settings")
            if keys := getattr(settings, f"{stage.title()}Keys", None):
                yield keys


class Config(*_stage_keys()):  # type: ignore[misc]
    snapshots: dict[Name, Snapshot] = {}  # noqa: RUF012 (Pydantic copies defaults)
    """Each snapshot's name and source, oldest first. Paths are relative to the study folder."""

    variants: dict[Name, Variant] = {}  # noqa: RUF012
    """Named changes to `genealogy`, `passages`, `categories`, `owners`, `labels`, `filters`,
    `placeholders` or `largest_page`, for a sensitivity table. See docs/checking.md."""

    figures: FigureStyle = FigureStyle()
    """How figures look. A change redraws them and recomputes nothing."""

    memory: ByteSize = ByteSize(8 * 10**9)
    """The most that one job may use."""

    job_size: ByteSize = Field(ByteSize(500 * 10**6), gt=0)
    """How much of the archives one job of a stage takes on. More is cut into several jobs.
    No result depends on it, but a change redoes the stages that it cuts anew."""

    custom: Annotated[dict[str, Any], BeforeValidator(lambda given: given or {})] = {}  # noqa: RUF012
    """Any keys for your own rules, which read them as `config["custom"]`. See docs/extending.md."""

    @model_validator(mode="before")
    @classmethod
    def _complete_variants(cls, given: Any) -> Any:
        if not isinstance(given, dict) or not isinstance(given.get("variants") or {}, dict):
            return given
        study, typed = dict.fromkeys(cls.model_fields) | given, given.get("variants") or {}
        return given | {"variants": {name: laid_over(study, name, typed[name]) for name in typed}}

    @field_validator("memory")
    @classmethod
    def _check_memory(cls, memory: ByteSize) -> ByteSize:
        if memory < LEAST_MEMORY:
            raise ValueError("a job needs at least 500MB. Give a unit, as in 8GB")
        return memory

    @model_validator(mode="after")
    def _check_snapshots(self) -> Self:
        if not (self.snapshots or self.pile):
            raise ValueError("snapshots: give at least one, as in 2019: crawls/2019")
        if both := self.references.keys() & self.snapshots.keys():
            raise ValueError(f"'{min(both)}' names both a snapshot and a reference. Rename one")
        return self

    @property
    def names(self) -> list[str]:
        """The snapshots, oldest first."""
        return list(self.snapshots)

    @property
    def pairs(self) -> list[tuple[str, str]]:
        """The (old, new) snapshots that are compared."""
        if self.genealogy.pairs == "all":
            return list(itertools.combinations(self.names, 2))
        return list(itertools.pairwise(self.names))

    @property
    def screening(self) -> Placeholders:
        """The placeholder settings.

        The paper's method keeps every answer with status 200 by default.
        """
        given = self.placeholders
        keep = self.genealogy.method == "paper" if given.keep is None else given.keep
        return Placeholders(keep=keep, signs=given.signs)

    def up_to(self, snapshot: str) -> list[str]:
        return self.names[: self.names.index(snapshot) + 1]

    def before(self, snapshot: str) -> str:
        return self.up_to(snapshot)[-2]

    def known_by(self, old: str) -> list[str]:
        """Return the snapshots whose URLs do not count as new when a later one is compared with
        `old`."""
        return self.up_to(old) if self.genealogy.look_back else [old]

    @property
    def synthetic(self) -> bool:
        return any(snapshot.demo for snapshot in self.snapshots.values())
