import zlib

import pytest

from tests.archive.forge import URL, column, http, ingest_records, pdf, sha1, warc
from webstemma.archive import pdf as pdfs
from webstemma.archive.text import paragraphs_of
from webstemma.core.errors import UserError
from webstemma.corpus.html.one_file import read_content
from webstemma.corpus.schemas import DOCUMENTS

SAID = "Le café <b>du matin</b> & ses croissants sont là, dit-elle, très tôt dans la journée."
LINES = ["A report on the owls of the northern for-", "ests and on what they eat.", "The end."]
READ = "A report on the owls of the northern forests and on what they eat. The end."


def served(name, body, kind="text/plain", **fields):
    return warc(http(body, f"Content-Type: {kind}"), URL + name, **fields)


def test_text_and_pdf_are_documents_and_files_for_programs_are_not(tmp_path):
    records = [
        served("utf8.txt", SAID),
        served("utf16.txt", SAID.encode("utf-16"), "text/plain; charset=latin1"),
        served("latin.txt", SAID.encode("cp1252"), "text/plain; charset=iso-8859-1"),
        served("README", f"{SAID}\r\n\r\n{SAID}"),
        served("a.pdf", pdf(LINES, title="Owls"), "application/pdf"),
        served("download", pdf(LINES[:2], LINES[2:]), "application/octet-stream"),
        served("scan.pdf", pdf(["7"]), "application/pdf"),
        served("cut.pdf", pdf(LINES)[:60], "application/pdf"),
        served("long.pdf", pdf(*[[]] * (pdfs.MOST_PAGES + 1)), "application/pdf"),
        served("headers-only.pdf", "", "application/pdf", Truncated="unspecified"),
        *(served(name, SAID * 3) for name in ("robots.txt", "app.js?v=2")),
        served("api", '{"said": "' + SAID * 3 + '"}'),
        served("beacon", "OK"),
    ]
    study = ingest_records(tmp_path, records)
    assert column(study, "text", table=DOCUMENTS) == {
        **{URL + name: SAID for name in ("utf8.txt", "utf16.txt", "latin.txt")},
        URL + "README": f"{SAID} {SAID}",
        URL + "a.pdf": READ,
        URL + "download": READ,
    }
    assert column(study, "title", table=DOCUMENTS)[URL + "a.pdf"] == "Owls"
    outcomes = {url.removeprefix(URL): to for url, to in column(study, "outcome").items()}
    assert {name: to for name, to in outcomes.items() if to != "document"} == {
        "scan.pdf": "scanned_pdf",
        "cut.pdf": "broken_pdf",
        "long.pdf": "too_large",
        **dict.fromkeys(
            ["headers-only.pdf", "robots.txt", "app.js?v=2", "api", "beacon"], "not_html"
        ),
    }


def test_a_revisit_repeats_a_text_or_a_pdf_even_if_a_filter_left_it_out(tmp_path):
    kinds = {"a.txt": SAID, "a.pdf": pdf(LINES), "scan.pdf": pdf([])}
    old, new = [warc(http("<p>home"))], []
    for name, body in kinds.items():
        kind = "text/plain" if name == "a.txt" else "application/pdf"
        old.append(served(f"old/{name}", body, kind, Payload_Digest=sha1(name)))
        header = http("", f"Content-Type: {kind}")
        new.append(warc(header, URL + name, "revisit", Payload_Digest=sha1(name)))
    study = ingest_records(tmp_path, old, new, exclude_urls=["/old/"])
    assert column(study, "text", "2", DOCUMENTS) == {URL + "a.txt": SAID, URL + "a.pdf": READ}
    assert column(study, "outcome", "2")[URL + "scan.pdf"] == "scanned_pdf"


def test_a_pdf_that_wants_gigabytes_is_refused_and_the_next_is_read():
    deflater = zlib.compressobj(1)
    bomb = b"".join(deflater.compress(bytes(10**7)) for _ in range(45)) + deflater.flush()
    assert pdfs.read_pdf(pdf([], content=bomb), 10**6).outcome == "too_large"
    assert pdfs.read_pdf(pdf(LINES), 10).outcome == "too_large"
    assert pdfs.read_pdf(pdf(LINES), 10**6).outcome == "page"


def test_only_wrapped_lines_are_joined():
    text = "Owls\nThe barn owl is found on all continents but\nAntarctica, and hunts\nby ear."

    assert paragraphs_of(text + "\n- voles\n") == [
        *("Owls", "The barn owl is found on all continents but Antarctica, and hunts by ear."),
        "- voles",
    ]


@pytest.mark.parametrize(
    ("name", "content", "text"),
    [
        ("a.txt", "<p>é\r\n  b".encode("utf-8-sig"), "<p>é\r\n  b"),
        ("a", f"<html><nav><a href=/>Home</a></nav><p>{READ}".encode(), READ),
        ("a.bin", pdf(LINES), READ.replace(". ", ".\n")),
    ],
)
def test_the_text_of_one_file(tmp_path, name, content, text):
    (tmp_path / name).write_bytes(content)
    assert read_content(tmp_path / name) == text


@pytest.mark.parametrize(("content", "cause"), [(pdf([]), "OCR"), (b"PK\3\4\0\0\0\0", "not text")])
def test_a_file_without_text_names_the_cause(tmp_path, content, cause):
    (tmp_path / "a").write_bytes(content)
    with pytest.raises(UserError, match=cause):
        read_content(tmp_path / "a")
