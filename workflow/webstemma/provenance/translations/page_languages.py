"""The language of each page, and the matches of wording that run between two languages."""

import polars as pl

from webstemma.core.jobs.outputs import Outputs
from webstemma.core.jobs.shards import Shard
from webstemma.core.jobs.steps import with_steps
from webstemma.core.storage.store import Study
from webstemma.core.text.spans import content
from webstemma.corpus.language import languages
from webstemma.corpus.schemas import DOCUMENTS
from webstemma.provenance.schemas import WORDING_MATCHES
from webstemma.provenance.translations.schemas import PAGE_LANGUAGES

LOOSE_KINDS = ["rewritten", "summary"]


def wording_matches(study: Study, snapshot: str, sources: list[str]) -> pl.LazyFrame:
    """Return a snapshot's matches, and mark as `is_loose` those that may be translations.

    Related languages share enough stems for a translation to look like rewritten text. These
    matches claim nothing, and give way to any translation that is found. `sources` names the other
    snapshots and the references in which a parent may be.
    """
    matches = study.scan(WORDING_MATCHES, snapshot)
    of_pages = study.scan(PAGE_LANGUAGES, snapshot, *sources)
    for role, part in (("parent", "old"), ("child", "new")):
        names = {"snapshot": part, "url": f"{role}_url", "language": f"{role}_page_language"}
        on = [part, f"{role}_url"]
        matches = matches.join(of_pages.rename(names), on=on, how="left", maintain_order="left")
    is_rewritten = pl.col("kind").is_in(LOOSE_KINDS)
    differ = pl.col("parent_page_language") != pl.col("child_page_language")
    return matches.with_columns(is_loose=is_rewritten & differ.fill_null(False))


class PageLanguages(Outputs):
    tables = (PAGE_LANGUAGES,)


def detect_languages(shard: Shard, snapshot: str) -> PageLanguages:
    found = PageLanguages(shard)
    columns = ["snapshot", "url", "language", "text", "navigation"]
    for pages in shard.reader.chunks(DOCUMENTS, snapshot, columns=columns):
        own = languages(pages["language"], content(pages["text"], pages["navigation"]))
        found.writer(PAGE_LANGUAGES).gather(pages.select("snapshot", "url", own))
    return found


@with_steps(detect_languages)
def write_page_languages(study: Study, snapshot: str, *, detected: PageLanguages) -> None:
    detected.publish(PAGE_LANGUAGES, snapshot)
