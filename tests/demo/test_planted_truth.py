import polars as pl
import pytest

from tests.genealogy.run import run_genealogy
from tests.support import table
from webstemma.corpus.schemas import CATEGORIES
from webstemma.demo.render import render
from webstemma.demo.side_pages import side_pages
from webstemma.demo.truth import planted_components, planted_relations
from webstemma.demo.web import grow_web


def check(folder, relations, components):
    found = table(folder, "relations").join(relations, on=["old", "new"], how="semi")
    assert sorted(found.select(relations.columns).rows()) == sorted(relations.rows())
    placed = table(folder, "components").filter(pl.col("component") != "none")
    assert sorted(placed.select(components.columns).rows()) == sorted(components.rows())


def planted(demo, name):
    truth = pl.read_csv(demo / f"results/demo/planted_{name}.csv")
    return truth.with_columns(pl.col("^(old|new|snapshot)$").cast(pl.String))


def test_the_demo_study_finds_the_planted_passages_of_every_category(demo):
    truth, passages = planted(demo, "passages"), table(demo, "passages")
    pair = ["old", "new", "parent_url", "child_url", "category"]
    assert set(truth["category"]) == set(CATEGORIES) - {"unclear"}
    assert set(passages[pair].rows()) == set(truth[pair].rows())
    assert not passages.filter(category="reuse")["child_is_new"].all()

    # A passage may take in a similar title, and a sentence that was made from the same pattern.
    taken = table(demo, "provenance").unpivot(CATEGORIES, index=["snapshot", "url"])
    counts = taken.join(
        truth.group_by(snapshot="new", url="child_url", variable="category").agg(pl.sum("words")),
        on=["snapshot", "url", "variable"],
        how="left",
    )
    assert (counts["value"] - counts["words"].fill_null(0)).is_between(-12, 16).all()


def test_the_demo_study_finds_the_planted_relations(demo):
    relations, components = planted(demo, "relations"), planted(demo, "components")
    assert set(relations["kind"]) == {"moved", "copy", "partial"}
    assert relations["mirror"].any()
    assert set(components["component"]) == {"OrP", "OlP", "CnP", "StC", "child"}
    check(demo, relations, components)


@pytest.mark.parametrize("method", ["paper", "robust"])
def test_either_method_finds_what_was_planted(tmp_path, method):
    web = grow_web()
    pages = {s.name: dict(render(s, sides)) for s, sides in zip(web, side_pages(web), strict=True)}
    run_genealogy(tmp_path, pages, method=method)
    check(tmp_path, planted_relations(web), planted_components(web))
