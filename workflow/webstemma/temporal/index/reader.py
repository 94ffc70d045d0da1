"""Read the full-text index.

Tantivy holds each distinct block text once. The `postings` say in which page versions it stands.
"""

import json
import math
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
import tantivy

from webstemma.core.errors import UserError
from webstemma.core.storage.store import Study
from webstemma.core.text.accents import without_accents
from webstemma.core.text.chinese import simplified
from webstemma.core.text.words import word_spans, words_in
from webstemma.temporal.index.postings import Postings
from webstemma.temporal.schemas import INDEX, SNAPSHOT_LIST, TEXTS, WORD_INDEX

ROW_BITS = 32
"""A text's `number` in Tantivy has its row in the low bits, and its folder's number above them."""
MOST_COMPLETIONS = 20_000


def terms(text: str) -> list[str]:
    """Return a text's words, as `words_in` splits them, without their Latin accents."""
    return without_accents(words_in(text))


def open_read_only(folders: list[Path]) -> tuple[tantivy.Schema, tantivy.Searcher, list[int]]:
    """Open several Tantivy indexes as one, and also return how many texts each has.

    Tantivy writes a lock into an index's folder, so it gets a temporary one with links to the
    files.
    """
    metas = [json.loads((folder / "meta.json").read_bytes()) for folder in folders]
    whole = {**metas[0], "segments": [segment for meta in metas for segment in meta["segments"]]}
    # One of Tantivy's threads may write the lock again just as the folder is removed.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as own:
        Path(own, "meta.json").write_text(json.dumps(whole))
        for file in (file for folder in folders for file in folder.glob("[0-9a-f]" * 32 + ".*")):
            Path(own, file.name).symlink_to(file.absolute())
        index = tantivy.Index.open(own)
        index.config_reader("manual")
        sizes = [sum(segment["max_doc"] for segment in meta["segments"]) for meta in metas]
        return index.schema, index.searcher(), sizes


def idf(holding: int, total: int) -> float:
    """Return BM25's weight for a word that occurs in `holding` of `total` documents."""
    return math.log(1 + (total - holding + 0.5) / (holding + 0.5))


class Index:
    FIELD = "words"

    def __init__(self, study: Study) -> None:
        folder = study.results / INDEX
        snapshots = (folder / SNAPSHOT_LIST).read_text("utf-8").splitlines()
        self._texts = study.scan(TEXTS, *snapshots).with_row_index("number")
        parts = [
            part for name in snapshots for part in study.folder(WORD_INDEX, name).glob("[0-9]*")
        ]
        parts.sort(key=lambda part: int(part.name))
        self._schema, self._searcher, sizes = open_read_only(parts)
        self._parts = np.array([int(part.name) for part in parts])
        self._first_rows = np.cumsum(sizes) - sizes
        self._stored = Postings(folder)

    def terms(self, text: str) -> list[str]:
        """An index of release 0.2 has Traditional Chinese characters as they were written."""
        folded, firsts = terms(text), [text[start] for start, _ in word_spans(text)]
        traditional = {first for first in firsts if simplified(first) != first}
        if not any(self._searcher.doc_freq(self.FIELD, one) for one in traditional):
            return folded
        return [a if a in traditional else b for a, b in zip(firsts, folded, strict=True)]

    def find(self, words: tuple[str, ...], is_prefix: bool = False) -> pl.DataFrame:
        """Find the blocks that have these words in a row. The last word may be only a prefix.

        The columns are `version`, `position`, `importance`, the text's `number` and `content`, and
        `frequency`. That is BM25 without the words' weight, which depends on the period asked for.
        """
        return self._postings(self._search_prefix(words) if is_prefix else self._search(words))

    def texts(self, numbers: pl.Series) -> list[str]:
        wanted = pl.col("number").is_in(numbers.cast(pl.UInt32).implode())
        found = self._texts.filter(wanted).collect()
        return found["text"].gather(found["number"].search_sorted(numbers)).to_list()

    def _search_prefix(self, words: tuple[str, ...]) -> pl.DataFrame:
        """Search for every completion of the last word.

        A text that has several gets its best score.
        """
        endings = self._searcher.terms_with_prefix(
            self.FIELD, words[-1], limit=MOST_COMPLETIONS + 1
        )
        if len(endings) > MOST_COMPLETIONS:
            raise UserError(
                f"over {MOST_COMPLETIONS:,} words begin with '{words[-1]}'. Give more letters"
            )
        found = [self._search((*words[:-1], last)) for last, _ in endings or [(words[-1], 0)]]
        return pl.concat(found).group_by("number", "content").max().sort("number")

    def _search(self, words: tuple[str, ...]) -> pl.DataFrame:
        searcher, hits = self._searcher, []
        holding = [searcher.doc_freq(self.FIELD, word) for word in words]
        if min(holding, default=0):
            query = (
                tantivy.Query.phrase_query(self._schema, self.FIELD, list(words))
                if len(words) > 1
                else tantivy.Query.term_query(self._schema, self.FIELD, words[0], "freq")
            )
            hits = searcher.search(query, min(holding), count=False).hits
        weight = sum(idf(count, searcher.num_docs) for count in holding)
        found = self._identified([address for _, address in hits])
        return found.with_columns(frequency=np.array([score for score, _ in hits]) / weight)

    def _identified(self, addresses: list[tantivy.DocAddress]) -> pl.DataFrame:
        """Return each hit's `content` hash, and its `number`, which is its row among all texts."""
        numbers, contents = (
            np.array(self._searcher.fast_field_values(name, addresses), np.uint64)
            for name in ("number", "content")
        )
        part, row = np.divmod(numbers.astype(np.int64), 1 << ROW_BITS)
        rows = self._first_rows[np.searchsorted(self._parts, part)] + row
        return pl.DataFrame({"number": rows, "content": contents})

    def _postings(self, hits: pl.DataFrame) -> pl.DataFrame:
        return self._stored.of(hits)
