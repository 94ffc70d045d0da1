"""Answer the explorer's script from the whole study."""

import functools
from pathlib import Path
from typing import Any

import polars as pl

from webstemma.config.load import CONFIG_FILE, load_config
from webstemma.config.model import Config
from webstemma.core.errors import UserError
from webstemma.core.jobs.shards import Shard
from webstemma.core.output.sharing import Redactor
from webstemma.core.storage.store import Study
from webstemma.core.storage.stored_tables import run_command, scan_current
from webstemma.core.text.chinese import forms_in
from webstemma.corpus.lookup import PAGE
from webstemma.corpus.schemas import DOCUMENTS
from webstemma.meaning.dates import PUBLICATION
from webstemma.provenance.schemas import FAMILIES, HISTORY, PASSAGES
from webstemma.provenance.trace.relatives import Tracer
from webstemma.report.explorer.histories import Capture, Histories
from webstemma.report.explorer.page_text import PageText, read_pages, split_pages
from webstemma.report.explorer.pages import Pages
from webstemma.report.explorer.records import Records
from webstemma.report.explorer.spellings import spellings
from webstemma.report.explorer.texts import passage_texts, places_of, quotes_at
from webstemma.report.explorer.timeline import on_timeline
from webstemma.server import listing
from webstemma.server.listing import State, first
from webstemma.server.loaded_tables import LoadedTables
from webstemma.server.references import WithReferences
from webstemma.server.search import Found, Search
from webstemma.temporal.index.reader import terms
from webstemma.temporal.query.replay import configured_prefix

Answer = dict[str, Any]

MOST_TERMS = 10
MOST_TERM_WORDS = 100
"""A longer term, such as a paragraph of Chinese, is too large for a regular expression."""

_DOWNLOADED_CHARACTERS = 1001
"""One more than a downloaded cell holds, so that the script can tell that a text goes on."""


class ServedStudy:
    def __init__(self, folder: Path) -> None:
        self.study = study = Study(folder.absolute() / "results")
        self._tracer, tables = Tracer(study), LoadedTables(sources := WithReferences(study.results))
        scan_current(study, PASSAGES, "provenance")
        if not study.files(HISTORY):
            command = run_command(study, "provenance")
            raise UserError(f"{folder} lacks results/work. Copy it too, or run: {command}")
        references, self._redact = self._tracer.lookup.references, Redactor(study.results)
        self.snapshots = [name for name in self._tracer.order if name not in references]
        self._records = Records(sources, tables, self.snapshots, configured_prefix(folder))
        self._stored = tables.whole(PASSAGES, *PASSAGES.columns).with_row_index("row")
        self._search = Search(self._tracer, tables, self._stored)
        self._found = functools.lru_cache(16)(self._find)

        documents = tables.whole(DOCUMENTS, *PAGE, *PUBLICATION, "dated_by")
        times = on_timeline(documents.with_columns(date=None), self.snapshots)[0][*PAGE, "time"]
        origin = ["first_snapshot", "origin_url"]
        families = (
            tables.whole(FAMILIES, "family", "owners", "pages", *origin)
            .join(times, left_on=origin, right_on=PAGE)
            .select("family", "owners", "pages", origin_time="time")
        )
        placed = self._stored.join(times, left_on=["new", "child_url"], right_on=PAGE)
        rows = placed.join(families, on="family").sort("row")
        self._shown = self._redact(rows).with_columns(**listing.DERIVED)
        """The passages as the script knows them, with their secrets masked."""

    @functools.cached_property
    def config(self) -> Config:
        return load_config([self.study.results.parent / CONFIG_FILE])

    @property
    def synthetic(self) -> bool:
        """Whether this is the demo. Results that were copied without their config still open."""
        try:
            return bool(self.config.synthetic)
        except UserError:
            return False

    def warm_up(self) -> None:
        """Load what the first requests would otherwise wait for."""
        self.results({"phrase": ["words to warm up"], "term": ["words"]})
        self.results({})
        self.page(self._tracer.pages["url"][0])

    def overview(self) -> Answer:
        return {"snapshots": self.snapshots, "spellings": spellings()}

    def _find(self, phrase: str, typed: tuple[str, ...]) -> Found | None:
        """Look for the phrase, and if no page has it, for the terms."""
        found = self._search.phrase(phrase) if terms(phrase) else None
        wanted = [term for term in typed if terms(term)][:MOST_TERMS]
        if not wanted or (found and found.holders["count"]):
            return found
        if all(len(terms(term)) <= MOST_TERM_WORDS for term in wanted):
            return self._search.terms(wanted)
        return found

    def _matching(self, state: State) -> tuple[pl.DataFrame, Found | None]:
        found = self._found(first(state, "phrase"), tuple(state.get("term", ())))
        if found:
            return self._shown.join(found.scores, on="row"), found
        passages = self._shown.clear() if first(state, "q").strip() else self._shown
        return passages.with_columns(score=0.0, wording=pl.lit(None, pl.String)), None

    def results(self, state: State) -> Answer:
        """Return one page of the list, and all that is said above it."""
        passages, found = self._matching(state)
        listed = listing.listed(passages, state, bool(found and found.way != "terms"))
        page, last, results = listed.page(state)
        address = first(state, "address")
        captures = self._tracer.captures_at(address) if address else []
        shown = ("words", "passages", "directed", pl.col("categories").list.unique(), "wording")
        return {
            "leads": self._records.passages(self._stored[results["row"]]),
            "rows": results.select(shown).to_dicts(),
            "list": listed.name,
            "page": page,
            "last": last,
            "sizes": listed.sizes,
            "counts": listing.menu_counts(passages, state),
            "total": {
                "passages": len(listed.passages),
                "words": listed.passages["words"].cast(pl.Int64).sum(),
            },
            "unfiltered": len(passages),
            "way": found and found.way,
            "chinese_forms": sorted(forms_in(first(state, "q"))),
            **self._redact(
                {
                    "notes": found.notes if found else [],
                    "holders": found and found.holders,
                    "named": captures[-1][1] if captures else None,
                }
            ),
        }

    def download(self, state: State) -> Answer:
        """Return all passages that pass the filters, with the opening of each."""
        rows = listing.listed(self._matching(state)[0], state, False).passages["row"].sort()
        stored, start, end = self._stored[rows], pl.col("child_start"), pl.col("child_end")
        places = stored.select("row", start, end, snapshot="new", url="child_url")
        length = pl.min_horizontal(end - start, _DOWNLOADED_CHARACTERS)
        wordings = {
            row: wording
            for read in self._tracer.lookup.read(places, "text")
            for row, wording in read.select("row", pl.col("text").str.slice(start, length)).rows()
        }
        return self._records.passages(stored) | {"wordings": [wordings[row] for row in rows]}

    def _texts(self, captures: pl.DataFrame) -> dict[Capture, PageText]:
        whole = Shard(self._records.study, 0, 1, self.study.results)
        return dict(page for chunk in read_pages(whole, captures) for page in split_pages(chunk))

    def passage(self, new: str, child_start: int, child_url: str) -> Answer | None:
        """Return the passages of a passage's two pages, with their `texts`, and then its family."""
        of_page = self._shown.filter(new=new, child_url=child_url)
        if child_start not in of_page["child_start"].to_list():
            return None
        named = of_page.filter(child_start=child_start)
        is_pair = pl.col("pair") == named["pair"][0]
        pair = self._stored[self._shown.filter(is_pair)["row"]]
        others = self._stored[self._shown.filter(~is_pair, family=named["family"][0])["row"]]
        places = places_of(pair.rename({"row": "number"}))
        pages, histories = self._texts(places).items(), Histories(self._records.find, places)
        texts = passage_texts(pair["row", "kind"].rows(), [quotes_at(places, pages, histories)])
        return self._records.passages(pl.concat([pair, others])) | {"texts": list(texts)}

    def page(self, url: str) -> Answer:
        latest = pl.DataFrame(self._tracer.find(url)[-1:], PAGE, orient="row")
        pages = Pages(self._records, latest)
        return next(pages.records(self._texts(pages.distinct())))
