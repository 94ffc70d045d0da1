import gzip

import numpy as np
import polars as pl
import pytest

from tests.graph import oracle
from tests.support import webstemma
from webstemma.core.errors import UserError
from webstemma.graph.standalone import solve


def nodes_of(folder, content, nodes=None):
    file = folder / "edges"
    if isinstance(content, pl.DataFrame):
        content.write_parquet(file)
    else:
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
    solve(file, folder / "out", nodes, 10**9)
    assert [path.name for path in (folder / "out").iterdir()] == ["nodes.parquet"]
    return pl.read_parquet(folder / "out/nodes.parquet")


@pytest.mark.parametrize(
    "text",
    [
        "1,2\n2,1\n2,10\n",
        "# Directed graph\n# FromNodeId\tToNodeId\n1\t2\n2 1\n% note\n\n2\t10",
        "  1   2\r\n  2   1\r\n  2  10 \r\n",
        "\ufeffMy crawl;\n;\nSource;Target\n1;2\n;\n2;1\n2;10\n",
        'weight,target,source\n5,2,1\n1,"1","2"\n,10,2\n',
        "a, b\n1, 2\n2, 1\n2.0, 10.0\n2, 2\n1, 2\n",
        "crawl.csv\nto.id,from.id\n2,1\n1,2\n10,2\n",
        ",a,b\n0,1,2\n1,2,1\n2,2,10\n",
        '"","a","b"\n"1",1,2\n"2",2,1\n"3",2,10\n',
        "1e+00 2\n2 1\n2 1e+01\n",
        "1 2 0.5\n2 1 0.1\n2 10 3\n",
        "1 2 {}\n2 1 {}\n2 10 {}\n",
        gzip.compress(b"1 2\n2 1\n2 10\n"),
        "1\t2\n2\t1\n2\t10\n".encode("utf-16"),
    ],
)
def test_spellings_of_one_edge_list(tmp_path, text):
    found = nodes_of(tmp_path, text)
    assert found.drop("pagerank").rows() == [(1, 1, "core"), (2, 1, "core"), (10, 10, "out")]


@pytest.mark.parametrize("line", ["{} {}", "{}\t{}", '"{}","{}"'])
def test_urls_keep_their_commas_and_fragments(tmp_path, line):
    a, b = "http://a.org/x,y#top", "http://b.org/é;1"
    found = nodes_of(tmp_path, "\n".join([line.format(a, b), line.format(b, a)]))
    assert found.rows() == [(a, a, "core", 0.5), (b, a, "core", 0.5)]


@pytest.mark.parametrize(
    ("ids", "dtype"),
    [([3, 4, 9], pl.UInt8), ([-5, 0, 7], pl.Int32), ([1, 2**40, 2**64 - 1], pl.UInt64)],
)
def test_ids_keep_their_type(tmp_path, ids, dtype):
    edges = pl.DataFrame({"dst": ids[1:], "src": ids[:2]}, dict.fromkeys(["dst", "src"], dtype))
    found = nodes_of(tmp_path, edges)
    assert found.dtypes == [dtype, dtype, pl.String, pl.Float64]
    assert found.select("node", "region").rows() == [*zip(ids, ["core", "out", "out"], strict=True)]


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("page,link\na.org,b.org\nb.org,a.org\n", ["a.org", "b.org"]),
        ("ann bo\nbo j.doe\n", ["ann", "bo", "j.doe"]),
        (f"{2**64 - 1} 1\n", [1, 2**64 - 1]),
    ],
)
def test_the_nodes_of_a_text(tmp_path, text, ids):
    assert nodes_of(tmp_path, text)["node"].to_list() == ids


def test_nodes_counts_isolated_ids(tmp_path):
    found = nodes_of(tmp_path, "1 2\n2 1\n", nodes=4)
    assert found["region"].to_list() == ["disconnected", "core", "core", "disconnected"]
    assert nodes_of(tmp_path, "# nothing\n", nodes=2)["pagerank"].to_list() == [0.5, 0.5]
    assert nodes_of(tmp_path, "").is_empty()


@pytest.mark.parametrize(
    ("content", "nodes", "message"),
    [
        ("# a\n1 2\n\n3\n4 5\n", None, "line 4: '3'"),
        ("1 x\n1 2\n2 3\n", None, "line 1"),
        ("1,2\n2,3\n3,4,5\n", None, "line 3"),
        ("1 2\n" * 600_000 + "1 two\n", None, "line 600001"),
        ("1 2\n2 3\n3 " + "9" * 30, None, "line 3"),
        ("http://a/ http://b/\nhttp://b/\n", None, "line 2"),
        ("http://a/ http://b/\nconnection lost\nhttp://b/ /c\n", None, "line 2"),
        ("1,2\n#N/A,3\n2,3\n", None, "line 2"),
        ("1.5 2.5\n1 2\n2 3\n", None, "line 1"),
        ("source\na.org/1\nb.org/2\n", None, "only one column"),
        ("0 3\n", 3, "ids 0 to 2"),
        ("http://a/ http://b/\n", 3, "integer ids"),
        (gzip.compress(b"1 2\n" * 99)[:-9], None, "cut off"),
        (b"PAR1 and no more", None, "cut off"),
        (pl.DataFrame({"src": [1, None], "dst": [2, 3]}), None, "row 2"),
        (pl.DataFrame({"src": [1.5], "dst": [2.5]}), None, "Save both as integers"),
        (pl.DataFrame({"a": [1], "b": [2], "c": [3]}), None, "src and dst"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_bad_input_is_named(tmp_path, content, nodes, message):
    with pytest.raises(UserError, match=message):
        nodes_of(tmp_path, content, nodes)


def test_a_small_budget_is_refused_and_the_one_it_names_splits(tmp_path):
    arcs = np.random.default_rng(3).integers(1000, size=(6000, 2))
    url = pl.format("http://site{}.org/{}", pl.all() // 100, pl.all() + 1000)
    ends = {name: pl.DataFrame(arcs[:, i]).select(url).to_series() for i, name in enumerate("ab")}
    whole = nodes_of(tmp_path, pl.DataFrame(ends))
    assert whole["region"].to_list() == oracle.regions(oracle.simple_graph(1000, arcs))

    out = tmp_path / "a {folder}'s name"
    refused = webstemma("graph", "edges", "--out", out, "--memory=1MB", cwd=tmp_path, check=False)
    assert refused.returncode
    assert refused.stderr.endswith("Set memory to at least 2MB\n")
    done = webstemma("graph", "edges", "--out", out, "--memory=2MB", cwd=tmp_path)
    assert "arcs into 2 parts" in done.stderr
    assert pl.read_parquet(out / "nodes.parquet").equals(whole)


@pytest.mark.parametrize("kind", ["text", "table", "extended", "link", "folder"])
def test_only_our_own_table_is_replaced(tmp_path, kind):
    ours, file = nodes_of(tmp_path, "1 2\n"), tmp_path / "out/nodes.parquet"
    assert len(nodes_of(tmp_path, "1 2\n2 3\n")) == 3
    file.rename(tmp_path / "moved")
    {
        "text": lambda: file.write_text("my notes"),
        "table": lambda: ours.select("node").write_parquet(file),
        "extended": lambda: ours.with_columns(label=pl.lit("mine")).write_parquet(file),
        "link": lambda: file.symlink_to(tmp_path / "moved"),
        "folder": file.mkdir,
    }[kind]()
    before = file.lstat()
    with pytest.raises(UserError, match=r"nodes\.parquet is not as this command wrote it"):
        solve(tmp_path / "edges", tmp_path / "out", None, 10**9)
    assert (file.lstat().st_ino, file.lstat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)
    with pytest.raises(UserError, match="edges is a file, where a folder is needed"):
        solve(tmp_path / "edges", tmp_path / "edges", None, 10**9)
