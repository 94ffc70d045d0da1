"""Tell furniture from reuse, by a passage's own words and by the way that its family spread."""

import polars as pl
import yaml

from webstemma.core.paths import RESOURCES
from webstemma.core.storage.store import Study
from webstemma.corpus.documents import numbered_texts
from webstemma.corpus.settings import Categories

_EDGE_WORDS, _EDGE_PAGES, _EDGE_SHARE = 50, 3, 0.75
"""A header or footer lies so near to an end of the content, on so many pages of one site, and on
this share of the site's pages that took it."""

_INCLUDED_PAGES = 10
"""Nobody copies one text into so many different pages of their own site: a program includes it."""

_SMALL_SHARE, _SHORT_WORDS = 0.25, 300

_MARKUP_WORDS, _SNIPPET_WORDS = 12, 60
"""Two pages that share only a snippet, with a tag in every so many words, share a file format."""

_CODE_WORDS, _FORMAT_WORDS, _FORMAT_SIMILARITY = 5, 150, 0.6
"""So do two that share a little code, with a symbol in every so many words, and only loosely."""

_OUTPUT_WORDS, _LINK_WORDS = 4, 20
"""With a number in every so many words, a text is figures or a program's output; with a URL in
every so many, it is a list of links."""

_LEGAL_PHRASES, _LEGAL_WORDS = 5, 250
"""A legal page has so many legal phrases, and one in every so many words."""

_ON_LEGAL_PAGE = (pl.col("legal_phrases") >= _LEGAL_PHRASES) & (
    pl.col("legal_phrases") * _LEGAL_WORDS >= pl.col("page_words")
)

_FORM_SHARE = 0.15
"""A page that is this much template is filled in from a database, and shares its fields."""


def _instead_of_reuse(is_furniture: pl.Expr) -> pl.Expr:
    chosen = is_furniture & (pl.col("category") == "reuse")
    return pl.when(chosen).then(pl.lit("boilerplate")).otherwise("category").alias("category")


def _patterns() -> dict[str, str]:
    kinds = yaml.safe_load((RESOURCES / "provenance" / "boilerplate.yaml").read_bytes())
    kinds["notice"] += kinds["legal"]
    # Boundaries of ASCII words keep the search on its fast path.
    return {kind: "|".join(own).replace(r"\b", r"(?-u:\b)") for kind, own in kinds.items()}


def _is_furniture(patterns: dict[str, str], rules: Categories) -> pl.Expr:
    text, words = pl.col("text"), pl.col("words")
    is_notice = text.str.count_matches(patterns["notice"]) * rules.notice_words >= words
    is_markup = text.str.count_matches(patterns["markup"]) * _MARKUP_WORDS >= words
    is_output = text.str.count_matches(r"(?-u:\b)[0-9][0-9.,]*") * _OUTPUT_WORDS >= words
    is_code = text.str.count_matches(patterns["code"]) * _CODE_WORDS >= words
    is_links = text.str.count_matches("https?://") * _LINK_WORDS >= words
    is_format = is_output | is_links | (is_code & (pl.col("similarity") < _FORMAT_SIMILARITY))
    is_field = (pl.col("template_share") >= _FORM_SHARE) & (words < _SHORT_WORDS)
    stock = (
        is_notice
        | (is_markup & (pl.col("pair_words") < _SNIPPET_WORDS))
        | (is_format & (pl.col("pair_words") < _FORMAT_WORDS))
        | (_ON_LEGAL_PAGE & (pl.col("pair_words") < rules.same_page_share * pl.col("page_words")))
        | (is_field & (pl.col("parent_site") == pl.col("child_site")))
    )
    return text.str.contains(patterns["licence"]) | (stock & ~pl.col("adapted"))


def mark_notices(
    study: Study, snapshot: str, passages: pl.DataFrame, rules: Categories
) -> pl.DataFrame:
    """`passages` are those of `count_words`, with their pair's `pair_words` and `adapted`."""
    passages, patterns = passages.with_row_index("passage"), _patterns()
    reused, start = passages.filter(category="reuse"), pl.col("child_start")
    phrases = pl.col("text").str.to_lowercase().str.count_matches(patterns["legal"])
    text = pl.col("text").str.slice(start, pl.col("child_end") - start).str.to_lowercase()
    is_furniture = _is_furniture(patterns, rules)
    is_revision = _ON_LEGAL_PAGE & pl.col("adapted") & pl.col("same_owner")
    category = (
        pl.when(is_revision).then(pl.lit("version")).otherwise(_instead_of_reuse(is_furniture))
    )
    found = [reused["passage", "category"].clear()]
    for chunk in numbered_texts(study, snapshot, reused.select("number", url="child_url").unique()):
        own = reused.join(chunk.with_columns(legal_phrases=phrases), on="number")
        found.append(own.with_columns(text).select("passage", category=category))
    return passages.update(pl.concat(found), on="passage")


def mark_stock_texts(passages: pl.LazyFrame, rules: Categories) -> pl.LazyFrame:
    """Short texts that many pages have beside their content: on many sites, or at their edges."""
    beside = (pl.col("page_share") < _SMALL_SHARE) & (pl.col("words") < _SHORT_WORDS)
    at_edge = pl.col("words_from_edge") <= _EDGE_WORDS
    at_home = (pl.col("category") == "reuse") & (pl.col("parent_site") == pl.col("child_site"))
    widespread = passages.group_by("family").agg(
        widespread=pl.col("child_owner").filter(beside).n_unique() + 1 >= rules.stock_owners
    )
    # Copies of one work begin and end alike too, but on several sites.
    frames = passages.group_by("family", "child_site").agg(
        frame=(pl.col("child_url").filter(beside & at_edge).n_unique() >= _EDGE_PAGES)
        & (at_edge.mean() >= _EDGE_SHARE),
        included=pl.col("child_url").filter(at_home).n_unique() >= _INCLUDED_PAGES,
    )
    is_stock = (pl.col("widespread") | pl.col("frame")) & beside & ~pl.col("adapted")
    return (
        passages.join(widespread, on="family", maintain_order="left")
        .join(frames, on=["family", "child_site"], maintain_order="left")
        .with_columns(_instead_of_reuse(is_stock | (pl.col("included") & at_home)))
    )
