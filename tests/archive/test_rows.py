import gzip
import json
from datetime import UTC, datetime

import polars as pl
import pytest
import zstandard

from tests.archive.forge import column, ingest, read, save
from webstemma.archive.sources import Span
from webstemma.core.errors import UserError
from webstemma.core.storage.store import Study
from webstemma.corpus.intake.captures import write_captures
from webstemma.corpus.intake.parse import parse_batch
from webstemma.corpus.intake.pile import find_periods
from webstemma.corpus.schemas import DOCUMENTS, LEDGER, LINKS
from webstemma.corpus.settings import Filters, Pile

THEN = datetime(2019, 3, 4, tzinfo=UTC)
TEXT = 'She said "1 < 2", é.\n\nWARC/1.0\r\nWARC-Type: response\tis\ta record.'
TABLE = pl.DataFrame(
    [
        ("http://a.test/", TEXT, None, THEN, "First"),
        ("b.test/x", None, '<meta charset="koi8-r"><a href="y">café</a>', THEN, "Second"),
        ("http://c.test/", None, None, THEN, None),
        (None, "No URL.", None, THEN, None),
    ],
    ["URL", "Text", "HTML", "Date", "title"],
    orient="row",
)


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("t.csv", TABLE.write_csv),
        ("t.tsv", lambda file: TABLE.write_csv(file, separator="\t")),
        (
            "t.csv.gz",
            lambda file: file.write_bytes(gzip.compress(TABLE.write_csv().encode("utf-16"))),
        ),
        (
            "t.jsonl.zst",
            lambda file: file.write_bytes(zstandard.compress(TABLE.write_ndjson().encode())),
        ),
        ("t.jsonl", TABLE.write_ndjson),
        ("t.parquet", TABLE.cast({"HTML": pl.Binary}).write_parquet),
        ("part-00000", TABLE.write_ndjson),
    ],
)
def test_every_form_of_table_gives_the_same_documents(tmp_path, name, write):
    write(tmp_path / name)
    study = ingest(tmp_path, {"s": [tmp_path / name]}, batch_bytes=20_000)
    documents = study.scan(DOCUMENTS, "s").select("url", "title", "text", "captured_at")
    assert documents.sort("url").collect().rows() == [
        ("http://a.test/", "First", " ".join(TEXT.split()), THEN),
        ("http://b.test/x", "Second", "café", THEN),
    ]
    assert column(study, "target", "s", LINKS) == {"http://b.test/x": "http://b.test/y"}
    ledger = study.scan(LEDGER, "s").select("outcome", "records").collect()
    assert ledger.rows() == [("document", 2), ("empty_row", 2)]


@pytest.mark.parametrize(
    "text",
    [
        "crawl_date,last_modified_date,domain,url,mime_type_web_server,mime_type_tika,language,"
        "content\n"
        '20190304000000,20010101,a.test,http://a.test/,text/html,text/html,en,"Owls, ""now"""',
        "crawl_date,url,filename,extension,mime_type_web_server,mime_type_tika,md5,sha1,content\n"
        '20190304,http://a.test/,,html,text/html,text/html,0,0,"<html><b>Owls</b>, ""now"""',
        '20190304,a.test,http://a.test/,text/html,text/html,en,"Owls, ""now"""',
        '20190304000000,http://a.test/,text/html,text/html,,"Owls, ""now"""',
    ],
)
def test_the_exports_of_arch_and_archives_unleashed(tmp_path, text):
    study = ingest(tmp_path, {"s": [save(tmp_path, text.encode(), name="part.csv")]})
    assert study.scan(DOCUMENTS, "s").select("url", "captured_at", "text").collect().rows() == [
        ("http://a.test/", THEN, 'Owls, "now"')
    ]


def lines(*records):
    return "\n".join(map(json.dumps, records)).encode()


def test_each_series_of_passim_is_a_site(tmp_path):
    series = ["times", "times", "The Times", "the-times", "新聞"]
    rows = (
        {"id": f"d/{n}", "series": s, "text": "x", "date": "1860-05-01"}
        for n, s in enumerate(series)
    )
    study = ingest(tmp_path, {"s": [save(tmp_path, lines(*rows), name="in.json")]})
    documents = study.scan(DOCUMENTS, "s").collect()
    assert (len(documents), documents["site"].n_unique()) == (5, 4)
    assert documents.filter(url="http://times.invalid/d%2F0")["captured_at"][0].year == 1860


@pytest.mark.parametrize(
    "date",
    [
        *("2019-03-04", "20190304", 20190304000000, "2019-03-04T01:00:00+01:00", "4 March 2019"),
        *(1551657600, 1551657600000, "Mon, 04 Mar 2019 00:00:00 GMT"),
    ],
)
def test_dates_in_any_spelling(tmp_path, date):
    [record] = read(tmp_path, lines({"url": "a.test", "text": "x", "date": date}))
    assert record.captured_at == THEN


def test_a_date_with_two_readings_names_its_line(tmp_path):
    with pytest.raises(UserError, match="file: line 2: '03/04/2019' can be read in two ways"):
        read(tmp_path, b"url,text,date\na.test,x,03/04/2019\n")


def test_a_pile_finds_the_last_row_and_guesses_no_date(tmp_path, monkeypatch):
    monkeypatch.setattr("webstemma.corpus.intake.pile.SAMPLED_RECORDS", 2)
    dates = [*["2019"] * 9, None, "2021"]
    rows = ({"url": f"a.test/{n}", "text": "x", "date": date} for n, date in enumerate(dates))
    pile = Pile(files=[file := save(tmp_path, lines(*rows))], by="year")
    names = find_periods(pile, Filters())
    assert names == ["2019", "2021"]
    parse_batch(study := Study(tmp_path / "results"), "all", [Span(file)])
    write_captures(study, "2019", ["all"], period=pile.period("2019", names))
    ledger = study.scan(LEDGER, "2019").select("outcome", "records").collect()
    assert ledger.rows() == [("document", 9), ("undated", 1)]


def test_pages_in_parquet_may_be_bytes_of_any_charset(tmp_path):
    said = "Le café du matin est très bon, dit-elle à son père."
    bodies = [said.encode("cp1252"), said.encode()]
    pl.DataFrame({"url": ["a.test/1", "a.test/2"], "html": bodies}).write_parquet(tmp_path / "t")
    assert [record.body for record in read(tmp_path, (tmp_path / "t").read_bytes())] == [
        said.encode()
    ] * 2


def test_spark_escapes_quotes_with_a_backslash(tmp_path):
    [record] = read(tmp_path, b'url,text\nhttp://a.test/,"Say \\"yes, do\\"."\n')
    assert record.body == b'<p>Say "yes, do".'


def test_a_first_record_may_lack_its_text_but_a_crawlers_list_of_pages_is_no_table(tmp_path):
    second = b'{"id": "2", "url": "http://a.test/", "text": "Owls."}\n'
    records = read(tmp_path, b'{"url": "http://b.test/"}\n' + second)
    assert [record.outcome for record in records] == ["empty_row", "page"]
    assert not read(tmp_path, b'{"format": "json-pages-1.0", "id": "pages"}\n' + second)


def test_a_spreadsheets_count_of_days_is_no_year(tmp_path):
    with pytest.raises(UserError, match=r"line 2: '43548' is a spreadsheet"):
        read(tmp_path, b"url,date,text\nhttp://a.test/,43548,Owls.\n")
