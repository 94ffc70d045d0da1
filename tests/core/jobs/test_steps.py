from collections import Counter

import polars as pl
import pytest

from webstemma.core.jobs.outputs import Outputs, Rows
from webstemma.core.jobs.shards import Shard
from webstemma.core.jobs.steps import uncut, with_steps
from webstemma.core.schemas import Table
from webstemma.core.storage.store import Study

TOTALS = Table("totals", "study", {"word": pl.String, "len": pl.Int64, "of": pl.Int64})


class Words(Outputs):
    words = Rows()


class Size(Outputs):
    size = Rows()


class Totals(Outputs):
    tables = (TOTALS,)


def split(shard: Shard, lines: list[str]) -> Words:
    found = Words(shard)
    words = pl.DataFrame([" ".join(shard.share(lines)).split()], {"word": pl.String})
    found.words.send(words, shard.owner("word"))
    return found


def measure(shard: Shard, found: Words) -> Size:
    (measured := Size(shard)).size.keep(pl.DataFrame({"of": [found.words.all().rows]}))
    return measured


def count(shard: Shard, found: Words, measured: Size, least: int) -> Totals:
    counts = found.words.of(shard).collect().group_by("word").len().filter(pl.col("len") >= least)
    totals = Totals(shard)
    totals.writer(TOTALS).add(counts.join(measured.size.all().collect(), how="cross"))
    return totals


@with_steps(split, uncut(measure), count)
def write_totals(study: Study, lines: list[str], least: int = 2, *, totals: Totals) -> None:
    totals.publish(TOTALS)


@pytest.mark.parametrize("shard_count", [1, 2, 7])
def test_any_number_of_shards_counts_as_a_counter_does(tmp_path, shard_count):
    lines = ["to be or not to be", "that is the question", "be that as it may"]
    write_totals(study := Study(tmp_path, shard_count=shard_count), lines)
    counts = Counter(" ".join(lines).split())
    expected = [(word, n, counts.total()) for word, n in counts.items() if n >= 2]
    assert sorted(study.scan(TOTALS).collect().rows()) == sorted(expected)
    assert not list(tmp_path.glob("work/scratch/*"))


def test_a_wrong_list_of_steps_is_refused_when_it_is_declared():
    with pytest.raises(TypeError, match="measure is listed before"):
        with_steps(measure, split)(write_totals.finish)
    with pytest.raises(TypeError, match="exactly one step must return Size"):
        with_steps(split, count)(write_totals.finish)
