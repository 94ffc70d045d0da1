import itertools
import re
from collections import Counter
from statistics import mean

import igraph
import networkx as nx
import numpy as np
import polars as pl
import pytest
from scipy.stats import binomtest

from tests.graph import oracle
from tests.support import build_corpus, page, prose, table, webstemma
from webstemma.core.settings import FigureStyle
from webstemma.corpus.schemas import CAPTURES, DOCUMENT_KEYS, DOCUMENTS, LINKS
from webstemma.corpus.settings import Identity
from webstemma.genealogy.clusters import write_clusters
from webstemma.genealogy.components import write_components
from webstemma.genealogy.settings import Mirroring
from webstemma.graph import page_graph, statistics
from webstemma.graph.bowtie_diagram import shapes
from webstemma.graph.export import write_graph
from webstemma.graph.figures import draw_figures
from webstemma.graph.schemas import BOWTIE, PAGERANK, REGIONS, SITE_LINKS
from webstemma.graph.tables import write_tables


def linking(*targets, text="Short."):
    return page(text, extra="".join(f'<a href="{target}"></a>' for target in targets))


def solved(folder, web):
    study = build_corpus(folder, {"now": web or {"http://a.org/": linking()}})
    for emptied in [] if web else (CAPTURES, DOCUMENTS, DOCUMENT_KEYS, LINKS):
        study.write(emptied, "now", [])
    page_graph.write_graphs(study, "now", Identity(), 0.85, 2000)
    write_clusters(study, "now", Mirroring())
    write_components(study, ["now"], Identity())
    return study


def ours(folder, name):
    rows = pl.read_csv(folder / f"results/tables/{name}.csv", infer_schema=False)
    return rows.filter(source="this study")


def test_a_small_web_by_hand(tmp_path):
    study = solved(
        tmp_path,
        {
            "http://a.org/": linking("/", "/x", "/x#again", "http://b.org/old", "/gone"),
            "http://a.org/x": linking("http://www.b.org/index.html", "http://else.org/"),
            "http://a.org/gone": 404,
            "http://b.org/old": (301, "http://b.org/"),
            "http://b.org/": linking("http://a.org/", "http://c.org/", text=prose(1)),
            "http://c.org/": linking(),
            "http://d.org/": linking(text=prose(1)),
        },
    )
    expected = oracle.simple_graph(5, [(0, 1), (0, 2), (1, 2), (2, 0), (2, 3)])
    ranks = study.scan(PAGERANK).collect()
    assert ranks["pagerank"].to_list() == pytest.approx(expected.pagerank(), abs=1e-6)
    assert ranks["out_degree"].to_list() == [2, 1, 2, 0, 0]
    assert study.scan(SITE_LINKS).drop("snapshot").collect().rows() == [
        ("a.org", "b.org", 2),
        ("b.org", "a.org", 1),
        ("b.org", "c.org", 1),
    ]
    assert study.scan(BOWTIE).filter(level="site").select("scc", "region").collect().rows() == [
        *[("a.org", "core")] * 2,
        ("c.org", "out"),
        ("d.org", "disconnected"),
    ]
    # The one instance is on b.org and d.org, and takes the former's rank and region.
    measures = statistics.instances(study, "now").select("pagerank", "connected").row(0)
    assert measures == pytest.approx((1e5 * expected.pagerank()[2], 100), abs=0.1)
    paths = statistics.path_chances(study, ["now"]).row(0, named=True)
    assert paths["low"] < 9 / 20 < paths["high"]
    interval = binomtest(paths["joined"], 2000).proportion_ci()
    assert (paths["low"], paths["high"]) == pytest.approx(interval)


def test_pages_written_in_pieces_keep_their_order_and_their_sccs_names(tmp_path, monkeypatch):
    monkeypatch.setattr(page_graph, "_PAGE_BYTES", 10**9)
    urls = [f"http://site{n % 7}.org/{n}" for n in range(60)]
    arcs = [(urls[a], urls[b]) for a, b in np.random.default_rng(1).integers(60, size=(95, 2))]
    study = solved(tmp_path, {url: linking(*(b for a, b in arcs if a == url)) for url in urls})
    sccs = list(
        nx.strongly_connected_components(nx.DiGraph([*arcs, *zip(urls, urls, strict=True)]))
    )
    assert len(study.files(PAGERANK, "now")) > 5 and max(map(len, sccs)) > 5
    assert study.scan(PAGERANK).collect()["url"].to_list() == sorted(urls)
    found = study.scan(BOWTIE).filter(level="page").select("node", "scc").collect()
    assert dict(found.rows()) == {url: min(scc) for scc in sccs for url in scc}


@pytest.mark.parametrize("web", [{}, {"http://a.org/": linking("/")}])
def test_no_graph_gives_honest_exhibits(tmp_path, web):
    study = solved(tmp_path, web)
    write_tables(study, ["now"], False)
    draw_figures(study, ["now"], FigureStyle(formats=("pdf",)), False)
    assert ours(tmp_path, "link_graph")["giant_core"].to_list() == ["false", "false"]
    assert set(ours(tmp_path, "power_laws")["verdict"]) == {"too few data"}
    assert ours(tmp_path, "path_chance")["chance"].to_list() == [None]
    assert ours(tmp_path, "table6_pagerank").is_empty()


def test_exports_read_back_with_odd_characters(tmp_path):
    names = ["a&b<c>\"d'.org", "bücher.例え", "]]>\x01[::1]"]
    sites = pl.DataFrame(
        {"site": names, "pages": [1, 2, 3], "pagerank": [0.5, 1e-9, 0.25], "scc": names}
    ).with_columns(region=pl.lit("core"))
    arcs = pl.DataFrame({"source": names[:2], "target": names[1:], "weight": [7, 1]})
    write_graph(tmp_path, "g", sites, arcs)
    names[2] = "]]>%01[::1]"
    for graph in (nx.read_gexf(tmp_path / "g.gexf"), nx.read_graphml(tmp_path / "g.graphml")):
        assert list(graph.edges(data="weight")) == [(*names[:2], 7), (*names[1:], 1)]
        assert [graph.nodes[name]["pagerank"] for name in names] == [0.5, 1e-9, 0.25]
        assert [graph.nodes[name]["scc"] for name in names] == names
    graph = igraph.Graph.Read_GraphML(str(tmp_path / "g.graphml"))
    assert (graph.is_directed(), graph.vs["name"], graph.es["weight"]) == (True, names, [7, 1])


def test_the_diagram_is_to_scale_and_nothing_overlaps():
    counts = dict(zip(REGIONS, [30, 20, 10, 5, 8, 12, 6, 9], strict=True))
    axis = np.linspace(-2, 2, 501)
    points = np.array(list(itertools.product(axis, axis)))
    inside = {
        region: shape.get_path().contains_points(points, shape.get_patch_transform())
        for region, shape in shapes(counts).items()
    }
    areas = {region: 100 * 16 * mask.mean() for region, mask in inside.items()}
    assert areas == pytest.approx(counts, rel=0.08)
    assert (sum(inside.values()) > 1).sum() <= 2  # where IN and OUT touch the core


def test_tables_6_and_7_and_the_copy_graph_of_the_demo(demo):
    best = {}
    for row in table(demo, "pagerank").sort("url").iter_rows(named=True):
        key = row["snapshot"], row["instance"]
        best[key] = max(best.get(key, row), row, key=lambda document: document["pagerank"])
    sites = table(demo, "bowtie").filter(level="site")
    region = {(s, node): r for s, node, r in sites.select("snapshot", "node", "region").rows()}
    measures = {
        "table6_pagerank": lambda d: 1e5 * d["pagerank"],
        "table7_connected": lambda d: 100 * (region[d["snapshot"], d["site"]] in ("core", "out")),
    }
    old, new = ours(demo, "table6_pagerank").select("old", "new").row(1)
    relations = table(demo, "relations").filter(old=old, new=new, mirror=False)
    roles = [("parents", "parent", old), ("children", "child", new)]
    for name, scope, (role, column, snapshot) in itertools.product(
        measures, ("intra", "inter"), roles
    ):
        members = set(relations.filter(scope=scope)[column])
        expected = mean(measures[name](best[snapshot, instance]) for instance in members)
        assert float(ours(demo, name)[f"{scope}_{role}"][1]) == pytest.approx(expected, rel=1e-3)
    copies = nx.read_gexf(demo / f"results/graphs/site_copies_{old}+{new}.gexf")
    pairs = Counter(relations.filter(scope="inter").select("child_site", "parent_site").rows())
    assert {(s, t): weight for s, t, weight in copies.edges(data="weight")} == pairs


def test_a_study_splits_into_jobs_with_the_same_result(tmp_path):
    random = np.random.default_rng(5)
    urls = [f"http://s{number % 6}.org/{number}" for number in range(300)]
    web = {url: linking(*random.choice(urls, random.choice([0, 60]))) for url in urls}
    solved(tmp_path / "whole", web)
    webstemma("init", split := tmp_path / "split", f"--snapshot=now={tmp_path}/whole/crawls")
    budgets = (f"link_graph{step}:mem_mb=1" for step in ("", "_split_graph", "_solve_parts"))
    half = sum(file.stat().st_size for file in tmp_path.glob("whole/crawls/*")) // 2
    options = ["--config", f"job_size={half}", "--set-resources", *budgets]
    webstemma("run", split, "results/data/bowtie/now", *options)
    logs = split / "results/logs/link_graph/now.steps"
    assert int(re.search(r"into (\d+) parts", (logs / "split_graph-0.log").read_text())[1]) > 1
    assert len(list(logs.glob("solve_parts-*.log"))) == 2
    for name in ("pagerank", "bowtie", "site_links"):
        one, other = (table(f, name).sort(pl.all()) for f in (split, tmp_path / "whole"))
        assert one.equals(other)
