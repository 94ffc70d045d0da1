"""The config keys of the report."""

from pydantic import Field

from webstemma.core.settings import Section

PASSAGES_FOLDER = "work/report_passages"
"""Where the passages wait for the rest of the report."""

EXPLORER_FOLDER = "work/report_explorer"
"""Where the explorer's index and whole pages are kept until the report's page is written."""


class ReportSettings(Section):
    links: int = Field(20_000, ge=0, le=200_000)
    """The most pairs of pages whose passages the explorer holds."""
    sites: int = Field(200, ge=0)
    """The most sites that get a page. A site that has a map gets one in any case."""
    text_mb: float = Field(40, ge=0, le=500)
    """The most text of passages that the explorer holds, in MB."""
    pages_mb: float = Field(10, ge=0, le=500)
    """The most text of whole pages that the explorer holds, in MB."""


class ReportKeys(Section):
    report: ReportSettings = ReportSettings()
    """How much the report embeds. `webstemma serve` shows what is left out."""
