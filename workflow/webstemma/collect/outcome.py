"""How collecting went for one site or pattern."""

from collections import Counter
from dataclasses import dataclass, field

from webstemma.collect.http.problems import Failed, Refused, Unanswered


@dataclass
class Outcome:
    source: str
    pages: int = 0
    bytes: int = 0
    skipped: int = 0
    """Responses and index rows that are not HTML pages."""
    refused: int = 0
    failed: int = 0
    missing: int = 0
    """URLs that gave no answer, and that another run may get."""
    gaps: int = 0
    """Pages that an archive lists and has not given, or a site's sitemaps that were not read."""
    listed: bool = True
    """Whether an archive's index has answered."""
    sample: float = 1
    reasons: Counter[str] = field(default_factory=Counter)
    stopped: str = ""
    limited: bool = False
    """Whether it was one of the user's own limits that stopped the work."""

    def note(self, problem: Refused | Failed) -> None:
        self.refused += isinstance(problem, Refused)
        self.failed += isinstance(problem, Failed)
        self.missing += isinstance(problem, Unanswered)
        self.reasons[str(problem)] += 1

    @property
    def is_unfinished(self) -> bool:
        return not self.limited and bool(self.missing or self.stopped)

    @property
    def status(self) -> str:
        if self.stopped:
            return "limited" if self.limited else "cut short" if self.pages else "failed"
        if self.pages:
            return "incomplete" if self.missing else "with gaps" if self.gaps else "complete"
        return "refused" if self.refused else "failed" if self.failed else "empty"

    @property
    def detail(self) -> str:
        reasons = (f"{reason} ({count})" for reason, count in self.reasons.most_common(3))
        sampled = f"a sample of {100 * self.sample:g}% of the URLs" if self.sample < 1 else ""
        return "; ".join(filter(None, [self.stopped, sampled, *reasons]))

    def row(self) -> dict[str, object]:
        columns = ("source", "status", "pages", "bytes", "skipped", "refused", "failed", "detail")
        return {column: getattr(self, column) for column in columns}

    def __str__(self) -> str:
        return f"{self.source}: {self.status}, {self.pages:,} pages. {self.detail}".strip()
