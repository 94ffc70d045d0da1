import bz2
import csv
import gzip
import io
import json
import lzma
from datetime import UTC, datetime
from pathlib import Path

import pandas as pd
import polars as pl
import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from tests.archive.forge import column, ingest, read, save
from webstemma.archive.records import Reader
from webstemma.archive.rows import open_table
from webstemma.archive.sources import Span
from webstemma.core.errors import UserError
from webstemma.core.storage.json_records import json_records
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
        '20190304,,a.test,http://a.test/,unknown,text/html,en,"Owls, \\"now\\""',
        '20190304,a.test,http://a.test/,application/octet-stream,text/html,en,"Owls,\n\\"now\\""',
        '20190304,http://a.test/,,text/html,en,"Owls, ""now"""\n20190304,,,,,url|text',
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


@pytest.mark.parametrize(
    ("cells", "published", "precision", "captured"),
    [
        ({"date": "2019"}, "2019-01-01", "year", "2019-01-01"),
        ({"Year": 2019.0}, "2019-01-01", "year", "2019-01-01"),
        ({"date": "March 2019"}, "2019-03-01", "month", "2019-03-01"),
        ({"date": "2019-03-04 00:00:00"}, "2019-03-04", "day", "2019-03-04"),
        ({"pubDate": "2019-03-04T10:00+01:00"}, "2019-03-04T09", "time", "2019-03-04T09"),
        ({"date": "2019-03", "crawl_date": "20210102"}, "2019-03-01", "month", "2021-01-02"),
        ({"published": True, "date": "4 March 2019"}, "2019-03-04", "day", "2019-03-04"),
        ({"crawl_date": "2021-01-02"}, None, None, "2021-01-02"),
    ],
)
def test_publication_and_capture_are_told_apart(tmp_path, cells, published, precision, captured):
    [record] = read(tmp_path, lines({"url": "a.test", "text": "x", **cells}))
    expected = [t and datetime.fromisoformat(t).replace(tzinfo=UTC) for t in (published, captured)]
    assert [record.published_at, record.captured_at] == expected
    assert record.published_precision == precision


@pytest.mark.parametrize("write", ["write_csv", "write_ndjson", "write_parquet"])
def test_a_rows_date_and_other_columns_stay_with_its_document(tmp_path, write):
    declared = '<meta property="article:published_time" content="2001-02-03"><p>Owls'
    table = {"url": ["a.test/1", "a.test/2"], "html": [declared] * 2, "date": ["2019", None]}
    table |= {"Party: name": ["Grün", None], "status": ["passed", "200"], "seats": [3, None]}
    getattr(pl.DataFrame(table), write)(tmp_path / "t")
    documents = ingest(tmp_path, {"s": [tmp_path / "t"]}).scan(DOCUMENTS, "s").sort("url").collect()
    dates = documents.select(pl.col("published_at").dt.year(), "published_precision", "dated_by")
    assert dates.rows() == [(2019, "year", "table"), (2001, "day", "page")]
    first, second = documents["fields"]
    assert json.loads(first) == {"party_name": "Grün", "status": "passed", "seats": "3"}
    assert second is None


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


OWLS = [
    {"url": "http://a.test/1", "text": 'Owls "hoot".'},
    {"url": "http://a.test/2", "text": "Larks\n\nSing, é."},
]
BODIES = [b'<p>Owls "hoot".', "<p>Larks<p>Sing, é.".encode()]


def bodies(records):
    return [record.body for record in records if record.body]


@pytest.mark.parametrize(
    "content",
    [
        lines(*[{"url": "http://b.test/", "error": "timeout"}] * 300, *OWLS),
        lines({"error": "no URL"}, *OWLS),
        b"# Owls of 2019\n```json\n" + lines(*OWLS) + b"\n```",
        json.dumps(OWLS).encode(),
        json.dumps(OWLS, indent=2).encode("utf-16"),
        "".join(json.dumps(row, indent=2) + "\n" for row in OWLS).encode(),
        json.dumps({"count": 2, "results": OWLS}).encode(),
        json.dumps(pd.DataFrame(OWLS).to_dict("list")).encode(),
        *(
            pd.DataFrame(OWLS).to_json(orient=orient).encode()
            for orient in ("columns", "index", "records", "split", "table")
        ),
        bz2.compress(lines(*OWLS)),
        lzma.compress(pd.DataFrame(OWLS).to_csv().encode()),
        # R's write.table has no heading for the row names, and escapes a quote with a backslash.
        '"url"\t"text"\n"1"\t"http://a.test/1"\t"Owls \\"hoot\\"."\n'
        '"2"\t"http://a.test/2"\t"Larks\n\nSing, é."\n'.encode(),
    ],
    ids=lambda content: repr(content[:20]),
)
def test_a_table_is_found_by_its_content_in_any_form(tmp_path, content):
    records = read(tmp_path, content)
    assert bodies(records) == BODIES
    assert len({record.offset for record in records}) == len(records)


@pytest.mark.parametrize("name", ["t.csv.zip", "t.zip", "t.csv.bz2", "t.csv.xz"])
def test_what_pandas_compresses(tmp_path, name):
    pd.DataFrame(OWLS).to_csv(tmp_path / name)
    assert bodies(Reader(Span(str(tmp_path / name)))) == BODIES


@given(st.lists(st.text('a"\\[]{},\n😀', max_size=9), max_size=6), st.sampled_from([None, 1]))
def test_a_json_array_reads_back_across_blocks(tmp_path_factory, texts, indent):
    rows = [{"text": text, "n": [None, -1.5e-7]} for text in texts]
    (file := tmp_path_factory.mktemp("json") / "t").write_text(json.dumps(rows, indent=indent))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("webstemma.core.storage.json_records._BLOCK", 3)
        assert list(json_records(file, lambda keys: 0)) == list(enumerate(rows, start=1))


@pytest.mark.parametrize("form", ["{}\n", "[{}]"])
def test_half_an_emoji_costs_only_itself(tmp_path, form):
    row = json.dumps({"url": "a.test", "text": "Owls \ud83d"})
    assert bodies(read(tmp_path, form.format(row).encode())) == ["<p>Owls \ufffd".encode()]


def test_without_a_series_each_record_of_passim_is_a_site(tmp_path):
    file = save(tmp_path, lines(*({"id": name, "text": "x"} for name in ("d1", "D1", 7))))
    documents = ingest(tmp_path, {"s": [file]}).scan(DOCUMENTS, "s").collect()
    assert documents["site"].n_unique() == 3
    assert "http://d1.invalid/d1" in documents["url"]
    # Where other rows have URLs, a made-up site would pass for an independent one.
    records = read(tmp_path, lines({"id": "1", "text": "x"}, OWLS[0]))
    assert [record.outcome for record in records] == ["empty_row", "page"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "the file is empty"),
        (b"Some notes.\n", "neither a web archive nor a table"),
        (b"url,words\nhttp://a.test/,Owls\n", r"no column text \(or html\)"),
        (lines({"text": "Owls"}), r"no column url \(or id\)"),
        (b"{'url': 'a.test', 'text': 'Owls'}\n", "line 1: not a JSON object"),
        (b'{"url": broken\n' + lines(*OWLS), "line 1: not a JSON object"),
        (lines(*OWLS)[:-5], "line 2: not a JSON object"),
        (json.dumps(OWLS, indent=1).encode()[:-1], "line 10: record 3 .* cut off"),
        (json.dumps(OWLS, indent=1).replace('2",', '2"').encode(), "line 8: record 2"),
        (json.dumps([OWLS[0], OWLS[1] | {"date": "soon"}]).encode(), "row 2: 'soon'"),
        (lzma.compress(lines(*OWLS))[:-20], "cut off or damaged"),
    ],
)
def test_a_file_that_the_config_names_is_read_or_refused(tmp_path, content, message):
    files = [save(tmp_path, content, name="export"), save(tmp_path, lines(*OWLS))]
    with pytest.raises(UserError, match=f"export.*{message}"):
        ingest(tmp_path, {"s": files}, whole=False)


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ("<article>Owls<script>x()</script></article>", "Owls"),
        ("<H2 class=a>Owls</H2><style>b{}</style>", "Owls"),
        ("<my-card>Owls</my-card>", "Owls"),
        ('Owls <a href="/x">hoot</a> at night.', "Owls hoot at night."),
        ("<Reuters> Owls hoot if a<b and b>c.", "<Reuters> Owls hoot if a<b and b>c."),
        ("Write <p> to start a paragraph.", "Write <p> to start a paragraph."),
    ],
)
def test_content_is_html_whichever_element_it_starts_with(tmp_path, content, text):
    study = ingest(tmp_path, {"s": [save(tmp_path, lines({"url": "a.test", "content": content}))]})
    assert column(study, "text", "s", DOCUMENTS) == {"http://a.test": text}


@pytest.mark.parametrize("missing", ["NA", "NULL", "NaN", "nan", "None", "<NA>", "#N/A", "\\N"])
def test_the_marks_for_a_missing_value_are_not_text(tmp_path, missing):
    table = "url,html,text,title,date\na.test,?,Owls.,?,?\n?,?,Larks.,?,?\nb.test,?,?,?,?\n"
    records = read(tmp_path, table.replace("?", missing).encode())
    assert [record.body or record.outcome for record in records] == [
        *(b"<p>Owls.", "empty_row", "empty_row")
    ]


def test_pythons_nan_in_json_is_a_missing_value(tmp_path):
    rows = [OWLS[0] | {"html": float("nan")}, OWLS[1] | {"html": "<p>x"}]
    assert bodies(read(tmp_path, lines(*rows))) == [BODIES[0], b"<p>x"]


def tsv_rows(folder, content):
    table = open_table(Path(save(folder, content.encode())))
    return pl.concat(table.blocks).select("url", "text", "title").rows()


CELLS = st.text('a" ', min_size=1, max_size=5).map(str.strip).filter(bool)


@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=5))
def test_no_quote_in_an_unquoted_tsv_swallows_a_row_or_a_cell(tmp_path_factory, cells):
    rows = [(f"http://a.test/{n}", text, title) for n, (text, title) in enumerate(cells)]
    content = "".join("\t".join(row) + "\n" for row in [("url", "text", "title"), *rows])

    def unquoted(rows):  # A cell that is wholly in quotes may have been quoted by its writer.
        return [[(cell or "").replace('"', "").strip() for cell in row] for row in rows]

    assert unquoted(tsv_rows(tmp_path_factory.mktemp("tsv"), content)) == unquoted(rows)


@given(st.lists(st.tuples(*[st.text('a"\t\n\\', max_size=6).map("x{}x".format)] * 2), min_size=1))
def test_a_quoted_tsv_keeps_its_tabs_and_line_breaks(tmp_path_factory, cells):
    rows = [(f"http://a.test/{n}", *pair) for n, pair in enumerate(cells)]
    csv.writer(content := io.StringIO(), "excel-tab").writerows([("url", "text", "title"), *rows])
    assert tsv_rows(tmp_path_factory.mktemp("tsv"), content.getvalue()) == rows


def test_a_document_that_shows_a_table_is_not_taken_for_the_header(tmp_path):
    content = b'url,text\nhttp://a.test/,"Columns:\nurl,text,title,date\nThat is all."\n'
    assert [record.url for record in read(tmp_path, content)] == ["http://a.test/"]


def documents_in(file):
    return [(record.url, record.body) for record in Reader(Span(str(file)))]


@pytest.mark.parametrize(
    ("cells", "body"),
    [
        *(({"html": missing, "text": "Owls."}, b"<p>Owls.") for missing in ("-", "undefined")),
        ({"html": "Owls &amp; bats."}, b"Owls &amp; bats."),
        ({"text": "<article>Owls.</article>"}, b"<article>Owls.</article>"),
        ({"text": "<b> is a tag."}, b"<p>&lt;b&gt; is a tag."),
        ({"html": repr("<p>L'été\n".encode())}, "<p>L'été".encode() + b"\n"),
        ({"text": "b'day to the '90s'"}, b"<p>b'day to the '90s'"),
    ],
)
def test_a_cell_is_read_by_what_it_holds(tmp_path, cells, body):
    pl.DataFrame([{"url": "http://a.test/", **cells}]).write_csv(tmp_path / "t.csv")
    assert documents_in(tmp_path / "t.csv") == [("http://a.test/", body)]


@pytest.mark.parametrize("kind", ["ndjson", "parquet"])
def test_a_url_may_be_in_a_record_of_metadata(tmp_path, kind):
    inner = {"url": "http://a.test/", "Text": "Not this.", "tags": ["bird"]}
    table = pl.DataFrame([{"id": "1", "text": "Owls.", "metadata": inner}])
    getattr(table, f"write_{kind}")(file := tmp_path / f"t.{kind}")
    assert documents_in(file) == [("http://a.test/", b"<p>Owls.")]
