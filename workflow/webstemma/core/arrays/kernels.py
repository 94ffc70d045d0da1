"""Compile with Numba the few inner loops that no library provides."""

import functools
import hashlib
import inspect
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import numba
from numba.core.caching import FunctionCache
from numba.extending import register_jitable

from webstemma.core.storage.locks import lock

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

_COMPILED: dict[int, Callable[..., Any]] = {}
"""The Python function behind each thing that a kernel may call, by the `id` of that thing."""


def _source_files(function: Callable[..., Any], found: set[str]) -> set[str]:
    """Add the function's file, and the files of all compiled functions that its module imports."""
    if (file := inspect.getfile(function)) not in found:
        found.add(file)
        for value in function.__globals__.values():
            if id(value) in _COMPILED:
                _source_files(_COMPILED[id(value)], found)
    return found


@functools.cache
def _checksum(file: str) -> bytes:
    return hashlib.sha256(Path(file).read_bytes()).digest()


class _SharedCache(FunctionCache):
    """Numba's disk cache, made safe for helpers in other files and for several machines."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)  # type: ignore[no-untyped-call]
        # Numba watches only the kernel's own file, so it would miss an edit to an imported helper.
        self._cache_file._source_stamp = sorted(map(_checksum, _source_files(function, set())))

    def save_overload(self, sig: Any, data: Any) -> None:
        # Without the lock, two machines that save at once could file the code for one processor
        # under the other. A cache that cannot be written only costs time.
        with suppress(OSError):
            Path(self.cache_path).mkdir(parents=True, exist_ok=True)
            with Path(self.cache_path, "numba.lock").open("w") as file:
                lock(file)
                super().save_overload(sig, data)  # type: ignore[no-untyped-call]


def kernel(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Compile on first use, and keep the machine code on disk for the next job."""
    compiled: Any = numba.njit(nogil=True)(function)
    # Numba raises this if neither the installation nor the home folder can be written.
    with suppress(RuntimeError):
        compiled._cache = _SharedCache(function)
    _COMPILED[id(compiled)] = function
    typed: Callable[Parameters, Result] = compiled
    return typed


def inlined(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Compile a helper into each kernel that calls it."""
    compiled: Callable[Parameters, Result] = numba.njit(forceinline=True)(function)
    _COMPILED[id(compiled)] = function
    return compiled


def allow_in_kernels(*functions: Callable[..., Any]) -> None:
    """Let kernels inline plain functions, whose own module then need not import Numba.

    Call this above the kernels that use them, so that the cache watches their files.
    """
    for function in functions:
        if id(function) not in _COMPILED:
            register_jitable(forceinline=True)(function)
            _COMPILED[id(function)] = function
