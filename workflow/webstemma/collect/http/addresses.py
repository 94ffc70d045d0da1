"""Keep a public site from sending us into the user's own network."""

import ipaddress
import socket
from urllib.request import getproxies

import httpx

from webstemma.collect.http.problems import Refused, Unreachable


def _addresses(url: str) -> list[str]:
    host = httpx.URL(url).raw_host.decode()
    try:
        return [str(found[4][0]) for found in socket.getaddrinfo(host, None)]
    except (OSError, UnicodeError):
        raise Unreachable(f"the address of {host} cannot be found") from None


def _is_public(address: str) -> bool:
    parsed = ipaddress.ip_address(address)
    return (getattr(parsed, "ipv4_mapped", None) or parsed).is_global


def check_redirect(sources: list[str], target: str) -> str | None:
    """Refuse a redirect from a public host to a private address.

    Return the checked IP address to connect to, since a second DNS look-up could give another.
    """
    # Every earlier host of the chain counts, since one may resolve to a private address by now.
    if not any(_is_public(address) for source in sources for address in _addresses(source)):
        return None
    found = _addresses(target)
    if not all(map(_is_public, found)):
        raise Refused(f"it leads to {httpx.URL(target).host}, which is a private address")
    return None if httpx.URL(target).scheme in getproxies() else found[0]  # a proxy needs the name
