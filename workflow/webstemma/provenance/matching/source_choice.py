"""Of sources that match about equally, choose the one that the others credit or descend from.

That one is called the senior, and a source that defers to it is a junior.
"""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from webstemma.core.arrays.buffers import Integers
from webstemma.core.arrays.factorize import Keys, Numbers, pair_keys
from webstemma.core.arrays.kernels import kernel
from webstemma.meaning.dates import DATED_BY_TABLE
from webstemma.provenance.aligner.boxes import Boxes
from webstemma.provenance.categories.citations import DEEP_LINK, Credits, first_verdict, toward

ABOUT_EQUAL = 0.85
"""The senior wins only if it has this share of the junior's merit on the same words."""

_MOST_RIVALS = 8
"""At most this many of a child's sources are compared: those with the widest windows."""


def _contenders(windows: pl.DataFrame, groups: Keys | Numbers) -> pl.DataFrame:
    """List the `child`, `parent` and its `group`, for the children with sources in several
    groups."""
    width = (pl.col("child_end") - pl.col("child_start")).sum()
    return (
        windows.lazy()
        .group_by("child", "parent")
        .agg(width=width)
        .with_columns(group=pl.lit(pl.Series(groups)).gather("parent"))
        .filter(pl.col("group").n_unique().over("child") > 1)
        .sort("child", -pl.col("width"), "parent")
        .filter(pl.int_range(pl.len()).over("child") < _MOST_RIVALS)
        .collect()
    )


def contested(windows: pl.DataFrame, sites: Numbers) -> Integers:
    """Return the pages whose citations may decide between the sources of some child."""
    contenders = _contenders(windows, sites)
    return pl.concat([contenders["child"], contenders["parent"]]).unique().to_numpy()


class Rivals:
    """Decides which of a child's competing sources defers to which."""

    def __init__(self, pages: pl.DataFrame, credits: Credits, borrowed: pl.DataFrame) -> None:
        self._pages, self._borrowed = (
            pages.select("id", "snapshot", "url", "site", "page", dated=DATED_BY_TABLE),
            borrowed,
        )
        self._crawls = pair_keys(pages["snapshot"].hash(), pages["site"].hash())
        self._credits = credits

    def deferrals(self, windows: pl.DataFrame) -> list[Integers]:
        """Return rounds of rows of a junior and a senior `pair` of one child. Later rounds prevail.

        First a site's older captures defer to its latest, which is what a copier could see. Then
        sites defer to each other by the evidence, and finally all defer to the child's own site.
        """
        own = _contenders(windows, self._crawls)
        own = own.join(windows["child", "parent", "pair"].unique(), on=["child", "parent"])
        rows = own.join(own, on="child").filter(pl.col("group") != pl.col("group_right"))
        child, one, other = (
            self._pages[rows[role]] for role in ("child", "parent", "parent_right")
        )
        is_foreign, are_apart = one["site"] != child["site"], one["site"] != other["site"]
        is_superseded = ~are_apart & (one["id"] > other["id"]) & (one["page"] != child["page"])
        linked = [self._credits.strength(child, source) // DEEP_LINK for source in (one, other)]
        # Within the child's snapshot, the order of precedence already reflects which site credits
        # which.
        precedes = (one["snapshot"] == child["snapshot"]) & (one["id"] < other["id"])
        # Documents that a table dates are numbered in the order of their dates.
        are_dated, is_later = one["dated"] & other["dated"], one["id"] > other["id"]
        verdict = first_verdict(
            self._credits.by_page(one, other),
            linked[1] - linked[0],
            np.where(are_dated, np.where(is_later, 1, -1), 0),
            toward(self._borrowed, one, other) - toward(self._borrowed, other, one),
            np.where(precedes, 0, self._credits.by_site(one, other)),
        )
        rounds = (
            is_superseded,
            is_foreign & pl.Series(verdict > 0),
            are_apart & (other["site"] == child["site"]),
        )
        are_peers = (one["snapshot"] == child["snapshot"]) == (
            other["snapshot"] == child["snapshot"]
        )
        pairs = rows["pair", "pair_right"].cast(pl.Int64)
        return [
            pairs.filter(holds & (are_peers | are_dated)).to_numpy(order="c") for holds in rounds
        ]


def promoted(
    found: Boxes, worth: NDArray[np.float64], deferrals: list[Integers]
) -> NDArray[np.float64]:
    """Return each passage's worth, raised above that of any passage which defers to it."""
    order = np.argsort(found["pair"], kind="stable")
    found, worth = found[order], worth[order]
    raised = worth.copy()
    for pairs in deferrals:
        spans = [np.searchsorted(found["pair"], pairs, side) for side in ("left", "right")]
        raised = _promoted(found, worth, raised, np.stack(spans, -1))
    return raised[np.argsort(order)]


@kernel
def _promoted(
    found: Boxes, worth: NDArray[np.float64], standing: NDArray[np.float64], spans: Integers
) -> NDArray[np.float64]:
    """Raise the seniors of one round.

    A row of `spans` has the range of a junior pair's passages in `found`, and that of its senior's.
    """
    raised = standing.copy()
    for row in range(len(spans)):
        for junior in range(spans[row, 0, 0], spans[row, 0, 1]):
            first, last = found[junior]["child_start"], found[junior]["child_end"]
            best, least = np.zeros(last - first), ABOUT_EQUAL * worth[junior]
            for _ in range(2):  # the first pass weighs the senior, and the second raises it
                holds = best.sum() >= least
                for senior in range(spans[row, 1, 0], spans[row, 1, 1]):
                    start, end = found[senior]["child_start"], found[senior]["child_end"]
                    density = worth[senior] / (end - start)
                    for word in range(max(start, first), min(end, last)):
                        best[word - first] = max(best[word - first], density)
                    if holds and start < last and first < end and density * len(best) >= least:
                        raised[senior] = max(
                            raised[senior], standing[junior] + 1e-6 * worth[senior]
                        )
    return raised
