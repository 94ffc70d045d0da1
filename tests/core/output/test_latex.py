"""Every table compiles with pdfLaTeX, and stays on its page."""

import re
import shutil
import subprocess
import sys

import polars as pl

from tests.support import need, prose
from webstemma.core.output.exhibits import Exhibit
from webstemma.core.output.latex import escape, latex

SCRIPTS = ["Привет", "中文" * 200, "مرحبا", "हिन्दी", "😀", "Ąžuolas þó", "e\u0301", "\u0301"]
CONTROLS = ["\0\x1b[2J\x7f\x9b", "a\n\nb\r\f", "\u202eevil", "\u200b", chr(sys.maxunicode)]
MARKUP = ["\\input{x} ^^5c % # $ & _ ~ }{", "[1ex]", "*", '!` ?` -- "', "W" * 900, prose(1, 9), ""]


def awkward_tables():
    texts = SCRIPTS + CONTROLS + MARKUP
    letters = ["".join(map(chr, range(start, start + 32))) for start in range(0, 0x280, 32)]
    yield "texts", pl.DataFrame({"site": texts, "\\中\n": texts[::-1], "n": range(len(texts))})
    yield "letters", pl.DataFrame({"letters": letters})
    yield "long", pl.DataFrame({"text": [prose(n, 4) for n in range(70)]})
    yield "wide", pl.DataFrame({f"column_{n}": [10**12] for n in range(300)})
    yield "empty", pl.DataFrame(schema={"site": pl.String})


def test_all_tables_compile_and_fit_an_articles_page(demo, sites, tmp_path):
    need(pdflatex := shutil.which("pdflatex"), "pdflatex is not on PATH")
    files = [*demo.glob("results/**/*.tex"), *sites.glob("results/**/*.tex")]
    tables = [file.read_text() for file in files]
    for name, frame in awkward_tables():
        exhibit = Exhibit(f"{name} 表", "", "tables", "Заголовок", " ".join(SCRIPTS + MARKUP))
        tables.append(latex(exhibit, frame, synthetic=True))
    body = "\\clearpage\n".join(tables)
    (tmp_path / "all.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
        f"\n{body}\n\\end{{document}}\n"
    )
    command = [pdflatex, "-draftmode", "-interaction=batchmode", "-halt-on-error", "all.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
    log = (tmp_path / "all.log").read_text(errors="replace")
    assert done.returncode == 0, log[-1500:]
    assert len(files) > 300
    assert re.findall("(?:Overfull|Float too large|Missing character).*", log) == []


def test_the_references_compile_with_bibtex(demo, tmp_path):
    need(bibtex := shutil.which("bibtex"), "bibtex is not on PATH")
    shutil.copy(demo / "results/report/references.bib", tmp_path)
    (tmp_path / "a.aux").write_text("\\citation{*}\n\\bibstyle{abbrv}\n\\bibdata{references}\n")
    done = subprocess.run([bibtex, "a"], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "Warning" not in done.stdout
    assert "Pereira" in (tmp_path / "a.bbl").read_text(encoding="utf-8")  # no letter was split


def test_other_scripts_are_kept_beside_their_romanization():
    assert escape("Café Москва") == r"Café \romanized{Москва}{Moskva}"


def test_a_wide_table_loses_no_column_and_repeats_its_keys():
    frame = pl.DataFrame({"site": ["a.example"]} | {f"m{n}": [10**6 + n] for n in range(30)})
    text = latex(Exhibit("t", "", "tables", "T", "C"), frame, synthetic=False)
    assert all(text.count(f"{10**6 + n:,}") == 1 for n in range(30))
    assert text.count("a.example") == text.count(r"\begin{tabular}") > 1
