"""Tell from a query's text whether it counts over time, which rules must know before it runs."""

import re
from dataclasses import dataclass

_TIME = re.compile(
    r"\b(valid_from|valid_to|at|captured_at|last_seen)\b|^(year|month|day)$", re.IGNORECASE
)
_KEEP_THE_COLUMNS = ("where", "order", "limit")


@dataclass(frozen=True)
class Chart:
    """How to chart a result: its first `keys` columns group the rows, and the next has the
    values."""

    keys: int
    time: int
    """The position of the time among the key columns."""


def chart_of(query: str) -> Chart | None:
    # These are imported here because every run loads this module, and few studies have queries.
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
