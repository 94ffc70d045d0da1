"""`webstemma.Archive`: the queries of the temporal stage, and `trace`."""

from webstemma.api.trace import Trace, trace
from webstemma.temporal.query import archive
from webstemma.temporal.query.language import run_query
from webstemma.temporal.query.relation import Relation


class Archive(archive.Archive):
    """The study in a folder. Every method except `trace` returns a `Relation` to `collect`.

    `replay_prefix` defaults to the one in the study's config.
    """

    def query(self, text: str) -> Relation:
        """Run a query in the pipeline language."""
        return run_query(self, text)

    def trace(self, url: str | None = None, *, text: str | None = None) -> Trace:
        """Return a page's ancestors and descendants, or a text's origin and the pages that have
        it."""
        return trace(self.study, url, text)
