"""A site's commonest stems, those that set it apart, and those that rose and fell."""

import itertools
from collections.abc import Callable, Iterable, Sequence

import numpy as np
import polars as pl

from webstemma.core.arrays.factorize import Factorization, factorize_strings, pair_keys, sum_by
from webstemma.core.jobs.outputs import Outputs, Rows
from webstemma.core.jobs.shards import Shard
from webstemma.core.storage.store import Spill, Study
from webstemma.survey.measuring.formulas import keyness
from webstemma.survey.regrouping import Best, Sums, regrouped
from webstemma.survey.schemas import TOPICS
from webstemma.survey.settings import Topics


def with_forms(chosen: pl.DataFrame, terms: pl.LazyFrame, on: Sequence[str]) -> pl.DataFrame:
    """Add the `forms` of each chosen stem, and the commonest of them as the `topic`."""
    forms = (
        terms.join(chosen.lazy().select(on), on=on, how="semi")
        .group_by(*on, "form")
        .agg(pl.sum("count"))
        .sort(-pl.col("count"), "form")
        .group_by(on, maintain_order=True)
        .agg(forms="form", topic=pl.first("form"))
    )
    return chosen.join(forms.collect(), on=on)


def site_terms(study: Study, terms: pl.LazyFrame) -> pl.LazyFrame:
    """Return the terms with a single stem for each of a site's words.

    A name that a site uses in several languages has a stem in each. The commonest wins.
    """
    stem, word = pl.col("stem"), ["site", "form"]

    def commonest(rows: pl.DataFrame) -> pl.DataFrame:
        forms = factorize_strings(rows["form"])
        others = rows.filter(rows["stem"] != rows["stem"][forms.firsts][forms.numbers])
        return (
            rows.join(others, on="form", how="semi")
            .group_by(*word, "stem")
            .agg(pl.sum("count"))
            .filter(pl.len().over(word) > 1)
            .sort(-pl.col("count"), stem)
            .group_by(word)
            .agg(chosen=stem.first())
        )

    chosen = pl.concat(map(commonest, regrouped(study, terms.drop("snapshot"), "form")))
    joined = terms.join(chosen.lazy(), on=word, how="left")
    return joined.with_columns(stem=pl.coalesce("chosen", stem)).drop("chosen")


def _stem_key(terms: pl.DataFrame) -> pl.Series:
    return pl.Series("key", pair_keys(terms["snapshot"].hash(), terms["stem"].hash()))


class SiteTerms(Outputs):
    terms = Rows()
    """The terms of the shard's sites, in pieces. A batch of whole sites is one or more pieces."""
    batches = Rows()
    """For each of those pieces, the `number` of its batch."""
    totals = Rows()
    """The `count` of all terms in each snapshot."""
    stems = Rows()
    """The `count` of each stem in each snapshot, under a `key` made from both."""


class SiteTopics(Outputs):
    tables = (TOPICS,)


def keep_terms(kept: SiteTerms, batches: Iterable[pl.LazyFrame]) -> None:
    """Keep the terms of the shard's sites, and their sums, for `find_topics`."""
    stems = Sums(["key"])
    pieces = ((n, rows) for n, terms in enumerate(batches) for rows in terms.collect_batches())
    for number, rows in pieces:
        kept.terms.keep(rows)
        kept.batches.keep(pl.DataFrame({"number": [number]}))
        kept.totals.keep(sum_by(rows["snapshot", "count"], ["snapshot"], ["count"]))
        stems.add(rows.select(_stem_key(rows), "count"))
    if stems:
        kept.stems.keep(stems.total())


def find_topics(shard: Shard, compared: SiteTerms, topics: Topics) -> SiteTopics:
    """Find each site's frequent and distinctive stems. The latter need the counts of all shards."""
    found = SiteTopics(shard)
    if not (batches := compared.batches.of(shard)).rows:
        return found
    known = Factorization(compared.stems.of(shard).collect()["key"])
    everywhere = np.zeros(len(known) + 1, np.int64)  # the last element collects other shards' stems
    for stems in compared.stems.all():
        np.add.at(everywhere, known.find(stems["key"]), stems["count"].to_numpy())
    totals = compared.totals.all().scan().group_by("snapshot").sum().collect()

    def on_all_sites(rows: pl.DataFrame) -> pl.DataFrame:
        total = pl.col("snapshot").replace_strict(totals["snapshot"], totals["count"])
        return rows.with_columns(all_count=everywhere[known.find(_stem_key(rows))], all_total=total)

    pieces = zip(batches.collect()["number"], compared.terms.of(shard).files, strict=True)
    for _, batch in itertools.groupby(pieces, lambda piece: piece[0]):
        terms = Spill(shard.folder, [file for _, file in batch]).scan()
        found.writer(TOPICS).gather(_topics_of(shard.study, terms, on_all_sites, topics))
    return found


def _topics_of(
    study: Study,
    terms: pl.LazyFrame,
    on_all_sites: Callable[[pl.DataFrame], pl.DataFrame],
    settings: Topics,
) -> pl.DataFrame:
    """Rank the topics of some sites.

    `on_all_sites` adds a stem's `all_count` in its snapshot, and the count of all stems as
    `all_total`.
    """
    sample = ["site", "snapshot"]
    totals = terms.group_by(sample).agg(total=pl.sum("count")).collect()
    ours, total = pl.col("count"), pl.col("total")
    against_others = keyness(ours, total, pl.col("all_count") - ours, pl.col("all_total") - total)
    frequent, distinctive = (
        Best(by, "stem", sample, settings.topics) for by in ("count", "keyness")
    )
    for partition in regrouped(study, terms.drop("form"), "stem"):
        stems = sum_by(partition, [*sample, "stem"], ["count"]).join(totals, on=sample)
        stems = on_all_sites(stems).with_columns(keyness=against_others)
        frequent.add(stems)
        distinctive.add(stems.filter(pl.col("keyness") >= settings.min_keyness))
    found = pl.concat(
        best.ranked().with_columns(kind=pl.lit(kind))
        for kind, best in (("frequent", frequent), ("distinctive", distinctive))
    )
    return with_forms(found, terms, [*sample, "stem"]).sort(*sample, "kind", "rank")
