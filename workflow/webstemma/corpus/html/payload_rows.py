"""Turn parsed pages into rows of the payloads table."""

from itertools import pairwise

import numpy as np
import polars as pl

from webstemma.core.arrays.buffers import Bytes, Integers, lists, stretches
from webstemma.core.schemas import TIME
from webstemma.corpus.html.elements import ITEM, KIND, LINK, MEDIA, NAVIGATION, QUOTATION
from webstemma.corpus.html.flatten import count_tags, flatten
from webstemma.corpus.html.navigation import find_navigation
from webstemma.corpus.html.parsing import Page

_ESCAPES = {"&amp;": "&", "&quot;": '"', "&lt;": "<", "&gt;": ">", "&nbsp;": "\xa0", "&#13;": "\r"}

GROUP_TAGS = 500_000
"""Pages with so many start and end tags are flattened at a time, in about 100 MB."""
BARE_BYTES = 300
"""A page with less text than this keeps the start of its source, to recognise placeholders by."""


def to_payloads(pages: list[Page]) -> pl.DataFrame:
    tags = np.array([count_tags(page.markup) for page in pages])
    bounds = [0, *(np.flatnonzero(np.diff(tags.cumsum() // GROUP_TAGS)) + 1), len(pages)]
    return pl.concat(_payloads(pages[a:b], int(tags[a:b].sum())) for a, b in pairwise(bounds))


def _payloads(pages: list[Page], tags: int) -> pl.DataFrame:
    flat = flatten([page.markup for page in pages], tags)
    origins = flat.text_bounds[:-1]
    text_ends = np.maximum(origins, flat.text_bounds[1:] - 1)
    page, traits, depth, starts, ends = flat.elements[:5]
    kind, urls = traits & KIND, np.column_stack((flat.elements.url_start, flat.elements.url_end))

    def by_page(owners: Integers, **columns: Integers | pl.Series) -> dict[str, pl.Series]:
        counts = np.bincount(owners, minlength=len(pages))
        return {name: lists(counts, values) for name, values in columns.items()}

    def within(owners: Integers, edges: Integers) -> Integers:
        return (edges - origins[owners]).astype(np.uint32)

    own_starts, own_ends = within(page, starts), within(page, ends)
    link, media = (np.flatnonzero((kind == one) & (urls[:, 0] > 0)) for one in (LINK, MEDIA))
    part = np.flatnonzero((kind >= NAVIGATION) & (ends > starts))
    item = np.flatnonzero(traits & ITEM)
    quote = np.flatnonzero(traits & QUOTATION)
    menus = find_navigation(flat).ravel()
    menu_page = np.searchsorted(origins, menus, side="right") - 1
    return pl.DataFrame(
        {
            **{
                name: pl.Series([getattr(one, name) for one in pages], dtype=pl.String)
                for name in ("title", "language", "charset", "base", "canonical", "analytics_id")
            },
            "published_at": pl.Series([one.published_at for one in pages], dtype=TIME),
            "script_words": pl.Series([one.script_words for one in pages], dtype=pl.UInt32),
            "too_large": pl.Series([one.too_large for one in pages], dtype=pl.Boolean),
            "bare_source": pl.Series(
                [
                    one.source.decode(errors="replace") if size < BARE_BYTES else None
                    for one, size in zip(pages, np.diff(flat.text_bounds).tolist(), strict=True)
                ],
                dtype=pl.String,
            ),
            "forms": lists(
                np.array([len(one.forms) for one in pages]),
                pl.Series([form for one in pages for form in one.forms], dtype=pl.String),
            ),
            "text": stretches(flat.text, np.column_stack((origins, text_ends))),
            **by_page(menu_page, navigation=within(menu_page, menus)),
            **by_page(
                page[part],
                outline_kinds=kind[part].astype(np.uint8),
                outline_depths=depth[part].astype(np.uint16),
                outline_starts=own_starts[part],
                outline_ends=own_ends[part],
            ),
            **by_page(page[item], item_starts=own_starts[item]),
            **by_page(page[quote], quote_starts=own_starts[quote], quote_ends=own_ends[quote]),
            **by_page(
                page[link],
                hrefs=_urls(flat.markup, urls[link]),
                link_starts=own_starts[link],
                link_ends=own_ends[link],
            ),
            **by_page(
                page[media],
                media=_urls(flat.markup, urls[media]),
                media_starts=own_starts[media],
            ),
            **by_page(
                flat.tags.page,
                tags=pl.Series(
                    stretches(
                        flat.markup, np.column_stack((flat.tags.name_start, flat.tags.name_end))
                    )
                ),
                tag_counts=flat.tags.uses.astype(np.uint32),
            ),
        }
    )


def _urls(markup: Bytes, edges: Integers) -> pl.Series:
    url = pl.first()
    # An inline image can be megabytes long; its start and its length tell it from others.
    inline = pl.concat_str(url.str.head(64), url.str.len_bytes(), separator="...")
    urls = pl.Series(stretches(markup, edges))
    for rare, fixed in (
        (url.str.starts_with("data:"), inline),
        (url.str.contains("&", literal=True), url.str.replace_many(_ESCAPES)),
    ):
        rows = urls.to_frame().select(rare.arg_true()).to_series()
        if len(rows):
            urls = urls.scatter(rows, urls[rows].to_frame().select(fixed).to_series())
    return urls
