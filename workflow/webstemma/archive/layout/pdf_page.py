"""The text of one page of a PDF, from PDFium's characters and their places."""

import ctypes
import math
import re
from typing import Any

import pypdfium2.raw as pdfium

from webstemma.archive.layout.columns import Word, as_lines, in_reading_order
from webstemma.archive.layout.loose_accents import ACCENT, accented

_BROKEN = "\x02\ufffe"
"""PDFium puts one of these in place of a hyphen and the line break after it."""
_WORD_OR_BREAK = re.compile(f"\n|[^ \t\r\n{_BROKEN}]+[{_BROKEN}]?")
_ACCENT_REACH = 150
"""PDFium may put the accent of a capital at the end of the line, so many characters away."""
_DOT_BELOW, _DOT_REACH = re.compile(r"\.(?=\r\n)"), 4
"""The dot of "ṭ" is a full stop below the line, which PDFium takes for a line of its own."""

# TeX's bitmap fonts do not name their characters, so PDFium gives the codes of the font's encoding.
_LIGATURES = ["ff", "fi", "fl", "ffi", "ffl"]
_T1_LETTERS = "ĂĄĆČĎĚĘĞĹĽŁŃŇŊŐŔŘŚŠŞŤŢŰŮŸŹŽŻĲİđ§ăąćčďěęğĺľłńňŋőŕřśšşťţűůÿźžżĳ¡¿£"
_TEX_ENCODINGS = {
    re.compile("[\x0b\x0c\x0e\x0f][a-z]|\r[a-z]"): {  # OT1
        **dict(enumerate([*_LIGATURES, *"ıȷ`´ˇ˘¯˚¸ßæœøÆŒØ"], 0x0B)),
        0x5E: "ˆ",
        0x7E: "˜",
        0x7F: "¨",
    },
    re.compile("[\x1b-\x1f][a-z]"): {  # T1
        **dict(enumerate([*"“”„«»–—", "", "", *"ıȷ", *_LIGATURES], 0x10)),
        **dict(enumerate(_T1_LETTERS, 0x80)),
        0xD7: "Œ",
        0xF7: "œ",
        0xFF: "ß",
    },
}
_NO_CHARACTER = re.compile("[\0\1\3-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]")
_PLAUSIBLE_WORD = re.compile(r"(?<!\S)\W?(?:[^\W\d_][a-zß-ÿ]+|\d[\d.,]*)\W{0,2}(?!\S)")
_SAMPLE = 20


def page_text(textpage: Any) -> str | None:
    """The page's lines, or None if its fonts do not say which characters they show."""
    count = textpage.count_chars()
    text: str = textpage.get_text_range(errors="replace")
    if len(text) != count:  # An index into the text must be that of the character on the page.
        codes = (pdfium.FPDFText_GetUnicode(textpage.raw, at) for at in range(count))
        text = "".join(chr(min(code, 0x10FFFF)) for code in codes)
    page = _Page(textpage.raw, text)
    page.decode_tex_fonts()
    if page.is_gibberish():
        return None
    page.place_accents()
    text = "\n".join(as_lines(in_reading_order(page.words())))
    text = re.sub(f"[{_BROKEN}]", "-", text).replace("\f", " ")
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


class _Page:
    def __init__(self, handle: Any, text: str) -> None:
        self._handle, self._text, self._rectangle = handle, text, pdfium.FS_RECTF()
        self._pointer = ctypes.byref(self._rectangle)
        self._spelled: dict[int, str] = {}
        """What to write for the characters that `_text` has wrong, by their index."""
        angles = sorted(pdfium.FPDFText_GetCharAngle(handle, at) for at in self._sample()) or [0]
        self._quarter_turns = round(angles[len(angles) // 2] / (math.pi / 2)) % 4

    def _sample(self) -> list[int]:
        places = range(0, len(self._text), len(self._text) // _SAMPLE + 1)
        return [at for at in places if self._text[at] not in " \r\n"]

    def _is_unnamed(self, at: int) -> bool:
        return bool(pdfium.FPDFText_HasUnicodeMapError(self._handle, at) == 1)

    def _box(self, at: int) -> tuple[float, float, float, float]:
        """A character's left, right, bottom and top, with the page turned so that text is level."""
        pdfium.FPDFText_GetLooseCharBox(self._handle, at, self._pointer)
        box = self._rectangle
        left, right, bottom, top = box.left, box.right, box.bottom, box.top
        for _ in range(self._quarter_turns):
            left, right, bottom, top = -top, -bottom, left, right
        return left, right, bottom, top

    def decode_tex_fonts(self) -> None:
        """Ligatures at the codes of one of TeX's encodings show that the page uses it."""
        ligatures = max(_TEX_ENCODINGS, key=lambda pattern: len(pattern.findall(self._text)))
        if not ligatures.search(self._text):
            return
        encoding, characters = _TEX_ENCODINGS[ligatures], list(self._text)
        for at, character in enumerate(characters):
            if (meant := encoding.get(ord(character))) is not None and self._is_unnamed(at):
                characters[at], self._spelled[at] = meant[:1] or " ", meant
        self._text = "".join(characters)

    def is_gibberish(self) -> bool:
        """A font without a table of its characters yields the numbers of its glyphs."""
        size = len("".join(self._text.split()))
        if 2 * len(_NO_CHARACTER.findall(self._text)) > size:
            return True
        # Such numbers are often those of ASCII, and the text is then right all the same.
        sample = self._sample()
        if 2 * sum(map(self._is_unnamed, sample)) <= len(sample):
            return False
        return 4 * sum(map(len, _PLAUSIBLE_WORD.findall(self._text))) < size

    def place_accents(self) -> None:
        """Join each accent to the letter that it is painted over or under."""
        text = self._text
        for pattern, reach in ((ACCENT, _ACCENT_REACH), (_DOT_BELOW, _DOT_REACH)):
            for at in (found.start() for found in pattern.finditer(text)):
                if (letter := self._letter_at(at, reach)) is not None:
                    plain = self._spelled.get(letter, text[letter])
                    self._spelled[letter], self._spelled[at] = accented(plain, text[at]), ""

    def _letter_at(self, accent: int, reach: int) -> int | None:
        left, right, bottom, top = self._box(accent)
        middle = (left + right) / 2
        for distance in range(1, reach):
            for at in (accent + distance, accent - distance):
                if 0 <= at < len(self._text) and self._is_letter(at):
                    box = self._box(at)
                    is_level = abs(box[2] - bottom) < 0.45 * max(top - bottom, box[3] - box[2])
                    margin = (box[1] - box[0]) / 5  # Kerning tucks punctuation under a letter.
                    if box[0] + margin < middle < box[1] - margin and is_level:
                        return at
        return None

    def _is_letter(self, at: int) -> bool:
        return self._text[at].isalpha() and not ACCENT.match(self._text[at])

    def words(self) -> list[Word]:
        words: list[Word] = []
        line, follows_accent = 0, False
        for found in _WORD_OR_BREAK.finditer(self._text):
            if (text := found[0]) == "\n":
                line += 1
                continue
            first, last, has_accent = found.start(), found.end() - 1, False
            if self._spelled:
                parts = [self._spelled.get(at, self._text[at]) for at in range(first, last + 1)]
                shown = [first + at for at, part in enumerate(parts) if part]
                text, has_accent = "".join(parts), len(shown) < len(parts)
                if not shown:
                    follows_accent = True
                    continue
                first, last = shown[0], shown[-1]
            a, b = self._box(first), self._box(last)
            word = Word(text, line, min(a[0], b[0]), max(a[1], b[1]), a[2], a[3] - a[2])
            # PDFium takes the step to an accent and back for a space or a new line.
            if words and (follows_accent or has_accent) and _touch(words[-1], word):
                before = words.pop()
                word = before._replace(text=before.text + text, right=word.right)
                line = word.line
            words.append(word)
            line += text[-1] in _BROKEN
            follows_accent = has_accent
        return words


def _touch(before: Word, word: Word) -> bool:
    is_level = abs(before.bottom - word.bottom) < word.height / 2
    return is_level and abs(word.left - before.right) < word.height / 7
