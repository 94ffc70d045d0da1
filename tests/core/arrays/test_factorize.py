from collections import Counter

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from webstemma.core.arrays.factorize import Factorization, sum_by
from webstemma.core.schemas import WHOLE, Table
from webstemma.core.storage.partitions import partitions
from webstemma.core.storage.store import Study

# Few distinct keys repeat; multiples of 2**32 and the extremes try the hash table's corners.
KEYS = st.integers(0, 5) | st.integers(0, 9).map(lambda n: n << 32) | st.integers(0, 2**64 - 1)
ROWS = st.lists(st.tuples(KEYS, st.integers(-(2**31), 2**31 - 1)), max_size=40)
SCHEMA = {"key": pl.UInt64, "value": pl.Int32}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return Study(tmp_path_factory.mktemp("results"))


@given(st.lists(KEYS), st.lists(KEYS))
def test_keys_are_numbered_as_a_dictionary_would(keys, others):
    counts = Counter(keys)
    numbers = {key: number for number, key in enumerate(counts)}
    found = Factorization(np.array(keys, np.uint64))
    assert found.numbers.tolist() == [numbers[key] for key in keys]
    assert found.firsts.tolist() == [keys.index(key) for key in counts]
    assert found.counts.tolist() == list(counts.values())
    assert found.find(np.array(others, np.uint64)).tolist() == [numbers.get(k, -1) for k in others]


@given(st.lists(st.tuples(st.sampled_from("ab"), st.integers(0, 2), st.integers(0, 2**31 - 1))))
def test_sums_and_minima_are_those_of_a_group_by(rows):
    schema = {"word": pl.String, "site": pl.UInt32, "count": pl.Int32}
    frame = pl.DataFrame(rows, schema, orient="row").with_columns(first="count")
    wanted = frame.group_by("word", "site", maintain_order=True).agg(
        pl.col("count").cast(pl.Int64).sum(), pl.min("first")
    )
    assert sum_by(frame, ["word", "site"], ["count"], ["first"]).rows() == wanted.rows()


@given(
    st.lists(ROWS, min_size=1, max_size=4),
    st.sampled_from([1, 2, 7, 257]),
    st.sampled_from([pl.Int32, pl.String, pl.Categorical, pl.List(pl.String)]),
    st.booleans(),
)
def test_each_partition_has_its_rows_in_their_order(study, chunks, count, dtype, lazy):
    value = pl.col("value").replace(0, None)
    value = value if dtype == pl.Int32 else value.cast(pl.String)
    value = value.str.split("1") if dtype == pl.List else value.cast(dtype)
    frames = [pl.DataFrame(rows, SCHEMA, orient="row").with_columns(value) for rows in chunks]
    whole = pl.concat(frames)
    found = list(partitions(study, whole.lazy() if lazy else frames, "key", count))
    rows = whole.rows()
    assert [p.rows() for p in found] == [
        [r for r in rows if r[0] % count == n] for n in range(count)
    ]
    assert all(partition.schema == whole.schema for partition in found)


def test_equal_text_keys_share_a_partition(study):
    frames = [pl.DataFrame({"key": [None, *map(str, range(size))]}) for size in (50, 1, 90)]
    found = [set(partition["key"]) for partition in partitions(study, frames, "key", 5)]
    assert all(found) and sum(map(len, found)) == 91


def test_gathered_frames_share_files_and_keep_their_order(study, monkeypatch):
    monkeypatch.setattr("webstemma.core.storage.store._GATHERED_BYTES", 40)
    rows, table = [(number, -number) for number in range(10)], Table("rows", "study", SCHEMA)
    with study.writer(table) as writer:
        for row in rows:
            writer.gather(pl.DataFrame([row], SCHEMA, orient="row"))
    assert [len(chunk) for chunk in study.chunks(table, WHOLE)] == [4, 4, 2]
    assert study.scan(table).collect().rows() == rows
