"""Binary search for compiled loops, in which `np.searchsorted` is slow to compile."""

import numpy as np
from numpy.typing import NDArray

from webstemma.core.arrays.kernels import inlined


@inlined
def first_at_least(ascending: NDArray[np.int64], value: int) -> int:
    """Return the position of the first number that is not less than `value`, or else the length."""
    low, high = 0, len(ascending)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if ascending[np.uintp(middle)] < value else (low, middle)
    return low
