"""The config keys of the report."""

from pydantic import Field

from webstemma.core.settings import Section

PASSAGES_FOLDER = "work/report_passages"
"""The folder, under the results, of the passages that the report embeds."""

EXPLORER_FOLDER = "work/report_explorer"
"""The folder, under the results, of the search index and archived pages that the report embeds."""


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
