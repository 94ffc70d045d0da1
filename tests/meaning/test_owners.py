import polars as pl
import pytest

from webstemma.core.errors import UserError
from webstemma.meaning.owners import Owners


def owners(sites, file=None):
    return Owners(file and str(file)).of(pl.Series(list(sites))).to_list()


def test_an_owner_is_the_registered_domain_with_private_suffixes():
    expected = {
        "storm.apache.org": "apache.org",
        "news.bbc.co.uk": "bbc.co.uk",
        "javaee.github.io": "javaee.github.io",
        "a.b.blogspot.com": "b.blogspot.com",
        "github.io": "github.io",
        "a.b.unlisted": "b.unlisted",
        "a.xn--85x722f.xn--55qx5d.cn": "xn--85x722f.xn--55qx5d.cn",
        "192.0.2.7": "192.0.2.7",
        "[2001:db8::1]": "[2001:db8::1]",
        "localhost": "localhost",
    }
    assert owners(expected) == list(expected.values())


def test_a_table_joins_and_splits_owners_and_covers_subdomains(tmp_path):
    file = tmp_path / "owners.csv"
    rows = "Domain;Owner\nhttps://www.eBay.com/;eBay\nebay.co.uk;EBAY.\nstorm.apache.org;Storm\n"
    file.write_text(rows, encoding="utf-16")
    sites = ["pages.ebay.com", "ebay.co.uk", "storm.apache.org", "orc.apache.org"]
    assert owners(sites, file) == ["eBay", "eBay", "Storm", "apache.org"]


def test_a_site_with_two_owners_is_refused(tmp_path):
    (file := tmp_path / "owners.csv").write_text("site,owner\na.org,A\nwww.a.org,B\n")
    with pytest.raises(UserError, match=r"line 3: a\.org is in 'B', but in 'A' on line 2"):
        Owners(str(file))
