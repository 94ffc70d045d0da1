"""The largest copies between owners, in any category. The flows count only reuse."""

import polars as pl

from webstemma.core.output.findings import Contributions, Finding, Results
from webstemma.core.output.wording import count
from webstemma.provenance.schemas import DIRECTED

MOST_COPIES = 100

_KINDS = {
    "reuse": "reuse",
    "site_copy": "a site or folder that was published again",
    "moved": "pages that moved",
    "version": "other versions of the same pages",
    "listing": "index pages",
    "unclear": "shared text that we cannot class",
}


def largest_copies(passages: pl.LazyFrame) -> pl.LazyFrame:
    """Sum the words by pair of owners and category. Without a direction, a pair is in a-z order."""
    words, owners = pl.col("counted_words").cast(pl.Int64), ("parent_owner", "child_owner")
    keys = ("from_owner", "to_owner", "category", "direction_known")
    return (
        passages.filter(~pl.col("same_owner"), ~pl.col("repeat"))
        .filter(pl.col("category") != "boilerplate")
        .with_columns(
            from_owner=pl.when(DIRECTED).then(owners[0]).otherwise(pl.min_horizontal(owners)),
            to_owner=pl.when(DIRECTED).then(owners[1]).otherwise(pl.max_horizontal(owners)),
            direction_known=DIRECTED,
        )
        .group_by(keys)
        .agg(
            words=words.sum(),
            pages=pl.n_unique("child_url"),
            example=pl.col("child_url").sort_by(-words, "child_url").first(),
        )
        .sort(-pl.col("words"), *keys)
        .head(MOST_COPIES)
    )


def largest_copy(results: Results) -> Contributions:
    copies = results.scan("largest_copies")
    for top in copies.head(1).collect().to_dicts():
        ends = "from {} to {}" if top["direction_known"] else "between {} and {}"
        sentence = (
            f"The largest copy is {count(top['words'], 'word')} on {count(top['pages'], 'page')}, "
            f"{ends.format(top['from_owner'], top['to_owner'])}. It is {_KINDS[top['category']]}, "
            f"as at {top['example']}."
        )
        caveat = "The two owners may be one publisher, or both have the text from a third."
        if top["category"] != "reuse":
            caveat = "It is not reuse, and so is no part of what owners took from each other."
        elif not top["direction_known"]:
            caveat = "Nothing shows that one took it from the other, so it does not count as taken."
        yield Finding(
            *(23, "What is the largest copy between owners?", sentence, caveat),
            *("largest_copies", copies, count(top["words"], "word")),
            filters={"category": top["category"], "between": "owners"},
            covers="all snapshots; all categories but boilerplate",
        )
