"""The sheet of a sample, which is the one file that the server writes."""

import threading
from pathlib import Path
from typing import Any

import polars as pl

from webstemma.core.errors import UserError
from webstemma.core.output.sharing import Redactor
from webstemma.core.storage.files import write_whole
from webstemma.core.storage.store import Study
from webstemma.core.storage.tabular import read_table
from webstemma.meaning.labels import LABELS
from webstemma.provenance.edits import passage_runs
from webstemma.provenance.results.sample import sheet, sheet_bytes

MOST_ROWS = 5000

_NEEDED = ["id", "label", "parent_text", "child_text"]
_SHOWN = [
    *("parent_url", "child_url", "parent_title", "child_title", "old", "new", "parent_remains"),
    *("same_owner", "words", "percent_similar", "percent_of_parent", "percent_of_child"),
    "kind",
]
"""The category that the rules gave is not among these, since it would sway whoever labels."""


class LabelSheet:
    """Reads the file anew for every change, so that edits in a spreadsheet are never lost."""

    def __init__(self, study: Study, file: Path) -> None:
        if file.suffix.lower() != ".csv":
            raise UserError(f"the label sheet is written as CSV, so {file} must end in .csv")
        self._study, self.file, self._writing = study, file, threading.Lock()

    def _read(self) -> pl.DataFrame:
        """Return all columns, also those that the researcher added."""
        names: dict[str, list[str]] = {name: [] for name in (*_NEEDED, *_SHOWN)}
        blocks = read_table(self.file, names, _NEEDED, others=True, multiline=True)
        rows = pl.concat(blocks).drop("line")
        for name in rows.columns:
            if (heading := name.partition(":")[2]) and heading not in rows.columns:
                rows = rows.rename({name: heading})
        first = [name for name in ("id", "label", "covers", "note") if name in rows.columns]
        return rows.select(*first, pl.exclude(first))

    def _write(self, content: bytes) -> None:
        try:
            write_whole(self.file.resolve(), content)
        except OSError as error:
            raise UserError(
                f"cannot write {self.file.name} ({error.strerror}). To keep the sheet in another "
                "folder, start again with: webstemma serve DIR --labels FILE"
            ) from None

    def draw(self, size: int) -> None:
        if not 1 <= size <= MOST_ROWS:
            raise UserError(f"a sample may have from 1 to {MOST_ROWS:,} passages")
        with self._writing:
            if self.file.exists():
                raise UserError(f"{self.file.name} has a sample already. Reload the page")
            self._write(sheet_bytes(sheet(self._study, size, seed=1)))

    def label(self, passage: str, label: str | None) -> None:
        """Give the row with this id a label, or with None take its label away."""
        if label is not None and label not in LABELS:
            raise UserError(f"'{label}' is not a label. Use one of: {', '.join(LABELS)}")
        with self._writing:
            rows, is_named = self._read(), pl.col("id") == passage
            if passage not in rows["id"]:
                raise UserError(f"{self.file.name} no longer has this passage. Reload the page")
            labels = pl.when(is_named).then(pl.lit(label, pl.String)).otherwise("label")
            # Archived text was made safe when it was drawn. The researcher's cells stay as typed.
            self._write(rows.with_columns(label=labels).write_csv().encode("utf-8-sig"))

    def has_labels(self) -> bool:
        return self.file.exists() and self._read()["label"].is_not_null().any()

    def rows(self) -> list[dict[str, Any]] | None:
        """Return the drawn passages, each with its sides aligned in `runs`, if there is a sheet."""
        if not self.file.exists():
            return None
        rows = Redactor()(self._read()).drop_nulls(["id", "parent_text", "child_text"])
        return [
            {name: row.get(name) for name in ("id", "label", *_SHOWN)}
            | {"runs": passage_runs(row["parent_text"], row["child_text"], row.get("kind"))}
            for row in rows.to_dicts()
        ]
