"""Find the shingles that two snapshots share, a range of their hashes to each shard."""

import polars as pl

from webstemma.core.arrays.factorize import Factorization
from webstemma.core.jobs.shards import Round, Scatter, Shard
from webstemma.core.storage.store import Study, row_count
from webstemma.genealogy.parents import Overlap, Shingles, joined, overlap
from webstemma.genealogy.schemas import SHINGLES

SIDES = ("old", "new")


def own_shingles(study: Study, snapshot: str, instances: pl.Series) -> Shingles:
    """Those of some instances that can make a relation."""
    wanted = Factorization(instances)

    def own(chunk: pl.DataFrame) -> pl.DataFrame:
        rows = (wanted.find(chunk["instance"]) >= 0) & ~chunk["template"].to_numpy()
        return chunk.drop("template").filter(rows)

    chunks = study.chunks(SHINGLES, snapshot, columns=["instance", "shingle", "template"])
    return Shingles(map(own, chunks), row_count(study.scan(SHINGLES, snapshot)))


def scatter_overlap(scatter: Scatter, listed: Round, old: str, new: str) -> Overlap:
    """Two rounds. In `listed`, the shards have kept each side's instances that are `compared`."""

    def shingles(study: Study, side: str) -> Shingles:
        instances = listed.everything(side).scan().filter("compared").select("instance").collect()
        return own_shingles(study, old if side == "old" else new, instances.to_series())

    def send(shard: Shard) -> None:
        for side in SIDES if shard.count > 1 else ():
            for frame in shingles(shard.reader, side).frames:
                shard.send(side, frame, shard.owner("shingle"))

    def reduce(shard: Shard) -> None:
        spills = (sent.received(side, shard) for side in SIDES)
        sides = (
            (Shingles(own, own.rows) for own in spills)
            if shard.count > 1
            else (shingles(shard.study, side) for side in SIDES)
        )
        for name, rows in overlap(shard.study, *sides)._asdict().items():
            shard.keep(name, rows)

    sent = scatter(send)
    reduced = scatter(reduce)
    return joined({name: reduced.everything(name) for name in Overlap._fields})
