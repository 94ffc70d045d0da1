import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st
from xxhash import xxh3_64_intdigest

from webstemma.core.storage.store import Study
from webstemma.genealogy.parents import Overlap, Shingles, best_parents, joined, overlap
from webstemma.genealogy.settings import Method

SCHEMA = {"instance": pl.UInt64, "shingle": pl.UInt64}


def name(number):
    return xxh3_64_intdigest(str(number).encode())


def search(old, new, count):
    order = pl.Series([name(number) for number in range(count)], dtype=pl.UInt64)
    halves = (
        [Shingles([side.filter(pl.col("shingle") % 2 == half)], len(side)) for side in (old, new)]
        for half in range(2)
    )
    with tempfile.TemporaryDirectory() as folder:
        parts = [overlap(Study(Path(folder)), *sides) for sides in halves]
    found = joined({name: [getattr(own, name) for own in parts] for name in Overlap._fields})
    return best_parents(found, order, Method())


def frame(sets):
    rows = [(name(number), shingle) for number, own in enumerate(sets) for shingle in own]
    return pl.DataFrame(rows, SCHEMA, orient="row")


pages = st.lists(st.frozensets(st.integers(0, 24), min_size=1), max_size=40)


@settings(max_examples=150)
@given(pages, pages)
def test_best_parent_is_exact(old, new):
    expected = []
    for child, mine in enumerate(new):
        lost, parent = min(((-len(mine & s), n) for n, s in enumerate(old)), default=(0, 0))
        if -lost >= 3 and -5 * lost >= len(mine):
            expected.append((name(child), name(parent), -lost, len(mine), len(old[parent])))
    found = search(frame(old), frame(new), len(old))
    columns = ["child", "parent", "shared", "child_shingles", "parent_shingles"]
    assert sorted(found.select(columns).rows()) == sorted(expected)


def test_a_shared_template_does_not_make_all_pairs():
    """Listing the 400 million pairs, a hundred times each, would never end."""
    count = 20_000
    names = np.array([name(number) for number in range(count)], np.uint64)
    numbers = np.arange(count)

    def side(own):
        # A template, one of fifty teasers, and one shingle that few other pages have.
        shingles = np.column_stack((np.tile(np.arange(100), (count, 1)), 100 + numbers % 50, own))
        return pl.DataFrame({"instance": names.repeat(102), "shingle": shingles.ravel()}, SCHEMA)

    copied = numbers % 2 == 0
    found = search(side(1000 + numbers), side(np.where(copied, 1000, 10**6) + numbers), count)
    expected = zip(names, names[np.where(copied, numbers, numbers % 50)], 101 + copied, strict=True)
    assert sorted(found.select("child", "parent", "shared").rows()) == sorted(expected)
