import polars as pl

from webstemma.search.analysis import Vocabulary
from webstemma.temporal.index.reader import terms


def test_both_kinds_of_query_drop_the_same_accents():
    typed, written = "strasse bjorn cafe lodz йод", "Straße Bjørn café Łódź йод"
    assert terms(written) == typed.split()
    counts, _ = Vocabulary(pl.Series([typed]), "en").count(pl.Series([written]), "en")
    assert counts.toarray().tolist() == [[1] * 5]
