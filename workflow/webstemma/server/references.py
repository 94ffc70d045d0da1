"""A study together with its references, whose documents lie in a results folder of their own."""

from pathlib import Path

from webstemma.core.schemas import WHOLE, Table
from webstemma.core.storage.store import REFERENCES, Study
from webstemma.corpus.schemas import DOCUMENTS
from webstemma.provenance.schemas import HISTORY


class WithReferences(Study):
    """Reaches the same parts as the report's job does, whose rule declares those of both."""

    def folder(self, table: Table, part: str = WHOLE) -> Path:
        own, theirs = super().folder(table, part), self.results / REFERENCES / table.folder / part
        return theirs if theirs.is_dir() and not own.is_dir() else own

    def files(self, table: Table, *parts: str) -> list[Path]:
        own = super().files(table, *parts)
        if parts or table not in (DOCUMENTS, HISTORY):
            return own
        return own + Study(self.results / REFERENCES).files(table)
