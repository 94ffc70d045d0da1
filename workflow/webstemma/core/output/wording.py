"""Put numbers and archived text into sentences."""

import functools
import re
import textwrap

CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def printable(line: str, keep: str = "") -> str:
    """Replace control characters, with which an archived page could drive a terminal."""
    return _controls_but(keep).sub("\ufffd", line)


@functools.cache
def _controls_but(keep: str) -> re.Pattern[str]:
    return re.compile(f"{CONTROLS.pattern}(?<![{keep}])") if keep else CONTROLS


def json_safe(text: str) -> str:
    """Escape the control characters in JSON text, so that parsers get them and terminals do not."""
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
    """Join the first few items, and say how many more there are."""
    more = [f"and {len(items) - most:,} more"] if len(items) > most else []
    return separator.join([*items[:most], *more])


def byte_size(size: int) -> str:
    power = min(4, (len(str(size)) - 1) // 3)
    return f"{size / 1000**power:.3g} {('bytes', 'kB', 'MB', 'GB', 'TB')[power]}"
