"""The server's guards, its answers and the one file that it writes, through Flask's test client."""

import shutil

import polars as pl
import pytest

from tests.report import edited
from tests.support import table
from webstemma.core.output.tables import read_table
from webstemma.core.settings import Bootstrap
from webstemma.core.storage.store import Study
from webstemma.corpus.settings import Categories
from webstemma.provenance.families.passages import write_passages
from webstemma.provenance.schemas import TAKEN
from webstemma.provenance.tables import write_tables
from webstemma.server.app import create_app
from webstemma.server.explorer import MOST_TERM_WORDS, ServedStudy
from webstemma.server.label_sheet import LabelSheet

TOKEN = "a-token"


@pytest.fixture(scope="module")
def served(edited_folder):
    return ServedStudy(edited_folder)


def client_of(served, sheet):
    client = create_app(served, LabelSheet(served.study, sheet), TOKEN).test_client()
    client.environ_base["HTTP_AUTHORIZATION"] = f"token {TOKEN}"
    return client


@pytest.fixture
def client(served, tmp_path):
    return client_of(served, tmp_path / "sheet.csv")


def files_in(folder):
    return {file: file.stat().st_mtime_ns for file in folder.rglob("*")}


def test_it_answers_only_its_own_page_with_the_token_at_any_local_port(client, tmp_path):
    def status(path="/api/overview", **headers):
        return client.get(path, headers=headers).status_code

    assert status(Host="localhost:9000", Origin="http://localhost:9000") == 200
    assert status(f"/?token={TOKEN}", Host="127.0.0.1:8765", Authorization="") == 200
    for path in ("/", "/?token=wrong", "/?token=é", "/api/page?url=a.example"):
        assert status(path, Authorization="") == 403
    for host in ("other.example", "localhost.other.example", "127.0.0.1.other.example:8765"):
        assert status(Host=host) == 400
    for origin in ("http://other.example", "http://localhost:9001", "null"):
        headers = {"Host": "localhost:9000", "Origin": origin}
        assert client.post("/api/sample", json={"size": 1}, headers=headers).status_code == 403
    assert not [*tmp_path.iterdir()] and "Set-Cookie" not in client.get("/").headers


def test_every_page_adds_up_to_its_row_of_the_provenance_table(served, edited_folder):
    counts = table(edited_folder, "provenance").sort("snapshot")
    for url, own in counts.rows_by_key("url", named=True).items():
        page = served.page(url)
        assert [one["snapshot"] for one in page["captures"]] == [row["snapshot"] for row in own]
        for capture, row in zip(page["captures"], own, strict=True):
            words = dict.fromkeys(["original", "reuse"], 0.0)
            for origin, _, count, _ in page["versions"][capture["version"]]:
                if origin != "removed":
                    words[origin if origin in words else page["taken"][origin]["category"]] += count
            assert abs(sum(words.values()) - row["words"]) <= 1
            assert row["kept"] or abs(words["reuse"] - row["reuse"]) <= 1


def test_a_search_that_cannot_read_all_captures_says_so_and_still_finds_the_first(
    served, monkeypatch
):
    monkeypatch.setattr("webstemma.server.search.MOST_READ", 1)
    found = served.results({"phrase": [edited.LATE.lower()]})
    assert found["holders"]["rows"][0]["snapshot"] == "2021"
    assert "later ones may have the words" in found["notes"][0] and found["unfiltered"] > 0
    assert "known only that their pages" in served.results({"term": ["keeper"]})["notes"][0]


@pytest.mark.parametrize("length", [MOST_TERM_WORDS, 400])
def test_a_chinese_paragraph_that_no_page_has_finds_nothing(served, length):
    text = "发国" * (length // 2)
    found = served.results({"q": [text], "phrase": [text], "term": [text]})
    assert found["holders"]["count"] == found["unfiltered"] == 0


def test_terms_without_a_word_do_not_count(served):
    found = served.results({"term": [*"!" * 10, "lone"]})
    assert found == served.results({"term": ["lone"]}) and found["holders"]["count"]


def test_a_mistyped_address_names_no_passage(client, edited_folder):
    passages = pl.read_parquet(edited_folder / "results/data/passages/*/*.parquet")
    name = passages["new", "child_start", "child_url"].row(0, named=True)
    assert client.get("/api/passage", query_string=name).json["texts"]
    answer = client.get("/api/passage", query_string=name | {"child_start": 10**45})
    assert (answer.status_code, answer.json) == (200, None)


def test_no_answer_has_a_secret_and_nothing_in_the_study_is_written(client, edited_folder):
    before = files_in(edited_folder)
    for path, query in [
        ("page", {"url": edited.LONE}),
        ("results", {"phrase": edited.ONLY_HERE, "address": edited.LONE}),
        ("results", {"term": "lone", "page": "²"}),
        ("query", {"text": "search lone | text"}),
        ("query.csv", {"text": "pages"}),
    ]:
        answer = client.get(f"/api/{path}", query_string=query)
        assert "access_token=***" in answer.text and edited.SECRET not in answer.text
    client.post("/api/sample", json={"size": 2})
    assert (
        client.get("/api/estimates").status_code == client.get("/api/download").status_code == 200
    )
    assert files_in(edited_folder) == before


@pytest.mark.parametrize(
    "stage",
    [
        "select (select * from read_csv('{}'))",
        "where url in (select * from read_csv('{}'))",
        "select read_csv('{}')",
        "write_csv '{}'",
    ],
)
def test_a_query_cannot_name_a_file(client, tmp_path, stage):
    (file := tmp_path / "own.csv").write_text("column\nprivate\n")
    answer = client.get("/api/query", query_string={"text": f"pages | {stage.format(file)}"})
    assert (answer.status_code, answer.mimetype) == (400, "text/plain")
    assert "private" not in answer.text and file.read_text() == "column\nprivate\n"


def test_the_estimate_is_the_one_that_a_run_with_the_sheet_gives(client, edited_folder, tmp_path):
    rows = client.post("/api/sample", json={"size": 2}).json["rows"]
    for row, label in zip(rows, ("reuse", "boilerplate"), strict=True):
        assert client.post("/api/label", json={"id": row["id"], "label": label}).status_code == 200
    shown = client.get("/api/estimates").json

    study = Study(shutil.copytree(edited_folder / "results", tmp_path / "results"))
    write_passages(study, list(edited.SNAPSHOTS), Categories(), (str(tmp_path / "sheet.csv"),))
    write_tables(study, list(edited.SNAPSHOTS), Bootstrap(), False)
    run = read_table(study.results, "origin_shares").filter(period=shown["period"], share=TAKEN)
    for name in ("percent", "low", "high"):
        assert shown["shares"][0][name] == pytest.approx(run[name].item())
    assert run["low"].item() < run["high"].item()


def test_a_sheet_from_a_spreadsheet_keeps_its_labels_and_columns(client, tmp_path):
    client.post("/api/sample", json={"size": 3})
    rows = pl.read_csv(file := tmp_path / "sheet.csv", infer_schema=False)
    rows = rows.with_columns(pl.all().replace("", None))
    saved = rows.with_columns(label=pl.Series(["Site copy", None, None]), mine=pl.lit("-1; é"))
    saved.rename({"label": "Label"}).write_csv(file, separator=";")
    client.post("/api/label", json={"id": rows["id"][1], "label": "moved"})
    wanted = saved.with_columns(label=pl.Series(["Site copy", "moved", None]))
    assert pl.read_csv(file, infer_schema=False).select(wanted.columns).equals(wanted)

    for path, body in [
        ("sample", {"size": 3}),
        ("label", {"id": rows["id"][0], "label": "=1+1"}),
        ("label", {"id": "p0", "label": "reuse"}),
        ("label", []),
    ]:
        assert client.post(f"/api/{path}", json=body).status_code == 400
    assert pl.read_csv(file, infer_schema=False).select(wanted.columns).equals(wanted)


def test_a_sheet_that_cannot_be_written_names_the_way_out(served, tmp_path):
    (tmp_path / "labels").touch()
    answer = client_of(served, tmp_path / "labels/sheet.csv").post("/api/sample", json={"size": 1})
    assert answer.status_code == 400 and "--labels FILE" in answer.text
