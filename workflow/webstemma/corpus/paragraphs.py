"""A page's text with a line for each of its blocks, which `documents.text` runs together."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from webstemma.core.jobs.shards import Shard
from webstemma.corpus.html.elements import CELL
from webstemma.corpus.intake.outcomes import document_captures
from webstemma.corpus.payloads import own_captures, with_payloads

_OUTLINE = ["outline_kinds", "outline_starts", "outline_ends", "item_starts"]


def in_paragraphs(text: str, edges: pl.Series) -> str:
    """Turn the space at each edge of a block into a line break, so that no offset changes."""
    data, at = np.frombuffer(bytearray(f"{text}.".encode()), np.uint8), edges.to_numpy()
    near = np.concatenate((at - 1, at))  # a block starts after a space, and ends before one
    data[near[data[near] == ord(" ")]] = ord("\n")
    return data[:-1].tobytes().decode()


def with_block_edges(shard: Shard, wanted: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """Yield the shard's share of these captures, with their text and the `edges` of its blocks."""
    if wanted.is_empty():
        return
    captures = pl.concat(
        document_captures(shard.study, snapshot)
        .filter(pl.col("url").is_in(own["url"].implode()))
        .select("snapshot", "url", "payload_file", "payload_row")
        for (snapshot,), own in wanted.partition_by("snapshot", as_dict=True).items()
    )
    # The cells of a row stay on one line.
    blocks = pl.col("outline_kinds").list.eval((pl.element() != CELL).arg_true())
    edges = pl.concat_list(
        *(pl.col(f"outline_{edge}").list.gather(blocks) for edge in ("starts", "ends")),
        "item_starts",
    )
    columns = ["text", "navigation"]
    for chunk in with_payloads(shard.study, own_captures(shard, captures), columns + _OUTLINE):
        yield chunk.select("snapshot", "url", *columns, edges=edges.cast(pl.List(pl.Int64)))
