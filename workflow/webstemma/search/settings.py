"""The config keys of the search stage."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from webstemma.core.settings import Bootstrap, Files, Name, Section, Strings

DEMO_LOG = "results/demo/synthetic-log-{number}.csv"

LogColumn = Literal["query", "count", "url", "clicks", "impressions", "user", "time"]


class QueryLog(Files):
    files: Strings = ()
    """A folder, a file, a glob, or a list of them. `NAME: PATH` is short for this."""
    columns: dict[LogColumn, str] = {}  # noqa: RUF012 (Pydantic copies defaults)
    """The log's own headings for query, count, url, clicks, impressions, user and time.

    `""` says that the log has no such column.
    """
    results: Strings = ()
    """Tables of `query`, `rank` and `url` from the real engine, to use instead of a replay."""
    demo: bool = False
    """The synthetic log of a snapshot of the demo web."""

    @model_validator(mode="after")
    def _check_one_source(self) -> Self:
        if bool(self.files) == self.demo:
            raise ValueError("give one source, such as the path of the log")
        if "time" in self.columns and "user" not in self.columns:
            raise ValueError("columns: user and time identify a request together, so give both")
        return self


class Replay(Section):
    """How a log's queries are run."""

    queries: int = Field(1_000_000, ge=1)
    """How many of the most frequent queries to run."""
    top: int = Field(5, ge=1, le=1000)
    """The results of each query that count as seen."""
    pagerank_weight: float = Field(0.1, ge=0, le=5)
    """The score is BM25 × (1 + weight × ln(1 + PageRank / mean PageRank)). 0 is plain BM25."""
    bm25_k1: float = Field(1.2, ge=0, le=10)
    """How much further occurrences of a word add to a page's score."""
    bm25_b: float = Field(0.75, ge=0, le=1)
    """How much a page's length lowers its score."""


class Search(Replay, Bootstrap):
    pass


class SearchKeys(Section):
    query_logs: Annotated[dict[Name, QueryLog], BeforeValidator(lambda given: given or {})] = {}  # noqa: RUF012
    """For some snapshots, the queries that were made between that crawl and the next."""
    search: Search = Search()
    """How logs are replayed, and how parents are compared with other pages."""

    @model_validator(mode="after")
    def _check_logs(self) -> Self:
        snapshots = getattr(self, "snapshots", {})
        # A pile of archives has no snapshots until it has been split by date.
        for name, log in self.query_logs.items() if snapshots else ():
            if log.demo and not (name in snapshots and snapshots[name].demo):
                raise ValueError(
                    f"query_logs.{name} is the demo's synthetic log, but {name} is not a snapshot "
                    "of the demo. Delete the query_logs section, or give the path of your own log"
                )
            if name not in snapshots:
                raise ValueError(
                    f"query_logs.{name} names no snapshot. Use one of: {', '.join(snapshots)}"
                )
        return self
