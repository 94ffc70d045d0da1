"""Spread the pieces of one job over the threads that its rule was given."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import polars as pl

Piece = TypeVar("Piece")
Result = TypeVar("Result")


def pieces_at_once() -> int:
    """Return how many pieces `in_threads` holds in memory: one a thread, and one being read."""
    threads = pl.thread_pool_size()
    return threads + (threads > 1)


def in_threads(function: Callable[[Piece], Result], pieces: Iterable[Piece]) -> Iterator[Result]:
    """Like `map`, for a function that spends its time in kernels, NumPy or Polars."""
    if (most := pieces_at_once()) == 1:
        yield from map(function, pieces)
        return
    with ThreadPoolExecutor(most - 1) as pool:
        running = deque[Future[Result]]()
        for piece in pieces:
            running.append(pool.submit(function, piece))
            if len(running) == most:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
