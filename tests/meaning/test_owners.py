import polars as pl
import pytest

from tests.support import build_corpus, page, prose
from webstemma.core.errors import UserError
from webstemma.corpus.settings import OwnerInference
from webstemma.meaning.owners.domains import domain_of
from webstemma.meaning.owners.inference import write_owners
from webstemma.meaning.owners.lookup import Owners
from webstemma.meaning.schemas import OWNERS


def policy(site, *sentences, seed=None):
    return {f"http://{site}/privacy": page(prose(seed or site, 20), *sentences)}


def tracked(site, account):
    script = f'<script src="https://www.googletagmanager.com/gtag/js?id={account}"></script>'
    return {f"http://{site}/": page(prose(site), extra=script)}


def stories(site, count, footer):
    return {f"http://{site}/{n}": page(prose(f"{site}{n}"), footer) for n in range(count)}


SUPPLIER = "We use tools of Metrix Inc. Write to Metrix Inc. about them."
JOINED = {
    "contact": ("group.com", "title.com"),
    "company": ("daily.com", "weekly.com"),
    "analytics": ("shop.com", "store.com"),
    "redirect": ("new.com", "old.com"),
    "affiliate": ("flights.com", "rooms.com"),
}
FIRST = {
    **policy("group.com"),
    **policy("title.com", "Write to privacy@mail.group.com."),
    **policy("daily.com", "This site is operated by The Quill Group, Inc."),
    **stories("weekly.com", 3, "© 2020 Quill Media LLC"),
    **tracked("shop.com", "UA-4711815-1"),
    **tracked("store.com", "UA-4711815-2"),
    **policy("new.com"),
    "http://old.com/": (301, "http://www.new.com/"),
    **policy("flights.com", seed="group wording"),
    **policy("rooms.com", "We tell our affiliates, such as Flights.", seed="group wording"),
    # None of these may be joined.
    **policy("partner.com", "We tell our affiliates, such as Flights."),
    **policy("copier.com", seed="group wording"),
    **stories("reprints.com", 1, "© 2020 Quill Media LLC. Write to tips@group.com."),
    **policy("ann.com", "Write to ann@gmail.com.", "Google Inc. counts visits. See Google Inc."),
    **policy("bob.com", "Write to bob@gmail.com.", "Google Inc. counts visits. See Google Inc."),
    **policy("client0.com", SUPPLIER),
    **policy("client1.com", SUPPLIER),
    **{
        url: html
        for n in range(2, 5)
        for url, html in policy(f"client{n}.com", "We use tools of Metrix Inc.").items()
    },
    **tracked("ann.wordpress.com", "UA-52447-2"),
    **tracked("bob.wordpress.com", "UA-52447-2"),
    **tracked("kit1.com", "G-XXXXXXXXXX"),
    **tracked("kit2.com", "G-XXXXXXXXXX"),
    **stories("links.com", 2, ""),
    "http://links.com/out": (302, "http://group.com/"),
    "http://medium.com/@ann/story": page(prose("ann")),
}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    sold = policy("title.com", "Write to privacy@title.com.")
    return build_corpus(tmp_path_factory.mktemp("owners"), {"first": FIRST, "later": sold})


def joins(study, snapshot="first", previous=None, file=None, **settings):
    write_owners(study, snapshot, previous, OwnerInference(**settings), file and str(file))
    rows = study.scan(OWNERS, snapshot).drop_nulls("joined_to").collect()
    named = rows["evidence", "owner", "site"].rows()
    return sorted((evidence, tuple(sorted(pair))) for evidence, *pair in named)


def owners(study, *urls):
    site = pl.col("url").str.extract("//([^/]+)")
    found = pl.DataFrame({"url": urls}).select(Owners(study, "first").of(site, pl.col("url")))
    return found.to_series().to_list()


def test_a_domain_is_what_one_customer_of_a_registrar_or_platform_holds():
    expected = {
        "storm.apache.org": "apache.org",
        "news.bbc.co.uk": "bbc.co.uk",
        "javaee.github.io": "javaee.github.io",
        "a.b.blogspot.com": "b.blogspot.com",
        "ann.files.wordpress.com": "ann.files.wordpress.com",
        "ann.substack.com": "ann.substack.com",
        "wordpress.com": "wordpress.com",
        "a.b.edgesuite.net": "a.b.edgesuite.net",
        "github.io": "github.io",
        "a.b.unlisted": "b.unlisted",
        "a.xn--85x722f.xn--55qx5d.cn": "xn--85x722f.xn--55qx5d.cn",
        "192.0.2.7": "192.0.2.7",
        "[2001:db8::1]": "[2001:db8::1]",
        "localhost": "localhost",
    }
    assert {site: domain_of(site) for site in expected} == expected


def test_each_sign_joins_its_domains_and_no_others(study):
    assert joins(study) == sorted(JOINED.items())
    row = study.scan(OWNERS, "first").filter(site="title.com").collect()
    assert row["owner", "sign", "url"].row(0) == (*["group.com"] * 2, "http://title.com/privacy")


def test_the_settings_limit_the_signs(study):
    assert joins(study, owner_signs=["redirect"]) == [("redirect", JOINED["redirect"])]
    assert joins(study, owner_signs=[]) == []


def test_a_sold_site_leaves_its_group_and_an_uncrawled_one_stays(study):
    joins(study)
    assert dict(joins(study, "later", "first")).keys() == JOINED.keys() - {"contact"}


def test_the_customers_of_a_shared_host_are_different_owners(study):
    joins(study)
    urls = "http://medium.com/@Ann/story", "http://medium.com/@bob/story", "http://medium.com/"
    assert owners(study, *urls) == ["medium.com/@ann", "medium.com/@bob", "medium.com"]


def test_a_table_overrides_the_inference_and_covers_subdomains(study, tmp_path):
    file = tmp_path / "owners.csv"
    rows = "Domain;Owner\nhttps://www.Ann.com/;Family\nwordpress.com;FAMILY.\nshop.com;Shop\n"
    file.write_text(rows, encoding="utf-16")
    assert "analytics" not in dict(joins(study, file=file))
    urls = (f"http://{site}/" for site in ("ann.com", "bob.wordpress.com", "shop.com", "store.com"))
    assert owners(study, *urls) == ["Family", "Family", "Shop", "store.com"]


def test_a_site_with_two_owners_is_refused(study, tmp_path):
    (file := tmp_path / "owners.csv").write_text("site,owner\na.org,A\nwww.a.org,B\n")
    with pytest.raises(UserError, match=r"line 3: a\.org is in 'B', but in 'A' on line 2"):
        joins(study, file=file)
