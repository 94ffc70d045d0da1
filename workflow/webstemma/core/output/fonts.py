"""Draw labels in any script: with an installed font that has it, or else in Latin letters."""

import functools
from contextlib import suppress

from anyascii import anyascii
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

from webstemma.core.output.masking import masked
from webstemma.core.output.wording import printable


def make_drawable(figure: Figure, family: str) -> bool:
    """Whether some label had to be romanized."""
    own = font_manager.get_font(font_manager.findfont(FontProperties(family=[family])))
    texts = [text for text in figure.findobj(Text) if text.get_text()]
    used = set(printable("".join(text.get_text() for text in texts), keep="\n")) - {"\n"}
    fonts = {c: _family_with(c) for c in sorted(used) if not own.get_char_index(ord(c))}
    families = [family, *dict.fromkeys(filter(None, fonts.values()))]
    spelled = str.maketrans({c: anyascii(c) for c, font in fonts.items() if not font})

    def drawable(label: str) -> str:
        return printable(masked(label), keep="\n").translate(spelled)

    for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
        # A tick gets its text anew at each drawing. Only those that were set have one by now.
        labels = [tick.label1.get_text() for tick in axis.majorTicks]
        if labels != list(map(drawable, labels)):
            labels = [label.get_text() for label in axis.get_majorticklabels()]
            axis.set_ticks(axis.get_majorticklocs(), list(map(drawable, labels)))
    for text in texts:
        text.set(text=drawable(text.get_text()), fontfamily=families)
    return bool(spelled)


@functools.cache
def embed_outlines_only() -> None:
    """A PDF places each glyph itself, so no viewer reads a font's tables for laying out text.

    Subsetting them takes half of a PDF's time. Matplotlib has no setting for it, but starts from
    fontTools' defaults. Should those move, figures are only slower.
    """
    from fontTools.subset import Options

    getattr(Options, "_drop_tables_default", []).extend(["GDEF", "GPOS", "GSUB", "MATH", "kern"])


@functools.cache
def _installed() -> list[str]:
    """Plain sans-serif faces first. Matplotlib's own list misses the fonts installed after it."""
    return sorted(
        font_manager.findSystemFonts(),
        key=lambda file: ("Regular" not in file, "Sans" not in file, file),
    )


@functools.cache
def _family_with(character: str) -> str | None:
    for file in _installed():
        with suppress(OSError, RuntimeError):  # such as a font of bitmaps
            font = _opened(file)
            if font.get_char_index(ord(character)) and "Last" not in font.family_name:
                font_manager.fontManager.addfont(file)
                return font.family_name
    return None


_opened = functools.lru_cache(256)(FT2Font)
