"""The compiled walk, against a plain walk of the tree."""

import re
from collections import Counter

import pytest
import turbohtml
from fastwarc.warc import ArchiveIterator, WarcRecordType
from hypothesis import given, settings
from hypothesis import strategies as st

from webstemma.core.text.html import parse_html
from webstemma.corpus.html import elements
from webstemma.corpus.html.hidden_text import open_boxes
from webstemma.corpus.html.parsing import read_page
from webstemma.corpus.html.payload_rows import to_payloads

SPACE = "[\0- \xa0\u2000-\u200a\u2028\u2029\u202f\u3000]"
SPACES = re.compile(f"(?:^\u200b|{SPACE})(?:{SPACE}|\u200b)*")  # a zero-width space parts no word


def walk(node, hrefs):
    if isinstance(node, turbohtml.Text):
        return node.data
    if not isinstance(node, turbohtml.Element | turbohtml.DocumentFragment):
        return ""
    tag = getattr(node, "tag", "").lower()
    traits = elements.TRAITS.get({"xmp": "pre", "plaintext": "pre"}.get(tag, tag), 0)
    attribute = "href" if traits & elements.HREF else "src"
    if traits & elements.KIND == elements.LINK and attribute in node.attrs:
        hrefs.append(node.attr(attribute) or "")
    text = "".join(walk(child, hrefs) for child in node.children)
    if traits & elements.UNSEEN or (tag and "hidden" in node.attrs):
        return ""
    return f" {text} " if traits & elements.BREAKS else text


def check_against_tree(bodies):
    payloads = to_payloads([read_page(body) for body in bodies])
    for body, row in zip(bodies, payloads.rows(named=True), strict=True):
        document, hrefs = parse_html(body, None), []
        for element in document.select("script, style, iframe, noembed, noframes"):
            element.clear()
        open_boxes(document, document.select("noscript"))
        text = SPACES.sub(" ", walk(document.root, hrefs).replace("\xad", "")).strip(" ")
        assert row["text"].replace("\n", " ") == text
        assert [h for h in row["hrefs"] if h[:5] != "data:"] == [
            h for h in hrefs if h[:5] != "data:"
        ]
        for part in ("link", "outline"):
            for start, end in zip(row[f"{part}_starts"], row[f"{part}_ends"], strict=True):
                assert start <= end <= len(text.encode())
                text.encode()[start:end].decode()
        # Navigation is whole words, in order, and the other pages have no say in it.
        edges, padded = row["navigation"], f" {text} ".encode()
        assert edges == sorted(set(edges))
        assert {padded[at + place % 2] for place, at in enumerate(edges)} <= {ord(" ")}
        assert edges == to_payloads([read_page(body)])["navigation"][0].to_list()
    return payloads


TAGS = (
    "a div p pre b td table nav svg script style title template xmp select option br img link x-y"
)
PIECES = [
    *(f"<{tag}>" for tag in [*TAGS.split(), "pre"]),
    *(f"</{tag}>" for tag in [*TAGS.split(), "pre"]),
    *(
        '<a href="x&y">',
        "<a href='\"<>'>",
        "<i hidden>",
        "<div class=share>",
        "<div class=content>",
        "<b class=date>",
        "<i = a\"b ='>",
        '<i ="">',
        "<iframe src=f>",
    ),
    *(
        "<!--",
        "-->",
        "<?",
        "<!",
        "<![CDATA[",
        "]]>",
        "<",
        ">",
        "&",
        '"',
        "&amp;",
        "&nbsp;",
        "&lt",
        "&#13;",
    ),
    *("word", "é", "語", " ", "\n", "\u2003", "\xad", "\0", "<plaintext>", "<frameset>"),
]


@settings(max_examples=100)
@given(
    st.lists(st.lists(st.sampled_from(PIECES), max_size=30).map("".join), min_size=1, max_size=5)
)
def test_tag_soup(pages):
    check_against_tree([b"\xef\xbb\xbf" + page.encode() for page in pages])


def test_real_pages(shared_data):
    with (shared_data / "wild/pages.warc.gz").open("rb") as stream:
        bodies = [r.reader.read() for r in ArchiveIterator(stream, WarcRecordType.response)]
    check_against_tree(bodies[::6])


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<p>a\nb<p>c", "a b c"),
        ("<br>a <br> <br> b<br>", "a\nb"),
        ("<p>a<p>b<p>c<br>d<p>e<br>f<p>g<p>h", "a b\nc\nd\ne\nf\ng h"),
        ("a<pre>\nif b:\r\n  <i>c\n\n</i>d  e</pre>f\ng", "a\nif b:\nc\nd e\nf g"),
        ("<pre><div>a</div><div>b</div></pre>", "a\nb"),
        ("a<span hidden><br></span>b<pre>c<i hidden>\n</i>d</pre>", "a b\ncd"),
    ],
)
def test_line_breaks_stay_where_a_browser_shows_them(html, text):
    assert to_payloads([read_page(html.encode())] * 2)["text"].to_list() == [text] * 2


def one(html):
    return to_payloads([read_page(html.encode())])


def test_what_a_page_yields():
    html = """<html lang=en><title> A
      title</title><base href=/b/><script>unseen()</script><h1>He<b>ad</b></h1>
      <table><tr><td>1<td>2</table><select><option>x<option>y</select>
      <p>See <a href=next>the next</a><img src=i.png>page<noscript>no</noscript>"""
    row = one(html).row(0, named=True)
    assert (row["title"], row["language"], row["base"]) == ("A title", "en", "/b/")
    assert row["text"] == "Head 1 2 x y See the next page"
    assert row["text"][row["link_starts"][0] : row["link_ends"][0]] == "the next"
    assert row["media"] == ["i.png"]
    tags = Counter(element.tag for element in turbohtml.parse(html).iter_elements())
    assert dict(zip(row["tags"], row["tag_counts"], strict=True)) == tags


def test_an_image_at_the_end_of_a_box_is_inside_it():
    row = one("<div>ab<img src=1></div><div><img src=2>cd</div>").row(0, named=True)
    assert (row["text"], row["media_starts"]) == ("ab cd", [2, 3])
