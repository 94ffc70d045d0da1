"""Look up a few documents without reading the corpus. Commands use it, so it loads no Numba."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

import polars as pl

from webstemma.core.output.masking import masked_column
from webstemma.core.storage.selection import scan_rows
from webstemma.core.storage.store import REFERENCES, Study
from webstemma.core.storage.stored_tables import with_all_columns
from webstemma.corpus.schemas import DOCUMENTS

PAGE = ["snapshot", "url"]

_GROUPS_AT_ONCE = 16


class Lookup:
    def __init__(self, study: Study) -> None:
        self.files = study.files(DOCUMENTS)
        if study.reads is None:  # A job reaches those of the references that its rule declares.
            self.files += Study(study.results / REFERENCES).files(DOCUMENTS)
        self.references = [f.parent.name for f in self.files if f.parents[3].name == REFERENCES]

    @cached_property
    def documents(self) -> pl.LazyFrame:
        return pl.scan_parquet(self.files, glob=False)

    @cached_property
    def _listed(self) -> tuple[pl.DataFrame, list[str]]:
        """`pages`, and the path of each `file`. A single scan reads all files' footers at once."""
        rows = pl.scan_parquet(self.files, glob=False, include_file_paths="file")
        pages = rows.select(*PAGE, "instance", "captured_at", "file").collect()
        lengths, paths = pages["file"].rle().struct.unnest()
        own_rows = pl.int_ranges(lengths, dtype=pl.UInt32, eager=True).explode(empty_as_null=False)
        return pages.with_columns(pl.col("file").rle_id(), row=own_rows), paths.to_list()

    @property
    def pages(self) -> pl.DataFrame:
        """All documents, each with the number of its `file` and its `row` in that file."""
        return self._listed[0]

    @cached_property
    def names(self) -> pl.DataFrame:
        """`pages`, each with its `key` and its `site`."""
        return self.pages.hstack(self.documents.select("key", "site").collect())

    def read(self, pages: pl.DataFrame, *columns: str) -> Iterator[pl.DataFrame]:
        """Yield `pages`, given by `snapshot` and `url`, with their `columns`, in at least one
        chunk."""
        near = self.pages.filter(pl.col("url").is_in(pages["url"].implode()))  # quicker than a join
        places = near.join(pages, on=PAGE, how="semi")
        size = DOCUMENTS.row_group_size or 1
        groups = (
            places.group_by("file", group=pl.col("row") // size).agg("row").sort("file", "group")
        )
        if groups.is_empty():
            yield pages.clear().hstack(DOCUMENTS.empty().select(columns))
        for some in groups.iter_slices(_GROUPS_AT_ONCE):
            by_file = some.explode("row").partition_by("file")
            found = pl.concat(self._rows(own["file"][0], own["row"], columns) for own in by_file)
            if "text" in columns:  # these texts are shown, so mask them before they are cut
                found = found.with_columns(masked_column(pl.col("text"), keep_length=True))
            yield pages.join(found.collect(), on=PAGE)

    def _rows(self, file: int, rows: pl.Series, columns: Iterable[str]) -> pl.LazyFrame:
        wanted = scan_rows(Path(self._listed[1][file]), rows)
        return with_all_columns(wanted, DOCUMENTS).select(*PAGE, *columns)

    def quoted(self, passages: pl.DataFrame) -> pl.DataFrame:
        """Add each side's `_text`, its page's `_title`, and the passage's `_share` of that page."""
        for side, snapshot in (("parent", "old"), ("child", "new")):
            start, end, text = pl.col(f"{side}_start"), pl.col(f"{side}_end"), pl.col("text")
            wanted = passages.select(
                pl.row_index(), start, end, snapshot=snapshot, url=f"{side}_url"
            )
            columns = {
                f"{side}_text": text.str.slice(start, end - start),
                f"{side}_title": pl.col("title"),
                f"{side}_share": (end - start) / text.str.len_chars(),
            }
            chunks = (
                rows.select("index", **columns) for rows in self.read(wanted, "text", "title")
            )
            passages = passages.hstack(pl.concat(chunks).sort("index").drop("index"))
        return passages
