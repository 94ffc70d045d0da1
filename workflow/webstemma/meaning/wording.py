"""What a text's own words show: that it is a site's terms, a notice, or no prose."""

from functools import cache

import polars as pl
import yaml

from webstemma.core.paths import RESOURCES

_TERMS_PHRASES, _TERMS_BYTES = 5, 2000
"""A site's terms have so many of their typical phrases, and one in every so many bytes."""

_WORD = r"[\p{Han}\p{Hiragana}\p{Katakana}]|[\p{L}\p{M}]+|\d+"


@cache
def _patterns() -> dict[str, str]:
    kinds = yaml.safe_load((RESOURCES / "provenance" / "boilerplate.yaml").read_bytes())
    # Boundaries of ASCII words keep the search on its fast path.
    return {kind: "|".join(own).replace(r"\b", r"(?-u:\b)") for kind, own in kinds.items()}


def reads_as_terms(text: pl.Expr) -> pl.Expr:
    """Whether a whole page is worded as terms of service or a privacy policy."""
    phrases = text.str.to_lowercase().str.count_matches(_patterns()["terms"])
    return (phrases >= _TERMS_PHRASES) & (phrases * _TERMS_BYTES >= text.str.len_bytes())


def wording_evidence(text: pl.Expr) -> dict[str, pl.Expr]:
    """The columns of `WORDING_EVIDENCE`, for a passage in lower case."""
    patterns = _patterns()
    prose = text.str.replace_all(patterns["data"], " ")
    return {
        "licence": text.str.contains(patterns["licence"]),
        "notice_phrases": text.str.count_matches(patterns["notice"]),
        "prose_share": prose.str.count_matches(_WORD) / text.str.count_matches(_WORD).clip(1),
    }
