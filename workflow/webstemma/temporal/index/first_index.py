"""Read the index that release 0.1 wrote, so that an old study answers queries without a rerun."""

from pathlib import Path
from unicodedata import normalize

import numpy as np
import polars as pl
import tantivy

from webstemma.core.text.words import is_unspaced
from webstemma.temporal.index.postings import WIDE_POSTING, mapped, postings_between
from webstemma.temporal.index.reader import Index, open_read_only

_TEXT = np.dtype([("content", "<u8"), *((f, "<i8") for f in ("start", "end", "first", "count"))])
"""Locates a text's bytes in the file `characters`, and its postings in the file `holders`."""


class FirstIndex(Index):
    FIELD = "text"

    def __init__(self, folder: Path) -> None:
        self._schema, self._searcher, _ = open_read_only([folder])
        self._entries = mapped(folder / "texts", _TEXT)
        self._blocks = mapped(folder / "holders", WIDE_POSTING)
        self._characters = mapped(folder / "characters", np.dtype(np.uint8))

    def terms(self, text: str) -> list[str]:
        """Split a text as that release did, which was also at underscores and at some marks."""
        spaced = (f" {c} " if is_unspaced(c) else c for c in normalize("NFC", text))
        analyzer = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
        analyzer = analyzer.filter(tantivy.Filter.lowercase()).filter(tantivy.Filter.ascii_fold())
        return analyzer.build().analyze("".join(spaced).replace("ς", "Σ").replace("İ", "I"))

    def texts(self, numbers: pl.Series) -> list[str]:
        texts = self._entries[numbers.to_numpy()]
        edges = zip(texts["start"].tolist(), texts["end"].tolist(), strict=True)
        return [self._characters[start:end].tobytes().decode() for start, end in edges]

    def _identified(self, addresses: list[tantivy.DocAddress]) -> pl.DataFrame:
        numbers = np.array(self._searcher.fast_field_values("number", addresses), np.int64)
        return pl.DataFrame({"number": numbers, "content": self._entries["content"][numbers]})

    def _postings(self, hits: pl.DataFrame) -> pl.DataFrame:
        texts = self._entries[hits["number"].to_numpy()]
        return postings_between(self._blocks, texts["first"], texts["first"] + texts["count"], hits)
