"""Real files of many crawlers, against counts that independent readers agree on."""

import csv
import os
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
from warcio.archiveiterator import ArchiveIterator

from tests.archive.forge import ingest
from webstemma.archive.records import record_at
from webstemma.archive.sources import Span
from webstemma.core.storage.store import Study
from webstemma.corpus.intake.parse import parse_batch
from webstemma.corpus.schemas import CAPTURES, DOCUMENTS, LEDGER, LINKS, RECORDS

MANIFEST = Path(os.environ.get("WEBSTEMMA_TEST_DATA", ""), "archives/manifest.tsv")
ROWS = (
    list(csv.DictReader(MANIFEST.read_text(encoding="utf-8").splitlines(), delimiter="\t"))
    if MANIFEST.is_file()
    else [{"file": "no data"}]
)


@pytest.fixture
def archives(shared_data):
    return shared_data / "archives"


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["file"])
def test_manifest_row(row, archives, tmp_path):
    file, study = archives / row["file"], Study(tmp_path / "results")
    parse_batch(study, "all", [Span(str(file))])
    records = study.scan(RECORDS, "all").collect()
    pages = records.filter(pl.col("outcome").is_in(["page", "too_large"]), mime="text/html")
    assert len(records) == int(row["records"])
    assert len(pages) == int(row["html_200"])
    assert len(records.filter(record_type="revisit")) == int(row["revisits"])
    assert not {"damaged", "unreadable_page"} & set(records["outcome"])
    assert pages["truncated"].any() == (file.name.startswith(("giant", "wget-cut-off")))
    if row["probe_url"]:
        study = ingest(tmp_path, {"s": [file]})
        document = study.scan(DOCUMENTS).filter(url=row["probe_url"]).collect().row(0, named=True)
        assert row["probe_phrase"] in document["text"]
        assert record_at(document["source"], document["offset"]).url == row["probe_url"]
        assert study.scan(LEDGER).collect()["records"].sum() == int(row["records"])


def test_arc_and_warc_of_one_crawl_give_the_same_documents(archives, tmp_path):
    files = {kind: [archives / f"heritrix1-archiveorg-2008.{kind}.gz"] for kind in ("arc", "warc")}
    study = ingest(tmp_path, files)
    for table in (DOCUMENTS, LINKS):
        arc, warc = (
            study.scan(table, kind).drop("snapshot", "source", "offset", strict=False).collect()
            for kind in files
        )
        assert len(arc) >= 90
        assert sorted(arc.rows()) == sorted(warc.rows())


def test_revisits_resolve_into_the_first_crawl(archives, tmp_path):
    files = {n: [archives / f"heritrix3-datagovuk-crawl{n}.warc.gz"] for n in "12"}
    captures = ingest(tmp_path, files).scan(CAPTURES, "2").collect()
    revisits = captures.filter(record_type="revisit")
    assert revisits["original_source"].to_list() == [str(files["1"][0])] * 55
    assert len(captures.filter(outcome="document")) == 32


@pytest.mark.parametrize(
    "name",
    ["pywb-iana-2014.warc.gz", "warcprox-iana-chunked.warc", "pywacz-wikipedia-15warcs.wacz"],
)
def test_offsets_lead_another_reader_to_the_record(name, archives, tmp_path):
    captures = ingest(tmp_path, {"s": [archives / name]}, whole=False).scan(CAPTURES).collect()
    with (archives / name).open("rb") as file:
        for url, offset in captures["url", "offset"].rows():
            file.seek(offset)
            assert next(ArchiveIterator(file)).rec_headers["WARC-Target-URI"] == url


def test_the_giant_page_passes_in_little_memory(archives, tmp_path):
    script = """
import sys
from pathlib import Path
from webstemma.corpus.intake.parse import Span
from webstemma.corpus.intake.parse import Study
from webstemma.corpus.intake.parse import parse_batch
parse_batch(Study(Path(sys.argv[1])), "all", [Span(sys.argv[2])])
print(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
"""
    if sys.platform != "linux":
        pytest.skip("reads the peak from /proc")
    command = [sys.executable, "-c", script, tmp_path, archives / "giant-431mb-page.warc.gz"]
    assert int(subprocess.check_output(command)) < 500_000
