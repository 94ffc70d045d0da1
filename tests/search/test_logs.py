import gzip
import json
import random
from collections import Counter
from pathlib import Path

import polars as pl
import pytest

from tests.archive.forge import save, zipped
from webstemma.core.errors import UserError
from webstemma.core.storage import delimited
from webstemma.core.storage.store import Study
from webstemma.search.logs import Log

A, B = "https://a.example/", "https://b.example/"
ROWS = [("red fox", 1200, A, 3), ("Red  Fox", 4, B, 1), ("owl", None, None, None), (None, 2, A, 2)]
TABLE = pl.DataFrame(ROWS, ["query", "count", "url", "clicks"], orient="row")
SUMS = {"red fox": 1204, "owl": 1}, {A: 5, B: 1}


def read(folder, *contents, columns=None, memory=10**9):
    files = [folder / f"log-{number}" for number in range(len(contents))]
    for file, content in zip(files, contents, strict=True):
        file.write_bytes(content.encode() if isinstance(content, str) else content)
    return Log(Study(folder, memory), folder, files, columns or {})


def sums(log):
    clicks = {url: count for piece in log.clicks for url, count in piece.rows()}
    return dict(log.most_frequent(10**6)[0].rows()), clicks


def parquet(folder):
    TABLE.rename(str.upper).write_parquet(folder / "table")
    return (folder / "table").read_bytes()


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(
    "write",
    [
        lambda _: TABLE.write_csv().encode(),
        lambda _: TABLE.write_csv(separator="\t").encode("utf-16"),
        lambda _: TABLE.write_ndjson().encode("utf-8-sig"),
        lambda _: "\n\n".join(
            json.dumps({key.title(): value for key, value in row.items() if value})
            for row in TABLE.to_dicts()
        ).encode(),
        lambda _: (
            "March;;;\n\n" + TABLE.write_csv(separator=";").replace("1200", "1.200")
        ).encode(),
        parquet,
    ],
)
def test_every_format_gives_the_same_sums(tmp_path, write, pack):
    log = read(tmp_path, pack(write(tmp_path)))
    assert sums(log) == SUMS
    assert (log.rows, log.rows_without_query, log.click_level) == (4, 1, "page")


def test_a_bare_row_is_one_request_and_one_click(tmp_path):
    log = read(tmp_path, f"query,url\nowl,{A}\nowl,\n", "Query\nowl\nfox, red\n")
    assert sums(log) == ({"owl": 3, "fox, red": 1}, {A: 1})


def test_other_headings_for_counts_and_other_ways_to_write_no_url(tmp_path):
    log = read(tmp_path, f"Query,Frequency,URL\nowl,30,-\nfox,4,NULL\ntotal,2,{A}\n")
    assert sums(log) == ({"owl": 30, "fox": 4, "total": 2}, {A: 1})


def test_a_json_record_without_clicks_is_one_click(tmp_path):
    records = [{"query": "owl", "url": A}, {"query": "owl", "url": A, "clicks": 3, "count": 2}]
    assert sums(read(tmp_path, "\n".join(map(json.dumps, records)))) == ({"owl": 3}, {A: 4})


def test_an_aol_request_may_span_rows_and_files(tmp_path):
    header = "AnonID\tQuery\tQueryTime\tItemRank\tClickURL\n"
    first = f'7\t"owl\t09:00\t1\t{A}\n8\t"owl\t09:00\n7\t"owl\t09:05\t\t\n7\t-\t09:06\t1\t{A}\n'
    log = read(tmp_path, header + first + header, header + f'7\t"owl\t09:00\t2\t{B}\n')
    assert sums(log) == ({'"owl': 3}, {A: 2, B: 1})
    assert log.click_level == "site"


def test_orcas_has_no_header(tmp_path):
    log = read(tmp_path, f"1\tquery\tD1\t{A}\n2\towl\tD1\t{A}\n2\towl\tD22\t{B}\n")
    assert sums(log) == ({"query": 1, "owl": 2}, {A: 2, B: 1})


def test_search_console_takes_the_largest_summed_impressions(tmp_path):
    header = "query,url,impressions,clicks\n"
    log = read(tmp_path, header + f"owl,{A},6,1\nowl,{B},10,2\n", header + f"owl,{A},7,0\n")
    assert sums(log) == ({"owl": 13}, {A: 1, B: 2})


def test_mapped_columns_take_the_place_of_ours(tmp_path):
    text = f"Query;Term;Count;N;URL\n77;owl;9;2;{A}\n"
    log = read(tmp_path, text, columns={"query": "term", "count": "N", "url": "url"})
    assert sums(log) == ({"owl": 2}, {A: 1})


@pytest.mark.parametrize("form", ["csv", "ndjson", "parquet"])
@pytest.mark.parametrize(
    ("name", "without"),
    [("count", ({"red fox": 2, "owl": 1}, SUMS[1])), ("clicks", (SUMS[0], {A: 2, B: 1}))],
)
def test_numbers_under_an_unknown_heading_need_a_decision(tmp_path, form, name, without):
    getattr(TABLE.rename({name: "Hits"}), f"write_{form}")(tmp_path / "table")
    content = (tmp_path / "table").read_bytes()
    with pytest.raises(UserError, match=f"'Hits' holds whole numbers, and no column .* {name}"):
        read(tmp_path, content)
    assert sums(read(tmp_path, content, columns={name: "hits"})) == SUMS
    assert sums(read(tmp_path, content, columns={name: ""})) == without


def test_ids_times_and_ranks_are_not_taken_for_counts(tmp_path):
    text = ",user_id,sessionId,ts,Item Rank,score,query\n0,7,8,1700000000,1,0.5,owl\n"
    assert sums(read(tmp_path, text)) == ({"owl": 1}, {})


def test_sums_do_not_depend_on_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK", 8000)
    rng = random.Random(0)
    rows = [(rng.randrange(9), f"q{rng.randrange(300)}", rng.randrange(2)) for _ in range(1500)]
    text = "AnonID,Query,QueryTime\n" + "".join("{},{},{}\n".format(*row) for row in rows)
    expected = Counter(query for _, query, _ in set(rows))
    top, queries, requests = read(tmp_path, text, memory=60_000).most_frequent(50)
    assert dict(top.rows()) == dict(sorted(expected.items(), key=lambda e: (-e[1], e[0]))[:50])
    assert (queries, requests) == (len(expected), expected.total())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("term,count\nowl,3\n", "header with the columns query"),
        ("March\nquery;Volume\nowl;1.200\nfox;n/a\nelk;3\n", "'Volume' holds whole numbers"),
        ("query,n\nowl,1.2E+03\nfox,4E+00\n", "'n' holds whole numbers"),
        ("query,\nowl,3\n", "a column with no heading holds whole numbers"),
        ("query,count\nowl,3\nfox,secret\n", "line 3: count is text"),
        ("query,count\nowl,3\nfox,NaN\n", "line 3: count is text"),
        ("query,count\nTotal,7\nowl,3\nfox,4\n", "line 2: this looks like the total"),
        ("query,count\nowl,3\nfox,4\nTotal,7\nSaved in May,\n", "line 4: this looks like"),
        ("query,count,clicks\nfox,3,1\nowl,1,200,\n", "line 3: 4 cells"),
        ("query,count,url\nowl,1,200,\n", "line 2: the URL is a number"),
        ('{"query": {"user": "secret", "text": "owl"}}\n', "query holds lists or records"),
        ("query,count\nowl,3\nfox,4\nTotal,7\n", "line 4: this looks like the total"),
        ('{"query": "owl"}\n{"query": "secret\n', "line 2: not a JSON object"),
        ('[{"query": "owl"}, 7]', "line 1: record 2 is not a JSON object"),
        ('{"term": "owl"}\n', "has no column query"),
        ("PAR1 and no more", "cut off"),
    ],
)
def test_a_bad_log_names_the_cause(tmp_path, text, message):
    with pytest.raises(UserError, match=message) as caught:
        read(tmp_path, text)
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize(
    ("header", "columns"),
    [
        ("AnonID,Query,QueryTime", {}),
        ("User ID,query,time", {}),
        ("who,query,time", {"user": "who"}),
        ("who,query,time", {"user": "who", "time": "time"}),
    ],
)
@pytest.mark.parametrize("memory", [10**9, 5000])
def test_a_query_is_shown_only_if_five_users_made_it(tmp_path, header, columns, memory):
    users = {"private": "aaaaaa", "shared": "abcde", "four": "abcdabcd", "blank": [*"abcd-", ""]}
    rows = [
        f"{user},{query},09:0{minute}\n"
        for query, ids in users.items()
        for minute, user in enumerate(ids)
    ]
    files = [f"{header}\n{''.join(rows[half::2])}" for half in (0, 1)]
    log = read(tmp_path, *files, columns=columns, memory=memory)
    assert sorted(file.name for file in tmp_path.rglob("*") if file.is_file()) == ["log-0", "log-1"]
    assert log.safe_to_show(log.most_frequent(9)[0]).rows() == [("shared", 5)]


EXPORT = {
    "Queries.csv": 'Top queries,Clicks,Impressions,CTR,Position\nowl,9,"1,200",0.8%,2.1\n',
    "Pages.csv": f"Top pages,Clicks,Impressions,CTR,Position\n{A},7,900,0.8%,2\n{B},4,50,8%,1\n",
    "Countries.csv": "Country,Clicks,Impressions,CTR,Position\nPeru,11,1300,0.8%,2\n",
    "Filters.csv": "Filter,Value\nSearch type,Web\nDate,Last 3 months\n",
}


@pytest.mark.parametrize(
    "headings",
    [{}, {"Top queries": "Häufigste Suchanfragen", "Top pages": "Seiten", "Clicks": "Klicks"}],
)
def test_search_consoles_export_zipped_or_not(tmp_path, headings):
    tables = pl.Series(EXPORT.values()).str.replace_many(headings or {"CTR": "CTR"})
    tables, expected = dict(zip(EXPORT, tables, strict=True)), ({"owl": 1200}, {A: 7, B: 4})
    assert sums(read(tmp_path, zipped(tables))) == expected
    files = [Path(save(tmp_path, text.encode(), name=name)) for name, text in tables.items()]
    assert sums(Log(Study(tmp_path), tmp_path, files, {})) == expected


def test_a_table_of_pages_may_have_a_title_a_total_and_any_order(tmp_path):
    text = f"My export\n\nClicks;Seiten;Impressions\n7;{A};900\n4;{B};50\n11;Total;950\n"
    assert sums(read(tmp_path, text.encode())) == ({}, {A: 7, B: 4})


def test_a_fault_in_a_zip_names_the_zip_and_the_table(tmp_path):
    with pytest.raises(UserError, match=r"log-0/Pages\.csv, line 2: clicks is text"):
        read(tmp_path, zipped({"Pages.csv": EXPORT["Pages.csv"].replace(",7,", ",x,")}))
    with pytest.raises(UserError, match="holds no CSV file of queries or pages"):
        read(tmp_path, zipped({"xl/workbook.xml": ""}))
