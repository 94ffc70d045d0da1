"""Estimate how much text a page carries as data for its scripts, which the parse does not see."""

import re

_SETS_STATE = re.compile(r"__[A-Za-z]|JSON\.parse|(?:[Ss]tate|STATE|[Dd]ata|DATA)\s*=\s*[{\[]")
_OPENING = 120
_CHARACTERS_PER_CLAUSE = 10


def script_words(script: str, is_json: bool) -> int:
    """Count about how many words the strings of a data script hold. Other scripts count as 0.

    Serialised data has spaces only inside its strings, apart from those of its layout.
    """
    if not (is_json or _SETS_STATE.search(script, 0, _OPENING)):
        return 0
    words = script.count(" ")
    if "\n  " in script[:_OPENING]:
        words -= 2 * script.count("  ") + script.count('": ')
    if not script.isascii():  # Chinese and Japanese have no spaces to count.
        words += _CHARACTERS_PER_CLAUSE * script.count("。")
    return max(words, 0)
