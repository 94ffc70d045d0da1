import polars as pl
import pytest

from tests.support import prose
from webstemma.meaning.sketches import contained, sketches


def runs(text):
    words = text.replace(".", "").split()
    return set(zip(*(words[start:] for start in range(5)), strict=False))


@pytest.mark.parametrize(("common", "own", "error"), [(3, 1, 0), (300, 100, 0.1), (50, 400, 0.1)])
def test_the_share_is_near_that_of_all_runs_and_exact_for_short_texts(common, own, error):
    one, other = f"{prose(0, common)} {prose(1, own)}", f"{prose(2, own)} {prose(0, common)}"
    menus = pl.Series([[]] * 3, dtype=pl.List(pl.UInt32))
    found = sketches(pl.Series([one, "Too short", other]), menus, 128)
    pairs = pl.DataFrame({"one": found[[0, 1]], "other": found[[2, 2]]})
    shares = pairs.select(contained(pl.col("one"), pl.col("other"), 128)).to_series().to_list()
    assert shares == pytest.approx([len(runs(one) & runs(other)) / len(runs(one)), 0], abs=error)
