import polars as pl
import pytest

from webstemma.core.schemas import Table
from webstemma.core.storage.store import Study, UndeclaredError

NUMBERS, OTHERS = (Table(name, "snapshot", {"n": pl.Int64}) for name in ("numbers", "others"))


def test_a_job_reaches_only_what_its_rule_declares(tmp_path):
    free = Study(tmp_path)
    for table, part in ((NUMBERS, "1"), (NUMBERS, "2"), (OTHERS, "1")):
        free.write(table, part, pl.DataFrame({"n": [int(part)]}))
    reads, writes = frozenset([free.folder(NUMBERS, "2")]), frozenset([free.folder(NUMBERS, "3")])
    job = Study(tmp_path, reads=reads, writes=writes)
    job.write(NUMBERS, "3", job.scan(NUMBERS, "2").select(pl.col("n") + 1))
    assert job.scan(NUMBERS).collect()["n"].to_list() == [2, 3]
    for trespass in (
        lambda: job.scan(NUMBERS, "1"),
        lambda: job.scan(OTHERS),
        lambda: job.write(NUMBERS, "2", []),
        lambda: job.declared(tmp_path / "intake.txt"),
    ):
        with pytest.raises(UndeclaredError):
            trespass()


def test_a_very_large_frame_is_gathered_in_several_files(tmp_path):
    study, numbers = Study(tmp_path), pl.select(n=pl.int_range(10**7))
    with study.writer(NUMBERS, "1") as writer:
        writer.gather(numbers)
    chunks = list(study.chunks(NUMBERS, "1"))
    assert len(chunks) == 2 and pl.concat(chunks).equals(numbers)


def test_a_part_is_replaced_around_the_users_files(tmp_path):
    (study := Study(tmp_path)).write(NUMBERS, "1", [pl.DataFrame({"n": [n]}) for n in (1, 2)])
    pl.DataFrame({"mine": [0]}).write_parquet(mine := study.folder(NUMBERS, "1") / "mine.parquet")
    study.write(NUMBERS, "1", pl.DataFrame({"n": [3]}))
    assert mine.exists()
    assert study.scan(NUMBERS).collect()["n"].to_list() == [3]
