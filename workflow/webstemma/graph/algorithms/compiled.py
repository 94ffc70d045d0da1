"""The inner loops for large graphs, in their own module so that small ones never load Numba."""

from typing import Any, NamedTuple

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic
from numpy.typing import NDArray

from webstemma.core.arrays.kernels import kernel
from webstemma.graph.algorithms.arcs import Ids

Floats = NDArray[np.float64]

PREFETCHED_ARCS = 48
"""The search for SCCs mostly waits for memory, so it prefetches this many of a node's
neighbours."""
_CLOSED = np.uint32(2**31)


def _prefetching(_: Any, array: Any, index: Any) -> Any:
    """Ask the processor to fetch an item early. Numba has no call for this, but LLVM has."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), ir.IntType(8).as_pointer())
        read, keep_near, is_data = map(ir.IntType(32), (0, 3, 1))
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[read.type] * 3])
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(function, [address, read, keep_near, is_data])
        return context.get_dummy_value()

    return numba.void(array, index), generate


_prefetch: Any = intrinsic(_prefetching)


class BlockArcs(NamedTuple):
    """The arcs into a block of nodes. A row is a node's position within the block."""

    starts: NDArray[np.uint32]
    near: NDArray[np.uint32]
    """The sources that lie within the block, row by row."""
    far: NDArray[np.uint64]
    """The other arcs, as `source << 32 | row`. Sorting them saves cache misses, and changes no
    sum."""


@kernel
def split_arcs(first: int, starts: NDArray[np.int64], sources: Ids) -> BlockArcs:
    near, far = np.empty(len(sources) + 1, np.uint32), np.empty(len(sources) + 1, np.uint64)
    near_starts, nears, fars = np.zeros(len(starts), np.uint32), 0, 0
    for row in range(len(starts) - 1):
        for source in sources[starts[row] - starts[0] : starts[row + 1] - starts[0]]:
            is_near = int(np.uint32(source - first) < len(starts) - 1)
            near[np.uintp(nears)] = source - first
            far[np.uintp(fars)] = np.int64(source) << 32 | row
            nears, fars = nears + is_near, fars + 1 - is_near
        near_starts[row + 1] = nears
    return BlockArcs(near_starts, near[:nears].copy(), far[:fars].copy())


@kernel
def gauss_seidel(
    first: int, arcs: BlockArcs, base: float, passed: Floats, shares: Floats
) -> Floats:
    """Return new ranks for the block of nodes from `first` on.

    Each node uses the new ranks of the block's earlier nodes. `shares` holds what every node sent
    along each arc as of the last sweep. It is only read, so blocks may run in any order.
    """
    ranks, own = np.full(len(passed), base), shares[first : first + len(passed)].copy()
    for key in arcs.far:
        ranks[np.uint32(key)] += shares[key >> np.uint64(32)]
    for row in range(len(ranks)):
        total = ranks[row]
        for arc in range(np.uintp(arcs.starts[row]), np.uintp(arcs.starts[row + 1])):
            total += own[arcs.near[arc]]
        ranks[row], own[row] = total, total * passed[row]
    return ranks


@kernel
def tarjan(starts: Ids, neighbours: Ids) -> NDArray[np.uint32]:
    """Return the root of each node's SCC. Unlike scipy's search, this lets other threads run."""
    # A node's `low` is 0 until it is visited, then the lowest visiting order that it reaches, and
    # finally _CLOSED plus its root.
    low = np.zeros(len(starts) - 1, np.uint32)
    path, next_arcs, orders, waiting = np.empty((4, len(low)), np.int32)
    depth = size = order = first = 0
    while first < len(low):
        if not depth and low[first]:
            first += 1
            continue
        met = first
        if depth:
            node, arc = path[depth - 1], next_arcs[depth - 1]
            lowest, end = low[node], starts[node + 1]
            while arc < end and low[np.uintp(neighbours[np.uintp(arc)])]:
                lowest = min(lowest, low[np.uintp(neighbours[np.uintp(arc)])])
                arc += 1
            # This arc is examined again when the search returns to the node.
            low[node], next_arcs[depth - 1] = lowest, arc
            if arc == end:
                depth -= 1
                while lowest == orders[depth] and low[node] < _CLOSED:
                    size -= 1
                    low[waiting[size]] = _CLOSED + node
                continue
            met = neighbours[arc]
        order += 1
        path[depth], next_arcs[depth], orders[depth] = met, starts[met], order
        waiting[size], low[met], depth, size = met, order, depth + 1, size + 1
        for neighbour in neighbours[starts[met] : starts[met + 1]][:PREFETCHED_ARCS]:
            _prefetch(low, np.uint64(neighbour))
    low -= _CLOSED
    return low
