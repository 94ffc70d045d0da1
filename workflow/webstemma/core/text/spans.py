"""Texts without some of their stretches, such as a page's navigation."""

import numpy as np
import polars as pl

from webstemma.core.arrays.buffers import Integers, bounds_of, stretches, strings, utf8


def on_one_line(text: pl.Expr) -> pl.Expr:
    """A page's line breaks are only for display, so hashes and phrases take them for spaces."""
    return text.str.replace_all("\n", " ", literal=True)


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
    return pl.Series(texts.name, strings(kept, piece_bounds[by_text])).str.strip_chars_end(" \n")
