"""Find the shingles that two snapshots share, a range of their hashes to each shard."""

from collections.abc import Iterator, Mapping

import polars as pl

from webstemma.core.arrays.factorize import Factorization
from webstemma.core.jobs.outputs import Outputs, Rows
from webstemma.core.jobs.shards import Shard
from webstemma.core.storage.store import Study, row_count
from webstemma.genealogy.parents import Overlap, Shingles, joined, overlap
from webstemma.genealogy.schemas import SHINGLES

SIDES = ("old", "new")


def own_shingles(study: Study, snapshot: str, instances: pl.Series) -> Shingles:
    """Return the shingles of these instances, less the templates, which make no relation."""
    wanted = Factorization(instances)

    def own(chunk: pl.DataFrame) -> pl.DataFrame:
        rows = (wanted.find(chunk["instance"]) >= 0) & ~chunk["template"].to_numpy()
        return chunk.drop("template").filter(rows)

    chunks = study.chunks(SHINGLES, snapshot, columns=["instance", "shingle", "template"])
    return Shingles(map(own, chunks), row_count(study.scan(SHINGLES, snapshot)))


class Instances(Outputs):
    sides: Mapping[str, Rows] = {side: Rows() for side in SIDES}
    """For each row of a snapshot's `CLUSTERS`, whether it is `coexistent` and is `compared`."""


class SentShingles(Outputs):
    sides: Mapping[str, Rows] = {side: Rows() for side in SIDES}
    """The shingles of each snapshot's compared instances, addressed by their hash."""


class SharedShingles(Outputs):
    overlap: Mapping[str, Rows] = {name: Rows() for name in Overlap._fields}

    def joined(self) -> Overlap:
        return joined({name: rows.all() for name, rows in self.overlap.items()})


def _compared(study: Study, instances: Instances, old: str, new: str) -> Iterator[Shingles]:
    for side, snapshot in zip(SIDES, (old, new), strict=True):
        rows = instances.sides[side].all().scan().filter("compared").select("instance").collect()
        yield own_shingles(study, snapshot, rows.to_series())


def send_shingles(shard: Shard, instances: Instances, old: str, new: str) -> SentShingles:
    """Bring equal shingles to one shard. A single shard reads them where they are instead."""
    sent = SentShingles(shard)
    if shard.count > 1:
        for side, own in zip(SIDES, _compared(shard.reader, instances, old, new), strict=True):
            for frame in own.frames:
                sent.sides[side].send(frame, shard.owner("shingle"))
    return sent


def find_shared_shingles(
    shard: Shard, instances: Instances, sent: SentShingles, old: str, new: str
) -> SharedShingles:
    shared, sides = SharedShingles(shard), _compared(shard.study, instances, old, new)
    if shard.count > 1:
        sides = (Shingles(own := sent.sides[side].of(shard), own.rows) for side in SIDES)
    for name, rows in overlap(shard.study, *sides)._asdict().items():
        shared.overlap[name].keep(rows)
    return shared
