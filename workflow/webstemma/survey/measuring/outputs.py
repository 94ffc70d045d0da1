"""What the two steps of a snapshot's survey make."""

from collections.abc import Mapping

from webstemma.core.jobs.outputs import Outputs, Rows
from webstemma.survey.schemas import CUMULATIVE, SURVEYED


class PageCounts(Outputs):
    """What was counted on the pages. All of it is addressed to the shard of the pages' site."""

    start = Rows()
    """Each shard's copy of the snapshot's row of `TURNOVER`."""
    documents = Rows()
    indexes = Rows()
    """The `key` of each folder that was captured, and the `url` of the document it leads to."""
    redirects = Rows()
    links = Rows()
    """The numbers of a site's links of each kind."""
    edges = Rows()
    """The links within a site."""
    outside = Rows()
    """How often a site links to each other site."""
    groups = Rows()
    """With the next two, what the added pages add to the base's rows and the removed take away."""
    fringes = Rows()
    words = Rows()
    of_base: Mapping[str, Rows] = {table.name: Rows() for table in CUMULATIVE}
    """The base's own rows, unless there is a single shard, which reads the tables."""
    tags = Rows()
    images = Rows()


class SiteMeasures(Outputs):
    tables = tuple(SURVEYED)
