import hashlib
import re
from urllib.parse import unquote

import polars as pl
import pytest
from playwright.sync_api import expect

from tests.report.explorer_support import open_pair, search
from tests.support import page, prose, table, webstemma, write_warc
from webstemma.core.output.exhibits import catalogue, exhibits

INDEX = "results/report/index.html"
MARKUP = "</script><img src=x onerror=alert(1)><!-- {{ 7 * 7 }} 😀"
PARENT, CHILD = "https://a.example/\"'><svg/onload=alert(1)>", "https://b.example/copy?b=2&a=1"
FOREIGN = "=1+1 Sāvatthī 東京都の図書館 C#"


def test_every_exhibit_is_shown_and_every_link_leads_somewhere(demo, visit):
    made = {
        file.stem for kind in ("tables", "figures") for file in demo.glob(f"results/{kind}/*.*")
    }
    listed = {name for section in catalogue() for name in exhibits(section)}
    assert made <= listed
    for file in (demo / INDEX, min(demo.glob("results/report/sites/*.html"))):
        with visit(file, width=390) as report:
            ids = set(report.eval_on_selector_all("[id]", "all => all.map(e => e.id)"))
            assert made <= ids if file.name == "index.html" else "survey_topics" in ids
            for link in report.eval_on_selector_all(
                "a[href]", "all => all.map(a => a.getAttribute('href'))"
            ):
                path, _, anchor = link.partition("?")[0].partition("#")
                assert (file.parent / unquote(path)).is_file() if path else anchor in {"", *ids}, (
                    link
                )
            assert report.evaluate("[...document.images].every(image => image.naturalWidth)")
            assert report.evaluate("document.documentElement.scrollWidth") == 390


def test_the_findings_lead_with_the_added_words_and_their_reuse(demo):
    later = table(demo, "provenance").filter(pl.col("snapshot") != "2020")
    added, reuse = later.select((pl.col("words") - pl.col("kept")).sum(), pl.sum("reuse")).row(0)
    sentence = (demo / "results/report/findings.txt").read_text()
    assert sentence.startswith(f"Of the {added:,} words that pages added from 2020 to 2024")
    assert f"{reuse:,} ({100 * reuse / added:.1f}%) were reuse" in sentence


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """Markup in every archived string, figures only as PDF, no log, and tight limits."""
    folder = tmp_path_factory.mktemp("an awkward study #1")
    text, title = f"{prose(1)} {MARKUP} {FOREIGN} {prose(2)}", MARKUP.replace("<", "&lt;")
    others = {f"https://c.example/{n}": page(prose(f"c{n}")) for n in range(3)}
    old = {PARENT: page("😀😀", text, title=title), "https://b.example/": page("Home"), **others}
    new = {CHILD: page(text, title=title), **{f"{url}b": body for url, body in others.items()}}
    write_warc(folder / "old.warc.gz", old, 2020)
    write_warc(folder / "new.warc.gz", old | new, 2021)
    (folder / "config").mkdir()
    (folder / "config/config.yaml").write_text(
        "snapshots: {old: old.warc.gz, new: new.warc.gz}\nfigures: {formats: pdf}\n"
        "report: {links: 3, text_mb: 0.0025}\nreplay_prefix: https://replay.example/web/\n"
        "queries: {by year: 'pages | count by year(valid_from)'}"
    )
    return folder, webstemma("run", folder).stderr


def test_archived_markup_stays_text_and_what_is_left_out_is_said(awkward, visit):
    with visit(awkward[0] / INDEX) as report:
        expect(report.locator(".parent .url")).to_have_text(PARENT)
        expect(report.locator(".parent h4")).to_have_text(MARKUP)
        expect(report.locator("#texts .parent").last).to_contain_text(f"{prose(1)} {MARKUP} ")
        replay = report.locator(".child").get_by_role("link", name="Replay")
        expect(replay).to_have_attribute(
            "href", re.compile(rf"example/web/2021\d{{10}}/{re.escape(CHILD)}$")
        )
        expect(report.locator("#most_copied")).to_contain_text(PARENT)
        assert report.locator("[onload], [onerror]").count() == 0

        expect(report.locator("#holdings")).to_contain_text("holds 3 of the study's 4 passages")
        expect(report.locator("#holdings")).to_contain_text("the text of only 1")
        expect(report.locator("#caveats")).to_contain_text("The study has 1 more such passage,")
        report.locator("#results a").last.click()
        expect(report.locator("#comparison")).to_contain_text("webstemma serve DIR")
        expect(report.locator("#edit-place")).to_be_empty()
        expect(report.locator("#skipped")).to_contain_text("needs a search engine's query log")
        assert report.evaluate("document.querySelector('#figure5_relations img').naturalWidth") > 0
        expect(report.locator("#stage-temporal h3", has_text="by year")).to_have_count(2)
        checksum = hashlib.sha256((awkward[0] / "old.warc.gz").read_bytes()).hexdigest()
        expect(report.locator("#methods")).to_contain_text(checksum)


def test_the_explorer_finds_any_script_and_its_csv_runs_no_formula(awkward, visit):
    with visit(awkward[0] / INDEX) as report:
        for query in ("savatthi", "図書館", "c#", MARKUP):
            expect(search(report, query).locator("#total")).to_contain_text("1 passage,")
            assert open_pair(report) == (PARENT, CHILD)
        search(report, "B.example/copy?a=1&b=2#top")
        expect(report.locator("#page-heading .url")).to_have_text(CHILD)
        assert (
            report.evaluate("text => csvCell(text)", f"{FOREIGN}\u202e") == f'"\'{FOREIGN}\ufffd"'
        )


def test_a_run_names_its_jobs_and_a_new_style_only_redraws(awkward):
    folder, said = awkward
    assert re.search(r"^\[\d+/\d+\] provenance: matches new", said, re.MULTILINE)
    assert "old: kept 5 pages" in said and said.endswith(f"Report: {folder / INDEX}\n")
    assert "Nothing to be done" in webstemma("run", folder).stderr

    planned = webstemma("run", folder, "-n", "--config", "figures={formats: [svg], font: serif}")
    rules = set(re.findall(r"^rule (\w+):", planned.stdout + planned.stderr, re.MULTILINE))
    assert {rule for rule in rules if not rule.endswith(("_figures", "_charts"))} == {
        "report_pages",
        "report_sites",
        "all",
    }
    assert "genealogy_figures" in rules

    webstemma("run", folder, "--report", folder / "snakemake.html")
    caption = "Duplicates among them make one text"
    assert caption in (folder / "snakemake.html").read_text()
