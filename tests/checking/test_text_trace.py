import json
import shutil

import pytest

from tests.checking.copied import COPY, ORIGIN, RETELLING, SENTENCE
from tests.provenance.build import with_passages
from tests.support import build_corpus, page, prose, table, webstemma
from tests.temporal.archives import boxes, model
from webstemma import Archive
from webstemma.core.errors import UserError
from webstemma.temporal.schemas import INDEX


def traced(study, text):
    return Archive(study.results.parent).trace(text=text)


def test_a_sentence_leads_to_its_origin_and_to_all_who_took_it(copied):
    found = traced(copied, SENTENCE)
    assert found["origin"]["url"] == ORIGIN and not found["doubts"]
    assert [(page["url"], page["snapshots"]) for page in found["pages"]] == [
        (ORIGIN, ["2020", "2021", "2022"]),
        (COPY, ["2021", "2022"]),
    ]
    copy, documents = found["pages"][1], table(copied.results.parent, "documents")
    assert (copy["passage"]["parent_url"], copy["passage"]["category"]) == (ORIGIN, "reuse")
    text = documents.filter(url=COPY, snapshot="2021")["text"].item()
    assert text[copy["start"] : copy["end"]] == SENTENCE[:-1]
    assert [page["url"] for page in found["similar"]] == [RETELLING]
    assert "counted [-forty ships-] {+twelve boats+} before" in str(found)


@pytest.mark.parametrize(
    "typed", [f"“{SENTENCE.upper()}”", SENTENCE.replace(" ", "\n").replace("é", "e"), "forty ships"]
)
def test_case_accents_and_punctuation_do_not_count(copied, typed):
    assert [page["url"] for page in traced(copied, typed)["pages"]] == [ORIGIN, COPY]


def test_without_the_index_the_answer_is_the_same(copied, tmp_path, caplog):
    shutil.copytree(copied.results, tmp_path / "results")
    texts = (SENTENCE, SENTENCE.replace("é", "e"), "reached the cafe", "orty ships")
    indexed = [Archive(tmp_path).trace(text=text) for text in texts]
    assert indexed[0]["pages"] and "Reading every page" not in caplog.text
    shutil.rmtree(tmp_path / "results" / INDEX)
    assert [Archive(tmp_path).trace(text=text) for text in texts] == indexed
    assert "Reading every page" in caplog.text


def test_a_text_that_spans_blocks_is_found_on_every_page(tmp_path, monkeypatch):
    monkeypatch.setattr("webstemma.api.quotation.MOST_DOUBTFUL", 2)
    halves = boxes(*SENTENCE.replace("ships ", "ships |").split("|"))
    pages = {f"http://{n}.example/": page(prose(n, 2), extra=halves) for n in range(9)}
    archive = model(build_corpus(tmp_path, {"a": pages}), ["a"])
    assert {page["url"] for page in archive.trace(text=SENTENCE)["pages"]} == set(pages)
    misquoted = archive.trace(text=SENTENCE.replace("keeper", "owner"))
    assert len(misquoted["similar"]) == 2 and "unread: 7 page versions" in str(misquoted)


def test_a_sign_that_belongs_to_a_name_counts(tmp_path):
    line, names = "All of our harbour software is written in {} these days.", ("C", "C#", "c++")
    pages = {f"http://{n}.example/": page(prose(n), line.format(w)) for n, w in enumerate(names)}
    archive = model(build_corpus(tmp_path, {"a": pages}), ["a"])

    def found(text, where="pages"):
        return {row["url"][7]: row["text"] for row in archive.trace(text=text)[where]}

    assert found("c#") == {"1": "C#"}
    assert found("written in C++") == {"2": "written in c++"}
    assert set(found(line.format("C#"))) == {"1"}
    assert set(found(line.format("C#"), "similar")) == {"0", "2"}
    assert len(found("written in C")) == 3


def test_a_text_that_no_page_has_or_has_only_nearly(copied):
    assert traced(copied, prose("unseen", 2))["origin"] is None
    misquoted = traced(copied, SENTENCE.replace("keeper", "owner"))
    assert misquoted["origin"]["url"] == ORIGIN and not misquoted["pages"]
    assert "No page has exactly these words" in str(misquoted)
    with pytest.raises(UserError, match="no letter or digit"):
        traced(copied, "?!")


def test_an_origin_that_the_crawls_do_not_settle_is_in_doubt(tmp_path):
    first = {f"http://{site}.example/": page(prose(site), SENTENCE) for site in "ab"}
    late = {"http://late.example/": page(prose(1), SENTENCE)}
    found = traced(with_passages(tmp_path, {"a": first, "b": first | late}), SENTENCE)
    tied, unseen = found["doubts"]
    assert "1 other page had it in a too" in tied and "late.example" in unseen
    assert str(found).startswith("Origin, in doubt")


def test_the_command_gives_the_same_as_json_and_wants_a_url_or_a_text(copied):
    folder = copied.results.parent
    done = webstemma("trace", folder, "--text", SENTENCE, "--format", "json")
    assert json.loads(done.stdout) == traced(copied, SENTENCE)
    with pytest.raises(UserError, match="either"):
        Archive(folder).trace(ORIGIN, text=SENTENCE)
