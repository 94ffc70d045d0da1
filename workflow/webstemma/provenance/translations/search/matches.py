"""The job that finds a source in another language for a snapshot's unclaimed text."""

from collections.abc import Sequence

import polars as pl

from webstemma.core.jobs.steps import uncut, with_steps
from webstemma.core.storage.store import Study
from webstemma.provenance.schemas import LINK, MATCHES, TRANSLATED_PAIRS, WORDING_MATCHES
from webstemma.provenance.settings import PassageSettings
from webstemma.provenance.translations.page_languages import wording_matches
from webstemma.provenance.translations.search.aligning import Translations, align_sentences
from webstemma.provenance.translations.search.hits import (
    find_neighbours,
    index_windows,
    train_cells,
)
from webstemma.provenance.translations.search.pages import number_pages
from webstemma.provenance.translations.search.precedence import (
    order_pages,
    orient_hits,
    read_credits,
)

_LIBRARY_BYTES = 400 * 10**6


def _not_superseded(matches: pl.LazyFrame, translations: pl.LazyFrame) -> pl.LazyFrame:
    """Drop the loose matches whose child overlaps either side of a translation.

    A translation's parent then has no source of that kind, so no chain of sources is a cycle.
    """
    sides = pl.concat(
        translations.select(
            new=snapshot, child_url=f"{side}_url", start=f"{side}_start", end=f"{side}_end"
        )
        for side, snapshot in (("parent", "old"), ("child", "new"))
    )
    overlapping = (
        matches.filter("is_loose")
        .join(sides, on=["new", "child_url"])
        .filter(pl.col("start") < pl.col("child_end"), pl.col("end") > pl.col("child_start"))
    )
    return matches.join(overlapping, on=["child_url", "child_start"], how="anti")


@with_steps(
    uncut(number_pages),
    uncut(train_cells),
    index_windows,
    find_neighbours,
    read_credits,
    uncut(order_pages),
    orient_hits,
    align_sentences,
    reserve=_LIBRARY_BYTES,
)
def write_translations(
    study: Study,
    snapshot: str,
    earlier: list[str],
    model: str,
    settings: PassageSettings,
    references: Sequence[str] = (),
    later: Sequence[str] = (),
    *,
    aligned: Translations,
) -> None:
    """Write the snapshot's matches: those of wording, and the translations.

    The sources are those of `write_matches`, and `model` is the folder of a prepared model.
    """
    matches = study.scan(WORDING_MATCHES, snapshot)
    pairs = TRANSLATED_PAIRS.empty().lazy()
    if (found := aligned.passages.all()).rows:
        matches = wording_matches(study, snapshot, [*references, *earlier, *later])
        both = [_not_superseded(matches, found.scan()), found.scan()]
        matches = pl.concat(both, how="diagonal_relaxed")
        shares = pl.col("^.*_share$").sort_by("child_start").sum().clip(0, 1)
        pairs = found.scan().group_by(LINK).agg(shares).sort(LINK)
    study.write(TRANSLATED_PAIRS, snapshot, pairs)
    study.write(MATCHES, snapshot, matches.sort("child_url", "child_start"))
