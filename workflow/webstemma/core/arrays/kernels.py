"""Compile with Numba the few inner loops that no library provides."""

import functools
import hashlib
import inspect
import os
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import numba
from numba.core.caching import FunctionCache
from numba.core.compiler_lock import global_compiler_lock
from numba.core.types import unliteral
from numba.extending import register_jitable

from webstemma.core.paths import COMPILING_VARIABLE
from webstemma.core.storage.locks import lock

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

_compile: Any = functools.partial(numba.njit, no_cfunc_wrapper=True)
"""No C code calls a kernel, so the wrapper for that need not be compiled."""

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
    """Numba's disk cache, made safe for helpers in other files and for several processes."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)  # type: ignore[no-untyped-call]
        # Numba watches only the kernel's own file, so it would miss an edit to an imported helper.
        self._cache_file._source_stamp = sorted(map(_checksum, _source_files(function, set())))
        self.turn = ExitStack()
        """Holds the kernel's lock from a miss until its code is saved, or has failed to compile."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """After a miss, wait for any process that is compiling this kernel, and look again.

        The lock also keeps two machines from filing the code for one processor under the other.
        """
        load: Any = super().load_overload
        if found := load(sig, target_context):
            return found
        with suppress(OSError):  # A cache that cannot be written only costs time.
            Path(self.cache_path).mkdir(parents=True, exist_ok=True)
            file = Path(self.cache_path, f"{self._impl.filename_base}.lock")
            lock(self.turn.enter_context(file.open("w")))
        if not (found := load(sig, target_context)) and COMPILING_VARIABLE in os.environ:
            with suppress(OSError):
                Path(os.environ[COMPILING_VARIABLE]).touch()
        return found

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):
            super().save_overload(sig, data)  # type: ignore[no-untyped-call]


def _share_cache(compiled: Any) -> None:
    cache, compile_for = _SharedCache(compiled.py_func), compiled.compile

    def compile_in_turn(signature: Any) -> Any:
        # Numba's own lock comes first, or two threads could each hold one and wait for the other.
        with global_compiler_lock, cache.turn:
            return compile_for(signature)

    compiled._cache, compiled.compile = cache, compile_in_turn


def kernel(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Compile on first use, and keep the machine code on disk for the next job."""
    compiled: Any = _compile(nogil=True)(function)
    # Numba raises this if neither the installation nor the home folder can be written.
    with suppress(RuntimeError):
        _share_cache(compiled)
    _COMPILED[id(compiled)] = function
    typed: Callable[Parameters, Result] = compiled
    return typed


def inlined(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Compile a helper into each kernel that calls it."""
    compiled = _compile(forceinline=True)(function)
    template_for = compiled.get_call_template
    # Numba would compile it anew for each constant that it is given, even a counter's first 0.
    compiled.get_call_template = lambda given, named: template_for([*map(unliteral, given)], named)
    _COMPILED[id(compiled)] = function
    typed: Callable[Parameters, Result] = compiled
    return typed


def allow_in_kernels(*functions: Callable[..., Any]) -> None:
    """Let kernels inline plain functions, whose own module then need not import Numba.

    Call this above the kernels that use them, so that the cache watches their files.
    """
    for function in functions:
        if id(function) not in _COMPILED:
            register_jitable(forceinline=True)(function)
            _COMPILED[id(function)] = function
