"""The small columns of a study's tables, kept in memory so that a request reads no whole table."""

import polars as pl

from webstemma.core.schemas import Table
from webstemma.core.storage.store import Study
from webstemma.core.storage.stored_tables import scan_whole
from webstemma.report.explorer.lookup import as_expressions, detached


class LoadedTables:
    """A `RowFinder` that reads each column once. It fills in those that an old study lacks."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self._columns: dict[tuple[str, str], pl.Series] = {}

    def whole(self, table: Table, *columns: str | pl.Expr) -> pl.DataFrame:
        wanted = {(table.name, str(column)): column for column in as_expressions(*columns)}
        if missing := {key: one for key, one in wanted.items() if key not in self._columns}:
            rows = scan_whole(self._study, table).select(missing.values())
            loaded = detached(rows.collect(engine="streaming")).rechunk()
            self._columns.update(zip(missing, loaded, strict=True))
        return pl.DataFrame([self._columns[key] for key in wanted])

    def __call__(
        self, table: Table, keys: pl.DataFrame, /, *columns: str | pl.Expr
    ) -> pl.DataFrame:
        rows = self.whole(table, *keys.columns, *columns)
        # This is quicker than a join. The last key is the narrowest, as a URL after its snapshot.
        narrowest = keys[:, -1]
        rows = rows.filter(pl.col(narrowest.name).is_in(narrowest.unique().implode()))
        return rows.join(keys, on=keys.columns, how="semi")
