"""Hash functions whose values are stable, and so may be stored on disk."""

import numpy as np
import polars as pl
import polars_hash  # noqa: F401 (adds the nchash namespace)
from numpy.typing import NDArray


def stable_hash(text: pl.Expr) -> pl.Expr:
    """Hash strings alike on every machine and in every version, which Polars' own hash does not."""
    hashed: pl.Expr = text.nchash.xxh3_64()  # type: ignore[attr-defined]
    return hashed


def mixed(keys: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """Apply SplitMix64's finalizer, so that nearly equal keys come to differ in half of their
    bits."""
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        keys = (keys ^ keys >> np.uint64(shift)) * np.uint64(factor)
    return keys ^ keys >> np.uint64(31)
