"""The settings of the genealogy. A method is a preset of them."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from webstemma.core.settings import Name, Section, Strings
from webstemma.corpus.settings import Comparison, Identity, TemplateRule


class Shingling(Comparison, TemplateRule):
    """How a text becomes shingles."""

    keep_one_in: int = Field(4, ge=1)
    """Keep one shingle in this many, chosen by hash."""
    templates: Literal["ignore", "keep"] = "ignore"
    """Whether text that a site repeats on unrelated pages can make a relation."""


class Mirroring(Identity):
    """What makes two sites mirrors."""

    mirror_documents: int = Field(10, ge=1)
    """The fewest documents that each of two mirrors has."""
    mirror_share: float = Field(0.75, gt=0, le=1)
    """The least share of each mirror's documents that have a duplicate on the other."""


class Method(Shingling, Mirroring):
    method: Literal["robust", "paper"] = "robust"
    """The preset. Any key beside it overrides the preset's value."""
    min_shared: int = Field(3, ge=1)
    """The fewest shingles that a child shares with its parent."""
    min_share: float = Field(0.2, gt=0, le=1)
    """The least share of its own shingles that a child shares with its parent."""
    whole_share: float = Field(0.8, gt=0, le=1)
    """A copy or a move shares this much of both pages; anything less is partial."""
    look_back: bool = True
    """A URL that any earlier snapshot had is not new."""
    pairs: Literal["adjacent", "all"] = "adjacent"
    """The pairs of snapshots to find relations between."""

    @model_validator(mode="before")
    @classmethod
    def _start_from_preset(cls, given: Any) -> Any:
        if isinstance(given, dict) and given.get("method") == "paper":
            return PAPER | given
        return given

    @property
    def as_published(self) -> bool:
        """Whether these are the paper's settings, so that the results may be compared with its
        own."""
        return self == Method(method="paper", pairs=self.pairs)


PAPER: dict[str, Any] = {
    "unit": "sentence",
    "shingle_size": 3,
    "navigation": "keep",
    "keep_one_in": 1,
    "templates": "keep",
    "urls": "exact",
    "look_back": False,
    "pairs": "all",
}


class GenealogyKeys(Section):
    genealogy: Method = Method()
    """How copies are found."""

    references: dict[Name, Strings] = {}  # noqa: RUF012 (Pydantic copies defaults)
    """Collections from outside the study, which act only as sources of parents."""
    reference_share: float | None = Field(None, gt=0, le=1)
    """The share of the outside web that the references are, to extrapolate from."""

    @model_validator(mode="after")
    def _check_references(self) -> Self:
        if self.reference_share and not self.references:
            raise ValueError("reference_share needs references to extrapolate from")
        return self
