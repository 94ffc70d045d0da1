"""Where a snapshot's archives are, or where to get them."""

from typing import Self

from pydantic import ByteSize, Field, model_validator

from webstemma.collect.settings import Politeness
from webstemma.core.settings import Files, Strings

DEMO_SNAPSHOTS = 5
DEMO_ARCHIVE = "results/demo/synthetic-{number}.warc.gz"
COLLECTED_ARCHIVE = "results/collected/{snapshot}.warc.gz"
"""A link to the archive under collected/, so that Snakemake only ever deletes the link."""

CRAWL_LIMITS = {"max_pages", "max_depth", "max_bytes", "sitemaps"}

_POLITENESS = set(Politeness.model_fields)
_SOURCE_KEYS = {
    "files": set(),
    "demo": set(),
    "crawl": {*_POLITENESS, *CRAWL_LIMITS},
    "index": {
        *_POLITENESS,
        "archive",
        "replay",
        "warcs",
        "date",
        "period",
        "sample",
        "max_captures",
    },
}


class Snapshot(Files, Politeness):
    files: Strings = ()
    """A folder, a file, a glob, or a list of them. `NAME: PATH` is short for this."""
    demo: int | None = Field(None, ge=1, le=DEMO_SNAPSHOTS)
    """The nth snapshot of the synthetic demo web."""

    crawl: Strings = ()
    """Sites to crawl: their URLs, or files that list them."""
    max_pages: int = Field(500, ge=1)
    """For each crawled site. Errors and other files count, and redirects do not."""
    max_depth: int = Field(10, ge=0)
    """The most links between a seed and a crawled page."""
    max_bytes: ByteSize = ByteSize(200 * 10**6)
    """For each crawled site."""
    sitemaps: bool = True
    """Also crawl the pages that only a site's sitemaps list, as if a seed linked to them."""

    index: Strings = ()
    """URL patterns to pull from a web archive, as in `example.org/*` or `*.example.org`."""
    archive: str = "wayback"
    """`wayback`, `commoncrawl`, or the URL of a CDX server or of a collinfo.json."""
    replay: str | None = None
    """What comes before `/TIMESTAMPid_/URL`, if that does not follow from `archive`."""
    warcs: str | None = None
    """What comes before a WARC file's name, to fetch records by range instead of by replay."""
    date: str | None = None
    """The capture nearest to the middle of this year, month or day is taken. Default: the name."""
    period: Strings = Field((), max_length=2)
    """A year, month or day, or a first and a last. Default: `date`, or a year around a day."""
    sample: float = Field(1, gt=0, le=1)
    """The share of the URLs to pull. With the same share, each snapshot takes the same URLs."""
    max_captures: int = Field(50_000, ge=1)
    """A pull of more URLs than this is refused before it starts."""

    @model_validator(mode="after")
    def _check_one_source(self) -> Self:
        sources = [source for source in _SOURCE_KEYS if getattr(self, source)]
        if len(sources) != 1:
            raise ValueError(
                "give one source: the folder that holds the WARC files, crawl: or index:"
            )
        changed = self.model_dump(exclude_defaults=True).keys()
        if stray := changed - {sources[0], *_SOURCE_KEYS[sources[0]]}:
            raise ValueError(f"'{min(stray)}' does not go with '{sources[0]}'. Remove it")
        return self

    @property
    def collected(self) -> bool:
        return bool(self.crawl or self.index)

    def made_archive(self, name: str) -> str | None:
        """The file that a rule writes for this snapshot, if it has none of its own."""
        if self.collected:
            return COLLECTED_ARCHIVE.format(snapshot=name)
        return DEMO_ARCHIVE.format(number=self.demo) if self.demo else None
