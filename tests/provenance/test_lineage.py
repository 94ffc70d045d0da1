"""A relation without a passage gets no arrow that the rules of direction would refuse."""

import polars as pl

from tests.provenance.build import with_passages, words
from webstemma.provenance.families.lineage import all_links, most_copied, site_flows


def test_a_relation_without_a_passage_is_dated_only_within_a_site(tmp_path):
    children = {
        "http://a.example/again": "",
        "http://b.example/credits": '<p>Reposted from <a href="http://wire.example/">the wire</a>.',
        "http://c.example/older": '<meta property="article:published_time" content="2001-01-01">',
    }
    old = {f"http://{site}.example/": f"<p>{words(site, 100)}" for site in "abc"}
    old |= {f"http://a.example/{n}": f"<p>{words(url, 100)}" for n, url in enumerate(children)}
    new = old | {url: f"<p>{words(url, 100)}</p><p>More.</p>{end}" for url, end in children.items()}
    # No passage is so long, so only the genealogy links these pages.
    study = with_passages(tmp_path, {"old": old, "new": new}, relations=True, shortest=200)

    links = all_links(study).sort("child_url")
    assert links["child_url", "passages", "direction"].rows() == [
        ("http://a.example/again", 0, "dated"),
        ("http://b.example/credits", 0, "unknown"),
        ("http://c.example/older", 0, "unknown"),
    ]
    assert site_flows(links.lazy()).collect().is_empty()
    assert most_copied(links.lazy()).select(pl.sum("pages")).collect().item() == 1
