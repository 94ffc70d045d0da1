import json
import random
import re
import textwrap
import zlib

import pytest

import webstemma
from tests.archive.forge import URL, column, http, ingest, ingest_records, pdf, save, warc
from webstemma.archive.layout.running_text import RunningText
from webstemma.archive.pdf import read_pdf
from webstemma.archive.text import paragraphs_of
from webstemma.corpus.schemas import DOCUMENTS


def prose(sentences=90, seed=1):
    draw = random.Random(seed)

    def word():
        return "".join(draw.choice("bdglmnprst") + draw.choice("aeiou") for _ in range(3))

    return " ".join(
        " ".join(word() for _ in range(draw.randint(8, 16))).capitalize() + "."
        for _ in range(sentences)
    )


PROSE = prose()
LINES = textwrap.wrap(PROSE, 60)


def paged(line=lambda page, number, text: text, head=lambda page: "", feed="", size=25):
    pages = (LINES[start : start + size] for start in range(0, len(LINES), size))
    return feed.join(
        head(page) + "".join(line(page, n, text) + "\n" for n, text in enumerate(lines, 1))
        for page, lines in enumerate(pages, 1)
    )


def hyphenated(text):
    return re.sub(r"(.{55}.*?\b\w\w)(\w{4})", "\\1-\n\\2", text)


def sections(page):
    return (
        f"{page + 10} {'ABCDEFGH'[page] * 5}\n" if page % 2 else f"Owls of {'xyz' * page} 1{page}\n"
    )


LAYOUTS = {
    "numbers before": paged(lambda page, n, text: f"{n:>3}  {text}"),
    "numbers with zeros": paged(lambda page, n, text: f"{n:02}\t{text}\r\n"),
    "numbers after": paged(lambda page, n, text: f"{text} {n} "),
    "numbers glued": paged(lambda page, n, text: f"{text}{n}\n"),
    "page and line": paged(lambda page, n, text: f"{page}.{n} {text}"),
    "numbers on their own lines": paged(lambda page, n, text: f"{n}\n{text}"),
    "every fifth": paged(lambda page, n, text: text if n % 5 else f"{n} {text}"),
    "a margin before its page": paged(head=lambda page: "".join(f"{n}\n" for n in range(1, 26))),
    "heads and form feeds": paged(head=lambda page: f"Annual report\n- {page} -\n", feed="\f"),
    "heads alone": paged(head=lambda page: f"\nAnnual report 2019    Page {page} of 6\n\n"),
    "heads without numbers": paged(head=lambda page: "THE OWL SOCIETY\n"),
    "heads that name a section": paged(head=sections, feed="\f"),
    "a bill": paged(
        lambda page, n, text: f"{n} {text}", lambda page: f"HB 12 - {page} -\nDRAFT\n" * (page > 1)
    ),
    "broken words": hyphenated(PROSE),
    "broken words, numbered": "".join(
        f"{n} {line}\n" for n, line in enumerate(hyphenated(PROSE).splitlines(), 1)
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_text_comes_back_from_its_layout(layout):
    assert RunningText(LAYOUTS[layout]).text.split() == PROSE.split()


VERSE = "The owl is out upon the moor\nAnd all the mice are in,\nThe wind is knocking at the door\n"
FINE = {
    "list": "".join(f"{n}. {line}\n" for n, line in enumerate(LINES, 1)),
    "bare list": "".join(f"{n} {line.capitalize()}\n" for n, line in enumerate(LINES, 1)),
    "shopping": "".join(f"{n} {line[:13]}\n" for n, line in enumerate(LINES, 1)),
    "numbered sentences": "".join(f"{n} {prose(1, n)}\n" for n in range(1, 40)),
    "table": "\f".join(
        "".join(f"{n} {n * n} {n**3} {n / 7:.4f}\n" for n in range(page, page + 30))
        for page in range(1, 150, 30)
    ),
    "contents": "".join(f"{line.title()} {n}\n" for n, line in enumerate(LINES, 1)),
    "days": "March\n" + "".join(f"{n}\n" for n in range(1, 32)),
    "refrain": "".join(f"{VERSE * 3}Sing ho for the night\n\n" for _ in range(6)),
    "chapters": "".join(f"Chapter {n}\n{textwrap.fill(prose(9, n))}\n" for n in range(1, 9)),
    "forms": "\f".join([VERSE * 4] * 4),
    "apostrophes": "It´s O´Neill´s, and I´m sure he can´t. Use `a` or `end`.",
    "French apostrophes": "L´eau d´un été qu´il a passé à l´école était déjà gelée.",
}


@pytest.mark.parametrize("kind", FINE)
def test_a_text_that_is_fine_stays_as_it_is(kind):
    assert RunningText(FINE[kind]).text == FINE[kind]


@pytest.mark.parametrize(
    ("broken", "whole"),
    [
        ("the for-\r\n  ests", "the forests"),
        ("EMPLOY-\n\nMENT and Zei\u00ad\ntung", "EMPLOYMENT and Zeitung"),
        ("a well-\nknown anti-\nAmerican", "a well-known anti-American"),
        ("state-of-\nthe-art", "state-of-the-art"),
        ("by e-\nmail", "by e-mail"),
        ("a co-op, the co-\nop", "a co-op, the co-op"),
        ("pre-\nand post-war, 1914-\n18, a dash -\nthen", None),
    ],
)
def test_only_the_typesetters_hyphens_go(broken, whole):
    assert RunningText(broken).text == (whole or broken)


def test_a_text_that_breaks_no_words_keeps_its_hyphens_at_line_ends():
    text = re.sub(r"(\w{6} \w{6} \w{6} \w{6}) ", r"\1-", PROSE)
    assert "-\n" in (wrapped := textwrap.fill(text, 90))
    assert RunningText(wrapped).text.split() == text.split()


def test_verse_and_code_keep_their_lines():
    for text in (VERSE * 3, "import os\nimport sys\nmain()"):
        assert paragraphs_of(text) == text.splitlines()


@pytest.mark.parametrize("layout", ["a bill", "numbers glued", "broken words, numbered"])
def test_align_gives_offsets_in_the_strings_that_it_was_given(layout):
    text = LAYOUTS[layout]
    first, last = LINES[0].split()[0], LINES[-1].split()[-1].rstrip(".")
    before = prose(4, seed=2) + " "
    ((a, b, c, d, similarity, _),) = webstemma.align(text, before + PROSE).rows()
    assert (a, b, similarity) == (text.index(first), text.rindex(last) + len(last), 1)
    assert (c, d) == (len(before), len(before + PROSE) - 1)


def test_each_word_is_traced_back_to_its_own_letters():
    text = "´ete\nd´ej`a caf´e na¨ıf gar-\n¸con ´el`eve"
    running = RunningText(text)
    spans = [running.original_span(*word.span()) for word in re.finditer(r"\w+", running.text)]
    assert running.text.split() == ["éte", "déjà", "café", "naïf", "garçon", "élève"]
    assert [text[a:b] for a, b in spans] == re.split(r"(?<!-)\s", text)


def painted(pieces, turned=False):
    """A PDF of one page, which shows each (x, y, text) in this order."""
    matrix = "0 1 -1 0 {1} {0}" if turned else "1 0 0 1 {0} {1}"
    shown = (
        f"BT /F 7 Tf {matrix.format(x, 600 - y if turned else y)} Tm ({text}) Tj ET\n"
        for x, y, text in pieces
    )
    return pdf([], content=zlib.compress("".join(shown).encode("cp1252")))


def words_of(data):
    return " ".join(paragraphs_of(read_pdf(data, 10**6).text)).split()


@pytest.mark.parametrize(
    ("columns", "lower", "turned"), [(2, 0, False), (3, 0, False), (2, 4, False), (2, 0, True)]
)
def test_columns_that_are_painted_row_by_row(columns, lower, turned):
    lines = textwrap.wrap(text := prose(24), 44)
    rows = -(-len(lines) // columns)
    pieces = [
        (30 + 190 * (at // rows), 550 - 10 * (at % rows) - lower * (at // rows), lines[at])
        for at in sorted(range(len(lines)), key=lambda at: at % rows)
    ]
    pieces = [(30, 590, "Left"), (300, 590, "Right"), *pieces, (30, 20, "Foot")]
    assert words_of(painted(pieces, turned)) == f"Left Right {text} Foot".split()


@pytest.mark.parametrize("right", [lambda n: f"{n * 37} {n / 7:.2f}", lambda n: prose(1, n)[:40]])
def test_a_table_is_read_row_by_row(right):
    cells = [
        (x, 700 - 10 * n, prose(1, -n)[:40] if x < 99 else right(n))
        for n in range(20)
        for x in (30, 300)
    ]
    assert words_of(painted(cells)) == " ".join(text for *_, text in cells).split()


def test_an_accent_joins_the_letter_that_it_is_painted_on():
    pieces = [(30, 700, "Ecole normale, Ankara, Bas"), (31.2, 701.8, "´"), (113.9, 700, "¸")]
    assert words_of(painted(pieces)) == ["École", "normale,", "Ankara,", "Baş"]


def test_the_ligatures_of_a_tex_font_without_a_table():
    for codes in ("\\034", "\\036", "\\033"), ("\\014", "\\016", "\\013"):
        line = "The {}rst o{}ce is a di{}erent one".format(*codes)
        assert words_of(painted([(30, 700, line)])) == [
            "The",
            "first",
            "office",
            "is",
            "a",
            "different",
            "one",
        ]


def test_a_pdfs_heads_go_and_a_word_is_joined_across_pages():
    lines = hyphenated(PROSE).splitlines()
    pages = [
        ["Owl Letters 12", *lines[at : at + 40], str(at // 40 + 7)]
        for at in range(0, len(lines), 40)
    ]
    assert words_of(pdf(*pages)) == PROSE.split()


def test_a_flaw_does_not_cost_a_readable_pdf_and_junk_is_no_document(tmp_path):
    whole, noise = pdf(LINES[:9], LINES[9:20], title="Owls"), random.Random(1).randbytes(3000)
    lacking = whole.replace(b"6 0 R]", b"99 0 R]")
    bodies = {
        "title.pdf": whole.replace(b"(Owls)", b"<FEFFD800004F>"),
        "page.pdf": lacking,
        "again.pdf": lacking,
        "stamped.pdf": pdf(*[[f"Downloaded from the library, page {n}"] for n in (1, 2)]),
        "glyphs.pdf": painted(
            [(30, 700, "".join(f"\\{n % 7 + 16:03o}" for n in range(90)) + "a" * 12)]
        ),
        "noise.txt": noise.replace(b"\0", b" "),
        "noise.html": noise,
        "base64.txt": textwrap.fill(noise.hex(), 64),
        "letter.txt": "{\\rtf1\\ansi " + PROSE,
        "print.txt": "%!PS-Adobe-3.0\n" + PROSE,
        "signed.txt": "-----BEGIN PGP SIGNED MESSAGE-----\n" + PROSE,
    }
    kinds = {"pdf": "application/pdf", "txt": "text/plain", "html": "text/html"}
    study = ingest_records(
        tmp_path,
        [
            warc(http(body, f"Content-Type: {kinds[name.split('.')[1]]}"), URL + name)
            for name, body in bodies.items()
        ],
    )
    assert {url.removeprefix(URL): to for url, to in column(study, "outcome").items()} == {
        **dict.fromkeys(bodies, "not_html"),
        **dict.fromkeys(["title.pdf", "page.pdf", "again.pdf", "signed.txt"], "document"),
        **dict.fromkeys(["stamped.pdf", "glyphs.pdf"], "scanned_pdf"),
    }
    cut = [url for url, truncated in column(study, "truncated").items() if truncated]
    assert sorted(cut) == [URL + "again.pdf", URL + "page.pdf"]


def test_the_text_of_a_table_is_read_in_the_same_way(tmp_path):
    texts = {"bill": LAYOUTS["a bill"], "failed-scrape": "%PDF-1.4\n1 0 obj\n<< /Type /Catalog >>"}
    rows = (json.dumps({"url": URL + name, "text": text}) + "\n" for name, text in texts.items())
    file = save(tmp_path, "".join(rows).encode(), name="bills.jsonl")
    study = ingest(tmp_path, {"2020": [file]})
    assert column(study, "text", "2020", DOCUMENTS) == {URL + "bill": PROSE}
    assert column(study, "outcome", "2020")[URL + "failed-scrape"] == "not_html"
