"""Put accents back on their letters. TeX's default fonts paint "é" as "´" and then "e"."""

import re
from collections.abc import Iterator
from unicodedata import normalize

MARKS = dict(
    zip(
        "`´ˆ˜¯˘˙¨˚˝ˇ¸˛",
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)
"""The combining mark for each accent that stands alone."""

ACCENT = re.compile(f"[{''.join(MARKS)}]")
# People also type these signs as apostrophes, as quotation marks, around code and in URLs.
_NO_ACCENT = re.compile(
    r"(?<=\w)[´`](?:s|m|n|re|ll)\b|(?<=[a-z]).[A-Z]|(?<=\b[OD])[´`][A-Z][a-z]"
    r"|(?<![^\W\d])`(?![aeAE] )|(?<=/)˜"
)
_LEAST_BACKTICKS = 3
_ACCENTED = re.compile("[À-ÖÙ-Ýà-öù-ý]")


def accented(letter: str, accent: str) -> str:
    """The letter with the accent. An i or a j has lost its dot to make room for it."""
    mark = "\u0323" if accent == "." else MARKS[accent]  # A full stop serves as a dot below.
    return normalize("NFC", {"ı": "i", "ȷ": "j"}.get(letter, letter) + mark)


def find_loose_accents(text: str) -> Iterator[tuple[int, int, str]]:
    """Each accent with the letter after it, and the accented letter that the two stand for."""
    places = [found.start() for found in ACCENT.finditer(text)]
    loose = [
        (at, at + 2, letter)
        for at in places
        if text[at + 1 : at + 2].isalpha()
        and len(letter := accented(text[at + 1], text[at])) == 1
        and not _NO_ACCENT.match(text, at)
    ]
    if len(loose) < _LEAST_BACKTICKS and all(text[at] == "`" for at, *_ in loose):
        return
    # A text that has accented letters, or mostly uses the signs otherwise, means them as they are.
    if 2 * len(loose) > len(places) and len(loose) > len(_ACCENTED.findall(text)):
        yield from loose
