"""Lay a translated passage out for reading, sentence beside sentence. This needs no model."""

import itertools
import math

from webstemma.provenance.translations.sentences import sentence_spans

_SHAPES = {
    (1, 1): 0.0,
    (1, 2): 3.0,
    (2, 1): 3.0,
    (1, 3): 5.0,
    (3, 1): 5.0,
    (1, 0): 7.0,
    (0, 1): 7.0,
}
"""The sentences that a row may have on each side, and what that costs."""
_LENGTH_VARIANCE, _PARAGRAPH_COST, _BAND = 6.8, 3.0, 20


def side_by_side(parent: str, child: str) -> list[tuple[str, str]]:
    """Cut both texts into rows by the lengths of their sentences, as Gale and Church (1993) do.

    The rows of each side add up to its text.
    """
    if not parent.strip() or not child.strip():
        return [(parent, child)]
    spans = [list(sentence_spans(text)) for text in (parent, child)]
    ours, theirs = (
        [0, *(start for start, _, _ in own[1:]), len(text)]
        for own, text in zip(spans, (parent, child), strict=True)
    )
    opens = [[*(opens for _, _, opens in own), True] for own in spans]
    rows, columns, scale = len(ours) - 1, len(theirs) - 1, math.sqrt(len(child) / len(parent))
    best, band = {(0, 0): (0.0, (0, 0))}, _BAND + columns // rows
    for i in range(rows + 1):
        middle = i * columns // rows
        for j in range(max(middle - band, 0), min(middle + band, columns) + 1):
            ways = []
            for (a, b), cost in _SHAPES.items():
                if (before := (i - a, j - b)) in best:
                    one, other = (
                        (ours[i] - ours[i - a]) * scale,
                        (theirs[j] - theirs[j - b]) / scale,
                    )
                    cost += (one - other) ** 2 / (one + other) / _LENGTH_VARIANCE
                    cost += _PARAGRAPH_COST * (opens[0][i] != opens[1][j])
                    ways.append((best[before][0] + cost, before))
            if ways:
                best[i, j] = min(ways)
    path = [(rows, columns)]
    while path[-1] != (0, 0):
        path.append(best[path[-1]][1])
    return [
        (parent[ours[i] : ours[k]], child[theirs[j] : theirs[m]])
        for (i, j), (k, m) in itertools.pairwise(reversed(path))
    ]
