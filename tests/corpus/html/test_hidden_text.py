"""Text that a reader can get at is text, and other hidden text is not."""

import pytest

from tests.support import prose
from webstemma.corpus.html.parsing import read_page
from webstemma.corpus.html.payload_rows import to_payloads

LONG, LONGER = prose(1, 4), prose(2, 20)
EXCUSE = "This site needs JavaScript. " * 10


def row(html):
    return to_payloads([read_page(f"\ufeff{html}".encode())]).row(0, named=True)


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("a<div hidden id='S:0'>b</div>", "a b"),
        ("a<div hidden id=x>b</div><script>move('x')</script>", "a b"),
        ("a<table hidden><tbody id='S:1'><tr><td>b</table>", "a b"),
        ("a<div hidden role=tabpanel>b</div><div hidden=until-found>c</div>", "a b c"),
        ("<h3><button aria-expanded=false>a</button></h3><div hidden>b</div>", "a b"),
        ("<a href=#x>a</a><p>b<p hidden id=x>c", "a b c"),
        ("<details><summary>a</summary>b</details>", "a b"),
        ("<body hidden>a", "a"),
        (f"a<div hidden id=app>{LONG}</div>", f"a {LONG}"),
        (f"a<div hidden>{LONG}</div><p hidden id=error>Try again", "a"),
        ("<x-y><template shadowrootmode=open><style>s</style><p>a</template></x-y>", "a"),
        (
            """<div><template shadowrootmode=closed><slot name=t>no</slot> b <slot></slot> d
            <slot name=u>e</slot></template>c<b slot=t>a</b></div>""",
            "a b c d e",
        ),
        ("a<template><p>b</template>", "a"),
        ("<x-y><template shadowroot=open>a</template></x-y>", "a"),
        (f'a<template id=t><p>{LONG}</template><script>swap("t")</script>', f"a {LONG}"),
        (f"a<template id=t><p>{LONG}</template><script>run()</script>", "a"),
        ("<div class=faq><h3>a</h3><div hidden>b</div></div>", "a b"),
        (f"<body><noscript>{LONG} Best with JavaScript</noscript>", f"{LONG} Best with JavaScript"),
        (f"<div id=app></div><noscript><p>{LONG}</p></noscript>", LONG),
        (f"<div id=app></div><noscript>{EXCUSE}</noscript>", ""),
        (f"<p>{LONGER}</p><noscript>{LONG}</noscript>", LONGER),
        (
            f"<frameset><noframes><body><script>s<b</script><p>{LONG} &amp;</noframes>",
            f"{LONG} &",
        ),
        (f"<frameset><noframes>{'Your browser shows no frames. ' * 9}</noframes>", ""),
        (f"<frameset><noframes>{'<noframes>' * 50}{LONG}</noframes>", ""),
        ("<ruby>漢<rp>(</rp><rt>かん</rt><rp>)</rp>字<rt>じ</ruby>だ", "漢字だ"),
    ],
)
def test_text(html, text):
    assert row(html)["text"] == text


def test_the_census_still_counts_the_tags_that_hid_the_text():
    found = row(f"<body><noscript><p>{LONG}</noscript><div><template shadowrootmode=open><b>b")
    counts = dict(zip(found["tags"], found["tag_counts"], strict=True))
    assert counts == dict.fromkeys(
        ("html", "head", "body", "noscript", "p", "div", "template", "b"), 1
    )
