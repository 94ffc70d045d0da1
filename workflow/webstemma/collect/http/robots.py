"""A site's robots.txt, read as RFC 9309 says."""

import re
from datetime import datetime

from protego import Protego

from webstemma.collect.journal import Response
from webstemma.core.text.charsets import decoded

ROBOT = "webstemma"
"""Our product token, by which robots.txt and robots meta tags can address us."""
_USER_AGENT_LINE = re.compile(r"(?i)\s*user[- ]?agent(?:\s*:|\s)\s*([^\s#/,;(]+)")
_ALLOWED_INDEX = re.compile(r"(?i)^\s*allow[\s:][^#]*/index\.html(?=\s*(?:#|$))")
"""Protego would let this rule allow the folder too. It does not if the rule ends in a wildcard."""


class Robots:
    def __init__(self, response: Response, fetched_at: datetime) -> None:
        """Any successful status carries rules. A client error means that there are none."""
        self.fetched_at = fetched_at
        text = decoded(response.content()) if 200 <= response.status < 300 else ""
        lines = (_ALLOWED_INDEX.sub(r"\g<0>*", line) for line in text.splitlines())
        self._rules = Protego.parse("\n".join(map(_with_exact_agent, lines)))
        self.crawl_delay = self._rules.crawl_delay(ROBOT) or 0
        self.sitemaps = list(self._rules.sitemaps)

    def allows(self, url: str) -> bool:
        return self._rules.can_fetch(url, ROBOT)


def _with_exact_agent(line: str) -> str:
    """Rename other robots, since Protego would take the group for `web` to be ours."""
    if not (found := _USER_AGENT_LINE.match(line)):
        return line
    token = found[1].lower().strip("*") or "*"
    return f"User-agent: {token if token in (ROBOT, '*') else 'another-robot'}"
