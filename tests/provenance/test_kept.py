import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from webstemma.provenance.history.kept import KEPT_WORDS, kept_runs

TEXT = st.lists(st.sampled_from(["a", "é", "a b", "é é é é é é"]), max_size=20).map(" ".join)


def greedy_runs(child, parent):
    at = 0
    while at + KEPT_WORDS <= len(child):
        seed = child[at : at + KEPT_WORDS]
        starts = [p for p in range(len(parent)) if parent[p : p + KEPT_WORDS] == seed]
        length = 1
        if starts:
            rest = parent[starts[0] :]
            length = max(n for n in range(len(rest) + 1) if child[at : at + n] == rest[:n])
            yield at, starts[0], length
        at += length


@given(st.lists(st.tuples(TEXT, TEXT), min_size=1, max_size=4))
def test_runs_are_those_of_a_plain_search(pairs):
    versions = pl.DataFrame(pairs, ["text", "old_text"], orient="row").with_row_index()
    found = kept_runs(versions).select(
        "index", "child_word", "parent_word", "words", "child_start", "parent_end"
    )
    assert found.rows() == [
        (index, child, parent, words, 2 * child, 2 * (parent + words) - 1)
        for index, (new, old) in enumerate(pairs)
        for child, parent, words in greedy_runs(new.split(), old.split())
    ]
