"""The Google Analytics or Tag Manager account that a page reports its visits to."""

import re

_LOADERS = (b".googletagmanager.com/", b".google-analytics.com/")
_NEARBY_BYTES = 600
# The number after a "UA" account tells that account's sites apart, so it is left out.
_ID = re.compile(rb"""['"=](UA-[1-9]\d{3,9}(?=-\d)|GTM-[A-Z\d]{5,9}\b|G-[A-Z\d]{8,12}\b)""")
_PLACEHOLDER = re.compile(r"XXXX|-12345|(\d)\1{4}")


def analytics_id(body: bytes) -> str | None:
    """The first id near the address of the tracking script, which is quick to find."""
    for loader in _LOADERS:
        if (at := body.find(loader)) >= 0:
            for found in _ID.findall(body, max(at - _NEARBY_BYTES, 0), at + _NEARBY_BYTES):
                if not _PLACEHOLDER.search(account := found.decode()):
                    return str(account)
    return None
