"""The report as a stranger reads it, prints it and sends it on."""

import re
import zipfile
from urllib.parse import unquote

import polars as pl
from playwright.sync_api import expect

from tests.support import table
from webstemma.core.output.exhibits import references
from webstemma.core.storage.store import Study
from webstemma.report.bundle import write_bundle

INDEX = "results/report/index.html"
A4_PIXELS = round((210 - 2 * 12) / 25.4 * 96)


def linked(file, link):
    return (file.parent / unquote(link.get_attribute("href"))).resolve()


def test_each_finding_has_a_caveat_and_leads_to_its_rows(demo, visit):
    with visit(demo / INDEX) as report:
        cards = report.locator(".findings .card").all()
        assert len(cards) > 4
        for card in cards:
            expect(card.locator(".covers")).to_contain_text(
                re.compile(r"(20\d\d|all snap).*categor")
            )
            for summary in card.locator(".rows summary").all():
                expect(card.locator(".caveat")).to_contain_text("Caveat")
                summary.click()
                rows = pl.read_csv(linked(demo / INDEX, card.get_by_text("All of them as CSV")))
                expect(summary).to_contain_text(f" {len(rows):,} row")
                expect(card.locator("tbody tr").first).to_be_visible()
            evidence = card.locator(".evidence")
            heading = report.locator(f"{evidence.get_attribute('href')} h3")
            expect(heading).to_have_text(evidence.text_content())
        search = report.locator(".findings .card", has_text="Do searches show")
        expect(search.locator(".caveat")).to_contain_text(
            re.compile(r"on \d+ reused pages.*our own replay")
        )


def test_a_findings_rows_are_those_that_it_counted(demo):
    rows = pl.read_csv(next(demo.glob("results/report/rows/how-much-new-text-*.csv")))
    reuse = table(demo, "passages").filter(
        pl.col("new") != "2020", category="reuse", same_owner=False, repeat=False
    )
    assert sorted(rows["page"]) == sorted(reuse["child_url"])
    shares = pl.read_csv(demo / "results/tables/origin_shares.csv")
    assert rows["words"].sum() == shares.filter(share="reuse between owners")["count"][0]


def test_sections_open_with_an_answer_and_exhibits_are_numbered_in_plain_words(demo, visit):
    with visit(demo / INDEX) as report:
        sections = report.locator("section[id^=stage-]")
        expect(sections.locator("> h2 + .answer")).to_have_count(sections.count())
        expect(report.locator("#stage-surface, #stage-collect")).to_have_count(0)
        expect(sections.first).to_have_id("stage-provenance")
        expect(report.locator("#skipped summary")).to_contain_text(re.compile("collecting.*forms"))
        labels = report.locator("figure .label").all_text_contents()
        for kind in ("Table", "Figure"):
            own = [label for label in labels if label.startswith(kind)]
            assert own == [f"{kind} {number + 1}." for number in range(len(own))] != []
        text = " ".join(report.locator("#findings, section[id^=stage-]").all_text_contents())
        assert re.findall(r"\b(?:OrP|OlP|CnP|StC|EPP|births)\b|\[@", text) == []
        assert set(report.locator("tr.paper td:first-child").all_text_contents()) == {
            *("Baeza-Yates et al. 2008", "Han et al. 2005", "Fagrell and Sørensen 1999")
        }
    graphs = pl.read_csv(demo / "results/tables/link_graph.csv").select("source", "citation")
    assert set(graphs.rows()) == {("this study", None), ("paper", "Han et al. 2005")}


def test_the_methods_tell_only_what_was_done_and_their_references_can_be_copied(demo, visit):
    with visit(demo / INDEX) as report:
        report.locator(".methods").select_text()
        text, listed = report.evaluate("getSelection().toString()").split("References")
    assert not re.search("split|sector|submitted|crawled .* ourselves", text)
    numbers = re.findall(r"^\[(\d+)\] \w.* \d{4}", listed, re.MULTILINE)
    assert set(re.findall(r"\[(\d+)\]", text)) <= set(numbers)
    keys = re.findall(r"^@\w+\{(\w+),", (demo / "results/report/references.bib").read_text(), re.M)
    assert len(keys) == len(numbers) > 4
    assert all(references()[key]["title"] in listed for key in keys)


def test_a_sites_files_hold_that_site_alone(demo, visit):
    file = max(demo.glob("results/report/sites/*.html"))
    with visit(file) as page:
        site = page.locator("h1").text_content()
        links = page.get_by_role("link", name="CSV", exact=True).all()
        assert len(links) > 5
        for link in links:
            assert set(pl.read_csv(csv := linked(file, link))["site"]) == {site}
            assert site in csv.with_suffix(".tex").read_text().replace(r"\allowbreak{}", "")
        expect(page.locator("header .answer")).to_have_text(re.compile(r"It had \d+ pages in 2020"))
    texts = [file.read_text() for file in demo.glob("results/**/*.tex")]
    labels = [label for text in texts for label in re.findall(r"\\label\{.*?\}", text)]
    assert len(set(labels)) == len(labels) > 100


def test_printing_loses_no_column_and_keeps_a_ratio_beside_its_finding(sites, visit):
    headings = """figures => figures.map(figure => [...new Set(
        [...figure.querySelectorAll('th')].filter(th => th.offsetWidth).map(th => th.textContent)
    )].sort())"""
    with visit(sites / INDEX, width=A4_PIXELS) as report:
        on_screen = report.eval_on_selector_all("figure", headings)
        report.emulate_media(media="print")
        assert report.eval_on_selector_all("figure", headings) == on_screen
        cut = """tables => tables.filter(table => table.getBoundingClientRect().right >
            table.closest('figure').getBoundingClientRect().right
        ).map(table => table.closest('figure').id)"""
        assert report.eval_on_selector_all("figure table", cut) == []
        assert report.evaluate("document.documentElement.scrollWidth") == A4_PIXELS
        expect(report.locator("#reuse_comparisons table:visible")).to_have_count(1)


def test_the_copy_to_send_is_whole(demo, visit, tmp_path):
    for entry in (demo / "results").iterdir():
        if entry.name != "work":
            (tmp_path / entry.name).symlink_to(entry)
    write_bundle(Study(tmp_path))
    with zipfile.ZipFile(tmp_path / "report.zip") as bundle:
        bundle.extractall(sent := tmp_path / "sent")
    assert {entry.name for entry in sent.iterdir()} == {
        "report",
        "tables",
        "figures",
        "inputs.sha256",
    }
    for file in (sent / "report/index.html", min(sent.glob("report/sites/*.html"))):
        with visit(file) as page:
            expect(page.locator("#sending")).to_contain_text("webstemma run DIR report_zip")
            links = page.eval_on_selector_all(
                "a[href]:not([href^='#'])", "all => all.map(a => a.pathname)"
            )
        assert len(links) > 10
        assert [link for link in links if not (sent / unquote(link)).is_file()] == []
