"""Translations in a study and between two texts."""

import shutil

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import webstemma
from tests.provenance.build import with_passages
from tests.provenance.translations.languages import paragraph, written
from tests.support import page
from webstemma.core.output.findings import Finding, Method, Results
from webstemma.core.settings import FigureStyle
from webstemma.corpus.schemas import DOCUMENTS
from webstemma.provenance.categories.sibling_translations import without_sibling_directions
from webstemma.provenance.comparison import Document, compare
from webstemma.provenance.document_similarity.comparing import write_comparisons
from webstemma.provenance.document_similarity.pairs import write_pairs
from webstemma.provenance.results.languages import main_languages
from webstemma.provenance.schemas import DOCUMENT_PAIRS, PASSAGES, PROVENANCE
from webstemma.provenance.settings import PassageSettings, SimilaritySettings
from webstemma.provenance.translations.findings import contribute
from webstemma.provenance.translations.flows import language_flows, write_flows
from webstemma.provenance.translations.schemas import SENTENCES
from webstemma.server.label_sheet import LabelSheet

SOURCE, OWN = "https://source.example/story", "https://source.example/tarina"
PARTIAL, COPY = "https://blog.example/post", "https://copier.example/post"
SAME_WORDS, CREDITING, CREDITED = (f"https://{n}.example/story" for n in ("topic", "aa", "zz"))


OLD = {SOURCE: written("eu", 1, 2, 3), "https://blog.example/": written("el", 10)}
SNAPSHOTS = {
    "old": OLD,
    "new": OLD
    | {
        OWN: written("ka", 1),
        PARTIAL: written("el", 11, 2, 12),
        COPY: written("el", 2),
        SAME_WORDS: written("el", 3, shuffled=True),
        CREDITING: written("el", 20, extra=f'<p>Translated from <a href="{CREDITED}">this</a>.'),
        CREDITED: written("ka", 20),
    },
}


@pytest.fixture(scope="module")
def study(tmp_path_factory, model):
    return with_passages(tmp_path_factory.mktemp("study"), SNAPSHOTS, model=model)


def passages_of(study):
    return study.scan(PASSAGES).sort("child_url", "child_start").collect()


def test_each_translation_has_its_source_languages_and_exact_edges(study):
    texts = dict(study.scan(DOCUMENTS).select("url", "text").collect().rows())
    found = {
        row["child_url"]: (
            row["parent_url"],
            *(row[f"{side}_language"] for side in ("parent", "child")),
            *(
                texts[row[f"{side}_url"]][row[f"{side}_start"] : row[f"{side}_end"]]
                for side in ("parent", "child")
            ),
        )
        for row in passages_of(study).filter(kind="translation").to_dicts()
    }
    assert found == {
        OWN: (SOURCE, "eu", "ka", paragraph(1, "eu"), paragraph(1, "ka")),
        PARTIAL: (SOURCE, "eu", "el", paragraph(2, "eu"), paragraph(2, "el")),
        CREDITING: (CREDITED, "ka", "el", paragraph(20, "ka"), paragraph(20, "el")),
    }


def test_translations_get_a_meaning_and_count_like_other_passages(study):
    rows = {row["child_url"]: row for row in passages_of(study).to_dicts()}
    assert (rows[OWN]["category"], rows[OWN]["reason"]) == ("version", "own_translation")
    assert (rows[PARTIAL]["category"], rows[PARTIAL]["direction"]) == ("reuse", "dated")
    assert rows[CREDITING]["direction"] == "credited"
    assert (rows[COPY]["kind"], rows[COPY]["child_language"]) == ("verbatim", None)
    assert rows[COPY]["family"] == rows[PARTIAL]["family"]
    counts = study.scan(PROVENANCE, "new").filter(url=PARTIAL).collect()
    assert counts["reuse"].item() == len(paragraph(2, "el").split())
    write_comparisons(study, list(SNAPSHOTS), [], SimilaritySettings())
    write_pairs(study, SimilaritySettings(), translations=True)
    pair = study.scan(DOCUMENT_PAIRS).filter(child_url=OWN).collect()
    assert pair["parent_url", "child_share"].rows() == [(SOURCE, 1.0)]


def test_kept_and_claimed_text_is_not_embedded_again(study):
    new = [(1, "ka"), (11, "el"), (2, "el"), (12, "el"), (3, "el"), (20, "el"), (20, "ka")]
    words = sum(len(paragraph(*own).split()) for own in new) + len(["Translated", "from", "this"])
    assert study.scan(SENTENCES, "new").collect()["words"].sum() == words


def test_shards_and_memory_change_nothing(study, model, tmp_path):
    cut = with_passages(tmp_path, SNAPSHOTS, memory=10**5, model=model, shards=3)
    assert_frame_equal(passages_of(cut), passages_of(study))


def test_a_study_in_one_language_or_without_text_has_no_translation(model, tmp_path):
    snapshots = {"a": {SOURCE: page("Hello")}, "b": {SOURCE: written("eu", 1)}}
    assert passages_of(with_passages(tmp_path, snapshots, model=model)).is_empty()


def document(site, date, seed, language):
    text = paragraph(seed, language)
    return {"url": f"http://{site}.example/", "date": date, "language": language, "text": text}


def arrows(study):
    sites = pl.col("parent_site", "child_site").str.strip_suffix(".example")
    return passages_of(study).select("old", sites, "direction").rows()


def test_a_reference_is_a_source_unless_it_was_published_later(model, tmp_path):
    own = [
        document("a", "1850", 1, "el"),
        document("b", "1850", 2, "el"),
        document("c", "1850", 3, "el"),
    ]
    own.append(document("d", "1870", 4, "el"))
    outside = [
        document("m", None, 1, "eu"),
        document("n", "1840", 2, "ka"),
        document("o", "1860", 3, "eu"),
    ]
    study = with_passages(tmp_path, {"all": own}, model=model, references={"outside": outside})
    assert arrows(study) == [("outside", "m", "a", "declared"), ("outside", "n", "b", "dated")]


def test_dates_of_tables_overrule_the_order_of_their_snapshots(model, tmp_path):
    first = [document("a", "1850", 1, "el"), document("b", "1850", 2, "el")]
    second = [document("y", "1840", 1, "eu"), document("z", "1870", 2, "eu")]
    study = with_passages(tmp_path, {"first": first, "second": second}, model=model)
    assert arrows(study) == [("second", "y", "a", "dated"), ("first", "b", "z", "dated")]


def test_the_label_sheet_shows_a_translation_by_its_sentences(study, tmp_path):
    (sheet := LabelSheet(study, tmp_path / "sheet.csv")).draw(4)
    (row,) = (row for row in sheet.rows() if row["child_url"] == OWN)
    sentences = (paragraph(1, language).split(". ") for language in ("eu", "ka"))
    shown = [(run.parent.strip(". "), run.child.strip(". ")) for run in row["runs"]]
    assert shown == [(a.strip("."), b.strip(".")) for a, b in zip(*sentences, strict=True)]


def test_the_report_has_the_flows_and_names_the_model(study, model):
    write_flows(study, FigureStyle(formats=("png",), dpi=50), False)
    shutil.copytree(model, study.results / "model")
    results = Results(study, list(SNAPSHOTS), {"translations": {"model": "any"}}, False)
    told = {type(one): one for one in contribute(results)}
    assert set(results.table("language_flows")[:, :3].rows()) == {
        ("eu", "el", "dated"),
        ("eu", "ka", "dated"),
        ("ka", "el", "credited"),
    }
    words = sum(len(paragraph(seed, "eu").split()) for seed in (1, 2, 20))
    assert f"({words} words)" in told[Finding].sentence
    assert "tiny" in told[Method].text and "f00d" in told[Method].text


def test_a_date_shows_no_flow_from_a_text_that_may_be_a_translation():
    columns = ["old", "new", "parent_url", "child_url", "direction", "credit"]
    rows = [
        ("1", "1", "fr/a", "de/a", "unknown", "none"),
        ("1", "1", "fr/b", "de/b", "unknown", "none"),
        ("1", "2", "de/a", "it/a", "dated", "none"),
        ("1", "2", "fr/a", "es/a", "dated", "none"),
        ("1", "2", "fr/c", "es/c", "dated", "none"),  # Most of the French pages are in doubt.
        ("1", "2", "fr/a", "pt/a", "dated", "parent"),
        ("1", "2", "sv/d", "da/d", "dated", "none"),
        ("2", "3", "da/d", "no/d", "dated", "none"),
    ]
    passages = pl.LazyFrame(rows, columns, orient="row").with_columns(
        **{
            f"{side}_{name}": pl.col(f"{side}_url").str.head(2)
            for side in ("parent", "child")
            for name in ("language", "site")
        },
        counted_words=50,
        kind=pl.lit("translation"),
        same_owner=False,
    )
    flows = language_flows(without_sibling_directions(passages)).collect()
    assert flows.remove(direction="unknown")[:, :3].rows() == [
        ("fr", "pt", "credited"),
        ("sv", "da", "dated"),
    ]
    assert flows["words"].sum() == 50 * len(rows)


def test_two_translations_that_credit_an_outside_original_are_no_flow(model, tmp_path):
    credit = '<p>Translated from <a href="https://original.example/story">the original</a>.'
    old = {SOURCE: written("eu", 1, extra=credit), "https://blog.example/": written("el", 10)}
    snapshots = {"old": old, "new": old | {PARTIAL: written("el", 1)}}
    found = passages_of(with_passages(tmp_path, snapshots, model=model))
    assert found["kind", "direction"].rows() == [("translation", "unknown")]


def test_the_languages_of_a_study_that_did_not_look():
    declared = ["en-GB"] * 150 + ["de"] * 20 + ["eu", None, None, "en", "en"]
    pages = pl.LazyFrame({"language": declared, "site": ["a"] * 171 + ["b"] * 4, "snapshot": "1"})
    sites = pl.LazyFrame({"language": ["en", "fr"], "site": ["a", "b"], "snapshot": "1"})
    assert main_languages(pages, sites) == ["en", "de", "fr"]


def test_two_texts_are_shown_sentence_beside_sentence(model):
    parent = "\n\n".join(paragraph(seed, "el") for seed in (1, 2, 3))
    child = "\n\n".join(paragraph(seed, "ka") for seed in (4, 2))
    assert webstemma.align(parent, child).is_empty()
    ((a, b, c, d, _, *rest),) = webstemma.align(parent, child, translations=str(model)).rows()
    assert (parent[a:b], child[c:d]) == (paragraph(2, "el"), paragraph(2, "ka"))
    assert rest == ["translation", "el", "ka"]
    shown = compare(Document("a", parent), Document("b", child), PassageSettings(), str(model))
    ours, theirs = (paragraph(2, language).split(". ")[1] for language in ("el", "ka"))
    assert f"   A: {ours}.\n   B: {theirs}." in "\n".join(shown.lines(500))
    assert f'<td dir="auto">{ours}.</td><td dir="auto">{theirs}.</td>' in shown.html()


@pytest.mark.parametrize("text", ["", "Hi.", "… " * 50, paragraph(9, "ka")])
def test_texts_without_a_translation_give_no_rows(model, text):
    for pair in ((text, paragraph(1, "el")), (text, "")):
        assert webstemma.align(*pair, translations=str(model)).is_empty()
