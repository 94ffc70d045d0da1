"""What the two steps of a snapshot's survey make."""

from webstemma.core.jobs.outputs import Outputs, Rows
from webstemma.survey.schemas import SURVEYED


class PageCounts(Outputs):
    """What was counted on the pages. All of it is addressed to the shard of the pages' site."""

    documents = Rows()
    homes = Rows()
    """Each site's home page."""
    redirects = Rows()
    links = Rows()
    """The numbers of a site's links of each kind."""
    edges = Rows()
    """The links within a site."""
    outside = Rows()
    """How often a site links to each other site."""
    groups = Rows()
    """The pages and sentences of each group, which is a site's pages in one language."""
    fringes = Rows()
    """The words with which pages begin and end, among which banners are sought."""
    words = Rows()
    tags = Rows()
    images = Rows()


class SiteMeasures(Outputs):
    tables = tuple(SURVEYED)
