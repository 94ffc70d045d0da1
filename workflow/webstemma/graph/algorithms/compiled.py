"""The inner loops for large graphs. They are apart so that small ones never load Numba."""

from typing import Any, NamedTuple

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic
from numpy.typing import NDArray

from webstemma.core.arrays.kernels import kernel
from webstemma.graph.algorithms.arcs import Ids

Floats = NDArray[np.float64]

AHEAD = 48
"""Arcs. The search is bound by waiting for memory."""
_CLOSED = np.uint32(2**31)


def _prefetching(_: Any, array: Any, index: Any) -> Any:
    """Ask for an item that will soon be read. Numba has no call for this, but LLVM has."""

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
    """The arcs into a block of nodes, whose rows count from its first."""

    starts: NDArray[np.uint32]
    near: NDArray[np.uint32]
    """Row by row, the sources within the block."""
    far: NDArray[np.uint64]
    """The others as `source << 32 | row`. Sorting these changes no sum, and saves much waiting."""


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
    """New ranks for the nodes from `first` on, each using those of the block before it.

    `shares` holds what each node sent along an arc as of the last sweep. It is only read, so
    blocks may run in any order.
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
    """For each node, the root of its SCC. Unlike scipy's search, it lets other threads run."""
    # 0 until a node is met, then the lowest order that it reaches, and at last _CLOSED + its root.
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
            low[node], next_arcs[depth - 1] = lowest, arc  # it is looked at again on the way back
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
        for neighbour in neighbours[starts[met] : starts[met + 1]][:AHEAD]:
            _prefetch(low, np.uint64(neighbour))
    low -= _CLOSED
    return low
