"""Tell from a query's text whether it counts over time. Rules have to know before it runs."""

import re
from dataclasses import dataclass

_TIME = re.compile(
    r"\b(valid_from|valid_to|at|captured_at|last_seen)\b|^(year|month|day)$", re.IGNORECASE
)
_KEEP_THE_COLUMNS = ("where", "order", "limit")


@dataclass(frozen=True)
class Chart:
    """The result's first columns are its keys, and the next one is what to draw."""

    keys: int
    time: int
    """Which key is the time."""


def chart_of(query: str) -> Chart | None:
    # Every run loads this module, and few have queries.
    from lark import Tree

    from webstemma.temporal.query.language import check_syntax

    pipeline = check_syntax(query).children[-1]
    assert isinstance(pipeline, Tree)
    steps = [step for step in pipeline.children if isinstance(step, Tree)]
    last = [step for step in steps if step.data not in _KEEP_THE_COLUMNS][-1]
    if last.data not in ("count", "group") or not isinstance(by := last.children[-1], Tree):
        return None
    keys = [key.meta for key in by.children if isinstance(key, Tree)]
    timed = [bool(_TIME.search(query[key.start_pos : key.end_pos])) for key in keys]
    return Chart(len(keys), timed.index(True)) if any(timed) else None


def charted(queries: dict[str, str]) -> dict[str, str]:
    return {name: query for name, query in queries.items() if chart_of(query)}
