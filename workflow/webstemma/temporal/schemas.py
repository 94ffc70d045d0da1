"""The versioned model: pages, their blocks and their links, each with its own validity."""

import polars as pl

from webstemma.core.schemas import HASH, TIME, Columns, Table

MOST_BLOCKS = 1_000_000
"""The most blocks on one page. A block's place is its version times this, plus its position."""

INDEX = "work/temporal_index"
"""The folder, under the results, of the index's postings. It can be rebuilt from the tables."""
SNAPSHOT_LIST = "snapshots.txt"
"""The file in the `INDEX` folder that lists the indexed snapshots."""

_VALIDITY: Columns = {
    "valid_from": TIME,
    "valid_to": TIME,  # null while no capture has ended it
    "last_seen": TIME,
}

VERSIONS = Table(
    "versions",
    "study",
    {
        "version": pl.UInt32,  # the row number; a page's versions are consecutive
        "page": pl.UInt32,
        "key": pl.String,  # the page's address, normalized by the study's URL rules
        "url": pl.String,
        "site": pl.String,
        "title": pl.String,
        **_VALIDITY,
        "truncated": pl.Boolean,
        "source": pl.String,
        "offset": pl.Int64,
        # These locate the record of the 404 or 410 that ended the version, if one did.
        "gone_source": pl.String,
        "gone_offset": pl.Int64,
    },
    row_group_size=8192,
)

_ENCODINGS = {
    **dict.fromkeys(("frame", "position"), "DELTA_BINARY_PACKED"),
    "dewey": "DELTA_BYTE_ARRAY",
    "content": "PLAIN",
    "importance": "BYTE_STREAM_SPLIT",
}


def _of_frames(name: str, columns: Columns) -> Table:
    ids: Columns = {
        "page": pl.UInt32,
        "version": pl.UInt32,  # the first version that has this row
        "frame": pl.Int64,  # the place where the frame first stood
    }
    columns = {**ids, **columns, **_VALIDITY}
    encodings = {name: _ENCODINGS[name] for name in columns if name in _ENCODINGS}
    return Table(name, "study", columns, row_group_size=1 << 16, encodings=encodings)


FRAMES = _of_frames("frames", {"dewey": pl.String})
BLOCKS = _of_frames("blocks", {"content": HASH, "dewey": pl.String, "importance": pl.Float64})
IMPORTANCES = _of_frames(
    "importances", {"position": pl.UInt32, "dewey": pl.String, "importance": pl.Float64}
)
MEDIA = _of_frames("block_media", {"media": pl.String})
BLOCK_LINKS = _of_frames(
    "block_links",
    {"label": pl.String, "type": pl.String, "target": pl.String, "target_page": pl.UInt32},
)

TEXTS = Table(  # Each text is stored with the first snapshot that has it.
    "block_texts", "snapshot", {"content": HASH, "text": pl.String}, row_group_size=4096
)

WORD_INDEX = Table("word_index", "snapshot", {}, public=False)
"""Each part holds no Parquet, but Tantivy's index of the same part of `TEXTS`."""

SIGNATURES = Table(  # A part covers the bodies that the previous snapshot did not have.
    "page_signatures", "snapshot", {"payload": HASH, "signature": HASH}, public=False
)

STATUSES = Table(
    "statuses",
    "study",
    {"target": pl.String, "status": pl.Int32, "valid_from": TIME, "valid_to": TIME},
)

OF_FRAMES = (FRAMES, BLOCKS, IMPORTANCES, MEDIA, BLOCK_LINKS)
OF_PAGES = (VERSIONS, *OF_FRAMES)
MODEL = (*OF_PAGES, STATUSES, TEXTS, WORD_INDEX)
"""These tables and `INDEX` are all that a query may read."""
