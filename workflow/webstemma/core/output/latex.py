"""Tables that pdfLaTeX compiles and that fit a page, whatever their cells hold."""

import functools
import itertools
import math
import re
import unicodedata
from collections.abc import Iterator

import polars as pl
from anyascii import anyascii

from webstemma.core.output.exhibits import SYNTHETIC, Exhibit
from webstemma.core.output.formatting import Column, Printed, evenly, printed
from webstemma.core.output.wording import printable, shortened

ROWS, MOST_BANDS = 60, 12
"""The most rows and bands of columns that are typeset. The CSV file has the rest."""
_WIDTH, _LINES = 100, 44
"""The characters and lines that fit one float. On an article's page that is type of about 7 pt."""
_WIDEST = 115
"""A table up to this wide is shrunk, since smaller type reads better than a table in two halves."""
_LONGEST_CELL, _LONGEST_CAPTION = 200, 700
_EM = 0.52
"""The approximate width of a character, in ems."""

_ESCAPES = {character: "\\" + character for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # After a line break, LaTeX would read [ and * as options of the break.
    "*": "{*}",
    '"': r"\texttt{\char34}",
    "`": "{`}",
}
_ESCAPES |= {"–": "--", "—": "---", "‘": "{`}", "’": "'", "“": "``", "”": "''", "…": r"\dots{}"}
_ESCAPES |= {"×": r"$\times$", "→": r"$\to$", "²": "$^2$", "\ufffd": "?"}
_TRANSLATION = str.maketrans(_ESCAPES | {"\0": "{}"})
_LATIN = "ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜÝßàáâãäåæçèéêëìíîïñòóôõöøùúûüýÿ"
_LATIN += "ĀāĂăĆćČčĎďĒēĖėĚěĞğĪīİıŁłŃńŇňŌōŐőŒœŘřŚśŞşŠšŢţŤťŪūŮůŰűŸŹźŻżŽž"
"""Letters that LaTeX's default fonts can set."""
_FOREIGN = re.compile(f"([^ -~{_LATIN}{re.escape(''.join(_ESCAPES))}]+)")

_HEAD = r"""% Needs \usepackage{booktabs,graphicx}
% Other scripts print in Latin letters. If your fonts have them, first define
% \newcommand{\romanized}[2]{#1}
\providecommand{\romanized}[2]{#2}
"""
_FLOAT = r"""\begin{table*}[tp]
\centering
\setbox4\vbox{CAPTION\smallskip}
\dimen8=\dimexpr0.95\textheight-\ht4\relax
\unvbox4
\sbox0{\footnotesize\setlength{\tabcolsep}{0.5em}%
TABULAR}
\ifdim\wd0>\linewidth\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi
\ifdim\dimexpr\ht0+\dp0>\dimen8\sbox0{\resizebox*{!}{\dimen8}{\usebox0}}\fi
\usebox0
\end{table*}
"""


@functools.lru_cache(2**14)
def escape(text: str, longest: int = _LONGEST_CELL) -> str:
    """Escape a text as one line of about `longest` printed characters at most.

    LaTeX is allowed to break the line inside long words.
    """
    text = printable(unicodedata.normalize("NFC", " ".join(text.split())))
    if not text.isascii():
        ends = itertools.accumulate(len(_romanized(letter)) or 1 for letter in text[:longest])
        longest = sum(end <= longest for end in ends)
    return " ".join(map(_breakable, shortened(text, longest).split(" ")))


@functools.lru_cache(2**14)
def _breakable(word: str) -> str:
    return r"\allowbreak{}".join(map(_escaped, _parts(word)))


def _romanized(text: str) -> str:
    return _FOREIGN.sub(lambda run: printable(anyascii(run[0])), text)


def _parts(word: str) -> list[str]:
    size = max(1, 6 * len(word) // max(1, len(_romanized(word))))
    return re.findall(f".{{1,{size}}}", word) if len(_romanized(word)) > 24 else [word]


def _escaped(text: str) -> str:
    def plain(part: str) -> str:
        return re.sub("-(?=-)", "-\0", part).translate(_TRANSLATION)

    return "".join(
        rf"\romanized{{{part}}}{{{plain(_romanized(part)) or '?'}}}" if odd % 2 else plain(part)
        for odd, part in enumerate(_FOREIGN.split(text))
    )


def _widths(band: Printed) -> list[int]:
    """Return each column's width in characters. The columns that wrap share the spare room."""
    spare = max(0, _WIDTH - band.width) // max(1, sum(column.wraps for column in band.columns))
    return [min(c.longest, c.width + spare) if c.wraps else c.width for c in band.columns]


def _box(text: str, column: Column, width: int, is_heading: bool = False) -> str:
    if not (len(text) > width and is_heading) and not (column.wraps and not is_heading):
        return escape(text)
    side = "raggedleft" if column.is_number else "raggedright"
    size = f"{_EM * (width + 1):.1f}em"
    return rf"\parbox[{'b' if is_heading else 't'}]{{{size}}}{{\{side}\strut {escape(text)}\strut}}"


def _tabulars(band: Printed) -> Iterator[str]:
    widths = _widths(band)

    def line(cells: tuple[str, ...], is_heading: bool = False) -> str:
        boxes = map(_box, cells, band.columns, widths, itertools.repeat(is_heading))
        return " & ".join(boxes) + r" \\"

    def height(row: tuple[str, ...]) -> int:
        sizes = (min(len(_romanized(text)), _LONGEST_CELL) for text in row)
        return max(math.ceil(n / max(1, w)) for n, w in zip(sizes, widths, strict=True)) or 1

    pages = evenly(list(map(line, band.rows)), list(map(height, band.rows)), _LINES)
    alignment = "".join("r" if column.is_number else "l" for column in band.columns)
    header = line(tuple(column.heading for column in band.columns), is_heading=True)
    for body in pages:
        start = (rf"\begin{{tabular}}[b]{{{alignment}}}", r"\toprule", header, r"\midrule")
        yield "\n".join([*start, *body, r"\bottomrule", r"\end{tabular}"])


def latex(exhibit: Exhibit, frame: pl.DataFrame | pl.LazyFrame, synthetic: bool) -> str:
    return typeset(exhibit, printed(exhibit, frame, ROWS), synthetic)


def typeset(exhibit: Exhibit, table: Printed, synthetic: bool) -> str:
    """Return the table as LaTeX. One too large for a page continues in floats of one number."""
    table = table.head(ROWS)
    bands = table.bands(_WIDEST)
    bands = table.bands(_WIDTH) if len(bands) > 1 else bands
    tabulars = [tabular for band in bands[:MOST_BANDS] for tabular in _tabulars(band)]
    caption = escape(f"{exhibit.title}. {exhibit.caption}", _LONGEST_CAPTION)
    shown = len(table.rows)
    notes = {
        f"Shown are {shown} of {shown + table.left_out:,} rows.": table.left_out,
        "The CSV file has more columns.": len(bands) > MOST_BANDS,
        "Other scripts are romanized.": r"\romanized{" in "".join([caption, *tabulars]),
        f"{SYNTHETIC}.": synthetic,
    }
    caption = " ".join([caption, *(note for note, holds in notes.items() if holds)])
    label = re.sub(r"[^\w -]", "-", anyascii(exhibit.name))
    first = rf"\caption{{{caption}}}" + "\n" + rf"\label{{tab:{label}}}"
    later = r"\addtocounter{table}{-1}\caption[]{Continued.}"
    before, _, after = _FLOAT.partition("TABULAR")
    return _HEAD + "".join(
        before.replace("CAPTION", later if number else first) + tabular + after
        for number, tabular in enumerate(tabulars)
    )
