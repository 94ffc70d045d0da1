"""The language, the command, named queries and the manual's examples."""

import csv
import io
import json
import re
import shutil
import subprocess
import sys

import pytest
from fastwarc.warc import ArchiveIterator

from tests.support import CHECKOUT, webstemma
from tests.temporal.archives import NEWS, T2, ask, build
from webstemma.cli import main
from webstemma.config.load import load_config
from webstemma.core.errors import UserError
from webstemma.temporal.query.charts import Chart, chart_of

MANUAL = (CHECKOUT / "docs/queries.md").read_text(encoding="utf-8")


@pytest.fixture
def command(capsys):
    def run(folder, query, *options):
        main(["query", str(folder), query, *options])
        return capsys.readouterr().out

    return run


def fenced(language):
    return re.findall(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL)


@pytest.mark.parametrize("example", fenced("console"))
def test_the_manual_shows_what_is_printed(paper_folder, command, example):
    line, output = example.split("\n", 1)
    query = re.fullmatch(r"\$ webstemma query news '(.*)'", line)[1]
    offsets = re.compile(r"@ \d+")  # they depend on the build of zlib
    assert offsets.sub("", command(paper_folder, query)) == offsets.sub("", output)


@pytest.mark.parametrize("query", "".join(fenced("query")).splitlines())
def test_the_manuals_queries_find_something(paper_folder, command, query):
    assert command(paper_folder, query, "--format", "jsonl")
    assert command(paper_folder, query)


def test_the_manuals_python(paper_folder):
    (code,) = fenced("python")
    scope = {}
    exec(code.replace('"news"', repr(str(paper_folder))), scope)
    assert scope["by_month"]["count"].to_list() == [2, 3, 2]


def test_the_manuals_named_queries_become_tables_and_charts(paper_folder, tmp_path):
    (queries,) = fenced("yaml")
    webstemma("init", tmp_path, f"--snapshot=all={paper_folder / 'crawl.warc.gz'}")
    with (tmp_path / "config/config.yaml").open("a") as config:
        config.write(queries)
    webstemma("run", tmp_path, "temporal")
    made = {file.name for file in tmp_path.glob("results/*/queries/*")}
    assert made == {"haiti.csv", "haiti.tex", "haiti.pdf", "haiti.png", "broken.csv", "broken.tex"}
    with (tmp_path / "results/tables/queries/haiti.csv").open() as stream:
        assert [row["count"] for row in csv.DictReader(stream)] == ["2", "3", "2"]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("search obama", 'search "obama"'),
        ("SEARCH gun laws inblock during 2010", 'search "gun laws" inblock during 2010'),
        ('search "gun laws" OR (haiti NOT chile)', """search "'gun laws' OR (haiti NOT chile)\""""),
        ("changes gun laws", 'changes "gun laws"'),
        ("changes gun law*", 'changes "gun laws"'),
        ("blocks | contains haiti | count", 'blocks | contains "haiti" | count'),
        ("wayback news.example/iran at 2010-09", 'wayback "news.example/iran" at 2010-09'),
        ("count by year", "pages | count by year(valid_from) as year"),
        ("changes obama | count by Year", 'changes "obama" | count by year(at) as year'),
        ("pages | sort by url desc", "pages | order by url desc"),
        ("pages | count by url | sort count", "pages | count by url | order by count"),
        (
            "pages | select valid_to, url | sort",
            "pages | select valid_to, url | order valid_to, url",
        ),
        ("search sarko*", 'search "sarkozy"'),
        ("search 'woody all*' ORDERED SARK*", """search "'woody allen' ORDERED sarkozy\""""),
    ],
)
def test_what_people_type_first(paper, typed, meant):
    rows = paper.query(typed).collect()
    assert len(rows) and rows.equals(paper.query(meant).collect())


@pytest.mark.parametrize("prefix", ["a", "ha", "s", "zzz"])
def test_a_prefix_finds_the_blocks_that_a_scan_finds(paper, prefix):
    texts = paper.blocks().collect()["text"]
    wanted = [text for text in texts if re.search(rf"(?i)\b{prefix}", text)]
    assert paper.query(f"blocks | contains {prefix}*").collect()["text"].to_list() == wanted


def test_a_count_by_year_says_which_year_it_means(paper_folder, command):
    assert "only in the year in which it began" in command(paper_folder, "pages | count by year")
    assert "began" not in command(paper_folder, "pages | expand year | count by year")


@pytest.mark.parametrize("form", ["table", "csv", "jsonl"])
def test_no_format_prints_a_control_character(paper_folder, command, form):
    text = "a\x9b2J\u202eb\x1b\x7f"
    printed = command(paper_folder, f"pages | limit 1 | select '{text}' as said", "--format", form)
    assert "2J" in printed and printed.replace("\n", "").isprintable()
    assert form != "jsonl" or json.loads(printed) == {"said": text}


def test_which_queries_count_over_time():
    assert chart_of('changes "a" | count by change, year(at) | limit 9') == Chart(2, 1)
    assert chart_of("count by year") == Chart(1, 0)
    assert chart_of("pages | count by site") is chart_of("pages | expand year") is None


def test_a_named_query_is_checked_with_the_config(tmp_path):
    (file := tmp_path / "config.yaml").write_text("snapshots: {a: b}\nqueries: {q: pges}")
    with pytest.raises(UserError, match=r"queries\.q: .*Did you mean 'pages'"):
        load_config([file])


@pytest.mark.parametrize(
    ("query", "place", "advice"),
    [
        ('serch "x"', "serch", "Did you mean 'search'?"),
        ("log4j", "log4j", "as in `search WORDS`"),
        ('search "x', '"x', "never closed"),
        ("search x count by year", "count", "put a bar"),
        ('search "a OR OR b"', "OR b", "a word"),
        ('search "NOT a"', "NOT", "a NOT b"),
        ('wayback "a.example" at 2010 neerest', "neerest", "'nearest'"),
        ("pages | expand months", "months", "'month'"),
        ("pages | valid befor 2010", "befor", "'before'"),
        ("pages | during 09/08/2010", "09/", "two ways"),
        ("pages | where sit = 'x'", "where", "Did you mean 'site'?"),
        ("pages | count | expand day", "expand", "valid_from"),
        ("pages | group url by site", "group", "aggregate"),
        ('search "a -b"', "-b", "NOT b"),
        ('search "*kozy"', "*kozy", "only at the end"),
        ("pages | count by site | order by 2 desc", "order", "Name a column"),
        ('pages | count by "site"', "count", "without quotes"),
        ("pages | union (links)", "union", "project"),
        ("links | contains 'a'", "contains", "pages or blocks"),
    ],
)
def test_an_error_points_at_its_place(paper, query, place, advice):
    with pytest.raises(UserError) as caught:
        paper.query(query)
    message, line, caret = str(caught.value).splitlines()
    assert advice in message
    assert line[caret.index("^") :].startswith(place)


@pytest.mark.parametrize(
    "condition",
    [
        "url in (select url from read_csv('FILE'))",
        "url in (SeLeCt/**/url from read_csv('FILE'))",
        "url in (from read_csv('FILE'))",
        "url in (table read_csv('FILE'))",
        "read_csv('FILE') = 1",
        "url = E'\\'' or url in (select url from read_csv('FILE')) --'",
        "length(repeat(url, 1000000000)) > 0",
        "__import__('os') = 1",
    ],
)
def test_a_query_reaches_no_file_and_runs_no_code(paper, tmp_path, condition):
    (file := tmp_path / "urls.csv").write_text(f"url\n{NEWS}\n")
    with pytest.raises(UserError, match=r"subquery|no function|no column|unexpected"):
        paper.pages().where(condition.replace("FILE", str(file))).collect()


@pytest.mark.parametrize(
    "query",
    [
        "pages" + " | distinct" * 60,
        "pages | where " + "(" * 3000 + "1" + ")" * 3000,
        'search "' + "(" * 900 + "a OR b) c" + ") d" * 899 + '"',
        "pages | where 1" + "+1" * 2000,
        'search "' + "a " * 6000 + '"',
        "pages | jump out 1000",
        "blocks | expand day in 2010..9000",
    ],
    ids=range(7),
)
def test_limits(paper, query):
    with pytest.raises(UserError, match=r"limit|at most|too deeply|1 to 100"):
        paper.query(query)


@pytest.mark.parametrize(
    ("condition", "count"),
    [
        ("valid_from = 2010", 2),
        ("valid_from <= '2010-08'", 2),
        ("valid_from > 2010-01-10", 2),
        ("valid_from between 2010-02 and '2011'", 2),
        ("2010 < valid_from", 1),
        ("valid_to is null", 1),
        ("valid_to > 2010", 2),
        ("valid_to <= 2011", 2),
        ("coalesce(valid_to, last_seen) > 2010", 2),
        ("2010 < greatest(valid_from, last_seen)", 1),
        ("(valid_from) between 2011 and 2012", 1),
        ("title || \"|\" = 'News|' and \"it's\" = 'it''s'", 3),
        ("valid_to - valid_from > interval '200 days'", 1),
        ("YEAR(valid_from) = 2011 AND offset > 0", 1),
    ],
)
def test_conditions(paper, condition, count):
    assert ask(paper, f'WAYBACK "{NEWS}" | Where {condition} | count', "count") == [count]


def test_a_join_of_three(paper):
    joined = f'wayback "{NEWS}"' + " | join (pages) on url" * 2
    assert ask(paper, joined, "title", "title_right", "title_right2") == [("News",) * 3] * 3


def test_only_a_diff_is_printed_as_one(paper_folder, command):
    query = 'changes "gun laws" | select change, snippet as text, url'
    assert command(paper_folder, query).endswith("2 rows.\n")


def test_case_does_not_count_in_greek_or_turkish(tmp_path):
    archive = build(tmp_path, [(T2, NEWS, "<meta charset=utf-8>ΟΔΟΣ İzmir")])
    assert ask(archive, 'search "οδος izmir"', "url") == [NEWS]


def test_a_row_leads_to_its_record_and_its_replay(paper_folder, tmp_path, command):
    folder = shutil.copytree(paper_folder, tmp_path / "study")
    (folder / "config").mkdir()
    (folder / "config/config.yaml").write_text("replay_prefix: http://localhost:8080/web/")
    row = json.loads(command(folder, 'changes "gun laws"', "--format=jsonl").splitlines()[1])
    assert row["at"] == f"{T2}T00:00:00Z"
    assert row["replay"] == f"http://localhost:8080/web/20100820000000/{NEWS}"
    with (folder / row["source"]).open("rb") as stream:
        stream.seek(row["offset"])
        assert next(iter(ArchiveIterator(stream))).headers["WARC-Date"] == row["at"]


def test_archived_text_stays_text(tmp_path, command):
    build(tmp_path, [("2001-01-01", NEWS, "=cmd() \u202e \x9b31m &lt;b&gt;")])
    (row,) = csv.DictReader(io.StringIO(command(tmp_path, 'search "cmd"', "--format=csv")))
    assert row["snippet"].startswith("'=cmd()")
    assert not {"\u202e", "\x9b"} & set(command(tmp_path, 'search "cmd"'))


def test_a_diff_holds_both_versions(paper):
    runs = ask(paper, f'diff "{NEWS}" from 2010-02 to 2011-02', "change", "text")
    old, _, new = ask(paper, f'wayback "{NEWS}" | text', "text")
    assert " ".join(text for change, text in runs if change != "added") == old
    assert " ".join(text for change, text in runs if change != "removed") == new
    assert runs[0] == ("same", "News Mobile")


def test_a_table_says_what_it_leaves_out(paper_folder, command):
    assert "\n1 of 3 rows." in command(paper_folder, f'wayback "{NEWS}"', "--rows=1")
    assert command(paper_folder, 'search "unheard"', "--format=csv").startswith("url,valid_from,")


def test_a_folder_with_no_model(tmp_path):
    done = webstemma("query", tmp_path, "pages", check=False)
    assert done.returncode == 1 and "webstemma run" in done.stderr


def test_a_query_loads_nothing_slow(paper_folder):
    code = "import sys, webstemma.cli as c; c.main(sys.argv[1:]); print(*sys.modules)"
    query = ["query", paper_folder, f"search 'obama' | union (wayback '{NEWS}')"]
    loaded = subprocess.check_output([sys.executable, "-c", code, *query], text=True).split()
    assert not {"numba", "pandas", "matplotlib", "snakemake", "pydantic", "pyarrow"} & set(loaded)
