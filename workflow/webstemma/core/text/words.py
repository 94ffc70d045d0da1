"""What a word is. `tokens` applies the same rule to millions of words at a time.

A word is a run of letters, digits and underscores, with their marks. In scripts that put no spaces
between words (Chinese, Japanese, Thai and their neighbours) each character is a word.
"""

import functools
import itertools
import re
from collections import Counter
from collections.abc import Iterator
from unicodedata import category, name, normalize

from webstemma.core.text.chinese import simplified

GAP, LETTER, ALONE, JOINER = range(4)
"""The kinds of character. A gap parts words, and a character that is alone is a word by itself.
A joiner, such as an accent, belongs to the word before it and never starts one."""
SCRIPTS = ("LATIN", "CYRILLIC", "GREEK")

_WORD = re.compile(f"({LETTER}[{LETTER}{JOINER}]*|{ALONE}{JOINER}*)")
_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Myanmar, Khmer
    "\u3005-\u30ff\uff66-\uff9f\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]"  # kana, Han
)
_IGNORED = re.compile(
    # Soft hyphens, zero-width spaces and joiners, marks of direction, fillers and selectors.
    "[\u00ad\u034f\u061c\u115f\u1160\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u206f"
    "\ufe00-\ufe0f\ufeff\U000e0000-\U000e0fff"
    "\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\ufb1e"  # Hebrew points and accents
    "\u0610-\u061a\u0640\u064b-\u065f\u0670\u06d6-\u06ed\u08ca-\u08ff"  # Arabic vowels, tatweel
    r"\s]"  # Spaces, which appear when some Arabic ligatures are spelled out.
)
# The Thai and Lao vowel AM is written as one character, or as a mark followed by one of these.
_SARA_AA = "\u0e32\u0eb2"
_LOOK_ALIKES = {
    "LATIN": "ABCEHIJKMNOPSTXYZacdehijopqsuvwxy",
    "CYRILLIC": "АВСЕНІЈКМ ОРЅТХУ асԁеһіјорԛѕ ѵԝху",
    "GREEK": "ΑΒ ΕΗΙͿΚΜΝΟΡ ΤΧΥΖα    ιϳορ  υν χ ",
}
_INTO = {
    script: {
        ord(foreign): own
        for others in _LOOK_ALIKES.values()
        for foreign, own in zip(others, letters, strict=True)
        if " " not in (foreign, own)
    }
    for script, letters in _LOOK_ALIKES.items()
}


def is_unspaced(character: str) -> bool:
    return bool(_UNSPACED.match(character))


def kind_of(character: str) -> int:
    plain = _IGNORED.sub("", normalize("NFKC", character))
    is_letter = category(character)[0] in "LNM"
    if not plain:
        return JOINER if is_letter or category(character) == "Cf" else GAP
    # A sign that normalizes to one letter, such as a Kangxi radical, is that letter. ™ is not.
    if not (is_letter or (len(plain) == 1 and (plain.isalnum() or plain == "_"))):
        return ALONE if "\U00020000" <= character <= "\U0003ffff" else GAP
    if category(plain[0])[0] == "M" or plain in _SARA_AA:
        return JOINER
    return ALONE if is_unspaced(plain) else LETTER


def script_of(character: str) -> str | None:
    """The character's script, if that is one of the `SCRIPTS`, which have look-alike letters."""
    script = name(character, "").partition(" ")[0]
    return script if script in SCRIPTS else None


class _Kinds(dict[int, str]):
    def __missing__(self, code: int) -> str:
        return self.setdefault(code, str(kind_of(chr(code))))


_KINDS = _Kinds()


def word_spans(text: str) -> Iterator[tuple[int, int]]:
    edges = itertools.accumulate(map(len, _WORD.split(text.translate(_KINDS))))
    return zip(edges, edges, strict=False)


def words_in(text: str) -> list[str]:
    if text.isascii():
        return re.findall(r"\w+", text.lower())
    return [fold(text[start:end]) for start, end in word_spans(text)]


def character_pairs(text: str) -> list[str]:
    """Every pair of neighbouring characters in the scripts that have no spaces."""
    pairs = re.finditer(f"(?=((?:{ALONE}{JOINER}*){{2}}))", text.translate(_KINDS))
    return [text[slice(*pair.span(1))] for pair in pairs]


@functools.lru_cache(2**16)
def fold(word: str) -> str:
    """The one spelling by which a word is compared."""
    if word.isascii() and word.isalnum():
        return word.lower()
    # Composing first makes an Arabic hamza or madda a part of its letter, so that it is kept.
    plain = _IGNORED.sub("", normalize("NFKC", word))
    if len(plain) == 1:  # Each Chinese character is a word.
        plain = simplified(plain)
    lower = _in_one_script(normalize("NFD", plain)).lower().replace("i\u0307", "i")
    return normalize("NFC", re.sub("σ$", "ς", lower.replace("ς", "σ")))


def _in_one_script(word: str) -> str:
    """Respell a word that mixes scripts in the commonest of them that has all its letters."""
    counts = Counter(filter(None, map(script_of, word)))
    for script in sorted(counts, key=lambda script: (-counts[script], SCRIPTS.index(script))):
        respelled = word.translate(_INTO[script])
        if {*map(script_of, respelled)} <= {script, None}:
            return respelled
    return word


def skeleton(letter: str) -> str:
    """The small Latin letter that a letter, or its capital, can pass for."""
    for form in (letter.upper(), letter):
        if (latin := form.translate(_INTO["LATIN"])) != form:
            return latin.lower()[0]
    return letter
