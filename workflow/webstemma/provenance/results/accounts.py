"""The account of the added words, from which every share in the tables is taken."""

from functools import cached_property

import polars as pl

from webstemma.core.output.tables import exact_file
from webstemma.core.storage.store import Study
from webstemma.corpus.coverage import is_collection
from webstemma.corpus.schemas import DOCUMENTS
from webstemma.provenance.results import periods
from webstemma.provenance.results.label_rates import CELL, LabelRates
from webstemma.provenance.results.periods import Period
from webstemma.provenance.schemas import ADDED_WORDS, headline_period
from webstemma.provenance.settings import PeriodUnit

_PAGE = ["snapshot", "url"]


def read_coverage(study: Study) -> pl.DataFrame:
    return pl.read_parquet(study.declared(exact_file(study.results, "coverage")), glob=False)


class Accounts:
    def __init__(
        self,
        study: Study,
        snapshots: list[str],
        unit: PeriodUnit | None = None,
        added: pl.LazyFrame | None = None,
    ) -> None:
        """`added` takes the place of the stored `ADDED_WORDS`."""
        self._added = added
        self.study, self.snapshots, self._unit = study, snapshots, unit
        self.coverage = read_coverage(study)
        self.is_collection = is_collection(study, snapshots, self.coverage)

    @cached_property
    def documents(self) -> pl.LazyFrame:
        """The documents, each with the key of its `period`."""
        documents = self.study.scan(DOCUMENTS, *self.snapshots)
        if not self.is_collection:
            return documents.with_columns(period="snapshot")
        unit = self._unit or periods.fitting_unit(documents)
        return documents.with_columns(period=periods.period_of_publication(unit))

    @cached_property
    def periods(self) -> list[Period]:
        """Each single period, oldest first."""
        if not self.is_collection:
            return periods.crawl_periods(self.snapshots, self.coverage)
        names = self.documents.select(pl.col("period").unique().sort()).collect().to_series()
        return [Period(name, [name], True) for name in names]

    @cached_property
    def reported(self) -> list[Period]:
        """The comparable periods together, if there are any, and then each period."""
        whole = periods.pooled(self.periods, self.is_collection)
        return [period for period in (whole, *self.periods) if period.keys]

    @cached_property
    def headline(self) -> Period:
        """The period that the findings quote."""
        sums = dict(self._rows().group_by("period").agg(pl.sum("words")).collect().rows())
        rows = [
            (period.name, period.comparable, sum(sums.get(key, 0) for key in period.keys))
            for period in self.reported
        ]
        name = headline_period(pl.DataFrame(rows, ["period", "comparable", "of"], orient="row"))
        return next(period for period in self.reported if period.name == name)

    def _rows(self, *of_document: pl.Expr) -> pl.LazyFrame:
        rows = self.study.scan(ADDED_WORDS) if self._added is None else self._added
        if not (self.is_collection or of_document):
            return rows.with_columns(period="snapshot")
        return rows.join(self.documents.select(*_PAGE, "period", *of_document), on=_PAGE)

    def rows(self, *of_document: pl.Expr) -> pl.LazyFrame:
        """Return `ADDED_WORDS` with `period`, `in_headline` and more columns of the document."""
        in_headline = pl.col("period").is_in(self.headline.keys)
        return self._rows(*of_document).with_columns(in_headline=in_headline)

    @cached_property
    def rates(self) -> LabelRates:
        return LabelRates(self.rows())

    def sums(self, *of_document: pl.Expr) -> pl.DataFrame:
        """Sum the words by period, site and origin. Only unlabelled passages keep their `ruled`."""
        more = (column.meta.output_name() for column in of_document)
        keys = ["period", "site", "origin", "directed", *CELL, *more]
        return (
            self.rows(*of_document)
            .with_columns(pl.when(pl.col("label").is_null()).then("ruled"))
            .group_by(keys)
            .agg(pl.sum("words"))
            .sort(keys)
            .collect(engine="streaming")
        )
