"""A site's domain: the part of its name that one customer of a registrar or a platform holds."""

from functools import cache
from typing import Any

import polars as pl
import yaml
from tldextract import TLDExtract

from webstemma.core.paths import RESOURCES

# The list that ships with the library: it asks no server, and so cannot change.
_split = TLDExtract(None, (), include_psl_private_domains=True)


@cache
def known_hosts() -> dict[str, Any]:
    return dict(yaml.safe_load((RESOURCES / "meaning" / "hosts.yaml").read_bytes()))


@cache
def _let_out() -> tuple[str, ...]:
    """The endings of the hosts that platforms and delivery networks give their customers."""
    hosts = known_hosts()
    return tuple(f".{domain}" for domain in hosts["platforms"] + hosts["delivery_networks"])


def _registered(site: str) -> str:
    parts = _split(site)
    if parts.suffix or parts.ipv4 or parts.ipv6:
        return parts.top_domain_under_public_suffix or site
    return ".".join(site.split(".")[-2:])  # This is the list's rule for an unknown suffix.


def domain_of(site: str) -> str:
    is_let_out = site.endswith(_let_out()) or site in known_hosts()["shared_hosts"]
    return site if is_let_out else _registered(site)


def domains_of(sites: pl.Series) -> pl.Series:
    return sites.replace({site: domain_of(site) for site in sites.unique().drop_nulls()})


def is_hosted(domain: str) -> bool:
    """Whether a platform serves the domain, and so may add its own signs to every page."""
    return _split(domain).is_private or domain.endswith(_let_out())
