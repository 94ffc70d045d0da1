import json
import os
import shutil
from dataclasses import replace

import polars as pl
import pytest

from tests.genealogy.run import run_genealogy
from tests.provenance.build import with_passages
from tests.support import page, prose, webstemma
from webstemma import Archive
from webstemma.core.errors import UserError
from webstemma.provenance.families.lineage import all_links
from webstemma.provenance.schemas import LINK, PASSAGES
from webstemma.provenance.trace.records import page_trace
from webstemma.provenance.trace.relatives import Tracer
from webstemma.provenance.trace.terminal import Printer

ROOT, TWIN = "https://www.a.example/café/index.html", "https://www.a.example/twin"
CHILD, GRANDCHILD, QUOTER = "http://b.example/kid", "http://c.example/", "http://d.example/long"


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    root = page(prose(1, 12), title="Root \x1b]0;owned\x07")
    child = page(prose(1, 12), prose(2, 30))
    hub = {"http://hub.example/": page(*(prose(f"hub{n}") for n in range(12)))}
    homes = {f"http://{site}.example/home": page(prose(site)) for site in "bc"}
    # Names that sort the wrong way round.
    snapshots = {
        "spring": {ROOT: root, TWIN: root, **hub, **homes},
        "fall": {ROOT: root, CHILD: child, QUOTER: page(prose(3, 60), prose(1, 3))}
        | homes
        | {f"http://fan{n}.example/": page(prose(f"hub{n}")) for n in range(12)},
        "end": {CHILD: child, GRANDCHILD: page(prose(2, 30)), **homes},
    }
    return with_passages(tmp_path_factory.mktemp("trace"), snapshots, relations=True)


def trace(study, url, everything=False):
    return Printer(everything, 10_000)(page_trace(Tracer(study), url, everything))


def test_ancestors_and_descendants_nest_with_their_passages(study):
    ancestors, descendants = trace(study, GRANDCHILD, True).split("Descendants")
    assert f"\n└─ {CHILD}\n   reuse; gave text, fall → end (dated); a part of" in ancestors
    assert f"\n   └─ {ROOT}\n      reuse; gave text, spring → fall (dated)" in ancestors
    assert prose(2, 30)[:-1] in ancestors and prose(1, 12)[:-1] in ancestors
    assert descendants == ": none in this study"

    descendants = trace(study, ROOT).split("Descendants")[1].split("direction unknown")[0]
    assert f"\n└─ {CHILD}" in descendants and f"\n   └─ {GRANDCHILD}" in descendants


def test_a_site_that_joined_the_crawl_late_is_no_descendant(study):
    known, unknown = trace(study, ROOT).split("Shared text, direction unknown")
    assert QUOTER not in known and "→" not in unknown
    assert (
        f"{QUOTER}\n   unclear; spring and fall, direction unknown; 1 passage, 36 shared" in unknown
    )


def test_json_has_every_relative_with_both_sides_of_its_passages(study):
    done = webstemma("trace", study.results.parent, "hub.example", "--format", "json")
    fans = json.loads(done.stdout)["undirected"]
    assert {fan["url"]: fan["passages"][0]["parent_text"] for fan in fans} == {
        f"http://fan{n}.example/": prose(f"hub{n}")[:-1] for n in range(12)
    }
    done = webstemma("trace", study.results.parent, ROOT, "--format", "json")
    assert "\x1b" not in done.stdout and json.loads(done.stdout)["title"] == "Root \x1b]0;owned\x07"
    assert json.loads(done.stdout) == Archive(study.results.parent).trace(ROOT)


def test_the_links_are_the_same_in_little_memory(study):
    whole, pieces = all_links(study), all_links(replace(study, memory=20_000))
    assert len(whole) == 16 and whole.sort(LINK).equals(pieces.sort(LINK))


def test_a_duplicate_has_the_family_of_its_instance(study):
    twin, root = (page_trace(Tracer(study), url, True)["descendants"] for url in (TWIN, ROOT))
    assert twin == root and [link["url"] for link in twin] == [CHILD]


@pytest.mark.parametrize(
    "typed",
    [
        "a.example/café",
        " HTTP://A.Example/caf%C3%A9/#top ",
        "<www.a.example/café/?utm_source=mail>",
    ],
)
def test_a_url_is_accepted_as_typed(study, typed):
    assert trace(study, typed) == trace(study, ROOT)


def test_an_unknown_url_gets_suggestions(study):
    with pytest.raises(UserError, match=f"Did you mean:\n  {QUOTER}"):
        trace(study, "d.example/lnog")
    for nonsense in ("", "zzzzzzzz", "http://["):
        with pytest.raises(UserError, match="None has a URL like it"):
            trace(study, nonsense)


def test_a_large_family_is_cut_short_and_says_so(study):
    assert "└─ 4 more pages; --all shows them" in trace(study, "hub.example")
    assert trace(study, "hub.example", True).count("http://fan") == 12


def test_the_command_prints_no_control_characters_and_imports_nothing_slow(study):
    profiled = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    done = webstemma("trace", study.results.parent, ROOT, env=profiled)
    assert "Root \ufffd]0;owned\ufffd" in done.stdout
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "polars" in imported
    assert not imported & {"numba", "pandas", "seaborn", "snakemake"}


def test_a_trace_needs_the_passages_and_no_more_than_one_snapshot(tmp_path):
    pages = {CHILD: page(prose(1))}
    assert "Ancestors: none" in trace(with_passages(tmp_path / "1", {"a": pages}), CHILD)
    with pytest.raises(UserError, match="no passages yet"):
        trace(run_genealogy(tmp_path / "2", {"a": pages, "b": pages}), CHILD)


def test_a_study_that_has_not_run_says_so(tmp_path):
    done = webstemma("trace", tmp_path, ROOT, check=False)
    assert done.returncode == 1 and "Run the study first" in done.stderr


def test_a_cluster_of_children_is_not_joined_with_itself(tmp_path):
    old = {ROOT: page(prose(1, 12))}
    cluster = {f"http://fan{n}.example/": page(prose(1, 12), prose(2)) for n in range(20)}
    tracer = Tracer(with_passages(tmp_path, {"a": old, "b": old | cluster}, relations=True))
    _, undirected = tracer.family(tracer.find(ROOT), "child", None)
    assert {branch.page[1] for branch in undirected.walk()} == set(cluster)
    copies, _ = tracer._around(set(cluster), "parent")
    assert copies == {url: {("b", url), ("b", min(cluster))} for url in cluster}


def test_a_relation_whose_runs_are_too_short_for_passages_still_shows_them(tmp_path):
    old, new, runs = "http://old.example/", "http://new.example/", prose("runs", 12).split(". ")
    mixed = " ".join(f"{prose(n, 1)} {run}." for n, run in enumerate(reversed(runs)))
    menu = f"<nav>Ünï {prose('menu', 2)}</nav>"
    snapshots = {"a": {old: menu + page(". ".join(runs))}, "b": {new: menu + page(mixed)}}
    study = with_passages(tmp_path, snapshots, relations=True, shortest=200)
    (link,) = page_trace(Tracer(study), new, True)["undirected"]
    assert (link["kind"], link["in_passages"], link["words"]) == ("partial", False, 144)
    shown = [(passage["parent_text"], passage["child_text"]) for passage in link["passages"]]
    assert shown == [(run.rstrip("."),) * 2 for run in reversed(runs)]


def test_passages_stored_without_a_kind_are_read_with_it(study, tmp_path):
    older = replace(study, results=shutil.copytree(study.results, tmp_path / "results"))
    for file in older.files(PASSAGES):
        pl.read_parquet(file).drop("kind").write_parquet(file)
    assert "verbatim" in trace(older, CHILD)
    assert trace(older, CHILD) == trace(study, CHILD)
