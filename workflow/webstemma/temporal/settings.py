"""The config keys of the temporal stage."""

from typing import Annotated

from pydantic import AfterValidator, Field

from webstemma.core.errors import UserError
from webstemma.core.settings import Name, Section


def _check_query(query: str) -> str:
    from webstemma.temporal.query.language import check_syntax

    try:
        check_syntax(query)
    except UserError as error:
        raise ValueError(str(error)) from None
    return query


class TemporalKeys(Section):
    queries: dict[Name, Annotated[str, AfterValidator(_check_query)]] = {}  # noqa: RUF012 (Pydantic copies defaults)
    """Named queries; see docs/queries.md. Each gives a table in `results/tables/queries/` and, if
    it counts over time, a chart in `results/figures/queries/`."""

    replay_prefix: str | None = Field(None, pattern=r"^https?://[^\s\"<>]+$")
    """Where a Wayback Machine or pywb replays these archives, as in
    `http://localhost:8080/my-collection/`. Query results and the report then link to it."""
