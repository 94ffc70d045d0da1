"""The settings of form surfacing."""

from typing import Annotated

from pydantic import AfterValidator, ByteSize, Field

from webstemma.collect.settings import Politeness, web_address
from webstemma.core.settings import Section, Strings


def _web_addresses(typed: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(map(web_address, typed))


class Surfacing(Politeness):
    hosts: Annotated[Strings, AfterValidator(_web_addresses)] = Field(min_length=1)
    """The only hosts that are contacted. A URL also names a page whose forms are surfaced."""
    follow: bool = False
    """Also fetch the pages that the results link to, on the same host."""
    types: str | None = None
    """A YAML file with more types of text box, or more values for the known ones."""
    max_requests: int = Field(5000, ge=1)
    """The most requests to each host, over all runs."""
    max_bytes: ByteSize = ByteSize(500 * 10**6)
    """The most to download from each host, over all runs."""
    max_hours: float = Field(4, gt=0)
    """The most hours to spend on each host, in one run."""
    threshold: float = Field(0.2, gt=0, le=1)
    """The share of distinct result pages that makes a template informative."""
    seed: int = 0
    """The random seed for sampling submissions."""


class ArchivedForms(Section):
    threshold: float = Field(0.2, gt=0, le=1)
    """The share of distinct archived result pages that makes a query template informative."""


class FormsKeys(Section):
    forms: ArchivedForms = ArchivedForms()
    """How archived forms are analysed."""
    surface: Surfacing | None = None
    """Submit the search forms of live sites. Without this section, no form is ever submitted."""
