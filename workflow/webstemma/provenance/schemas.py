"""Passages, their families and each page's words by origin; and the tables that lead to them."""

import polars as pl

from webstemma.core.schemas import HASH, TIME, Columns, Table
from webstemma.corpus.schemas import CATEGORIES
from webstemma.meaning.schemas import PAIR_EVIDENCE, WORDING_EVIDENCE

DIRECTIONS = ("dated", "credited", "declared", "unknown")

DIRECTED = pl.col("direction") != "unknown"
"""The passages that may be shown as an arrow from parent to child."""

SHARING = (
    pl.when("same_owner")
    .then(pl.lit("own"))
    .when("repeat")
    .then(pl.lit("repeat"))
    .when(DIRECTED & (pl.col("credit") == "parent"))
    .then(pl.lit("credited"))
    .when(DIRECTED)
    .then(pl.lit("uncredited"))
    .when(pl.col("credit") == "outside")
    .then(pl.lit("outside"))
    .when(pl.col("days") == 0)
    .then(pl.lit("together"))
    .otherwise(pl.lit("unknown"))
)
"""How a passage of any category is shared, which decides where the headline counts its words."""

TAKING, SHARED = ["credited", "uncredited"], ["together", "outside", "unknown"]
"""The ways of `SHARING` between owners in which the child took the text, and those that do not
show that it did."""

TAKEN = "taken from other owners"
"""The name of the headline's share in `origin_shares`."""

WHOLE_COLLECTION = "whole collection"
"""The name of the headline's period in a study of dated documents."""

ORIGINS_OF_WORDS = ("original", *CATEGORIES)

KINDS = ("verbatim", "edited", "rewritten", "summary", "translation")

_EDITED_SIMILARITY, SUMMARY_RATIO = 0.7, 2
_PARENT_WORDS = (2 * pl.col("shared_words") / pl.col("similarity")).round() - pl.col("words")

KIND = (
    pl.when(pl.col("similarity") == 1)
    .then(pl.lit("verbatim"))
    .when(pl.col("similarity") >= _EDITED_SIMILARITY)
    .then(pl.lit("edited"))
    .when(_PARENT_WORDS.fill_nan(0) >= SUMMARY_RATIO * pl.col("words"))
    .then(pl.lit("summary"))
    .otherwise(pl.lit("rewritten"))
)
"""How far a passage's wording is from its source's, by `words`, `shared_words` and `similarity`."""

LINK = ["old", "new", "parent_url", "child_url"]

_PAGE: Columns = {"snapshot": pl.String, "url": pl.String, "site": pl.String}
_OWNED: Columns = {**_PAGE, "owner": pl.String}

_STRETCHES: Columns = {
    **dict.fromkeys(LINK, pl.String),
    # Characters of `documents.text`; an end is one past the last.
    **dict.fromkeys(["parent_start", "parent_end", "child_start", "child_end"], pl.Int64),
    "words": pl.UInt32,  # in the child
}

LANGUAGES = ("parent_language", "child_language")
"""Only a translation has them."""

_MATCH: Columns = {
    **_STRETCHES,
    "shared_words": pl.UInt32,  # those that are unchanged
    "parent_site": pl.String,
    "child_site": pl.String,
    "similarity": pl.Float64,
    "kind": pl.String,
    "child_is_new": pl.Boolean,
    **dict.fromkeys(LANGUAGES, pl.String),
}

_MEANING: Columns = {
    "parent_owner": pl.String,
    "child_owner": pl.String,
    "same_owner": pl.Boolean,
    "direction": pl.String,
    "credit": pl.String,  # Whom the child credits: its `parent`, an `outside` source, or `none`.
    "credited_url": pl.String,  # Null if the source is only named.
    "days": pl.Int32,  # From the parent's date of publication to the child's.
    "category": pl.String,
    "reason": pl.String,  # the name of the rule that gave the category
    "counted_words": pl.UInt32,  # `words` without menus, and weighted by their script.
}

PASSAGES = Table(
    "passages",
    "snapshot",
    {**_MATCH, **_MEANING, "family": pl.UInt32, "repeat": pl.Boolean},
    derived={
        "kind": KIND,
        **dict.fromkeys(["credit", "credited_url", "reason", *LANGUAGES], pl.lit(None, pl.String)),
        "days": pl.lit(None, pl.Int32),
        "counted_words": pl.col("words"),
        "repeat": pl.lit(False),
    },
)
"""A part has the passages whose child is in one snapshot."""

PAGE_PAIRS = Table(
    "page_pairs",
    "snapshot",
    {**dict.fromkeys([*LINK, "relation", "reason"], pl.String), **PAIR_EVIDENCE},
)
"""The evidence on each pair of pages that share passages, and how the rules relate the two."""

PROVENANCE = Table(
    "provenance",
    "snapshot",
    {**_OWNED, **dict.fromkeys(["words", "kept", "original", *CATEGORIES], pl.Int64)},
    derived={"unclear": pl.lit(0, pl.Int64)},
)

FAMILIES = Table(
    "families",
    "study",
    {
        "family": pl.UInt32,
        "text": pl.String,  # as the origin has it
        "words": pl.UInt32,
        "origin_url": pl.String,
        "first_snapshot": pl.String,
        "pages": pl.UInt32,
        "sites": pl.UInt32,
        "owners": pl.UInt32,
        "first_pages": pl.UInt32,  # with several, any of them may be the true origin
        "category": pl.String,  # that of most of its passages
        "origin_start": pl.Int64,
        "origin_end": pl.Int64,
    },
)

# `number` is a document's place among those of its snapshot, by URL.
HISTORY = Table(
    "page_history",
    "snapshot",
    {
        **_PAGE,
        "number": pl.UInt32,
        "page": pl.String,  # equal for the captures of one page
        "words": pl.UInt32,  # of its content
        "counted_words": pl.UInt32,  # The same, weighted by their script.
        "is_new": pl.Boolean,
        "published_at": TIME,
        "published_precision": pl.String,
        "dated_by": pl.String,
        "instance": HASH,
        "old": pl.String,  # the snapshot, URL and number of its last earlier document
        "old_url": pl.String,
        "old_number": pl.UInt32,
        "unchanged": pl.Boolean,  # that had the same content
        "identical": pl.Boolean,  # and had it in the same places, so there are no rows in `KEPT`
    },
    public=False,
)

KEPT = Table(
    "kept_text",
    "snapshot",
    {
        **_STRETCHES,
        # Each side's document, and the place of the first word among its words, menus included.
        **dict.fromkeys(["parent", "parent_word", "child", "child_word"], pl.UInt32),
    },
    public=False,
)

MATCHES = Table("matches", "snapshot", {**_MATCH, "own_page": pl.Boolean}, public=False)
"""A match with an earlier capture of the child's `own_page` is kept text, and no passage."""

WORDING_MATCHES = Table("wording_matches", "snapshot", MATCHES.columns, public=False)
"""In a study that looks for translations, the matches before those are added."""

TRANSLATED_PAIRS = Table(
    "translated_pairs",
    "snapshot",
    {**dict.fromkeys(LINK, pl.String), "child_share": pl.Float64, "parent_share": pl.Float64},
    public=False,
)
"""The share of each page's words that lies in the translated passages between the two."""

CATEGORIZED = Table(
    "categorized",
    "snapshot",
    {
        **_MATCH,
        **{name: dtype for name, dtype in _MEANING.items() if name != "category"},
        "relation": pl.String,  # of the two pages, whose `reason` it has so far
        **PAIR_EVIDENCE,
        **WORDING_EVIDENCE,
        "content_words": pl.UInt32,  # `words` without any of a short menu
        "page_share": pl.Float64,  # of the child's content
    },
    public=False,
)

WORD_COUNTS = Table(
    "word_counts",
    "snapshot",
    {
        **_OWNED,
        **dict.fromkeys(["words", "kept", "template", "original"], pl.Int64),
        # The same accounts, with each word weighted by its script.
        **dict.fromkeys(["counted_kept", "counted_template", "counted_original"], pl.Int64),
    },
    public=False,
)
"""The rest of a page's `words` are in its passages."""

ORIGINS = Table(
    "origins",
    "study",
    {"number": pl.UInt32}
    | {n: t for n, t in FAMILIES.columns.items() if n not in ("text", "words")},
    public=False,
)
"""The families, with the `number` of the document that has their text."""

ADDED_WORDS = Table(
    "added_words",
    "study",
    {
        **_PAGE,
        "origin": pl.String,  # One of `ORIGINS_OF_WORDS`.
        "sharing": pl.String,
        "directed": pl.Boolean,
        "words": pl.Int64,
        # Only passages have these.
        "ruled": pl.String,  # The category that the rules gave it.
        "label": pl.UInt32,  # The number of the widest label that covers it.
        "weight": pl.Float64,  # The passages that it stands for, if it was drawn and labelled.
    },
    public=False,
)
"""The words of `provenance` that were not kept: a row for each passage, and for each page's
original and template words."""

CORRECTED = Table("corrected", "study", PASSAGES.columns, public=False, derived=PASSAGES.derived)
"""The passages that a label changed or removed, as they were before."""

LABEL_MATCHES = Table(
    "label_matches",
    "study",
    {
        "file": pl.String,
        "line": pl.Int64,
        "covers": pl.String,
        "label": pl.String,
        "way": pl.String,  # how it found its best passage, if it found any
        "category": pl.String,  # of that passage, before correction
        "weight": pl.Float64,  # the passages that it stands for, if it is evidence of precision
        "counted_words": pl.Int64,  # Those of its best passage.
        "passages": pl.Int64,
        "corrected": pl.Int64,
    },
    public=False,
)


def matches_of_wording(translations: bool) -> Table:
    """Return the table that the search for shared words fills."""
    return WORDING_MATCHES if translations else MATCHES


def headline_period(shares: pl.DataFrame) -> str:
    """Of `origin_shares`: the comparable periods together, or the largest, or the first crawl."""
    periods = shares.unique("period", maintain_order=True)
    is_first_crawl = ~pl.col("comparable") & (~pl.col("comparable")).is_first_distinct()
    merits = (pl.col("of") > 0, "comparable", ~is_first_crawl, "of")
    return str(periods.sort(merits, descending=True, maintain_order=True)["period"][0])


def uncorrected(passages: pl.LazyFrame, corrected: pl.LazyFrame) -> pl.LazyFrame:
    """The passages as the rules alone classed them."""
    untouched = passages.join(corrected, on=[*LINK, "child_start"], how="anti")
    return pl.concat([untouched, corrected], how="diagonal")


# `position`, `start` and `end` count a document's words, menus included.
SEED: Columns = {"number": pl.UInt32, "position": pl.UInt32, "shingle": HASH}

LOST_SEEDS = Table("lost_seeds", "snapshot", {"snapshot": pl.String, **SEED}, public=False)
"""The seeds of a snapshot that their page does not have in the next one."""

TEMPLATE_SPANS = Table(
    "template_spans",
    "snapshot",
    {"number": pl.UInt32, "start": pl.UInt32, "end": pl.UInt32},
    public=False,
)

PAGE_WORDS = Table(
    "page_words",
    "snapshot",
    {
        **dict.fromkeys(["number", "words", "counted_words"], pl.UInt32),  # Of its content.
        "length": pl.UInt32,  # All its words, menus included.
        "stored_in": pl.String,  # The part of `WORD_CODES` that has them, if any,
        "stored_as": pl.UInt32,  # and the page's `number` there.
    },
    public=False,
)
"""The words of each document, which the search for templates splits anyway."""

WORD_CODES = Table(
    "word_codes",
    "snapshot",
    {
        **dict.fromkeys(["numbers", "lengths"], pl.List(pl.UInt32)),  # Of the pages.
        "entries": pl.Binary,  # Each word's place in the vocabulary, in as few bytes as suffice.
        # The vocabulary.
        "hashes": pl.List(HASH),
        "stems": pl.List(pl.UInt16),
        "in_menu": pl.List(pl.Boolean),
    },
    public=False,
    row_group_size=1,
)
"""A row for each batch of the pages whose words no earlier part of a series has."""


DOCUMENT_PAIRS = Table(
    "document_pairs",
    "study",
    {
        **dict.fromkeys(LINK, pl.String),
        "child_share": pl.Float64,
        "parent_share": pl.Float64,
        "direction": pl.String,
        "days": pl.Int32,
        "parent_site": pl.String,
        "child_site": pl.String,
        "same_page": pl.Boolean,
        "kinship": pl.Float64,
    },
)

DOCUMENT_GROUPS = Table(
    "document_groups",
    "study",
    {
        "snapshot": pl.String,
        "url": pl.String,
        "group": pl.UInt32,
        "site": pl.String,
        "near_duplicates": pl.UInt32,
    },
)

COMPARED_TEXTS = Table(
    "compared_texts",
    "study",
    {
        **DOCUMENT_GROUPS.columns,
        "page": pl.Int32,  # It is equal for the versions of one page.
        "is_reference": pl.Boolean,
        "published_at": TIME,
        "published_precision": pl.String,
        "is_dated": pl.Boolean,  # The date is this text's, and not that of a page that has changed.
    },
    public=False,
)
"""Each version of a page, where it was first seen. A text's id is its row."""

COMPARISONS = Table(
    "text_comparisons",
    "study",
    {"child": pl.UInt32, "parent": pl.UInt32}
    | dict.fromkeys(["child_share", "parent_share", "kinship"], pl.Float64),
    public=False,
)
"""Each measured pair of `COMPARED_TEXTS` once, with the higher id as the child."""
