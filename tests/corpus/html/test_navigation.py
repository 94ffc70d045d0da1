"""What is left of a single page without its navigation."""

import pytest

from benchmarks.evaluation.wild import is_held_out, labelled_pages, score, webstemma
from tests.support import prose
from webstemma.corpus.html.parsing import read_page
from webstemma.corpus.html.payload_rows import to_payloads

A, B, C, OTHER = prose(1, 4), prose(2, 4), prose(3, 4), prose(4, 2)
LINKS = "".join(f"<li><a href=/{n}>link {n}</a>" for n in range(3))
STORY = "<div><h3><a href=/x>Another story</a></h3><p>It begins like this, and goes on.</p></div>"

SURROUNDINGS = {
    "landmarks": f"<nav>é</nav><aside>{OTHER}</aside><footer>{OTHER}</footer>",
    "names": "<div class='x SideBar'>s</div><div role=navigation>n</div>",
    "menu": f"<ul>{LINKS}</ul>",
    "consent dialog": f"<div role=dialog><p>{prose(5, 40)}</p><button>Agree</button></div>",
    "unnamed consent": f"<div class=x1><p>We set cookies. {OTHER}</p><button>OK</button></div>",
    "consent without buttons": f"<div id=cookie-notice><p>{OTHER}</p></div>",
    "comment form": f"<div id=respond><h3>Leave a reply</h3><p>{OTHER}</p><textarea></textarea>",
    "unnamed form": f"<form><p>{OTHER}</p><input type=email></form>",
    "long comments": f"<ol class=commentList>{f'<li><p>{OTHER}' * 12}</ol>",
    "share box": f"<div class=share_buttons2><p>{OTHER}</p></div>",
    "newsletter": f"<div class=c-newsletterBox><p>{OTHER}</p></div>",
    "author box": f"<div class=author-bio><p>{OTHER}</p></div>",
    "related stories": f"<h2>More for you</h2><div>{STORY * 3}</div>",
    "byline": "<p><span class=byline>By A. Writer</span> on <span class=date>1 May 2020</span>",
    "caption": "<figure><img src=x><figcaption>Photo: an agency</figcaption></figure>",
    "last link": "<p><a href=/>Back to all stories</a>",
}


def own(html):
    return webstemma([f"\ufeff{html}".encode()])[0]


@pytest.mark.parametrize("extra", SURROUNDINGS.values(), ids=SURROUNDINGS)
def test_surroundings_are_no_content(extra):
    assert own(f"<h1>Title</h1><p>{A}<p>{B}</p>{extra}") == f"Title {A} {B}"


def test_what_stands_outside_the_article_is_no_content_but_for_its_title_and_lead():
    html = f"""<div>Call us today</div><div><h1>Title</h1><p>{OTHER}</p></div>
        <div class=entry-content><p>{A}<p>{B}<p>{C}</div><div><p>{prose(9, 1)}</div>"""
    assert own(html) == f"Title {OTHER} {A} {B} {C}"


CONTENT = {
    "unclosed header": f"<header>Never closed <p>{A}",
    "layout class": f"<div class=sidebar-layout><p>{A}<p>{B}</div>",
    "state class": f"<p>{A}<p>{B}<div class='has-sidebar tag-social'><p>{C}</div>",
    "doubtful name": f"<p>{A}<p>{B}<div class=lunch-menu><p>{C}</div>",
    "title in a banner": f"<div class=banner><h1>Title</h1></div><p>{A}",
    "hash in a name": f"<p>{A}<p>{B}<div class=x-4ad9><p>{C}</div>",
    "page in a form": f"<form><input><p>{A}<p>{B}</form>",
    "forum": "".join(f"<div class=comment-body><p>{text}</div>" for text in (A, B, C)),
    "sections on a topic": f"""<p>{A}<section id=comments><h2>2. Comments</h2><p>{B}</section>
        <section id=data-sharing><h2>Who sees it</h2><p>{C}</section>
        <div class=cookies><p>We set cookies. {OTHER}</div>""",
    "footnote": f"<p>{A}<p>{B}<aside class=footnote>{OTHER}</aside>",
    "links in prose": f"<div>{A} <a href=1>a</a> <a href=2>b</a> <a href=3>c</a></div>",
    "table and list": f"<p>{A}<table><tr><td>1<td><a href=x>2</a></table><ul><li>x<li>y</ul>",
    "code": f"""<p>{A}<div><pre><span class=comments>// z</span>
        <a href=1>Map</a> <a href=2>List</a> <a href=3>Set</a></pre></div>""",
    "uneven sections": f"<section><div class=content>{prose(6, 20)}</div></section><section>{A}{B}",
    "several posts": "".join(f"<div><div class=post-body>{t}</div></div>" for t in (A + B, OTHER)),
    "second tab": f"<div class=content>{prose(6, 20)}</div><div role=tabpanel>{OTHER}</div>",
    "gallery": f"<figure><img src=x><figcaption>{OTHER}</figcaption></figure>" * 3,
    "spelled-out address": f"<p>{A}<p><a href=/x>https://a.test/x</a>",
}


@pytest.mark.parametrize("html", CONTENT.values(), ids=CONTENT)
def test_all_of_this_is_content(html):
    assert to_payloads([read_page(html.encode())])["navigation"][0].to_list() == []


def test_a_wrapper_does_not_take_a_short_article_with_it():
    assert own(f"<div><ul>{LINKS * 200}</ul><p>{A}</div>") == A
    dialog = f"<div role=dialog>{prose(5, 99)}<button>OK</button></div>"
    assert own(f"<div class=dialog-canvas><main><h1>T</h1><p>{A}</main></div>{dialog}") == f"T {A}"


def test_a_banner_is_not_the_content_of_an_empty_page():
    assert own(f"<div id=app></div><div role=dialog>{A}<button>OK</button></div>") == ""


def test_the_labelled_pages_that_were_held_out(shared_data):
    pages, labels = labelled_pages(shared_data)
    urls = list(filter(is_held_out, pages))
    found = score(dict(zip(urls, webstemma([pages[url] for url in urls]), strict=True)), labels)
    assert found.f >= 0.9
    assert found.recall >= 0.96
