"""Join the words that a line's end broke, and keep the hyphens that belong to words.

No dictionary covers every language, so the rest of the document serves as one.
"""

import re
from collections import Counter
from collections.abc import Iterator

_HYPHENS = "-\u2010\u00ad¬"
"""The last two only ever mark a broken word: the soft hyphen, and the sign that OCR uses."""
_BREAK = re.compile(rf"[{_HYPHENS}](?<=[^\W\d_].)[^\S\n\r]*[\n\r\f]\s*(?=([^\W\d_]+)(-\w)?)")
_LAST_WORD = re.compile(r"(\w-)?([^\W\d_]+)$")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_LONGEST_WORD = 60
_LEAST_SAMPLE = 100
"""A text of fewer words than this says little about how often it has compounds."""
_CONJUNCTIONS = frozenset({"and", "or", "und", "oder", "bzw", "sowie", "och", "eller", "og"})
"""A hyphen before one of these stands for the rest of a word, as in "pre- and post-war"."""
_BEFORE_HYPHEN = re.compile("self|well|half|non|cross|(?:twen|thir|for|fif|six|seven|eigh|nine)ty")


def find_broken_words(text: str) -> Iterator[tuple[int, int, str]]:
    """Each hyphen with the line break after it, and what stands for the two in running text."""
    breaks = [
        (found, head)
        for found in _BREAK.finditer(text)
        if (head := _LAST_WORD.search(text, max(0, found.start() - _LONGEST_WORD), found.start()))
    ]
    if not breaks:
        return
    words = Counter(_WORD.findall(text.lower()))
    for found, head in breaks:  # The halves of a broken word do not show that they are words.
        words.subtract((head[2].lower(), found[1].lower()))
    hyphenates = _hyphenates(text, words, [(head[2] + found[1]).lower() for found, head in breaks])
    for found, head in breaks:
        first, second = head[2].lower(), found[1].lower()
        whole, hyphenated = words[first + second], words[f"{first}-{second}"]
        if found[0][0] in _HYPHENS[2:]:
            is_broken = True
        elif found[1][0].isupper() and not (head[2] + found[1]).isupper():
            is_broken = False
        elif whole > 0 or hyphenated > 0:
            is_broken = whole >= hyphenated
        elif second in _CONJUNCTIONS:
            continue
        else:
            are_words = min(len(first), len(second)) > 2 and min(words[first], words[second]) > 0
            is_compound = head[1] or found[2] or _BEFORE_HYPHEN.fullmatch(first) or are_words
            is_broken = hyphenates and not is_compound and len(first) > 1
        yield *found.span(), "" if is_broken else found[0][0]


def _hyphenates(text: str, words: Counter[str], joined: list[str]) -> bool:
    """Whether the text breaks words at all. If not, its lines end only in hyphens that it has.

    It does if many of the `joined` halves are words elsewhere, or if far more lines end in a hyphen
    than its compounds would explain.
    """
    lines = sum(map(bool, map(str.strip, text.splitlines())))
    compounds = sum(count for word, count in words.items() if "-" in word)
    by_chance = lines * (compounds + 1) / max(_LEAST_SAMPLE, words.total())
    return len(joined) > 3 * by_chance or 3 * sum(words[word] > 0 for word in joined) >= len(joined)
