"""How politely sites are asked."""

import can_ada
from pydantic import Field

from webstemma.core.settings import Section


def web_address(typed: str) -> str:
    """A site as people type it, with or without `https://`."""
    typed = typed.strip()
    try:
        url = can_ada.parse(typed if "://" in typed else f"https://{typed}")
    except ValueError:
        url = None
    if not url or url.protocol not in ("http:", "https:") or "*" in url.host:
        raise ValueError(f"'{typed}' is not a web address. Write it as in https://example.org/")
    if url.username or url.password:
        raise ValueError(f"webstemma does not log in. Remove the user and password for {url.host}")
    return str(url).partition("#")[0]


class Politeness(Section):
    delay: float = Field(1, ge=0, le=3600)
    """The seconds between requests to a host. A longer Crawl-delay wins. Unless it is given, the
    Wayback Machine and Common Crawl are asked at the rates that they allow."""
    timeout: float = Field(30, gt=0, le=3600)
    """The seconds to wait for a host before a request fails."""
    contact: str = Field("", pattern=r"^[ -~]*$")
    """A URL or e-mail address for the User-Agent header, so that a site's owner can reach you."""
