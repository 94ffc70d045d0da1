"""What a graph costs in memory, and so how much of it may be there at once."""

import math
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from webstemma.core.errors import UserError

LIBRARIES = 400 * 10**6
"""Python with its libraries, and the blocks of arcs in flight."""
NODE_BYTES = 48
ARC_BYTES = 24
"""At the peak of the costliest step: a load of arcs beside its sparse matrix and the graph."""
MOST_ITEMS = 2**31 - 2
"""Nodes, or arcs in one load: scipy's graph routines number both in 32 bits."""


def usable(memory: int) -> int:
    """A budget that the libraries alone would fill still bounds the graph's own arrays."""
    return max(memory - LIBRARIES, memory // 5)


def threads() -> int:
    """A job's share of the cores, which the rules pass on as Polars' limit."""
    return min(8, int(os.environ.get("POLARS_MAX_THREADS") or os.cpu_count() or 1))


@dataclass(frozen=True)
class MemoryBudget:
    """Where a graph is worked on."""

    arcs: int
    """How many may be in memory at once."""
    scratch: Path

    def file(self) -> Path:
        handle, name = tempfile.mkstemp(dir=self.scratch)
        os.close(handle)
        return Path(name)


def arc_capacity(memory: int, nodes: int, name_bytes: int = 0) -> int:
    """How many arcs fit beside the nodes. Refuses if that is under one for every two nodes."""
    if nodes > MOST_ITEMS:
        raise UserError(f"the graph has {nodes:,} nodes, and the most is {MOST_ITEMS:,}")
    fixed = nodes * NODE_BYTES + name_bytes
    least = fixed + (nodes // 2 + 1) * ARC_BYTES
    if usable(memory) < least:
        needed = math.ceil(min(least + LIBRARIES, 5 * least) / 10**6)
        raise UserError(
            f"{memory / 10**6:g}MB of memory is too little for a graph of {nodes:,} nodes. "
            f"Set memory to at least {needed}MB"
        )
    return min(MOST_ITEMS, (usable(memory) - fixed) // ARC_BYTES)


def budget_for(names: pl.Series, memory: int, scratch: Path) -> MemoryBudget:
    """What is left beside the nodes' names. Strings take a few copies and the index over them."""
    if names.dtype.is_integer():
        name_bytes = 8 * len(names)
    else:
        name_bytes = 4 * int(names.str.len_bytes().cast(pl.Int64).sum()) + 150 * len(names)
    return MemoryBudget(arc_capacity(memory, len(names), name_bytes), scratch)
