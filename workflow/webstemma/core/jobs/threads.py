"""Spread the pieces of one job over several threads.

A rule that reserves several cores must wait until all of them are free, and other jobs keep taking
them. So if a run has the whole machine, its jobs reserve one core and use any that are idle.
"""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import polars as pl

from webstemma.core.jobs.launcher import SPARE_VARIABLE

Piece = TypeVar("Piece")
Result = TypeVar("Result")


def pieces_at_once() -> int:
    """Return how many pieces `in_threads` holds in memory: one a thread, and one being read."""
    threads = max(pl.thread_pool_size(), int(os.environ.get(SPARE_VARIABLE) or 1))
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
