"""What the archive listed holds in the study: gaps, moves, ends and revisits."""

import shutil

import polars as pl

from tests.collect.collecting import Held, collect, from_wayback, replays, take_in, wayback
from tests.collect.servers import serve
from tests.support import build_owners, page, prose, table
from tests.temporal.archives import model
from webstemma.corpus.documents import write_documents
from webstemma.corpus.identity.redirects import RedirectResolver
from webstemma.corpus.schemas import CAPTURES
from webstemma.corpus.settings import Categories
from webstemma.genealogy.clusters import write_clusters
from webstemma.genealogy.relations import write_relations
from webstemma.genealogy.settings import Method
from webstemma.genealogy.shingles import write_shingles
from webstemma.meaning.owned_pages import live_pages
from webstemma.temporal.schemas import STATUSES
from webstemma.temporal.tables import history

YEARS, METHOD = ["2016", "2018"], Method()


def held(stamp, path, *seeds, **answer):
    return Held(stamp, f"http://a.test/{path}", page(*map(prose, seeds)), **answer)


WEB = [
    held("20160701", "same", 1),
    held("20180701", "same", 1),
    # It has the text of /same, so it would pass for a new copy if 2016 did not know it.
    held("20160701", "unfetched", 1, 2),
    held("20180701", "unfetched", 1, 3),
    held("20160701", "gone", 4),
    held("20180701", "gone", status=404),
    held("20160701", "brief", 5),
    held("20161101", "brief", status=410),
    held("20160701", "old", 6),
    held("20180701", "old", status=301, location="http://a.test/new"),
    held("20180701", "new", 6),
    held("20180701", "copy", 1, 7),
]


def fates(snapshot):
    rows = table(".", "captures").filter(snapshot=snapshot).sort("url", "outcome")
    return [(url[14:], outcome) for url, outcome in rows["url", "outcome"].rows()]


def test_gaps_moves_ends_and_revisits_reach_the_findings():
    broken = {"/web/20160701000000id_/http://a.test/unfetched"}
    with serve(lambda r: (503, {}, "") if r.path in broken else wayback(WEB)(r)) as server:
        collect(from_wayback(server, *YEARS))
        assert replays(server)[-3:] == ["/unfetched", "/old", "/copy"]
        study = take_in(*YEARS)
        check_captures(study)
        check_relations(study)
        check_history(study)

        broken.clear()
        collect(from_wayback(server, *YEARS))
    shutil.rmtree("results/data")
    take_in("2016")
    assert fates("2016")[-2:] == [("unfetched", "document"), ("unfetched", "superseded")]


def check_captures(study):
    assert fates("2016") == [
        *[("brief", "document"), ("brief", "error_status"), ("gone", "document")],
        *[("old", "document"), ("same", "document"), ("unfetched", "not_fetched")],
    ]
    assert fates("2018") == [
        *[("copy", "document"), ("gone", "error_status"), ("new", "document")],
        *[("old", "redirect"), ("same", "document"), ("unfetched", "document")],
    ]
    revisits = table(".", "captures").filter(record_type="revisit")
    assert revisits["original_source"].to_list() == ["collected/2016/captures.warc.gz"] * 2
    assert table(".", "ledger").filter(outcome="not_fetched")["records"].to_list() == [1]
    assert "a.test/unfetched" in live_pages(study, ["2016"], METHOD).collect()["key"]
    resolver = RedirectResolver(study.scan(CAPTURES, "2018"), METHOD)
    ends = resolver(pl.Series(["http://a.test/old", "http://a.test/gone"]))
    assert ends.rows() == [("http://a.test/new", 200), (None, 404)]


def check_relations(study):
    for year in YEARS:
        for job in (write_documents, write_shingles, write_clusters):
            job(study, year, METHOD)
    build_owners(study, YEARS)
    write_relations(study, *YEARS, YEARS[:1], METHOD, Categories())
    assert table(".", "relations").sort("child_url")["parent_url", "child_url"].rows() == [
        ("http://a.test/same", "http://a.test/copy"),
        ("http://a.test/old", "http://a.test/new"),
    ]


def check_history(study):
    model(study, YEARS)
    years = history(study).collect()
    assert years["year", "first_seen", "gone"].rows() == [("2016", 5, 1), ("2018", 2, 1)]
    moved = study.scan(STATUSES).filter(target="http://a.test/old").collect()
    assert moved["status"].to_list() == [200, 301]
