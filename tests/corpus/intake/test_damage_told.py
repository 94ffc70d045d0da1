import random
import zipfile

import pytest

from tests.archive.forge import COMPRESSORS, gzipped, http, ingest, save, warc, zipped
from tests.support import prose
from webstemma.corpus.intake.damage import damage_sentences, damaged_files
from webstemma.corpus.schemas import LEDGER

RECORDS = [warc(http(f"<p>{prose(n, 40)}"), f"http://a.test/{n}") for n in range(300)]
FILES = {name: b"".join(map(compress, RECORDS)) for name, compress in COMPRESSORS.items()}
FILES["whole"] = gzipped(FILES["plain"])
FILES["wacz"] = zipped({"archive/a.warc.gz": FILES["gzip"]})
FILES["zip"] = zipped({"a.warc": FILES["plain"]}, zipfile.ZIP_DEFLATED)


def damage(folder, data):
    study = ingest(folder, {"s": [save(folder, data, name="a.warc")]}, 200_000, whole=False)
    ledger = study.scan(LEDGER, "s").collect()
    return damaged_files(ledger), ledger.filter(outcome="document")["records"].sum()


@pytest.mark.parametrize("form", FILES)
def test_a_whole_file_has_no_damage(tmp_path, form):
    assert damage(tmp_path, FILES[form])[0].is_empty()


@pytest.mark.parametrize("form", FILES)
@pytest.mark.parametrize("filler", [bytes(4096), random.Random(0).randbytes(4096)], ids="0r")
def test_the_unread_share_is_that_of_the_lost_pages(tmp_path, form, filler):
    data, at = FILES[form], len(FILES[form]) // 10
    files, kept = damage(tmp_path, data[:at] + filler + data[at + len(filler) :])
    assert files["percent_unread"].item() == pytest.approx(100 - kept / 3, abs=2)
    assert "a.warc is damaged: " in damage_sentences(files)[0]


@pytest.mark.parametrize("form", [form for form in FILES if form != "zip"])
def test_a_file_that_is_cut_in_half_is_named(tmp_path, form):
    files, _ = damage(tmp_path, FILES[form][: len(FILES[form]) // 2 + 777])
    assert "a.warc is cut off after " in damage_sentences(files)[0]


def test_a_plain_file_that_is_cut_within_a_header_is_named(tmp_path):
    for length in (3, 40):
        assert damage(tmp_path, FILES["plain"] + RECORDS[0][:length])[0]["cut_off"].item()
