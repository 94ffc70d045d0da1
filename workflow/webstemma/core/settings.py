"""What all sections of the config share."""

import difflib
import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, use_attribute_docstrings=True
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if given is None:  # YAML reads a key with nothing under it as null.
            return {}
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in given if isinstance(given, dict) else ():
            if key not in known:
                near = difflib.get_close_matches(str(key).lower(), known, n=1)
                hint = f"Did you mean '{near[0]}'?" if near else f"Use one of: {', '.join(known)}."
                raise ValueError(f"unknown key '{key}'. {hint}")
        return given


class Files(Section):
    """A section for which a path, or a list of them, is short for `files:`."""

    @model_validator(mode="before")
    @classmethod
    def _from_bare_paths(cls, given: Any) -> Any:
        return given if given is None or isinstance(given, dict) else {"files": given}


def check_name(name: str) -> str:
    if not name[:1].isalnum() or not all(c.isalnum() or c in "._- " for c in name):
        raise ValueError(
            f"'{name}' cannot name a folder. Start with a letter or a digit, "
            "and use only those, spaces and . _ -"
        )
    return name


def field_name(heading: str) -> str:
    """Spell the heading of a table's column in one way, as in `party_name` for "Party name"."""
    return "_".join(re.findall(r"[^\W_]+", heading.casefold()))


def listed(given: Any) -> Any:
    """Wrap a single value in a list, so that the config may give one or several."""
    return given if isinstance(given, list | tuple) else [given]


Name = Annotated[str, AfterValidator(check_name)]

Strings = Annotated[tuple[str, ...], BeforeValidator(listed)]
"""One string, or a list of them."""


class FigureStyle(Section):
    formats: Annotated[tuple[Literal["pdf", "png", "svg"], ...], BeforeValidator(listed)] = Field(
        ("pdf", "png"), min_length=1
    )
    """The files written for each figure."""
    width: float = Field(3.4, ge=2, le=12)
    """The width of a paper's column, in inches. Wide figures take two columns."""
    font_size: float = Field(8, ge=4, le=24)
    """In points."""
    font: Literal["sans-serif", "serif"] = "sans-serif"
    """The font family."""
    palette: Literal["colorblind", "gray", "cividis", "viridis"] = "colorblind"
    """The colour palette. All are colour-blind safe."""
    dpi: int = Field(220, ge=50, le=1200)
    """The resolution of PNG files."""


class Bootstrap(Section):
    """How intervals are made."""

    resamples: int = Field(2000, ge=200, le=100_000)
    """How often the sites are resampled."""
    confidence: float = Field(0.95, ge=0.5, lt=1)
    """The level of each interval."""
    seed: int = Field(2008, ge=0)
    """The seed of the resampling."""
