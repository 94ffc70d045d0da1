"""The survey's tables. docs/survey.md explains the columns."""

import polars as pl

from webstemma.core.schemas import HASH, Columns, Table

MAP_FOLDER = "survey_maps"
"""This folder under results/figures has one strip of maps for each featured site."""

VOLUMES = (
    *("pages", "bytes", "tokens", "types", "links", "link_errors", "uncrawled_links"),
    *("internal_links", "external_links", "headings", "gif_images", "jpeg_images", "png_images"),
    *("forms", "scripts", "applets", "largest_page"),
)
PER_PAGE = (
    *("bytes", "tokens", "types", "link_errors", "links", "external_links", "headings", "scripts"),
)
RATIOS = (
    *(f"{volume}_per_page" for volume in PER_PAGE),
    *("guiraud", "guiraud_as_printed", "theoretical_vocabulary", "coleman_liau"),
    *("mean_distance", "unreachable_share"),
)

_SAMPLE: Columns = {"snapshot": pl.String, "site": pl.String}
_STEP: Columns = {"site": pl.String, "old": pl.String, "new": pl.String}
_TOPIC: Columns = {
    "rank": pl.Int64,
    "topic": pl.String,  # the stem's commonest form
    "stem": pl.String,
    "forms": pl.List(pl.String),  # commonest first
    "keyness": pl.Float64,  # the log-likelihood ratio G²
}

SURVEY = Table(
    "survey",
    "snapshot",
    {
        **_SAMPLE,
        **dict.fromkeys(VOLUMES, pl.Int64),
        **dict.fromkeys(RATIOS, pl.Float64),
        "home": pl.String,
        "language": pl.String,  # the language of most pages
    },
)

TOPICS = Table(
    "survey_topics",
    "study",
    # A kind is frequent or distinctive.
    {**_SAMPLE, "kind": pl.String, **_TOPIC, "count": pl.Int64},
)

OUTSIDE = Table(
    "survey_outside",
    "snapshot",
    {**_SAMPLE, "rank": pl.Int64, "target_site": pl.String, "count": pl.Int64},
)

TAGS = Table(
    "survey_tags",
    "snapshot",
    # A kind is standard, obsolete, custom or unknown.
    {**_SAMPLE, "tag": pl.String, "kind": pl.String, "count": pl.Int64, "pages": pl.Int64},
)

TURNOVER = Table(
    "survey_turnover",
    "snapshot",
    {"earlier": pl.List(pl.String), "turnover": pl.Float64},
    public=False,
)
"""One row, with the `earlier` snapshots since the words were last counted afresh.

A snapshot's counts in `WORDS` and `FRINGES` are the sums of its own rows and theirs, so a
row may be negative. `turnover` sums the shares of pages that came or went in that time.
"""
MOST_EARLIER = 31
"""A snapshot that would have more `earlier` ones is counted afresh, so a job reads few parts."""

GROUPS = Table(
    "survey_groups",
    "snapshot",
    {
        "group": HASH,  # A group is a site's pages in one language.
        "site": pl.String,
        "language": pl.String,
        "documents": pl.Int64,
        "size": pl.Int64,  # This counts the pages that have text.
        **dict.fromkeys(("sentences", "content", "letters"), pl.Int64),
    },
    public=False,
)

WORDS = Table(
    "survey_words",
    "snapshot",
    {
        **_SAMPLE,
        "group": HASH,
        "form": pl.String,
        "is_run": pl.Boolean,  # It is several tokens, in a script that has no spaces.
        "times": pl.Int32,  # So many `pages` have the word this often outside their menus.
        "pages": pl.Int32,
        "count": pl.Int64,  # All of the word's tokens are counted in the row where `times` is 1.
        "as_topic": pl.Int64,  # So many count as a topic. This too is given in one row of a word.
        "stem": pl.String,
        "stem_length": pl.UInt8,
    },
    public=False,
)
"""`word_rows` reads this table."""

FRINGE_WORDS = 32
FRINGES = Table(
    "survey_fringes",
    "snapshot",
    # So many `pages` begin with these `words` or, read backwards, end with them.
    {"group": HASH, "is_end": pl.Boolean, "words": pl.Array(HASH, FRINGE_WORDS), "pages": pl.Int32},
    public=False,
)

CUMULATIVE = (WORDS, FRINGES)
"""The tables of which a snapshot's job reads the `earlier` parts."""

PAGES = Table(
    "survey_pages",
    "snapshot",
    {
        **_SAMPLE,
        "url": pl.String,
        "key": pl.String,  # this and `ambiguous` identify the page; see corpus.identity.page_keys
        "ambiguous": pl.Boolean,
        "path": pl.String,  # with the query string
        "bytes": pl.Int64,
        "version": HASH,  # a hash of the text without its menus
        "distance": pl.Int64,  # clicks from the home page
    },
    public=False,
)

FEATURED = Table(
    "survey_featured",
    "study",
    # A site's strip of maps is results/figures/<map>.<format>.
    {"rank": pl.Int64, "site": pl.String, "map": pl.String},
)

TRENDS = Table(
    "survey_trends",
    "study",
    {**_STEP, "kind": pl.String, **_TOPIC, "old_count": pl.Int64, "new_count": pl.Int64},
)  # a kind is rose or fell

SIGNALS = ("urls", "words", "markup", "outside_links", "measures")

CHANGES = Table(
    "survey_changes",
    "study",
    {
        "rank": pl.Int64,
        **_STEP,
        "score": pl.Float64,
        **dict.fromkeys(SIGNALS, pl.Float64),  # each from 0 (no change) to 1
        "moved": pl.String,
    },
)

EQUALITY = Table(
    "survey_equality",
    "study",
    {
        **dict.fromkeys(("site_a", "snapshot_a", "site_b", "snapshot_b"), pl.String),
        "by_types": pl.Float64,
        "by_tokens": pl.Float64,
    },
)

DISCS = Table(
    "survey_discs",
    "study",
    {
        **_SAMPLE,
        "url": pl.String,
        "ring": pl.Int64,
        "angle": pl.Float64,  # degrees
        "bytes": pl.Int64,
        "unchanged": pl.Int64,  # for how many snapshots the page has kept its text
    },
)

REDIRECTS = Table("survey_redirects", "snapshot", {**_SAMPLE, "key": pl.String}, public=False)
"""The URLs that only send their readers on."""

BY_SITE = (SURVEY, OUTSIDE, TAGS, WORDS, PAGES, REDIRECTS)
"""The tables by which a site's snapshots are compared."""
SURVEYED = (*BY_SITE, TURNOVER, GROUPS, FRINGES)
COMPARED = (FEATURED, CHANGES, TOPICS, TRENDS, EQUALITY, DISCS)
