"""Walk many parsed pages in one call, for their text, outline, links and tag counts.

Walking a tree from Python costs three times as much as building it. So the parser writes each
tree back as HTML, in which every element is closed, every value quoted and only six characters
escaped, and a compiled loop reads that.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from webstemma.core.arrays.bisection import first_at_least
from webstemma.core.arrays.buffers import Bytes, Integers
from webstemma.core.arrays.kernels import inlined, kernel
from webstemma.corpus.html import elements
from webstemma.corpus.html.elements import (
    BREAKS,
    CODE,
    CONTROL,
    ENDS_LINE,
    HREF,
    PREFORMATTED,
    SRC,
    UNSEEN,
    VOID,
)

_SPACE, _OPEN, _CLOSE, _SLASH, _QUOTE, _EQUALS, _AMPERSAND, _DASH = b' <>/"=&-'
_BANG, _QUESTION, _A, _G, _L, _N, _NEWLINE = b"!?agln\n"
_BACKSTOP = b'     <===""">-->==""><'
"""Ends every scan, so that the loops stay inside the buffer whatever a page holds."""
_MODULUS = (1 << 55) - 1
_RECENT = 1021


def _code(name: str) -> int:
    code = 0
    for byte in name.encode():
        code = (code * 131 + (byte | 0x20)) & _MODULUS
    return code


_HREF, _SRC, _HIDDEN = map(_code, ("href", "src", "hidden"))
_CLASS, _ID, _ROLE, _ITEMPROP = map(_code, ("class", "id", "role", "itemprop"))
_TAGS = np.array(sorted(map(_code, elements.TRAITS)))
_TRAITS = np.array([elements.TRAITS[tag] for tag in sorted(elements.TRAITS, key=_code)])


class Elements(NamedTuple):
    """Columns of the elements that part words, or have a URL, class, id or role, in page order."""

    page: Integers
    traits: Integers
    depth: Integers
    start: Integers
    end: Integers
    """`start` and `end` are offsets in the text."""
    url_start: Integers
    url_end: Integers
    """These are offsets in the markup. So are the next three, where an attribute's value starts.
    Each is 0 if the element lacks the attribute."""
    classes: Integers
    id: Integers
    role: Integers
    """`itemprop` counts as a role too."""
    parent: Integers
    """The nearest element around it that parts words, or -1."""


class Tags(NamedTuple):
    """Each page's distinct tags."""

    page: Integers
    uses: Integers
    name_start: Integers
    name_end: Integers
    """The tag's name is at these offsets in the markup."""


_COLUMNS = len(Elements._fields)
_START, _END, _PARENT = map(Elements._fields.index, ("start", "end", "parent"))
_COUNT, _TAG_TRAITS, _TAG_NAME = 1, 4, 5
"""Columns of a tag's row. The last two are not returned."""


@dataclass(frozen=True)
class Flat:
    """Pages end to end. Page i has text[text_bounds[i] : text_bounds[i + 1]]."""

    markup: Bytes
    text: Bytes
    """What a reader sees, with each run of white space as one byte. One follows each page's text.

    It is a line feed at a <br>, at a line's end in <pre>, and around a block that has either.
    Elsewhere it is a space.
    """
    text_bounds: Integers
    elements: Elements
    tags: Tags


def count_tags(markup: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(markup, np.uint8) == _OPEN))


def flatten(pages: list[bytes], tags: int) -> Flat:
    """`tags` is the sum of their `count_tags`."""
    markup = np.frombuffer(b"".join([*pages, _BACKSTOP]), np.uint8)
    bounds = np.cumsum([0, *map(len, pages)])
    most = tags + count_tags(_BACKSTOP)
    text, text_bounds, columns, distinct = _walk(markup, bounds, most, _TAGS, _TRAITS)
    found = Elements(*columns)
    text_ends = np.maximum(text_bounds[:-1], text_bounds[1:] - 1)[found.page]
    for edges in (found.start, found.end):
        np.minimum(edges, text_ends, out=edges)
    return Flat(markup, text, text_bounds, found, Tags(*distinct.T))


@inlined
def _byte(data: Bytes, at: int) -> int:
    """With an unsigned index, Numba omits its check for negative indexes, which is quicker."""
    return int(data[np.uintp(at)])


@inlined
def _read_name(markup: Bytes, at: int, stop: int, other_stop: int) -> tuple[int, int]:
    """The code of the name that starts here, and where it ends."""
    code = 0
    while _byte(markup, at) != stop and _byte(markup, at) != other_stop:
        code = (code * 131 + (_byte(markup, at) | 0x20)) & _MODULUS
        at += 1
    return code, at


@inlined
def _read_attributes(
    markup: Bytes, at: int, traits: int
) -> tuple[int, tuple[int, int, int, int, int], int]:
    """The element's traits, its five places in the markup, and where its tag ends."""
    url_start = url_end = classes = own_id = role = 0
    while _byte(markup, at) == _SPACE:
        at += 2 if _byte(markup, at + 1) == _EQUALS else 1  # a name may start with =
        name, at = _read_name(markup, at, _EQUALS, _EQUALS)
        start = at = at + 2
        while _byte(markup, at) != _QUOTE:
            at += 1
        if (name == _HREF and traits & HREF) or (name == _SRC and traits & SRC):
            url_start, url_end = start, at
        elif name == _CLASS:
            classes = start
        elif name == _ID:
            own_id = start
        elif name in (_ROLE, _ITEMPROP):
            role = start
        elif name == _HIDDEN:
            traits |= UNSEEN
        at += 1
    return traits, (url_start, url_end, classes, own_id, role), at + 1


@inlined
def _copy_text(markup: Bytes, at: int, text: Bytes, size: int, stop: int) -> tuple[int, int]:
    """Append text up to the next tag or `stop` byte. Returns the new `at` and `size`.

    `text` starts with a space, so that it always has a last byte to look at.
    """
    after_space = _byte(text, size - 1) == _SPACE
    while _byte(markup, at) != _OPEN and _byte(markup, at) != stop:
        byte = max(_byte(markup, at), _SPACE)
        at += 1
        if byte == _AMPERSAND:
            first = _byte(markup, at)  # of &amp; &lt; &gt; &nbsp; or &#13;
            if first != _A:
                byte = _OPEN if first == _L else _CLOSE if first == _G else _SPACE
            at += 3 if first in (_L, _G) else 5 if first == _N else 4
        elif byte >= 0xC2:
            second, third = _byte(markup, at), _byte(markup, at + 1)
            if byte == 0xC2 and second == 0xAD:  # a soft hyphen is not seen
                at += 1
                continue
            # A zero-width space (0x8B) is kept after other text, since it parts no word.
            typographic = byte == 0xE2 and (
                third <= 0x8A + after_space or third in (0xA8, 0xA9, 0xAF)
            )
            if second == 0x80 and (typographic or (byte == 0xE3 and third == 0x80)):
                byte, at = _SPACE, at + 2
        text[np.uintp(size)] = byte
        size += int(not (after_space & (byte == _SPACE)))
        after_space = byte == _SPACE
    return at, size


@inlined
def _skip_comment(markup: Bytes, at: int) -> int:
    """Where a comment ends, or a processing instruction, which runs to its first >."""
    dashes = _byte(markup, at + 1) == _BANG and _byte(markup, at + 2) == _DASH
    at += 6 if dashes else 2
    while _byte(markup, at) != _CLOSE or (
        dashes and (_byte(markup, at - 1) != _DASH or _byte(markup, at - 2) != _DASH)
    ):
        at += 1
    return at + 1


@kernel
def _walk(
    markup: Bytes,
    bounds: Integers,
    most: int,
    known_tags: Integers,
    known_traits: Integers,
) -> tuple[Bytes, Integers, Integers, Integers]:
    text, text_bounds = np.empty(len(markup) + 2, np.uint8), np.zeros(len(bounds), np.int64)
    found = np.empty((_COLUMNS, most), np.int64)
    tags = np.empty((most, _TAG_NAME + 1), np.int64)
    open_names, open_traits, open_places = np.empty((3, most), np.int64)
    # Both map a tag to its latest row. The array is a cache in front of the much slower dict.
    tag_rows, recent_rows = {-1: -1}, np.full(_RECENT, -1)
    text[0], size, count, tag_count = _SPACE, 1, 0, 0
    line_ends = [0]  # These spaces become line feeds last, so that the loop meets only spaces.
    for page in range(len(bounds) - 1):
        at, end, first_tag, depth, unseen = bounds[page], bounds[page + 1], tag_count, 0, 0
        parent, in_code, in_pre, block_start, has_lines = -1, 0, 0, size - 1, False
        while at < end:
            traits, second = 0, _byte(markup, at + 1)
            last_byte = _NEWLINE if in_pre and not unseen else _OPEN
            if _byte(markup, at) == _NEWLINE == last_byte:
                at, traits = at + 1, BREAKS | VOID | ENDS_LINE
            elif _byte(markup, at) != _OPEN:
                at, grown = _copy_text(markup, at, text, size, last_byte)
                size = size if unseen else grown
            elif second == _SLASH:
                name, at = _read_name(markup, at + 2, _CLOSE, _CLOSE)
                at += 1
                if depth and open_names[depth - 1] == name:  # SVG closes even a <link>
                    depth -= 1
                    traits, place = open_traits[depth], open_places[depth]
                    unseen -= int(traits & UNSEEN != 0)
                    in_code -= int(traits & CODE != 0)
                    in_pre -= int(traits & PREFORMATTED != 0)
                    if place >= 0:
                        parent = found[_PARENT, place]
                        stop = size - 1 - int(_byte(text, size - 1) == _SPACE)
                        found[_END, place] = max(found[_START, place], stop)
                        # An image after the element's last word is still inside it.
                        last = count - 1
                        while found[_START, place] < stop < found[_START, last]:
                            found[_START, last] = found[_END, last] = stop
                            last -= 1
            elif second in (_BANG, _QUESTION):
                at = _skip_comment(markup, at)
            else:
                name_start = at + 1
                name, at = _read_name(markup, name_start, _SPACE, _CLOSE)
                row = recent_rows[name % _RECENT]
                if row < first_tag or tags[row, _TAG_NAME] != name:
                    row = tag_rows.setdefault(name, -1)
                    if row < first_tag:
                        row = tag_rows[name] = tag_count
                        place = first_at_least(known_tags[:-1], name)
                        known = known_traits[place] if known_tags[place] == name else 0
                        # Assigning a whole row would take two more seconds to compile.
                        for column, value in enumerate((page, 0, name_start, at, known, name)):
                            tags[row, column] = value
                        tag_count += 1
                    recent_rows[name % _RECENT] = row
                tags[row, _COUNT] += 1
                traits, places, at = _read_attributes(markup, at, tags[row, _TAG_TRAITS])
                place = -1
                # Classes inside code are for syntax colouring, where "comment" is no reader's.
                named = max(places[2:]) > 0 and not in_code
                is_box = traits & BREAKS and not traits & VOID
                if places[0] or is_box or traits & CONTROL or (named and not traits & VOID):
                    start = size - int(not traits & BREAKS or _byte(text, size - 1) == _SPACE)
                    values = (page, traits, depth, start, start, *places, parent)
                    for column, value in enumerate(values):
                        found[column, count] = value
                    place, count = count, count + 1
                if not traits & VOID:
                    open_names[depth], open_traits[depth], open_places[depth] = name, traits, place
                    depth += 1
                    unseen += int(traits & UNSEEN != 0)
                    in_code += int(traits & CODE != 0)
                    in_pre += int(traits & PREFORMATTED != 0)
                    parent = place if traits & BREAKS else parent
            if (traits & BREAKS or at >= end) and _byte(text, size - 1) != _SPACE:
                text[size] = _SPACE
                size += 1
            if traits & ENDS_LINE and not unseen:
                line_ends.append(block_start)
                block_start, has_lines = size - 1, True
                line_ends.append(block_start)
            elif traits & BREAKS and not traits & VOID:
                if has_lines or in_pre:
                    line_ends.append(size - 1)
                block_start, has_lines = size - 1, in_pre > 0
        text_bounds[page + 1] = size - 1
    for at in line_ends:
        text[at] = _NEWLINE
    return text[1:size], text_bounds, found[:, :count], tags[:tag_count, :_TAG_TRAITS]
