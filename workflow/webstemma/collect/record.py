"""Keep a collected snapshot's request.json, and tell from it whether there is more to fetch."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from webstemma.collect.journal import ARCHIVE
from webstemma.collect.request import Crawl, Order, Pull
from webstemma.core.errors import UserError
from webstemma.core.storage.files import write_whole

COLLECTED = Path("collected")
PAUSES = COLLECTED / ".pauses"
RECORD, OUTCOMES = "request.json", "outcomes.csv"

FRUITLESS_RUNS = 3
"""Retries stop after this many runs that add no page, since each retry reruns the study."""
CRAWL_SPAN = timedelta(days=30)
"""After this long, what a live site answers no longer belongs in the snapshot."""


def read_record(name: str) -> dict[str, Any]:
    """Return the snapshot's request.json, or an empty dict if nothing has been collected yet."""
    file, archive = COLLECTED / name / RECORD, COLLECTED / name / ARCHIVE
    if not (file.exists() and archive.exists() and archive.stat().st_size):
        return {}
    try:
        return dict(json.loads(file.read_bytes()))
    except ValueError as error:
        raise UserError(f"{file} is damaged ({error}). Restore it, or delete it") from None


def note(name: str, request: Crawl | Pull, event: str, **facts: object) -> None:
    """Append an event to request.json. The latest value of each fact is the snapshot's state."""
    now = datetime.now(UTC).isoformat(timespec="seconds")
    events = [*read_record(name).get("events", []), {"at": now, "event": event, **facts}]
    record = {"request": request.model_dump(mode="json"), "events": events}
    write_whole(COLLECTED / name / RECORD, json.dumps(record, indent=2) + "\n")


def _facts(name: str, fact: str) -> list[Any]:
    return [event[fact] for event in read_record(name).get("events", []) if fact in event]


def _latest(name: str, fact: str) -> Any:
    return next(reversed(_facts(name, fact)), None)


def begun_at(name: str) -> str | None:
    """Return when collecting began. This tells apart two snapshots that had the same name."""
    return next(iter(_facts(name, "at")), None)


def pulled_snapshots() -> list[str]:
    return sorted(
        file.parent.name
        for file in COLLECTED.glob(f"*/{RECORD}")
        if b'"patterns"' in file.read_bytes()
    )


def is_finished(name: str) -> bool:
    """Whether a run has been through all of it, so that the study can use it."""
    return all((COLLECTED / name / file).exists() for file in (ARCHIVE, OUTCOMES))


def unfinished_sources(name: str) -> list[str]:
    return list(_latest(name, "missing") or ())


def is_worth_retrying(name: str, request: Crawl | Pull) -> bool:
    pages, begun = _facts(name, "pages")[-1 - FRUITLESS_RUNS :], begun_at(name)
    if not (begun and unfinished_sources(name)):
        return False
    if (
        isinstance(request, Crawl)
        and datetime.now(UTC) - datetime.fromisoformat(begun) > CRAWL_SPAN
    ):
        return False
    return len(pages) <= FRUITLESS_RUNS or pages[0] < pages[-1]


def lacks_originals(name: str, earlier: list[str]) -> bool:
    """Whether its revisits point into a snapshot that no longer comes before it."""
    lenders = _latest(name, "lenders") or {}
    return any(other not in earlier or begun_at(other) != at for other, at in lenders.items())


def needs_fetching(name: str, order: Order) -> bool:
    request = order.request
    return not is_finished(name) or bool(changes(name, request)) or is_worth_retrying(name, request)


def has_work_left(name: str, order: Order) -> bool:
    return needs_fetching(name, order) or lacks_originals(name, order.earlier)


def changes(name: str, request: Crawl | Pull) -> list[str]:
    """Return the settings that changed. One that an older record lacks had its default."""
    now, defaults = request.model_dump(mode="json"), type(request).model_fields
    before = read_record(name).get("request", now)
    return [key for key in now if now[key] != before.get(key, defaults[key].default)]


def check_unchanged(name: str, request: Crawl | Pull) -> None:
    changed = changes(name, request)
    if changed == ["patterns"] and isinstance(request, Pull):
        dropped = set(read_record(name)["request"]["patterns"]) - set(request.patterns)
        if dropped and dropped <= set(_latest(name, "unlisted") or ()):
            return
    if changed:
        raise UserError(
            f"snapshots.{name} was collected with another request (changed: {', '.join(changed)}), "
            f"which {(COLLECTED / name / RECORD).resolve()} records. Nothing was overwritten. Undo "
            "the change, give the new request a new name, or move that folder away"
        )
