"""Plant secrets and absolute paths in a study, and search everything that is made to be shared."""

import base64
import csv
import gzip
import html
import json
import re
import subprocess
import zipfile
from urllib.parse import unquote

import polars as pl
import pypdfium2

from tests.support import page, prose, table, webstemma, write_warc
from webstemma.cli import main
from webstemma.core.storage.store import Study
from webstemma.meaning.labels import relabelled
from webstemma.provenance.categories.corrections import corrected

# Every planted secret has this in it, and so has the folder that holds the study and its inputs.
PLANTED = "zq7x9"
OLD = f"https://a.example/old?access_token={PLANTED}a&page=2"
NEW = f"https://b.example/new;jsessionid={PLANTED}b?next=%2Fin%3Fapi_key%3D{PLANTED}c"
SHOWN_NEW = "https://b.example/new;jsessionid=***?next=%2Fin%3Fapi_key%3D***"


def with_user(url):
    return url.replace("//", f"//{PLANTED}user:{PLANTED}pw@")


def plant(home):
    link = with_user(f"https://c.example/api?token={PLANTED}d")
    text = f"Fetch {link} now. {prose(1)}"
    extra = (
        f'<a href="{link}">more</a><img src="{link}"><form action="{link}"><input name=q></form>'
    )
    old = {with_user(OLD): page(text, title=link, extra=extra), "https://a.example/go": (301, link)}
    old["https://d.example/"] = page(f"{prose(5)} {link}")
    moved = with_user("https://other.test/")
    new = {
        # This copy ends between the password and the host, so its passage cuts the URL in two.
        "https://e.example/": page(prose(6), f"{prose(5)} {moved}"),
        "https://a.example/": page(prose(2), extra=f'<a href="{with_user(OLD)}">old</a>'),
        OLD: page(text.replace(f"{PLANTED}d", f"{PLANTED}e"), prose(3), extra=extra),
        with_user(NEW): page(text, prose(4, 2), extra=extra),
    }
    write_warc(home / "crawl/deep/old.warc.gz", old, 2020)
    write_warc(home / "study/crawls/new.warc.gz", new, 2021)
    (home / "crawl/notes.txt").write_text("Not an archive.")
    (home / "owners.csv").write_text("site,owner\na.example,A\n")
    (home / "log.csv").write_text(f"query,count,url\n{link},9,{with_user(OLD)}\n")
    (home / "labels.csv").write_text(f"label,parent_url,child_url\nreuse,{with_user(OLD)},{link}\n")
    config = {
        "snapshots": {"2020": f"{home}/crawl", "2021": f"{home}/study/crawls/*.gz"},
        "owners": f"{home}/owners.csv",
        "labels": f"{home}/labels.csv",
        "query_logs": {"2020": f"{home}/log.csv"},
        "replay_prefix": with_user("https://replay.example/web"),
        "queries": {"pages": "pages", "old": f'wayback "{OLD}" | count by url'},
        "figures": {"formats": "pdf"},
    }
    (home / "study/config").mkdir()
    (home / "study/config/config.yaml").write_text(json.dumps(config))
    return home / "study"


def readable(name, data):
    """A file's text, with what is packed or escaped in it."""
    if name.endswith(".pdf"):
        return pypdfium2.PdfDocument(data)[0].get_textpage().get_text_range()
    text = (gzip.decompress(data) if name.endswith(".gz") else data).decode()
    packed = [gzip.decompress(base64.b64decode(b)) for b in re.findall(r"H4sI[\w+/=]+", text)]
    return unquote(html.unescape(text)) + b"".join(packed).decode()


def test_no_secret_or_absolute_path_is_in_what_is_shared(tmp_path, capsys):
    study = plant(tmp_path / f"{PLANTED}home")
    results = study / "results"

    def command(name, *arguments):
        main([name, str(study), *arguments])
        return capsys.readouterr().out

    webstemma("run", study, "all", "report_zip", "--cores", "1")
    command("sample", "--answers")
    sheet = study / "labels/sample-1.csv"
    folders = [results / name for name in ("report", "tables", "figures", "graphs")]
    files = [file for folder in folders for file in folder.rglob("[!.]*.*")]
    files += [sheet, results / "intake.txt", results / "inputs.sha256"]
    shared = {str(f.relative_to(study)): readable(f.name, f.read_bytes()) for f in files}
    with zipfile.ZipFile(results / "report.zip") as bundle:
        shared |= {name: readable(name, bundle.read(name)) for name in bundle.namelist()}
    for form in ("text", "json"):
        shared[f"trace {form}"] = command("trace", SHOWN_NEW, "--all", "--format", form)
        shared[f"quote {form}"] = command("trace", "--text", prose(1, 3), "--format", form)
    queries = ["pages", "blocks", "links", "media", "passages | text", "families", "search fetch"]
    for query in [*queries, 'diff "https://a.example/old?page=2&access_token=***"']:
        for form in ("table", "csv", "jsonl"):
            shared[f"{query} {form}"] = command("query", query, "--format", form)

    leaks = {
        name: re.findall(f".{{0,60}}{PLANTED}.{{0,20}}", text) for name, text in shared.items()
    }
    assert {name: found[0] for name, found in leaks.items() if found} == {}
    # The search could have found them: the masked forms stand in their places.
    for name in ("report/index.html", "trace text", "trace json", "pages csv"):
        assert SHOWN_NEW in shared[name]
        assert "2020/deep/old.warc.gz" in shared[name]
    assert "https://a.example/old?access_token=***&page=2" in shared["trace text"]
    assert "  crawls/new.warc.gz" in shared["results/inputs.sha256"]
    subprocess.run(["sha256sum", "--check", "results/work/inputs.sha256"], cwd=study, check=True)

    # The study's own data has the parameters, but no user or password.
    assert {OLD, NEW} <= {*table(study, "documents")["url"]}
    for name in ("captures", "links", "block_links", "block_media", "forms"):
        assert f"{PLANTED}pw" not in str(table(study, name).rows())

    # A row of the sheet still finds its pages by their masked URLs.
    rows = csv.DictReader(sheet.read_text("utf-8-sig").splitlines())
    row = next(row for row in rows if row["child_url"] == SHOWN_NEW)
    pl.DataFrame([row | {"label": "listing", "covers": "pages"}]).write_csv(sheet)
    labelled = relabelled(table(study, "passages"), [str(sheet)])
    assert set(labelled.filter(category="listing")["child_url"]) == {NEW}
    # It finds its passage by its id and, should that have changed, by its URLs and masked text.
    for changes in ({}, {"id": "p0"}):
        pl.DataFrame([row | {"label": "listing"} | changes]).write_csv(sheet)
        labelled = corrected(Study(results), table(study, "passages").lazy(), [str(sheet)])
        assert labelled.filter(category="listing").collect()["child_url"].to_list() == [NEW]
