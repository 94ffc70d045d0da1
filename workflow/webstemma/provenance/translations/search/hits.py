"""The steps that find each window's nearest neighbours in other languages."""

import math

import numpy as np
import polars as pl

from webstemma.core.hashing import mixed
from webstemma.core.jobs.outputs import Files, Outputs, Rows
from webstemma.core.jobs.shards import Shard
from webstemma.core.storage.store import row_count
from webstemma.provenance.translations import neighbours
from webstemma.provenance.translations.neighbours import WINDOWS_AT_ONCE, Space
from webstemma.provenance.translations.regions import page_of
from webstemma.provenance.translations.search.pages import Pages

_INDEX_WINDOWS = 200_000
"""About how many windows one index holds. Ties between neighbours are broken within an index, so
this must not depend on `memory` or on the shards."""
_SPACE_FILE = "space.npz"


class Cells(Outputs):
    space = Files()

    def trained(self) -> Space | None:
        """There is no space if no window has another language to look in."""
        file = self.space.paths[0] / _SPACE_FILE
        return Space(**np.load(file)) if file.exists() else None


class Indexes(Outputs):
    sources = Files()
    children = Files()


class Neighbours(Outputs):
    in_sources = Rows()
    among_children = Rows()
    """Either side of these hits may turn out to be the parent."""
    pairs = Rows()
    """The `id` of the two pages of those, where their sites differ."""


def train_cells(shard: Shard, pages: Pages) -> Cells:
    """Cut the space of vectors into cells, by a sample of all windows."""
    cells, (sources, own) = Cells(shard), pages.windows()
    windows, children = pl.concat([sources, own]), row_count(own)
    if children and windows.select(pl.n_unique("language")).collect().item() > 1:
        ids = windows.select("id").collect()["id"].to_numpy()
        count = neighbours.cell_count(children, len(ids))
        order = np.argsort(mixed(ids.astype(np.uint64)))
        drawn = pl.Series(ids[order[: neighbours.sample_size(count)]])
        sample = windows.filter(pl.col("id").is_in(drawn.implode())).collect(engine="streaming")
        probes = neighbours.probe_count(count, children, len(ids))
        space = neighbours.train_space(sample.sort("id"), count, probes)
        np.savez(cells.space.path / _SPACE_FILE, **space._asdict())
    return cells


def index_windows(shard: Shard, pages: Pages, cells: Cells) -> Indexes:
    """Put all windows in their cells, in indexes of a bounded size."""
    indexes = Indexes(shard)
    if not (space := cells.trained()):
        return indexes
    wanted = []
    for windows, files in zip(pages.windows(), (indexes.sources, indexes.children), strict=True):
        count = math.ceil(row_count(windows) / _INDEX_WINDOWS)
        parts = (windows.filter(page_of("id") % count == part) for part in range(count))
        wanted += [(own, files.path / str(part)) for part, own in enumerate(parts)]
    for own, folder in shard.share(wanted):
        if len(some := own.collect(engine="streaming")):
            neighbours.write_index(some, space, folder)
    return indexes


def find_neighbours(shard: Shard, pages: Pages, cells: Cells, indexes: Indexes) -> Neighbours:
    """Find each child window's nearest neighbours in the sources, and in its own snapshot."""
    found = Neighbours(shard)
    if not (space := cells.trained()):
        return found
    children = pages.children.all().scan().select("key", "id", "site").sort("key").collect()
    groups = [
        [index for folder in files.paths for index in folder.iterdir()]
        for files in (indexes.sources, indexes.children)
    ]
    _, windows = pages.windows()
    own = shard.share(range(row_count(windows)))
    for start in own[::WINDOWS_AT_ONCE]:
        some = windows.slice(start, min(WINDOWS_AT_ONCE, own[-1] + 1 - start)).collect()
        old, new = neighbours.nearest(some, space, *groups)
        found.in_sources.keep(old)
        found.among_children.keep(new)
        keys = new.select(page_of("parent"), page_of("child")).unique()
        parent, child = (children[children["key"].search_sorted(own)] for own in keys)
        pairs = pl.DataFrame({"parent": parent["id"], "child": child["id"]})
        found.pairs.keep(pairs.filter(parent["site"] != child["site"]))
    return found
