"""Passages as the explorer's script reads them, with their captures and their families."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from webstemma.core.output.masking import masked_column
from webstemma.core.output.sharing import Redactor
from webstemma.core.storage.store import Study
from webstemma.corpus.lookup import PAGE
from webstemma.corpus.schemas import DOCUMENTS
from webstemma.meaning.dates import DATED_BY_TABLE, PUBLICATION
from webstemma.meaning.schemas import PAIR_EVIDENCE
from webstemma.provenance.schemas import FAMILIES, HISTORY, LINK, PAGE_PAIRS, PASSAGES
from webstemma.report.explorer.histories import Histories
from webstemma.report.explorer.lookup import RowFinder
from webstemma.report.explorer.texts import SIDES
from webstemma.report.explorer.timeline import on_timeline
from webstemma.temporal.query.replay import replay_link

_ORIGIN = ["first_snapshot", "origin_url"]
_FIRST_HELD = ["since_snapshot", "since_url"]

_OF_PASSAGE = (
    *("family", "category", "direction", "words", "similarity", "kind"),
    *("days", "credit", "credited_url", "reason", "signs", "parent_share", "child_share"),
    "^(parent|child)_(owner|start|end|language)$",
)


@dataclass(frozen=True)
class Records:
    """Makes the records that both the report and the server give to the script."""

    study: Study
    find: RowFinder
    snapshots: list[str]
    replay_prefix: str | None

    def redacted(self, rows: pl.DataFrame) -> pl.DataFrame:
        return Redactor(self.study.results)(rows)

    def captures(self, named: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
        """Describe the named captures, and name the stops of their timeline.

        All spellings of a URL share a `page` number.
        """
        at, url = pl.col("captured_at"), pl.col("url")
        title = masked_column(pl.col("title")).str.head(200)
        replay = replay_link(self.replay_prefix, at, url) if self.replay_prefix else None
        columns = ("site", "source", "offset", at, title, *PUBLICATION, "dated_by")
        described = (
            self.find(DOCUMENTS, named, *columns)
            .join(self.find(HISTORY, named, "page"), on=PAGE)
            .with_columns(
                pl.col("page").rank("dense"),
                date=at.dt.strftime("%Y-%m-%d %H:%M UTC"),
                replay=replay,
                is_dated=DATED_BY_TABLE,
            )
            .drop("captured_at")
            .sort(PAGE)
        )
        return on_timeline(described, self.snapshots)

    def _families(self, held: pl.DataFrame) -> pl.DataFrame:
        wanted = held.select("family")
        counts = ("words", "pages", "sites", "owners", "first_pages")
        opening = masked_column(pl.col("text")).str.head(160).alias("opening")
        families = self.find(FAMILIES, wanted, opening, *_ORIGIN, *counts)
        sizes = self.find(PASSAGES, wanted).group_by("family").len("passages")
        return families.join(sizes, on="family").sort("family")

    def _since(self, held: pl.DataFrame) -> pl.DataFrame:
        """Name for each passage the first capture in which its parent's page had the text."""
        histories = Histories(self.find, held.select(snapshot="old", url="parent_url"))
        parents = held.select("old", "parent_url", "parent_start", "parent_end").iter_rows()
        firsts = [histories.first_with_most((old, url), *place) for old, url, *place in parents]
        return pl.DataFrame(firsts, dict.fromkeys(_FIRST_HELD, pl.String), orient="row")

    def _with_evidence(self, held: pl.DataFrame) -> pl.DataFrame:
        """Add the shares of the two pages, and the names of the `signs` that hold for them."""
        names = [name for name, dtype in PAIR_EVIDENCE.items() if dtype == pl.Boolean]
        signs = (pl.when(name).then(pl.lit(name)) for name in names)
        evidence = self.find(
            PAGE_PAIRS,
            held.select(LINK),
            *(pl.col(f"{side}_share").round(3) for side in SIDES),
            pl.concat_str(signs, separator=" ", ignore_nulls=True).alias("signs"),
        )
        return held.join(evidence, on=LINK, how="left", maintain_order="left")

    def passages(self, held: pl.DataFrame) -> dict[str, Any]:
        """Return tables by columns, in which a capture is named by its row in `captures`."""
        families, held = self._families(held), self._with_evidence(held).hstack(self._since(held))
        ends = {side: [when, f"{side}_url"] for side, when in SIDES.items()}
        ends["since"] = _FIRST_HELD
        named = [families.select(_ORIGIN), *map(held.select, ends.values())]
        named = [one.rename(dict(zip(one.columns, PAGE, strict=True))) for one in named]
        captures, stops = self.captures(pl.concat(named))

        def numbered(rows: pl.DataFrame, name: str, key: list[str]) -> pl.DataFrame:
            numbers = captures.select(*PAGE, pl.row_index(name))
            return rows.join(numbers, left_on=key, right_on=PAGE, maintain_order="left")

        for name, key in ends.items():
            held = numbered(held, name, key)
        tables = {
            "captures": captures,
            "families": numbered(families, "origin", _ORIGIN).drop(_ORIGIN),
            "passages": held.select(*ends, *_OF_PASSAGE),
        }
        shown = {
            name: self.redacted(rows).to_dict(as_series=False) for name, rows in tables.items()
        }
        return shown | {"stops": stops}
