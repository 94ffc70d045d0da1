import bisect

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from webstemma.core.arrays.bisection import first_at_least


@given(st.lists(st.integers(-5, 5)).map(sorted), st.integers(-6, 6))
def test_it_agrees_with_the_standard_library(numbers, value):
    assert first_at_least(np.array(numbers, np.int64), value) == bisect.bisect_left(numbers, value)
