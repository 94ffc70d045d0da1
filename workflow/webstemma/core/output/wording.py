"""Numbers and archived text in sentences."""

import re
import textwrap

CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def printable(line: str, keep: str = "") -> str:
    """Control characters would let an archived page drive a terminal, or reorder its lines."""
    return CONTROLS.sub(lambda found: found[0] if found[0] in keep else "\ufffd", line)


def json_safe(text: str) -> str:
    """A reader of the JSON gets each control character back, and a terminal never sees it."""
    return CONTROLS.sub(lambda found: "\n" if found[0] == "\n" else f"\\u{ord(found[0]):04x}", text)


def wrapped_quote(text: str, width: int, indent: str) -> list[str]:
    """A quote as indented lines of at most `width`. Its own line breaks stay, as verse needs."""
    lines = (" ".join(line.split()) for line in text.split("\n"))
    wrapper = textwrap.TextWrapper(max(30, width - len(indent)), break_on_hyphens=False)
    return [indent + printable(part) for line in lines for part in wrapper.wrap(line)]


def shortened(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[:longest]}…"


def count(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listing(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def some(items: list[str], separator: str = ", ", most: int = 4) -> str:
    more = [f"and {len(items) - most:,} more"] if len(items) > most else []
    return separator.join([*items[:most], *more])
