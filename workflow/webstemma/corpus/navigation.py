"""Tell a page's navigation from its content, by its markup and its density of links."""

import numpy as np
import polars as pl

from webstemma.corpus.buffers import Integers, bounds_of, stretches, strings, utf8
from webstemma.corpus.elements import HEADING, LINK, NAVIGATION

MENU_LINKS = 3
"""A box is a menu from this many links on, if it holds next to nothing else."""


def find_navigation(
    bounds: Integers, page: Integers, kind: Integers, starts: Integers, ends: Integers
) -> Integers:
    """Rows of start and end, from the elements of pages that lie end to end."""
    is_link = (kind == LINK) & (ends > starts)
    link_starts, linked_before = starts[is_link], bounds_of((ends - starts)[is_link])
    is_box = (kind >= NAVIGATION) & (kind < HEADING) & (ends > starts)
    page, kind, starts, ends = (column[is_box] for column in (page, kind, starts, ends))
    first, last = np.searchsorted(link_starts, starts), np.searchsorted(link_starts, ends)
    links, linked, size = last - first, linked_before[last] - linked_before[first], ends - starts

    # Each link may bring a separator with it.
    menu = (links >= MENU_LINKS) & (size - linked <= 3 * links + 0.1 * size)
    # An unclosed <header>, or a layout class on a wrapper, must not swallow the page.
    swallows = (2 * size > np.diff(bounds)[page]) & (2 * linked < size)
    keep = menu | ((kind == NAVIGATION) & ~swallows)
    starts, reach = starts[keep], np.maximum.accumulate(ends[keep])
    outermost = np.flatnonzero(starts >= np.concatenate(([0], reach[:-1])))
    last_inside = np.append(outermost[1:], len(starts))[: len(outermost)] - 1
    return np.column_stack((starts[outermost], reach[last_inside]))


def menu_edges(bounds: Integers, navigation: pl.Series) -> tuple[Integers, Integers]:
    """Start, end, ... of the menus of texts that lie end to end, and the text of each edge."""
    text = np.repeat(np.arange(len(navigation)), navigation.list.len().to_numpy())
    return navigation.explode(empty_as_null=False).to_numpy() + bounds[text], text


def content_edges(bounds: Integers, navigation: pl.Series) -> tuple[Integers, Integers]:
    """Start, end, ... of the stretches between menus, and the bounds of each text's stretches."""
    cuts, text = menu_edges(bounds, navigation)
    cuts[1::2] = np.minimum(cuts[1::2] + 1, bounds[text[1::2] + 1])  # the space after it goes too
    edges = np.sort(np.concatenate((bounds[:-1], cuts, bounds[1:])))
    return edges, bounds_of(np.bincount(text[::2], minlength=len(navigation)) + 1)


def content(texts: pl.Series, navigation: pl.Series) -> pl.Series:
    """The texts without their navigation, given as lists of start, end, ... in bytes."""
    data, bounds = utf8(texts)
    edges, by_text = content_edges(bounds, navigation)
    kept, piece_bounds = utf8(stretches(data, edges))
    return pl.Series(texts.name, strings(kept, piece_bounds[by_text])).str.strip_chars_end(" ")
