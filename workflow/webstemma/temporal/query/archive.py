"""The entry point of the Python API for queries on a study's archive."""

import copy
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Self

import polars as pl

from webstemma.core.errors import UserError
from webstemma.core.storage.store import Study
from webstemma.core.storage.stored_tables import run_command
from webstemma.temporal import algebra
from webstemma.temporal import schemas as tables
from webstemma.temporal.index import fulltext
from webstemma.temporal.periods import ALWAYS, Period, When, period
from webstemma.temporal.query import navigation, search
from webstemma.temporal.query.lineage import document_rows, lineage_rows
from webstemma.temporal.query.relation import Relation
from webstemma.temporal.query.replay import configured_prefix
from webstemma.temporal.query.views import CAPTURE, Views


class Archive:
    """The versioned model of the study in a folder. Its methods return a `Relation` to `collect`.

    `replay_prefix` defaults to the one in the study's config.
    """

    def __init__(
        self, folder: str | PathLike[str] | Study, replay_prefix: str | None = None
    ) -> None:
        study = folder if isinstance(folder, Study) else Study(Path(folder).absolute() / "results")
        self.study = study
        if not study.results.is_dir():
            raise UserError(
                f"{study.results.parent} has no results yet. Build them: {run_command(study)}"
            )
        given = replay_prefix is not None
        self.replay_prefix = replay_prefix if given else configured_prefix(study.results.parent)
        self.period: Period = ALWAYS

    @cached_property
    def views(self) -> Views:
        return Views(self.study)

    def fixdate(self, when: When) -> Self:
        """Return the same archive, with all its queries restricted to a period."""
        fixed = copy.copy(self)
        fixed.period = period(when)
        return fixed

    def pages(self) -> Relation:
        """Return every version of every page."""
        return self._relation(self.views.pages())

    def sites(self) -> Relation:
        """Return each site, valid for as long as it has a page."""
        return self._relation(self.views.sites())

    def blocks(self) -> Relation:
        """Return each text of each frame, with the `dewey` and `importance` of its first
        capture."""
        return self._relation(self.views.blocks())

    def frames(self) -> Relation:
        """Return the frames: the places in a page that keep their identity while their text
        changes."""
        return self._relation(self.views.of_frames(self.views.scan(tables.FRAMES), "dewey"))

    def importances(self) -> Relation:
        """Return each frame's importance and position, valid for as long as they stay the same."""
        rows = self.views.scan(tables.IMPORTANCES)
        return self._relation(self.views.of_frames(rows, "dewey", "importance", "position"))

    def media(self) -> Relation:
        """Return the images, sounds and videos that each frame refers to."""
        return self._relation(self.views.of_frames(self.views.scan(tables.MEDIA), "media"))

    def links(self) -> Relation:
        """Return each frame's links, with the status of their targets."""
        return self._relation(self.views.links())

    def documents(self) -> Relation:
        """Return each document with its date of publication and its table's other columns."""
        return self._events(document_rows(self.study))

    def relations(self) -> Relation:
        """Return each child page with its one parent. `at` is the time of the child's capture."""
        return self._events(lineage_rows(self.study, "relations"))

    def passages(self) -> Relation:
        """Return each stretch of shared text with its source.

        `at` is the child's time of capture.
        """
        return self._events(lineage_rows(self.study, "passages"))

    def families(self) -> Relation:
        """Return each text that has copies. `at` is the time of its origin's capture."""
        return self._events(lineage_rows(self.study, "families"))

    def provenance(self) -> Relation:
        """Return each document's words, counted by their origin. `at` is its time of capture."""
        return self._events(lineage_rows(self.study, "provenance"))

    def page_pairs(self) -> Relation:
        """Return the evidence on each pair of pages that share text, `at` the child's capture."""
        return self._events(lineage_rows(self.study, "page_pairs"))

    def document_pairs(self) -> Relation:
        """Return each document's closest relatives, `at` the child's capture."""
        return self._events(lineage_rows(self.study, "document_pairs"))

    def document_groups(self) -> Relation:
        """Return each document with its group of versions, `at` its capture."""
        return self._events(lineage_rows(self.study, "document_groups"))

    def search(self, words: str, inblock: bool = False, during: When | None = None) -> Relation:
        """Return the page versions that satisfy a full-text selection, best first."""
        asked = self.period & period(during)
        rows = search.search(self.views, fulltext.selection(words), inblock, asked)
        return Relation(self, rows, ordered=True)

    def changes(self, phrase: str, matching: bool = False, inblock: bool = False) -> Relation:
        """Return each time that a phrase was added to a page or removed from it.

        With `matching`, the phrase is read as a full-text selection.
        """
        wanted = fulltext.selection(phrase) if matching else fulltext.phrase(phrase)
        return self._events(search.changes(self.views, wanted, inblock))

    def wayback(self, url: str, at: When | None = None, mode: str = "recent") -> Relation:
        """Return a page's versions at a time, or all of them if no time is given.

        `mode` is `recent`, `nearest` or `both`.
        """
        asked = self.period if at is None else period(at)
        rows = navigation.wayback(navigation.history(self.views, url), asked, mode)
        return Relation(self, rows, ordered=True)

    def diff(self, url: str, old: When | None = None, new: When | None = None) -> Relation:
        """Return the word diff of a page's versions at two times; by default, of its last two."""
        from webstemma.temporal.query.diff import word_diff  # other queries need not load RapidFuzz

        versions = self.wayback(url).rows.collect()
        if versions.is_empty():
            raise UserError(f"the archive has no version of {url}. Find its URL with `search`")

        def last_at(when: When | None, among: pl.DataFrame) -> pl.DataFrame:
            if when is None:
                return among.tail(1)
            if (found := self.wayback(url, when).rows.collect()).is_empty():
                raise UserError(f'{url} has no version at {when}. List them: wayback "{url}"')
            return found.tail(1)

        after = last_at(new, versions)
        before = last_at(old, versions.filter(pl.col("version") < after["version"][0]))
        if before.is_empty():
            raise UserError(f"{url} has no earlier version to compare with")
        texts = (self.views.blocks_of(page.lazy()).collect()["text"] for page in (before, after))
        runs = word_diff(*(blocks.to_list() for blocks in texts))
        sides = pl.concat([before, after]).select("url", *CAPTURE)
        rows = runs.hstack(sides[(runs["change"] != "removed").cast(pl.UInt32)])
        return Relation(self, rows.lazy(), ordered=True)

    def _events(self, rows: pl.LazyFrame) -> Relation:
        found = Relation(self, rows, ordered=True)
        return found if self.period == ALWAYS else found.during(self.period)

    def _relation(self, rows: pl.LazyFrame) -> Relation:
        return Relation(self, algebra.during(rows, self.period))
