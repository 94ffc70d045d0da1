"""Tell a page's own content from all that surrounds it, by looking at that page alone.

Each step leaves out some blocks: the boxes that markup or links mark as something else, the lines
about the content, what lies outside the box that holds the remaining prose, and the loose ends.
"""

import re

import numpy as np

from webstemma.core.arrays.buffers import Integers, bounds_of
from webstemma.core.arrays.factorize import Factorization, pair_keys
from webstemma.corpus.html.blocks import Blocks, Mask
from webstemma.corpus.html.elements import (
    ARTICLE,
    CAPTION,
    CODE,
    COMMENTS,
    CONSENT,
    CONTROL,
    DETAIL,
    DIALOG,
    DOUBTFUL,
    FOOTER,
    FORM,
    FURNITURE,
    HEADER,
    HEADING,
    ITEM,
    KIND,
    LANDMARK,
    LINK,
    MAIN,
    MEDIA,
    NAVIGATION,
    NOTE,
    PANEL,
    TABLE,
    TEASER,
    TITLE,
)
from webstemma.corpus.html.flatten import Flat

MENU_LINKS = 3
"""A box is a menu from this many links on, if it holds next to nothing else."""
LABEL_BYTES, SENTENCE_BYTES, LINE_BYTES = 30, 80, 400
"""About the most in a label, the least in a sentence, and the most in a byline or a caption."""
ARTICLE_SHARE, MAIN_SHARE, UNNAMED_SHARE = 0.6, 0.7, 0.9
"""How much of the prose a box must hold to be the content, by what its markup calls it."""

NOTICE_BYTES = 1500
"""About the most in a notice or a widget. More prose than this is not lightly left out."""

_HASH = ord("#")
_COOKIE, _ADDRESS = re.compile(b"ookie"), re.compile(b"://")


def find_navigation(flat: Flat) -> Integers:
    """The stretches of `flat.text` that are not content, as rows of start and end."""
    page = _Evidence(flat)
    out = _marked(page) | _menus(page)
    for step in (_details, _outside_content, _loose_ends):
        out |= step(page, out)
    return page.spans(out)


class _Evidence(Blocks):
    """The measures of blocks and elements that the steps decide by."""

    def __init__(self, flat: Flat) -> None:
        super().__init__(flat)
        every = flat.elements
        # Ignore the classes of <body>, titles and code, which describe a page or a style.
        silent = (self.tag & (TITLE | CODE) > 0) | (every.depth[self.rows] < 2)
        self.roles = self.tag | self.names * ~silent
        self.roles[self.has(NOTE | ARTICLE)] &= ~(FURNITURE | DOUBTFUL | DETAIL | TEASER)
        is_link = (every.traits & KIND == LINK) & (every.url_start > 0) & (every.end > every.start)
        links = np.flatnonzero(is_link)
        starts, ends, urls = (own[links] for own in (every.start, every.end, every.url_start))
        is_away = flat.markup[urls] != _HASH

        # These have a value for each block.
        self.code, self.title = self.inside(self.has(CODE)), self.inside(self.has(TITLE))
        self.heading = self.inside(self.kind == HEADING)
        self.article = self.inside(self.has(ARTICLE))
        self.control = self.inside(self.has(CONTROL) & (self.end - self.start < LINE_BYTES))
        self.linked = self.covered(starts, ends) * ~self.code
        self.leads_away = 2 * self.covered(starts[is_away], ends[is_away]) > self.size
        self.leads_away &= ~self.code & ~self.title
        plain = self.size - self.linked
        self.prose = np.maximum(plain - LABEL_BYTES, plain // 4)
        self.prose *= (plain > self.linked) & ~self.control

        # These have a value for each element.
        self.is_container = (self.kind >= NAVIGATION) & (self.kind < HEADING)
        self.bytes, self.titled = self.end - self.start, self.sums(self.title) > 0
        self.own_prose, self.own_linked = self.sums(self.prose), self.sums(self.linked)
        self.page_prose = self.totals(self.prose)
        self.links = self.sums(self.starting(starts))
        # A box that holds the page's <main> and its title is content, whatever its class says.
        holds_main = self.count(self.has(LANDMARK)) > 0
        self.roles[holds_main & self.titled] &= MAIN | ARTICLE | LANDMARK
        self.has_controls = self.sums(self.starting(every.start[every.traits & CONTROL > 0])) > 0

    def has(self, roles: int) -> Mask:
        return self.roles & roles > 0

    def count(self, which: Mask) -> Integers:
        """For each element, how many of these elements start in it."""
        return self.sums(self.starting(self.start[which]))

    def totals(self, values: Integers) -> Integers:
        """For each element, the sum of the values of all blocks on its page."""
        return self.page_sums(values)[self.owner]

    def with_twins(self, held: Integers, among: Mask, group: Integers) -> Integers:
        """What each element holds, together with those of its group that have the same classes."""
        rows, held = np.flatnonzero(among), held.copy()
        twins = Factorization(pair_keys(group[rows], self.classes[rows]))
        held[rows] = twins.sums(held[rows])[twins.numbers]
        return held

    def mentions(self, word: re.Pattern[bytes]) -> Mask:
        found = [match.start() for match in word.finditer(self.flat.text.data)]
        return self.starting(np.array(found, np.int64)) > 0


def _marked(page: _Evidence) -> Mask:
    """Boxes whose tag or name says that they are no content, unless they hold most of it.

    Those that do are wrappers such as `sidebar-layout`, unclosed tags, or the posts of a forum.
    """
    overlay, after = page.has(DIALOG) | _asks_consent(page), page.has(COMMENTS | FOOTER)
    beside = _furniture(page) & ~overlay & ~after
    marked = overlay | after | beside
    # Text in marked boxes weighs less, so that long comments do not outweigh a short article.
    doubts = 2 * page.around(beside).clip(0, 2) + 3 * page.inside(after) + 5 * page.inside(overlay)
    weight = page.prose << (12 - doubts + 2 * page.article)
    held = page.sums(weight)
    together = page.with_twins(held, marked & (page.classes > 0), page.owner)
    holds_most = (held > 0) & (2 * together > page.totals(weight))
    # A dialog or a footer is not the content just because the page has little other text.
    declared = page.titled | page.has(MAIN) | (page.sums(page.article) > 0)
    holds_most &= declared | ~((overlay & page.has_controls) | (page.tag & FOOTER > 0))
    out = page.inside(marked & ~holds_most & ~_misnamed(page, beside)) | page.control
    # A page's only title may stand in a banner.
    lone_title = page.title & (page.page_sums(page.title) == 1)[page.page] & (page.linked == 0)
    out &= ~lone_title | page.inside(overlay | after)
    return out


def _furniture(page: _Evidence) -> Mask:
    in_article = page.inside(page.tag & MAIN > 0) | page.article
    heads_site = ~page.titled & (page.sums(in_article) == 0)
    leads_away = page.sums(page.leads_away)
    is_widget = page.is_container & (page.has_controls | (page.bytes < SENTENCE_BYTES))
    return np.asarray(
        page.has(FURNITURE)
        | (page.has(HEADER) & heads_site)
        | (page.has(FORM) & page.has_controls)
        | (page.has(TEASER) & (page.own_prose < LINE_BYTES * leads_away))
        | (page.has(DOUBTFUL) & ((leads_away > 0) | is_widget))
    )


def _misnamed(page: _Evidence, furniture: Mask) -> Mask:
    """Boxes named as furniture that have few links and much prose, more than the article has."""
    texts = furniture & (10 * page.own_linked < page.bytes) & (page.own_prose > SENTENCE_BYTES)
    in_texts = page.inside(texts)
    prose = page.totals(page.prose * in_texts)
    rival = page.totals(page.prose * (page.article & ~in_texts))
    is_long = (prose > np.maximum(NOTICE_BYTES, rival)) & (3 * prose > page.page_prose)
    return texts & is_long


def _asks_consent(page: _Evidence) -> Mask:
    """Boxes with buttons that are named for consent, or that speak of cookies at a page's edge."""
    running = bounds_of(page.prose)
    before = running[page.first] - running[page.page_bounds[page.owner]]
    after = page.page_prose - before - page.own_prose
    at_edge = (np.minimum(before, after) < LABEL_BYTES) & page.is_container & ~page.titled
    on_cookies = 2 * page.sums(page.prose * page.mentions(_COOKIE)) > page.own_prose
    asks = page.has_controls & (page.sums(page.code) == 0)
    brief = (page.links > 0) & (page.bytes < LINE_BYTES)
    named = page.has(CONSENT) & (asks | (brief & at_edge))
    return np.asarray(named | (on_cookies & at_edge & asks & (page.bytes < NOTICE_BYTES)))


def _menus(page: _Evidence) -> Mask:
    """Boxes of links, and lists of stories: linked headings, each with a few lines at most."""
    # Each link may bring a separator with it.
    bare = page.bytes - page.own_linked <= 3 * page.links + page.bytes // 10
    # A wrapper of a long menu and a short text is no menu.
    bare &= (page.own_prose < SENTENCE_BYTES) | (4 * page.own_prose < page.page_prose)
    stories = page.sums(page.heading & page.leads_away)
    teasers = (stories >= 2) & (page.bytes < LINE_BYTES * stories)
    teasers &= 3 * page.own_prose < page.page_prose
    teasers &= page.count(page.has(ARTICLE)) != 1  # A lone article is the page's own.
    teasers &= page.sums(page.title & (page.linked == 0)) == 0
    return page.inside(page.is_container & ((bare & (page.links >= MENU_LINKS)) | teasers))


def _details(page: _Evidence, out: Mask) -> Mask:
    """Bylines, dates, tags and the captions of pictures, unless the page consists of them."""
    every = page.flat.elements
    pictures = np.append(every.start[every.traits & KIND == MEDIA], -1)
    is_caption = page.has(CAPTION)
    starts, tops = page.start[is_caption], page.flat.text_bounds[page.owner[is_caption]]
    latest = pictures[np.searchsorted(pictures[:-1], starts, "right") - 1]
    is_caption[is_caption] = latest >= np.maximum(starts - 1, tops + 1)
    inline = page.has(FURNITURE | DOUBTFUL | COMMENTS) & ~page.is_box
    detail = page.has(DETAIL) | is_caption | inline
    detail &= (page.bytes < LINE_BYTES) & ~page.titled
    covered = page.covered(page.start[detail], page.end[detail])
    found, prose = (2 * covered > page.size) & ~page.title & ~page.code, page.prose * ~out
    return found & (2 * page.page_sums(prose * found) < page.page_sums(prose))[page.page]


def _content_box(page: _Evidence, prose: Integers) -> Integers:
    """For each page, the innermost box that holds enough of the prose, or -1."""
    held, total, parent = page.sums(prose), page.totals(prose), page.parent
    is_article, is_main = page.has(ARTICLE), page.has(MAIN)
    share = np.select([is_article, is_main], [ARTICLE_SHARE, MAIN_SHARE], UNNAMED_SHARE)
    enough = page.is_container & (page.kind != TABLE) & (held > share * total)
    enough &= is_article | is_main | (total - held < NOTICE_BYTES)
    # A box is only a part of the text if paragraphs, or more boxes like it, stand beside it.
    running = page.kind >= HEADING
    beside = np.bincount(parent[running], held[running], parent.max(initial=0) + 1)[parent]
    # Articles of the same class count together wherever they are, as on a blog's front page.
    group = np.where(is_article & (page.classes > 0), -1 - page.owner, parent)
    twins = page.with_twins(held, page.is_container & (held > 0), group) - held
    rest = np.maximum(beside, twins) * (2 * held > total)
    # If much of the text stands beside a box, no box inside it is all of the content either.
    part = page.last(5 * rest > total, page.owner)[page.owner]
    in_part = (part >= 0) & (np.arange(len(held)) > part) & ~is_article
    return page.last(enough & (rest <= SENTENCE_BYTES) & ~in_part, page.owner)


def _outside_content(page: _Evidence, out: Mask) -> Mask:
    """All but the content's box, its title and lead, and any notes, tabs and code."""
    prose, place = page.prose * ~out, np.arange(len(out))
    chosen = _content_box(page, prose)
    first, stop = (np.append(edge, 0)[chosen][page.page] for edge in (page.first, page.stop))
    before, is_prose = (place < first) & ~out, prose > LABEL_BYTES
    title = page.last(page.title & before, page.page)[page.page]
    lead = before & (title >= 0) & (place >= title) & (page.title | is_prose)
    lead |= (page.heading | is_prose) & (place == page.last(before, page.page)[page.page])
    lead |= before & (prose > 2 * SENTENCE_BYTES)
    lesser = 2 * page.sums(prose) < page.totals(prose)
    note = page.inside(page.has(NOTE | TEASER) & lesser) & is_prose
    kept = lead | note | page.inside(page.has(PANEL) & lesser) | page.code
    return (stop > 0) & ((place < first) | (place >= stop)) & ~kept


def _loose_ends(page: _Evidence, out: Mask) -> Mask:
    """Links after the last of the prose, and the headings of boxes that were left out."""
    place = np.arange(len(out))
    last = page.last(~out & ~page.heading & (page.prose > LABEL_BYTES), page.page)[page.page]
    at_end = (place > last) & (last >= 0) & (page.size < 2 * SENTENCE_BYTES)
    # A link whose text is its URL was typed by the author, so it is content.
    links = at_end & page.leads_away & ~page.inside(page.has(ITEM)) & ~page.mentions(_ADDRESS)
    last_kept = page.last(~out & ~links & ~page.heading, page.page)[page.page]
    return links | (at_end & (place > last_kept) & (page.size < SENTENCE_BYTES) & ~page.title)
