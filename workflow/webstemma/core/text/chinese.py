"""One spelling for the Simplified and the Traditional forms of a Chinese character.

The tables are OpenCC's. They are applied to each character alone, and to text of either kind, so
that a character has the same spelling whatever stands beside it.
"""

import functools
import re

import opencc

_BLOCKS = ((0x3400, 0x9FFF), (0x20000, 0x323AF))
_HAN = re.compile(f"[{''.join(f'{chr(first)}-{chr(last)}' for first, last in _BLOCKS)}]")


@functools.cache
def _converters() -> list[opencc.OpenCC]:
    """Hong Kong and Taiwan each have variants of their own."""
    return [opencc.OpenCC(name) for name in ("hk2s", "tw2s", "hk2s")]


def _converted(characters: str) -> str:
    spaced = " ".join(characters)  # The spaces keep OpenCC's table of phrases from matching.
    for converter in _converters():
        spaced = converter.convert(spaced)
    return spaced[::2]


_simplified_character = functools.cache(_converted)


def simplified(text: str) -> str:
    return _HAN.sub(lambda found: _simplified_character(found[0]), text)


@functools.cache
def _forms() -> dict[str, str]:
    every = "".join(chr(code) for first, last in _BLOCKS for code in range(first, last + 1))
    forms: dict[str, str] = {}
    for character, plain in zip(every, _converted(every), strict=True):
        if character != plain:
            forms[plain] = forms.get(plain, plain) + character
    return forms


def forms_in(text: str) -> set[str]:
    """For each Chinese character of the text that has several forms, all of them as one string."""
    plain = map(simplified, set(_HAN.findall(text)))
    return {forms for character in plain if (forms := _forms().get(character))}


def in_any_form(pattern: str) -> str:
    """A regular expression in which each Chinese character also matches its other forms."""

    return _HAN.sub(lambda found: f"[{''.join(forms_in(found[0])) or found[0]}]", pattern)
