"""The roles that an element's class, id and ARIA role suggest.

A name is read as words: `relatedPosts`, `related-posts` and `related_posts2` are the same two.
"""

import numpy as np

from webstemma.core.arrays.buffers import Bytes, Integers
from webstemma.core.arrays.hash_table import Keys, Slots, index_keys, position_of
from webstemma.core.arrays.kernels import inlined, kernel
from webstemma.corpus.html import elements
from webstemma.corpus.html.elements import DOUBTFUL, FURNITURE
from webstemma.corpus.html.flatten import Flat

_STATE = 1 << 30
"""What follows such a word tells what the element has or is about, not what it is."""

_WORDS = {
    FURNITURE: """
        nav navbar mainmenu mainnav subnav topnav breadcrumb* sidebar* side-bar complementary
        masthead site-header topbar top-bar toolbar pagination pager prev-next next-prev
        share sharer sharedaddy sharebar sharebox sharethis shariff addthis addtoany sociable
        newsletter* subscribe mailchimp optin related* most-read mostread most-viewed mostviewed
        more-stories more-articles more-posts read-next outbrain taboola yarpp tagcloud tag-cloud
        author-box authorbox author-bio author-info author-description about-author author-card
        ad ads advert* adsense werbung anzeige promo blogroll
        sr-only screen-reader visually-hidden visuallyhidden
    """,
    DOUBTFUL: """
        navi navigation* menu menus menubar submenu toc banner aside skip skiplink* paging
        search searchform searchbox login signin signup sign-up widget widgets linklist
        shares sharing social* follow likes subscription similar recommend* popular trending
        read-more sponsor sponsored promotion donate donation noprint no-print
        feedback rating ratings
    """,
    elements.TEASER: "teaser teasers",
    elements.CAPTION: "caption",
    elements.FOOTER: "footer* contentinfo colophon pagefooter sitefooter",
    elements.COMMENTS: """
        comments commentlist comment-list comment-body comment-form commentform comment-respond
        comment-area comment-section comment-wrap comment-wrapper comment-container comment-item
        respond disqus kommentar* commentaire* comentario*
    """,
    elements.DIALOG: """
        dialog alertdialog modal popup cookie-banner cookiebanner cookie-bar cookiebar cookie-law
        cookie-consent cookieconsent cookie-notice cookienotice consent-banner cookiebot onetrust
        didomi usercentrics
    """,
    elements.CONSENT: "cookie* consent* gdpr",
    elements.DETAIL: """
        meta metadata postmeta* byline author authors date dateline timestamp posted published
        tags taglist tag-list tag-links categories cat-links post-info entry-info entry-utility
        credit credits copyright* edit editsection button buttons btn disclaimer disclosure
    """,
    elements.MAIN: "main content maincontent article post entry hentry story",
    elements.ARTICLE: """
        articlebody article-body article-content article-text entry-content entry-body entry-text
        post-content postcontent post-body post-text post-entry story-body story-content
        storycontent blog-content
    """,
    elements.NOTE: "footnote* endnote* admonition intro lead lede standfirst vorspann abstract",
    elements.PANEL: "tabpanel tab-pane tab-panel tab-content accordion",
    _STATE: "has no not with without is tag category format type elementor",
}

_MODULUS = (1 << 55) - 1
_SPACE, _QUOTE, _STAR, _A, _Z, _ZERO, _NINE = b' "*az09'
_THREE_LETTERS, _FIVE_LETTERS = 131**2, 131**4
"""Below the codes of all words of that length."""
_OPENING = 8
"""So many letters tell whether an id repeats the heading that its element starts with."""


_Table = tuple[Slots, Keys, Integers]


def _known_words() -> tuple[Keys, Integers]:
    """Return the codes of the words, and their roles. A star stands for any ending."""
    roles: dict[int, int] = {}
    for role, words in _WORDS.items():
        for word in words.split():
            code = 0
            for byte in word.replace("-", "").encode():
                code = (code * 131 + byte) & _MODULUS
            roles[code] = roles.get(code, 0) | role
    return np.array([*roles], np.uint64), np.array([*roles.values()], np.int64)


_KNOWN_WORDS = _known_words()


def named_roles(flat: Flat) -> tuple[Integers, Integers]:
    """Each element's roles, and a code that is equal for those of the same classes."""
    own = flat.elements
    return _read_all(
        flat.markup, flat.text, (own.start, own.end), (own.classes, own.id, own.role), _KNOWN_WORDS
    )


@inlined
def _look_up(table: _Table, code: int) -> int:
    slots, codes, roles = table
    at = position_of(slots, codes, np.uint64(code))
    return int(roles[at]) if at >= 0 else 0


@inlined
def _read(markup: Bytes, at: int, table: _Table) -> tuple[int, int]:
    """The roles of the words and pairs of words in a value, and a code of its letters."""
    roles = whole = word = pair = last = 0
    ignored = after_digit = False
    while True:
        byte = int(markup[at])
        is_letter, is_digit = _A <= byte | 0x20 <= _Z, _ZERO <= byte <= _NINE
        if word and (not is_letter or byte < _A <= last):
            found = _look_up(table, word) | _look_up(table, pair)
            in_hash = word < _THREE_LETTERS and (is_digit or after_digit)  # as "ad" in 4ad9
            roles |= 0 if ignored or in_hash else found
            ignored |= found & _STATE != 0
            word, pair = 0, word
        if is_letter:
            word = (word * 131 + (byte | 0x20)) & _MODULUS
            pair = (pair * 131 + (byte | 0x20)) & _MODULUS
            whole = (whole * 131 + byte) & _MODULUS
            if word > _FIVE_LETTERS and not ignored:  # no stem is shorter
                roles |= _look_up(table, (word * 131 + _STAR) & _MODULUS)
        elif byte == _SPACE:
            pair, ignored = 0, False
        elif byte == _QUOTE:
            return roles & ~_STATE, whole
        after_digit = after_digit if is_letter else is_digit
        at, last = at + 1, byte


@inlined
def _opening(data: Bytes, at: int, end: int, stop: int, most: int) -> tuple[int, int]:
    """The code of the first letters, and how many they are."""
    code = count = 0
    while at < end and data[at] != stop and count < most:
        if _A <= data[at] | 0x20 <= _Z:
            code, count = code << 7 | data[at] | 0x20, count + 1
        at += 1
    return code, count


@kernel
def _read_all(
    markup: Bytes,
    text: Bytes,
    spans: tuple[Integers, Integers],
    values: tuple[Integers, Integers, Integers],
    known: tuple[Keys, Integers],
) -> tuple[Integers, Integers]:
    (starts, ends), (classes, ids, aria) = spans, values
    table = index_keys(known[0]), known[0], known[1]
    roles, codes = np.zeros((2, len(starts)), np.int64)
    for row in range(len(starts)):
        if ends[row] <= starts[row]:
            continue
        own_id = ids[row]
        if own_id:  # <section id="cookies"><h2>Cookies</h2> is about cookies
            code, count = _opening(markup, own_id, len(markup), _QUOTE, _OPENING)
            end = min(ends[row], starts[row] + 4 * _OPENING)
            own_id *= _opening(text, starts[row], end, 0, count)[0] != code
        for at in (own_id, aria[row], classes[row]):
            found, codes[row] = _read(markup, at, table) if at else (0, 0)
            if at == own_id and found & FURNITURE:  # an id may just name a section's topic
                found = found & ~FURNITURE | DOUBTFUL
            roles[row] |= found
    return roles, codes
