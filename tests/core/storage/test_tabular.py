import csv
import gzip
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from webstemma.core.errors import UserError
from webstemma.core.storage import delimited, tabular
from webstemma.core.storage.tabular import load_table
from webstemma.search.counts import whole_numbers

SECTORS = {"site": ["host"], "sector": []}
CLEAN = "site,sector\na.example,Café olé\nb.example,news\n"
ROWS = [("a.example", "Café olé"), ("b.example", "news")]


def load(tmp_path, content, names=SECTORS, **options):
    file = tmp_path / "table.csv"
    file.write_bytes(content.encode() if isinstance(content, str) else content)
    return load_table(file, names, **options)


@pytest.mark.parametrize(
    "content",
    [
        *(CLEAN.replace(",", separator) for separator in (",", ";", "\t", "|", ", ")),
        *(CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", ",\n", "\n\n,\n  \n")),
        gzip.compress(CLEAN.encode("utf-16")),
        "Sites by sector\nsite\n\n" + CLEAN.replace("site,sector", " Host ,SECTOR"),
        'sep=;\n"note";"sector";"site"\n"x;\ny";"Café olé";a.example\n;news;b.example',
        f"```csv\n{CLEAN}site,sector\n```\n",
        CLEAN.partition("\n")[2],
        CLEAN.partition("\n")[2].replace(",", ";"),
    ],
)
def test_every_way_to_save_a_table_reads_alike(tmp_path, content):
    assert load(tmp_path, content, header="optional").drop("line").rows() == ROWS


@pytest.mark.parametrize("form", ["{}\n", "URL\n{}\n", 'My seeds\n\nseed,note\n"{}",x\n', "{};\n"])
def test_a_list_of_one_column_keeps_its_commas(tmp_path, form):
    url = "https://a.example/?at=1,2"
    seeds = load(tmp_path, form.format(url), {"url": ["seed"]}, header="optional")
    assert seeds["url"].to_list() == [url]


def test_a_stray_byte_leaves_the_rest_as_utf8(tmp_path, caplog):
    table = load(tmp_path, CLEAN.encode() + b"c.example,\xe9\n")
    assert table["sector"][0] == "Café olé"
    assert "1 lines" in caplog.text


def test_a_stray_quote_between_tabs_swallows_nothing(tmp_path):
    table = load(tmp_path, 'site\tsector\na\t"red\nb\tfox"\nc\t"x ""y"""\n')
    assert table["sector"].to_list() == ['"red', 'fox"', 'x "y"']


@given(st.lists(st.tuples(*[st.text('ab,;" \n', max_size=6).map("x{}x".format)] * 2), max_size=8))
def test_what_the_csv_module_writes_reads_back_across_blocks(tmp_path_factory, rows):
    csv.writer(text := io.StringIO()).writerows([("site", "sector"), *rows])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tabular, "BLOCK", 16)
        patch.setattr(delimited, "BLOCK", 16)
        table = load(tmp_path_factory.mktemp("sheet"), text.getvalue())
    assert table.drop("line").rows() == rows
    spans = [1 + "".join(row).count("\n") for row in rows]
    assert table["line"].to_list() == [2 + sum(spans[:n]) for n in range(len(rows))]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "header with the columns site, sector"),
        (CLEAN + "c.example,red, fox\n", "line 4: 3 cells"),
        (CLEAN + 'c.example,"red\nd.example,x\n', "line 4: a quote"),
        ("site,sector,Sector\n", "line 1: two columns"),
        (gzip.compress(CLEAN.encode())[:-12], "cut off"),
        (b"PK\x03\x04\x14\x00\x06\x00", "save its sheet as CSV"),
    ],
)
def test_what_cannot_be_read_names_its_cause(tmp_path, content, message):
    with pytest.raises(UserError, match=message):
        load(tmp_path, content)


def numbers(tmp_path, *cells):
    table = load(tmp_path, "\n".join(["count", *cells]), {"count": []})
    return whole_numbers(table, "count", tmp_path).to_list()


def test_counts_in_any_spelling(tmp_path):
    spellings = ["1200", "1,200", "1.200", "1\u202f200", "1'200", "1200.0", "1200,00", "1.2E3"]
    assert numbers(tmp_path, *spellings, "1,200.00", "１２００") == [1200] * 10
    assert numbers(tmp_path, "1.000", "7") == [1000, 7]


@pytest.mark.parametrize("cells", [("7", "1.5"), ("7", "-1"), ("1200.000", "7.000")])
def test_a_doubtful_count_names_its_line(tmp_path, cells):
    with pytest.raises(UserError, match=f"line 3: count is '{cells[1]}'"):
        numbers(tmp_path, *cells)
