"""A quantity has one value wherever it is shown, and the first screen is a picture."""

import re

import polars as pl
import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow

INDEX = "results/report/index.html"
NUMBER = re.compile(r"(?<![\w./:-])\d[\d,]*(?:\.\d+)?(?![\w/-])")


@pytest.fixture(params=["demo", "sites"])
def study(request):
    return request.getfixturevalue(request.param)


def exact(study, name):
    return pl.read_parquet(study / f"results/work/tables/{name}.parquet")


def spellings(table):
    """Each number of a table as a sentence may round it, and its texts."""
    for column in table:
        for value in column.drop_nulls():
            if column.dtype.is_numeric():
                yield from (f"{value:,.{places}f}" for places in range(3))
            else:
                yield from NUMBER.findall(str(value))


def test_every_number_of_a_finding_is_in_its_table(study, visit):
    # These findings also quote a second table.
    also = {"typical_pages": ["origin_shares", "owner_flows"], "word_origins": ["origin_shares"]}
    also["reuse_comparisons"] = ["link_graph"]
    pooled = exact(study, "word_origins").filter("comparable").group_by("origin")
    sums = {
        "origin_shares": pooled.agg(pl.sum("between_owners")),
        "outside_sources": exact(study, "outside_sources")
        .remove("crawled")[["shared_words"]]
        .sum(),
    }
    with visit(study / INDEX) as report:
        for card in report.locator(".findings .card").all():
            name = card.locator(".evidence").get_attribute("href")[1:]
            known = {n for own in [name, *also.get(name, [])] for n in spellings(exact(study, own))}
            known.update(spellings(sums.get(name, pl.DataFrame())))
            text = " ".join(card.locator(".sentence, .more p, .chart b").all_text_contents())
            # Quotations, the level of intervals, and tallies of a table's rows are no quantities.
            text = re.sub(
                r"“.*?”|95%|under 0\.1|<0\.1|Of the \d+ such.*?\.|\d+ reused texts", "", text
            )
            unknown = {number.rstrip(",") for number in NUMBER.findall(text)} - known
            assert not unknown, (name, unknown)


def test_the_tables_agree_on_the_flows(study):
    flows, sites = exact(study, "owner_flows"), exact(study, "site_flows")
    copies = exact(study, "largest_copies").filter("direction_known", category="reuse")
    pair = ["from_owner", "to_owner", "words"]
    assert set(copies[pair].rows()) <= set(flows[pair].rows()) and len(copies)
    passages = pl.read_parquet(study / "results/data/passages/*/*.parquet")
    owners = passages.filter(~pl.col("same_owner"))["parent_site", "child_site"].unique()
    between = sites.join(owners, on=["parent_site", "child_site"])
    assert between["reuse_words"].sum() == flows["words"].sum()


def test_the_report_opens_with_a_chart_of_all_words(study, visit):
    with visit(study / INDEX) as report:
        card = report.locator(".findings .card").first
        expect(card.locator(".chart")).to_be_in_viewport(ratio=1)
        shares = [float(text.strip("<%")) for text in card.locator(".chart b").all_text_contents()]
        assert sum(shares) == pytest.approx(100, abs=0.5)
        assert len(card.locator(".sentence").text_content().split()) < 45
        expect(card.locator(".more p")).to_be_hidden()


def test_no_table_hides_its_interval(study, visit):
    hidden = """all => all.filter(th => th.offsetWidth && th.getBoundingClientRect().right >
        th.closest('.scroll').getBoundingClientRect().right).map(th => th.closest('figure').id)"""
    with visit(study / INDEX, width=1280) as report:
        ends = report.locator("figure th", has_text=re.compile("^(Interval to|High)$"))
        assert ends.count() > 3
        assert ends.evaluate_all(hidden) == []


def test_the_real_sites_are_described_by_what_happened_to_them(sites):
    history = exact(sites, "history")
    captures = pl.read_parquet(sites / "results/data/captures/*/*.parquet")
    assert history["gone"].sum() <= len(captures.filter(outcome="soft_404"))
    assert history["redirected"].sum() > 200
    moved = exact(sites, "survey_redesigns").filter(site="flink.apache.org", new="2025")["moved"][0]
    assert re.match(r"[7-9]\d% of pages moved to new URLs", moved)
    assert not {"jan", "march", "dec"} & set(exact(sites, "survey_trends")["topic"])
    assert exact(sites, "largest_copies")["words"][0] > 200_000
