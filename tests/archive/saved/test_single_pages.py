"""Pages that a browser saved one at a time."""

import base64
import quopri
from datetime import UTC, datetime

import pytest

from tests.archive.forge import column, ingest, read, save, warc, zipped
from webstemma.corpus.schemas import DOCUMENTS, LINKS

URL = "https://www.a.test/news/owls?id=1"
THEN = datetime(2019, 3, 5, 9, 3, 43, tzinfo=UTC)
BODY = '<title>Owls</title><body><p>Café owls.<a href="larks"></a>'
SINGLEFILE = (
    f"<!--\n Page saved with SingleFile \n url: {URL}#top \n"
    " saved date: Tue Mar 05 2019 10:03:43 GMT+0100 (Central European Standard Time)\n-->"
)
MARK = f"<!-- saved from url=({len(URL):04}){URL} -->"


def mhtml(head, encoding, body, location=URL):
    return (
        (
            f"{head}\nDate: Tue, 5 Mar 2019 10:03:43 +0100\nMIME-Version: 1.0\n"
            'Content-Type: multipart/related;\n\ttype="text/html";\n\tboundary="--B--"\n\n'
            f"----B--\nContent-Type: text/html{encoding}\nContent-Location: {location}\n\n"
            f"{body.decode()}\n----B--\nContent-Type: text/html\nContent-Location: http://ads.test/\n"
            "\n<p>Buy.\n----B----\n"
        )
        .replace("\n", "\r\n")
        .encode()
    )


DATED = {
    "SingleFile.html": f"<!DOCTYPE html> <html lang=en>{SINGLEFILE}{BODY}".encode(),
    "Styled.html": f'<html style="{"--a:b;" * 9000}">{SINGLEFILE}{BODY}'.encode(),
    "Packed.zip.html": f"<html data-sfz>{SINGLEFILE}<body hidden>Wait.<!--".encode()
    + zipped({"frames/0/index.html": "<p>Buy.", "index.html": BODY})
    + b"-->",
    "Chrome.mhtml": mhtml(
        f"From: <Saved by Blink>\nSnapshot-Content-Location: {URL}",
        "\nContent-Transfer-Encoding: quoted-printable",
        quopri.encodestring(f'<meta charset="utf-8">{BODY}'.encode()),
    ),
    "Explorer.mht": mhtml(
        'From: "Saved by Internet Explorer 11"',
        ';\n\tcharset="Windows-1252"\nContent-Transfer-Encoding: base64',
        base64.encodebytes(BODY.encode("cp1252")),
        URL.replace("/news", "\n\t/news"),
    ),
}
UNDATED = {
    "Chrome.html": f"<!DOCTYPE html>\n{MARK}\n<html>{BODY}".encode(),
    "Explorer.htm": f"<!DOCTYPE HTML>\r\n{MARK}\r\n<HTML>{BODY}".encode("utf-16"),
    "Firefox.html": f'<html><link href="{URL}" rel="canonical">{BODY}'.encode(),
}


@pytest.mark.parametrize("folder", ["Downloads", "a.test"])
@pytest.mark.parametrize("name", [*DATED, *UNDATED])
def test_the_url_and_the_time_come_from_inside_the_file(tmp_path, folder, name):
    save(tmp_path, (DATED | UNDATED)[name], name=f"saved/{folder}/{name}")
    if name in UNDATED:
        frame = b"<!-- saved from url=(0016)http://ads.test/ --><html><p>Buy."
        save(tmp_path, frame, name=f"saved/{folder}/{name.split('.')[0]}_files/frame.html")
    study = ingest(tmp_path, {"2019": [tmp_path / "saved"]})
    time = THEN if name in DATED else datetime(2019, 1, 1, tzinfo=UTC)
    documents = study.scan(DOCUMENTS, "2019").select("url", "title", "text", "captured_at")
    assert documents.collect().rows() == [(URL, "Owls", "Café owls.", time)]
    assert column(study, "target", "2019", LINKS) == {URL: "https://www.a.test/news/larks"}


def test_in_a_mirror_the_note_of_a_template_is_not_believed(tmp_path):
    for name in ("index.html", "b.html", "news/c.html"):
        save(tmp_path, UNDATED["Chrome.html"], name.encode(), name=f"mirror/a.test/{name}")
    study = ingest(tmp_path, {"s": [tmp_path / "mirror"]}, whole=False)
    assert {*column(study, "outcome", "s")} == {
        f"http://a.test/{path}" for path in ("", "b.html", "news/c.html")
    }


@pytest.mark.parametrize(
    "signs",
    [
        '<meta property="og:url" content="https://b.test/reprint">',
        "<body>" + '<a href="https://b.test/menu">x</a>' * 5 + f'<a href="{URL}">Source</a>',
    ],
)
def test_a_reprint_is_not_given_the_url_of_its_original(tmp_path, signs):
    assert not read(tmp_path, f'<html><link rel=canonical href="{URL}">{signs}'.encode())


def test_an_archive_is_not_taken_for_the_saved_page_in_it(tmp_path):
    [record] = read(tmp_path, warc(DATED["SingleFile.html"], "http://b.test/", "resource"))
    assert record.url == "http://b.test/"


@pytest.mark.parametrize(
    "note", [b"<!-- saved from url=(0018)%s -->", b'<html><link rel="canonical" href="%s">']
)
def test_a_noted_url_may_be_in_another_charset(tmp_path, note):
    [record] = read(tmp_path, note % b"http://a.test/caf\xe9", b"<p>Owls.")
    assert record.url == "http://a.test/caf%E9"


def test_embedded_images_do_not_make_a_page_too_large(tmp_path):
    image = b'<img src="data:image/png;base64,%s">' % (b"A" * 2000)
    [record] = read(tmp_path, DATED["SingleFile.html"], image, largest=1000)
    assert record.outcome == "page"
