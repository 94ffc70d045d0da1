"""The outcomes that a page's content decides: no page, a mere redirect, too large, or unwanted."""

import polars as pl

from webstemma.core.hashing import stable_hash
from webstemma.core.storage.store import Study
from webstemma.core.text.spans import content, on_one_line
from webstemma.corpus.intake import placeholders
from webstemma.corpus.payloads import with_payloads
from webstemma.corpus.schemas import PAGE_FACTS
from webstemma.corpus.settings import Filters, Placeholders

LINK_GROWTH, SPARE_LINK_BYTES, MOST_LINK_BYTES = 16, 10**6, 50 * 10**6
"""Resolving a link may repeat the page's whole URL or <base>. A page is too large if its links
could exceed `LINK_GROWTH` times its size plus the spare bytes, or `MOST_LINK_BYTES`."""
LONGEST_NOTICE = 1000
"""A redirecting page with more characters than this outside its menus still counts as a page."""
_REFERENCES = ["link_starts", "media_starts", "forms"]


def page_facts(
    study: Study, captures: pl.DataFrame, settings: Placeholders, filters: Filters
) -> list[pl.DataFrame]:
    """Return the `PAGE_FACTS` of the captures' payloads, reading each payload once."""
    signs = (
        None if settings.keep or captures.is_empty() else placeholders.load_signs(settings.signs)
    )
    columns = {"too_large", "base", "language", *_REFERENCES, *placeholders.COLUMNS}
    found = []
    for pages in with_payloads(study, captures.select("url", "^payload.*$"), sorted(columns)):
        pages = pages.with_columns(on_one_line(pl.col("text")))
        pages = pages.with_columns(content=content(pages["text"], pages["navigation"]))
        facts = pages.select(
            "payload",
            stable_hash(pl.col("content")),
            "too_large",
            is_brief=pl.col("content").str.head(LONGEST_NOTICE + 1).str.len_chars()
            <= LONGEST_NOTICE,
            is_unwanted=_in_other_language(pages, filters.languages)
            if filters.languages
            else False,
            links=pl.sum_horizontal(pl.col(_REFERENCES).list.len()),
            base_bytes=pl.col("base").str.len_bytes().fill_null(0),
            placeholder=placeholders.find_placeholders(pages, signs) if signs else None,
        )
        found.append(facts.cast(PAGE_FACTS.empty().schema))
    return found


def _in_other_language(pages: pl.DataFrame, tags: tuple[str, ...]) -> pl.Series:
    from webstemma.corpus.language import language_code, languages  # few studies need the detector

    wanted = pl.select(language_code(pl.lit(pl.Series(tags))).fill_null("unknown")).to_series()
    return ~languages(pages["language"], pages["text"]).fill_null("unknown").is_in(wanted.implode())


def screened(captures: pl.DataFrame, facts: pl.DataFrame) -> pl.DataFrame:
    """Add each capture's `content` hash, and settle its outcome by the facts and the filters.

    A page that is left out loses its payload. One that only redirects keeps it.
    """
    each = pl.col("base_bytes").cast(pl.Int64) + pl.col("address").str.len_bytes()
    room = (LINK_GROWTH * pl.col("bytes") + SPARE_LINK_BYTES).clip(0, MOST_LINK_BYTES)
    too_large = pl.col("too_large") | (pl.col("links") * each > room)
    unwanted = pl.when("is_unwanted").then(pl.lit("filtered_language"))
    verdict = pl.when(too_large).then(pl.lit("too_large")).otherwise("placeholder")
    is_page = pl.col("outcome") == "page"
    leads_on = is_page & pl.col("redirect").is_not_null() & pl.col("is_brief")
    return (
        captures.join(facts, on="payload", how="left", maintain_order="left")
        .with_columns(
            verdict=pl.coalesce("filtered", pl.when(is_page).then(verdict.fill_null(unwanted)))
        )
        .with_columns(
            pl.when(pl.col("verdict").is_null())
            .then(pl.col("^payload.*$", "redirect"))
            .name.keep(),
            outcome=pl.coalesce("verdict", pl.when(leads_on).then(pl.lit("redirect")), "outcome"),
        )
    )
