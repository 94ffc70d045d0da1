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
    """Give each label a font that has its characters, or else romanize them.

    Return whether any label had to be romanized.
    """
    own = font_manager.get_font(font_manager.findfont(FontProperties(family=[family])))
    texts = [text for text in figure.findobj(Text) if text.get_text()]
    used = set(printable("".join(text.get_text() for text in texts), keep="\n")) - {"\n"}
    fonts = {c: _family_with(c) for c in sorted(used) if not own.get_char_index(ord(c))}
    families = [family, *dict.fromkeys(filter(None, fonts.values()))]
    spelled = str.maketrans({c: anyascii(c) for c, font in fonts.items() if not font})

    def drawable(label: str) -> str:
        return printable(masked(label), keep="\n").translate(spelled)

    for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
        # Ticks get their texts anew at each drawing, so their labels must be replaced on the axis.
        # Before the first drawing, only explicitly set ticks have a text.
        labels = [tick.label1.get_text() for tick in axis.majorTicks]
        if labels != list(map(drawable, labels)):
            labels = [label.get_text() for label in axis.get_majorticklabels()]
            axis.set_ticks(axis.get_majorticklocs(), list(map(drawable, labels)))
    for text in texts:
        text.set(text=drawable(text.get_text()), fontfamily=families)
    return bool(spelled)


@functools.cache
def embed_outlines_only() -> None:
    """Leave the fonts' text layout tables out of PDF files.

    A PDF places each glyph itself, so no viewer reads those tables, and subsetting them takes half
    of the time to write it. Matplotlib has no setting for this, but starts from fontTools'
    defaults. If fontTools renames those, figures only get slower.
    """
    from fontTools.subset import Options

    getattr(Options, "_drop_tables_default", []).extend(["GDEF", "GPOS", "GSUB", "MATH", "kern"])


@functools.cache
def _installed() -> list[str]:
    """List the installed font files, plain sans-serif faces first.

    Matplotlib's own list would miss the fonts that were installed after it.
    """
    return sorted(
        font_manager.findSystemFonts(),
        key=lambda file: ("Regular" not in file, "Sans" not in file, file),
    )


@functools.cache
def _family_with(character: str) -> str | None:
    for file in _installed():
        with suppress(OSError, RuntimeError):  # Some fonts, such as bitmap fonts, cannot be opened.
            font = _opened(file)
            if font.get_char_index(ord(character)) and "Last" not in font.family_name:
                font_manager.fontManager.addfont(file)
                return font.family_name
    return None


_opened = functools.lru_cache(256)(FT2Font)
