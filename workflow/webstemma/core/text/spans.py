"""Cut the navigation out of texts."""

import numpy as np
import polars as pl

from webstemma.core.arrays.buffers import Integers, bounds_of, stretches, strings, utf8


def on_one_line(text: pl.Expr) -> pl.Expr:
    """A page's line breaks are only for display, so hashes and phrases take them for spaces."""
    return text.str.replace_all("\n", " ", literal=True)


def menu_edges(bounds: Integers, navigation: pl.Series) -> tuple[Integers, Integers]:
    """Return the menus' offsets (start, end, ...) in the joined texts, and the text of each
    offset."""
    text = np.repeat(np.arange(len(navigation)), navigation.list.len().to_numpy())
    return navigation.explode(empty_as_null=False).to_numpy() + bounds[text], text


def content_edges(bounds: Integers, navigation: pl.Series) -> tuple[Integers, Integers]:
    """Return the offsets (start, end, ...) of the stretches between menus in the joined texts.

    The second array has the bounds of each text's stretches among those.
    """
    cuts, text = menu_edges(bounds, navigation)
    # The space after a menu is cut out with it.
    cuts[1::2] = np.minimum(cuts[1::2] + 1, bounds[text[1::2] + 1])
    edges = np.sort(np.concatenate((bounds[:-1], cuts, bounds[1:])))
    return edges, bounds_of(np.bincount(text[::2], minlength=len(navigation)) + 1)


def content(texts: pl.Series, navigation: pl.Series) -> pl.Series:
    """Return the texts without their navigation, which is given as byte offsets: start, end, ..."""
    data, bounds = utf8(texts)
    edges, by_text = content_edges(bounds, navigation)
    kept, piece_bounds = utf8(stretches(data, edges))
    return pl.Series(texts.name, strings(kept, piece_bounds[by_text])).str.strip_chars_end(" \n")
