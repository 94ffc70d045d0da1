"""Numba, for the few inner loops that no library has."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import numba
from numba.core.caching import FunctionCache

from webstemma.core.storage.locks import lock

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


class _SharedCache(FunctionCache):
    """Two nodes that saved at once could file one's machine code under the other's processor."""

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):  # another user's cache, or a full one, only costs time
            Path(self.cache_path).mkdir(parents=True, exist_ok=True)
            with Path(self.cache_path, "numba.lock").open("w") as file:
                lock(file)
                super().save_overload(sig, data)  # type: ignore[no-untyped-call]


def kernel(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Compile on first use, and keep the machine code on disk for the next job."""
    compiled: Any = numba.njit(nogil=True)(function)
    with suppress(RuntimeError):  # neither the installation nor the home folder can be written
        compiled._cache = _SharedCache(function)  # type: ignore[no-untyped-call]
    typed: Callable[Parameters, Result] = compiled
    return typed


def inlined(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """A step of a kernel. Keep it in the kernel's file, which is all that the cache watches."""
    compiled: Callable[Parameters, Result] = numba.njit(forceinline=True)(function)
    return compiled
