"""What a graph costs in memory, and so how much of it may be there at once."""

import math
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from webstemma.core.errors import UserError

LIBRARIES = 400 * 10**6
"""The bytes taken by Python, its libraries and the blocks of arcs being handled."""
NODE_BYTES = 48
ARC_BYTES = 24
"""The bytes per arc in the costliest step, which holds a load, its sparse matrix and the graph."""
MOST_ITEMS = 2**31 - 2
"""The most nodes, and the most arcs in one load, since scipy numbers both in 32 bits."""


def usable(memory: int) -> int:
    """Return the memory left for the graph. It is at least a fifth, even of a very small budget."""
    return max(memory - LIBRARIES, memory // 5)


def threads() -> int:
    """Return the job's share of the cores, which the rules pass on as Polars' thread limit."""
    return min(8, int(os.environ.get("POLARS_MAX_THREADS") or os.cpu_count() or 1))


@dataclass(frozen=True)
class MemoryBudget:
    """The memory and the scratch folder that work on a graph may use."""

    arcs: int
    """How many arcs may be in memory at once."""
    scratch: Path

    def file(self) -> Path:
        handle, name = tempfile.mkstemp(dir=self.scratch)
        os.close(handle)
        return Path(name)


def arc_capacity(memory: int, nodes: int, name_bytes: int = 0) -> int:
    """Return how many arcs fit beside the nodes. Raise if that is under one for every two nodes."""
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
    """Return the budget that the nodes' names leave. Strings need room for copies and an index."""
    if names.dtype.is_integer():
        name_bytes = 8 * len(names)
    else:
        name_bytes = 4 * int(names.str.len_bytes().cast(pl.Int64).sum()) + 150 * len(names)
    return MemoryBudget(arc_capacity(memory, len(names), name_bytes), scratch)
