"""Figures stay legible for any number of snapshots, and in any script."""

import itertools

import polars as pl
import pypdfium2
import pytest
from matplotlib.text import Text

from tests.support import need
from webstemma.core.output import fonts
from webstemma.core.output.figures import Canvas, spread
from webstemma.core.output.tables import write_exact
from webstemma.core.settings import FigureStyle
from webstemma.core.storage.store import Study
from webstemma.genealogy import figures as genealogy
from webstemma.genealogy.schemas import SCOPES, TREE_COMPONENTS
from webstemma.graph import figures as graph
from webstemma.graph.schemas import REGIONS
from webstemma.search import figures as search

STYLE = FigureStyle(formats="png", dpi=50)
pytestmark = pytest.mark.filterwarnings("error::UserWarning")  # a missing glyph, or no layout


@pytest.fixture
def saved(monkeypatch):
    figures, save = {}, Canvas.save

    def keep(canvas, name, figure, note=""):
        save(canvas, name, figure, note)
        figures[name] = figure

    monkeypatch.setattr(Canvas, "save", keep)
    return figures


def said(figure):
    return " ".join(" ".join(text.get_text() for text in figure.findobj(Text)).split())


def write_tables(results, names):
    """Of a study in which nothing was copied between sites."""

    def write(name, columns, rows, **values):
        frame = pl.DataFrame(list(rows), columns.split(), orient="row")
        write_exact(results, name, frame.with_columns(source=pl.lit("this study"), **values))

    within = pl.when(pl.col("scope") == "intra").then(2.0)
    pairs = ((scope, *pair) for scope in SCOPES for pair in itertools.pairwise(names))
    shares = ("percent_parents", "percent_children", "percent_child_documents")
    write("relation_shares", "scope old new", pairs, **dict.fromkeys(shares, within.otherwise(0)))
    pairs = itertools.combinations(names, 2)
    write("coexistence", "old new", pairs, percent_of_old=80.0, percent_of_new=60.0)
    levels = itertools.product(("page", "site"), names)
    write("bowtie_regions", "level snapshot", levels, giant_core=True, **dict.fromkeys(REGIONS, 9))
    write("power_laws", "distribution snapshot values verdict exponent xmin tail", [["a"] * 7])
    kinds = itertools.product(SCOPES, TREE_COMPONENTS, names[1:-1])
    write(
        "components_in_graph",
        "scope component snapshot",
        kinds,
        pagerank=within,
        percent_connected=within,
    )
    compared = itertools.product(names[:-1], ["pagerank"], SCOPES, ["non-parents"])
    write(
        "parent_comparisons",
        "snapshot measure scope baseline",
        compared,
        ratio=within,
        low=1.5,
        high=3.0,
    )


@pytest.mark.parametrize("count", [2, 100])
def test_figures_fit_a_page_and_say_why_a_panel_is_empty(tmp_path, saved, monkeypatch, count):
    names, study = [f"crawl of {1900 + number}-01" for number in range(count)], Study(tmp_path)
    write_tables(tmp_path, names)
    degrees = [("in-degree", pl.Series([1, 1, 2, 5]).to_numpy())]
    monkeypatch.setattr(graph.statistics, "distributions", lambda *_: degrees)
    genealogy.draw_figures(study, names, STYLE, synthetic=False)
    graph.draw_figures(study, names, STYLE, synthetic=False)
    search.draw_figures(study, [], STYLE, synthetic=False)
    assert len(saved) == 7
    for name, figure in saved.items():
        assert figure.get_figheight() < 9, name
        for legend in figure.legends:
            box = legend.get_window_extent()
            assert figure.bbox.padded(1).fully_contains(*box.min), name
            assert not any(box.overlaps(axes.bbox) for axes in figure.axes), name
    for name in ("figure5_relations", "parent_ratios"):
        assert "Nothing was copied between sites." in said(saved[name])
    assert ("6 of 100 snapshots are drawn" in said(saved["bowtie"])) == (count == 100)


def test_a_spread_has_both_ends_and_no_repeats():
    for count, most in itertools.product(range(1, 40), (2, 6, 15)):
        chosen = spread(range(count), most)
        assert (chosen[0], chosen[-1], len(set(chosen))) == (0, count - 1, min(count, most))


@pytest.mark.parametrize("has_font", [True, False])
def test_labels_in_other_scripts_are_drawn(tmp_path, saved, monkeypatch, has_font):
    if has_font:
        need(fonts._family_with("北"), "no installed font has Chinese")
    else:
        monkeypatch.setattr(fonts, "_family_with", lambda _: None)
    canvas = Canvas(Study(tmp_path), FigureStyle(dpi=50), synthetic=False)
    axes = (figure := canvas.figure()).subplots()
    axes.bar([0, 1], [1, 2], label="Москва\x9b")
    axes.set_xticks([0, 1], ["北京", "b"])
    axes.legend(title="上海")
    canvas.save("cities", figure)
    wanted = ["北京", "上海"] if has_font else ["BeiJing", "ShangHai", "romanized"]
    assert all(word in said(figure) for word in ["Москва", *wanted])


def test_a_pdf_keeps_its_text(tmp_path):
    canvas = Canvas(Study(tmp_path), FigureStyle(), synthetic=False)
    (figure := canvas.figure()).subplots().set_title("AVATAR Москва")
    canvas.save("a", figure)
    with pypdfium2.PdfDocument(tmp_path / "figures/a.pdf") as document:
        assert "AVATAR Москва" in document[0].get_textpage().get_text_range()
