"""The inner loops for large graphs. They are apart so that small ones never load Numba."""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic
from numpy.typing import NDArray

from webstemma.core.kernels import kernel
from webstemma.graph.arcs import Ids

AHEAD = 48
"""Arcs. The loop is bound by waiting for memory, and the end of each row stalls the processor."""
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


@kernel
def gauss_seidel(
    first: int,
    starts: NDArray[np.int64],
    sources: Ids,
    base: float,
    passed: NDArray[np.float64],
    shares: NDArray[np.float64],
    ranks: NDArray[np.float64],
) -> None:
    """New `ranks` for the nodes from `first` on, each using those of the block before it.

    `shares` holds what each node sends along an arc, first as of the last sweep and then as of
    this one. Other blocks' new shares are never read, so blocks may run in any order.
    """
    nodes = np.uint64(len(shares) // 2)
    low, arc = np.uint64(first), np.uint64(0)  # unsigned, or Numba tests each index for its sign
    last = np.uint64(len(sources)) - np.uint64(1)
    for row in range(len(ranks)):
        total, stop = base, np.uint64(starts[row + 1] - starts[0])
        while arc < stop:
            _prefetch(shares, np.uint64(sources[min(arc + np.uint64(AHEAD), last)]))
            source = np.uint64(np.uint32(sources[arc]))
            total += shares[source + nodes * np.uint64(source - low < np.uint64(row))]
            arc += np.uint64(1)
        ranks[row] = total
        shares[nodes + low + np.uint64(row)] = total * passed[row]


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
