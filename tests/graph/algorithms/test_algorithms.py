import tempfile
import tracemalloc
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.graph import oracle
from webstemma.core.errors import UserError
from webstemma.graph.algorithms import bowtie, reach, scc, split_merge
from webstemma.graph.algorithms.arcs import ArcFile
from webstemma.graph.algorithms.budget import MemoryBudget, arc_capacity, usable
from webstemma.graph.algorithms.pagerank import pagerank
from webstemma.graph.algorithms.partition import partition
from webstemma.graph.algorithms.store import build
from webstemma.graph.schemas import REGIONS

PLENTY = 10**8


@contextmanager
def budget_for(arcs):
    with tempfile.TemporaryDirectory() as folder:
        yield MemoryBudget(arcs, Path(folder))


def graph_of(nodes, arcs, budget):
    ends = np.array(arcs, np.int32).reshape(-1, 2).T
    return build(nodes, [tuple(ends)], len(arcs), budget)


def solve(nodes, arcs, capacity):
    with budget_for(capacity) as budget:
        graph = graph_of(nodes, arcs, budget)
        labels = split_merge.components(graph, budget)
        return labels, bowtie.regions(graph, labels, budget), pagerank(graph)


@st.composite
def graphs(draw):
    nodes = draw(st.integers(1, 30))
    random = np.random.default_rng(draw(st.integers(0, 10**6)))
    return nodes, random.integers(nodes, size=(draw(st.integers(0, 3 * nodes)), 2))


@settings(max_examples=80)
@given(graphs(), st.integers(2, 60), st.data())
def test_split_merge_agrees_with_igraph_for_any_partition(case, capacity, data):
    nodes, arcs = case
    parts = data.draw(st.lists(st.integers(0, 3), min_size=nodes, max_size=nodes))
    with budget_for(capacity) as budget, budget_for(0) as other:
        graph, folder = graph_of(nodes, arcs, budget), other.scratch
        split_merge.split(graph, np.array(parts, np.int32), folder)
        solved = [file.with_suffix(".solved") for file in folder.glob("*.arcs")]
        for file in solved:
            split_merge.solve_part(file.with_suffix(".arcs"), file)
        labels = split_merge.merge(graph, solved, budget)
    assert labels.tolist() == oracle.scc_labels(oracle.simple_graph(nodes, arcs)).tolist()


@settings(max_examples=80)
@given(graphs(), st.sampled_from([2, 5, 20, PLENTY]), st.sampled_from([1, 8]))
def test_regions_and_paths_agree_with_igraph_in_any_memory_budget(case, capacity, passes):
    nodes, arcs = case
    expected = oracle.simple_graph(nodes, arcs)
    pairs = bowtie.random_pairs(nodes, 12)
    with budget_for(capacity) as budget, patch.object(reach, "MOST_PASSES", passes):
        graph = graph_of(nodes, arcs, budget)
        labels = scc.streamed(nodes, ArcFile(budget.file()).extend(graph), budget)
        places = bowtie.regions(graph, labels, budget)
        joined = bowtie.has_path(graph, labels, places, pairs, budget)
    assert len(graph) == expected.ecount()
    assert labels.tolist() == oracle.scc_labels(expected).tolist()
    assert [REGIONS[place] for place in places] == oracle.regions(expected)
    paths = [t in expected.subcomponent(int(s), "out") for s, t in zip(*pairs, strict=True)]
    assert joined.tolist() == paths


@settings(max_examples=200)
@given(graphs())
def test_the_compiled_search_for_sccs_agrees_with_igraph(case):
    with patch.object(scc, "COMPILED_FROM", 0), budget_for(PLENTY) as budget:
        labels = split_merge.components(graph_of(*case, budget), budget)
    assert labels.tolist() == oracle.scc_labels(oracle.simple_graph(*case)).tolist()


@pytest.mark.parametrize("compiled_from", [0, PLENTY])
@settings(max_examples=30)
@given(graphs())
def test_pagerank_is_within_its_bound_and_the_same_from_disk(compiled_from, case):
    with (
        patch("webstemma.graph.algorithms.pagerank.COMPILED_FROM", compiled_from),
        patch("webstemma.graph.algorithms.store.BLOCK", 16),
        budget_for(PLENTY) as large,
        budget_for(3) as small,
    ):
        ranks = pagerank(graph_of(*case, large))
        with patch.dict("os.environ", POLARS_MAX_THREADS="1"):
            assert ranks.tolist() == pagerank(graph_of(case[0], case[1][::-1], small)).tolist()
    assert np.abs(ranks - oracle.simple_graph(*case).pagerank()).sum() < 1e-6
    with budget_for(PLENTY) as budget:
        ranks = pagerank(graph_of(*case, budget), damping=0.5)
    assert np.abs(ranks - oracle.simple_graph(*case).pagerank(damping=0.5)).sum() < 1e-6


@pytest.mark.parametrize("name", ["cnr-2000", "wb-cs-stanford", "harvard500", "polblogs", "epa"])
def test_published_graphs_in_memory_and_split(shared_data, name):
    manifest = pl.read_csv(shared_data / "graphs/manifest.tsv", separator="\t", quote_char=None)
    known = manifest.filter(file=f"{name}.parquet").row(0, named=True)
    arcs = pl.read_parquet(shared_data / "graphs" / known["file"]).to_numpy()
    labels, places, ranks = whole = solve(known["nodes"], arcs, PLENTY)
    assert len(np.unique(labels)) == known["sccs"]
    columns = "largest_scc in out tubes in_tendrils out_tendrils other_attached disconnected"
    assert np.bincount(places, minlength=8).tolist() == [known[c] for c in columns.split()]
    top = dict(item.split(":") for item in known["pagerank_top5_no_self_loops"].split())
    assert set(np.argsort(-ranks)[:5]) == set(map(int, top))
    assert sum(abs(ranks[int(node)] - float(rank)) for node, rank in top.items()) < 1e-6
    for one, other in zip(whole, solve(known["nodes"], arcs, len(arcs) // 12), strict=True):
        assert np.array_equal(one, other)


@pytest.mark.parametrize("capacity", [PLENTY, 500_001])
def test_a_chain_of_a_million_nodes_with_scattered_ids(capacity):
    order = np.random.default_rng(1).permutation(10**6)
    # An arc back makes the last half one component, and the first half its IN.
    arcs = np.r_[np.c_[order[:-1], order[1:]], [order[[-1, 500_000]]]]
    labels, places, ranks = solve(10**6, arcs, capacity)
    assert (labels[order[:500_000]] == order[:500_000]).all()
    assert (labels[order[500_000:]] == order[500_000:].min()).all()
    assert (places[order] == np.repeat([bowtie.IN, bowtie.CORE], 500_000)).all()
    assert ranks[order[:3]] * 10**6 == pytest.approx([0.15, 0.2775, 0.385875], rel=1e-3)


def test_sites_that_link_heavily_share_a_part():
    # Four sites of ten pages. Site 0 goes with 2 and 1 with 3, and light arcs tie all together.
    pairs = [(0, 2), (2, 0), (1, 3), (3, 1)]
    heavy = [(10 * a + page, 10 * b + page) for a, b in pairs for page in range(10)]
    arcs = [*heavy, (0, 10), (10, 0)]
    with budget_for(PLENTY) as budget:
        parts = partition(graph_of(40, arcs, budget), np.arange(40, dtype=np.int32) // 10, 30)
    assert parts.tolist() == ([0] * 10 + [1] * 10) * 2


@pytest.mark.parametrize("acyclic", [False, True])
def test_arrays_stay_in_the_budget_when_contraction_gains_nothing(monkeypatch, acyclic):
    for module in ("arcs", "store"):
        monkeypatch.setattr(f"webstemma.graph.algorithms.{module}.BLOCK", 4096)
    nodes, memory = 40_000, 16 * 10**6
    arcs = np.random.default_rng(2).integers(nodes, size=(10 * nodes, 2), dtype=np.int32)
    arcs = np.sort(arcs) if acyclic else arcs
    expected = solve(nodes, arcs, PLENTY)
    with budget_for(arc_capacity(memory, nodes)) as budget:
        tracemalloc.start()
        graph = build(nodes, [tuple(arcs.T)], len(arcs), budget)
        labels = split_merge.components(graph, budget)
        found = labels, bowtie.regions(graph, labels, budget), pagerank(graph)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < usable(memory) <= arcs.nbytes
    assert all(map(np.array_equal, found, expected))


@pytest.mark.parametrize("nodes", [10**5, 10**7, 10**9])
def test_the_refusal_names_the_least_budget_that_works(nodes):
    with pytest.raises(UserError, match=r"at least \d+MB") as refusal:
        arc_capacity(10**6, nodes)
    needed = int(str(refusal.value).split()[-1].removesuffix("MB"))
    assert arc_capacity(needed * 10**6, nodes) > nodes // 2
    with pytest.raises(UserError):
        arc_capacity((needed - 1) * 10**6, nodes)
