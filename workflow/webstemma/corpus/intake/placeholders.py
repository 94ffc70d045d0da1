"""Recognise the answers that only stand in for a page: parked domains, challenges and the like.

An article may quote any of their signs, so the longer a text is, the more signs it takes.
"""

import re
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
import polars as pl
import yaml
from pydantic import BeforeValidator, StringConstraints, TypeAdapter, ValidationError

from webstemma.core.arrays.buffers import bounds_of, stretches, utf8
from webstemma.core.errors import UserError
from webstemma.core.paths import RESOURCES
from webstemma.core.settings import Section, listed
from webstemma.corpus.html.elements import HEADING

SIGNS_NEEDED = {400: 1, 1500: 2, 4000: 3}
"""The signs needed for content of up to so many characters. A longer text is always a page."""
SITE_LINKS = 20
"""Challenges and hosts' pages lack a site's menus, so a page with more links needs one more
sign."""
OPENING = 120
"""A phrase that starts within this many characters counts twice."""
WHOLE_TEXT = 1500
"""Up to this length, phrases count in the navigation too: a parked domain is mostly banners."""

COLUMNS = [
    *("title", "text", "navigation", "bare_source", "link_starts"),
    *("outline_kinds", "outline_starts", "outline_ends"),
]

_QUOTED = r"""["“„«][^"“”«»]{0,200}["“”»]|(?:^|\s)['\u2018][^'\u2018]{0,200}'(?:\W|$)"""
_BETWEEN_PARTS = r"(?:\s[-\u2013—·•»:/]+\s|\s?\|\s?|[:!]\s)"
_Kind = Literal["bot_challenge", "parked_domain", "hosting_placeholder", "soft_404"]
_WITHOUT_MENUS = ("bot_challenge", "hosting_placeholder")
_Sign = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"\w", max_length=200)]
_Signs = Annotated[tuple[_Sign, ...], BeforeValidator(lambda given: listed(given or []))]


class Signs(Section):
    titles: _Signs = ()
    phrases: _Signs = ()
    source: _Signs = ()


def load_signs(extra: str | None = None) -> dict[str, Signs]:
    """Load the shipped signs of each outcome, together with those in the user's file."""
    signs = _read(RESOURCES / "corpus" / "placeholders.yaml")
    for kind, own in _read(Path(extra).expanduser()).items() if extra else ():
        signs[kind] = Signs(**{name: getattr(signs[kind], name) + more for name, more in own})
    return signs


def _read(file: Path) -> dict[str, Signs]:
    try:
        entries = yaml.load(file.read_bytes(), yaml.CBaseLoader) or {}  # 404 stays text
        return dict(TypeAdapter(dict[_Kind, Signs]).validate_python(entries).items())
    except (OSError, yaml.YAMLError, ValidationError) as error:
        problem = " ".join(str(error).split())
        if isinstance(error, ValidationError):
            first = error.errors()[0]
            problem = ": ".join([*map(str, first["loc"][:2]), first["msg"]])
        raise UserError(
            f"{file}: {problem}. Save it as UTF-8, and write signs as in: "
            "soft_404: {titles: [Nothing here], phrases: ['we lost * page']}"
        ) from None


def find_placeholders(pages: pl.DataFrame, signs: dict[str, Signs]) -> pl.Series:
    """Return the outcome of each payload that is a placeholder, and null for real pages.

    `pages` must have the `COLUMNS` and `content`.
    """
    size, text, own = pl.col("size"), pl.col("text"), pl.col("content")
    short = pages.with_row_index().with_columns(
        size=own.str.head(max(SIGNS_NEEDED) + 1).str.len_chars()
    )
    short = short.filter(size <= max(SIGNS_NEEDED))
    names = ["title", *_first_headings(short), pl.when(size < OPENING).then(own)]
    short = short.with_columns(
        names=_plain(pl.concat_str(names, separator=" | ", ignore_nulls=True)),
        text=pl.when(text.str.head(WHOLE_TEXT + 1).str.len_chars() <= WHOLE_TEXT)
        .then(text)
        .otherwise(own),
    )
    suspects = short.filter(_may_have_signs(signs)).select(
        *("index", "names"),
        is_long=size > WHOLE_TEXT,
        has_menus=pl.col("link_starts").list.len() > SITE_LINKS,
        source=pl.col("bare_source").str.to_lowercase(),
        text=_plain(text).str.replace_all(_QUOTED, ' "" '),
        opening=_plain(own).str.replace_all(_QUOTED, ' "" ').str.head(2 * OPENING),
        needed=pl.coalesce(pl.when(size <= most).then(n) for most, n in SIGNS_NEEDED.items()),
    )
    outcome = pl.coalesce(
        pl.when(
            _count(one) >= pl.col("needed") + (pl.col("has_menus") & (kind in _WITHOUT_MENUS))
        ).then(pl.lit(kind))
        for kind, one in signs.items()
    )
    found = pl.Series("placeholder", dtype=pl.String).clear(len(pages))
    return (
        found.scatter(suspects["index"], suspects.select(outcome)[:, 0]) if len(suspects) else found
    )


def _may_have_signs(signs: dict[str, Signs]) -> pl.Expr:
    """Rule out most pages quickly, by looking for the longest literal part of each sign."""
    titles, phrases, sources = (
        [sign for one in signs.values() for sign in getattr(one, name)]
        for name in Signs.model_fields
    )

    def has_part(text: pl.Expr, some: list[str]) -> pl.Expr:
        parts = (re.split(r"\*|<domain>", _spelled(sign)) for sign in some)
        return text.str.contains_any([max(own, key=len) for own in parts])

    # A menu may split a phrase in the text that is whole in the content, so both are searched.
    brief = pl.when(pl.col("size") <= WHOLE_TEXT).then(pl.concat_str("text", "content"))
    in_source = (
        pl.col("bare_source").str.to_lowercase().str.contains_any([*map(str.lower, sources)])
    )
    return has_part(pl.col("names"), titles) | has_part(_plain(brief), phrases) | in_source


def _first_headings(pages: pl.DataFrame) -> list[pl.Series]:
    """Return each page's first two headings, since the first is often the site's name."""
    kinds, starts, ends = (
        pages[f"outline_{name}"].explode(empty_as_null=False).to_numpy()
        for name in ("kinds", "starts", "ends")
    )
    bounds, (data, origins) = (
        bounds_of(pages["outline_kinds"].list.len().to_numpy()),
        utf8(pages["text"]),
    )
    headings = np.append(np.flatnonzero(kinds == HEADING), [len(kinds)] * 2)

    def heading(number: int) -> pl.Series:
        rows = headings[np.searchsorted(headings, bounds[:-1]) + number]
        own = np.flatnonzero(rows < bounds[1:])
        edges = np.column_stack((starts[rows[own]], ends[rows[own]])) + origins[own, None]
        return pages["title"].clear(len(pages)).scatter(own, pl.Series(stretches(data, edges)))

    return [heading(0), heading(1)]


def _plain(text: pl.Expr) -> pl.Expr:
    return text.str.to_lowercase().str.replace_all("\u2019", "'", literal=True)


def _spelled(sign: str) -> str:
    return " ".join(sign.lower().replace("\u2019", "'").split()).rstrip(".!?")


def _any_of(signs: tuple[str, ...]) -> str:
    plain = map(_spelled, signs)
    escaped = (r"[^|]{0,60}?".join(map(pl.escape_regex, sign.split("*"))) for sign in plain)
    return f"(?:{'|'.join(escaped)})".replace("<domain>", r"[\w-]+(?:\.[\w-]+)*\.[a-z]{2,24}")


def _count(signs: Signs) -> pl.Expr:
    title = rf"(?:^|{_BETWEEN_PARTS}){_any_of(signs.titles)}[.!?…]*(?:$|{_BETWEEN_PARTS})"
    phrase = _any_of(signs.phrases)
    is_titled = pl.col("names").str.contains(title)
    found = pl.sum_horizontal(
        is_titled,
        pl.col("text").str.extract_all(phrase).list.n_unique(),
        pl.col("opening").str.find(phrase) < OPENING,
        pl.col("source").str.contains_any([sign.lower() for sign in signs.source])
        if signs.source
        else 0,
    )
    # A long article may quote many phrases, so a long text must also have a placeholder's title.
    return pl.when(is_titled | ~pl.col("is_long")).then(found).otherwise(0)
