"""How URLs name a release of a product, as fragments of regular expressions.

The fragments match as little as they can, so a pattern must say what follows them.
"""

DOTTED_NUMBER = r"\d+\.(?:\d+|x)[\w.-]*?"
"""Matches `3.1`, `2.x` and `1.4.0-rc1`."""

RELEASE = (
    rf"(?:(?:v|r|ver|version|rel|release)[-_.]?\d[\w.-]*?|{DOTTED_NUMBER}"
    r"|latest|current|stable|dev|next|nightly|master|main|trunk)"
)
"""Matches a dotted number, a marked number such as `v2`, or a name such as `latest`."""

RELEASE_PARAMETER = "ver|version|rev|revision|release"
"""The names of the query parameters that choose a release."""
