"""A site's commonest stems, those that set it apart, and those that rose and fell."""

import itertools
from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl

from webstemma.core.arrays.buffers import Integers
from webstemma.core.arrays.factorize import Factorization, factorize_strings, pair_keys
from webstemma.core.jobs.outputs import Outputs, Rows
from webstemma.core.jobs.shards import Shard
from webstemma.core.storage.store import Spill, Study, gathered
from webstemma.survey.comparing.history import History, Samples, Timeline
from webstemma.survey.measuring.formulas import keyness, may_be_key
from webstemma.survey.regrouping import Best, Sums, regrouped
from webstemma.survey.schemas import TOPICS, TRENDS
from webstemma.survey.settings import Topics

_FRAME_ROWS = 100_000
_DISTINCTION_COUNTS = tuple(map(pl.col, ("count", "total", "other_count", "other_total")))
_DISTINCTION = keyness(*_DISTINCTION_COUNTS)


def site_terms(study: Study, terms: pl.LazyFrame, timeline: Timeline) -> pl.LazyFrame:
    """Return the terms with a single stem for each of a site's words.

    A name that a site uses in several languages has a stem in each. The commonest wins.
    """
    stem, word = pl.col("stem"), ["site", "form"]
    in_all_snapshots = pl.col("count") * pl.lit(pl.Series(timeline.spans)).gather(timeline.time)

    def commonest(rows: pl.DataFrame) -> pl.DataFrame:
        words = Factorization(pair_keys(rows["site"].hash(), rows["form"].hash()))
        stems, is_disputed = rows["stem"].hash().to_numpy(), np.zeros(len(words), np.bool_)
        is_disputed[words.numbers[stems != stems[words.firsts][words.numbers]]] = True
        return (
            rows.filter(is_disputed[words.numbers])
            .with_columns(in_all_snapshots)
            .group_by(*word, "stem")
            .agg(pl.sum("count"))
            .sort(-pl.col("count"), stem)
            .group_by(word)
            .agg(chosen=stem.first())
        )

    chosen = pl.concat(map(commonest, regrouped(study, terms, "form")))
    joined = terms.join(chosen.lazy(), on=word, how="left")
    return joined.with_columns(stem=pl.coalesce("chosen", stem)).drop("chosen")


class SiteTerms(Outputs):
    samples = Rows()
    """A frame for each batch of whole sites, with each `site` and `snapshot`."""
    terms = Rows()
    """The `terms_of` the shard's sites, in pieces. A batch is one or more pieces."""
    batches = Rows()
    """For each of those pieces, the `number` of its batch."""
    stems = Rows()
    """The sum of those rows for each `time` and each hash of a `stem`."""


class SiteTopics(Outputs):
    tables = (TOPICS, TRENDS)


def keep_terms(
    kept: SiteTerms, batches: Iterable[tuple[pl.DataFrame, pl.LazyFrame]], timeline: Timeline
) -> None:
    """Keep the samples and the terms of each batch of sites, and their sums, for `find_topics`."""
    stems = Sums(["time", "stem"])
    for number, (survey, terms) in enumerate(batches):
        kept.samples.keep(survey["site", "snapshot"])
        for rows in terms.collect_batches():
            kept.terms.keep(rows)
            kept.batches.keep(pl.DataFrame({"number": [number]}))
            stems.add(rows.select(timeline.time, pl.col("stem").hash(), "count"))
    if stems:
        kept.stems.keep(stems.total())


class _AllSites:
    """How often the sites of all shards use the stems that one shard's sites have."""

    def __init__(self, shard: Shard, stems: Rows, timeline: Timeline) -> None:
        known, sums = Factorization(stems.of(shard).collect()["stem"]), Sums(["time", "stem"])
        totals = Sums(["time"])
        for rows in stems.all():
            sums.add(rows.filter(known.find(rows["stem"]) >= 0))
            totals.add(rows["time", "count"])
        self._timeline, self._rows = timeline, sums.total().sort("stem")
        overall = timeline.replay(totals.total(), np.zeros(len(timeline.snapshots), np.int32), 1)
        self.totals = np.array([total[0] for total in overall])
        """The count of all stems at each time."""

    def replay(self, stems: pl.Series) -> Iterator[Integers]:
        """Yield the counts of these stems at each time."""
        distinct, hashes = factorize_strings(stems), self._rows["stem"].to_numpy()
        wanted = np.sort(stems.gather(distinct.firsts).hash().to_numpy())
        starts, ends = np.searchsorted(hashes, wanted), np.searchsorted(hashes, wanted, "right")
        lengths = ends - starts
        rows = self._rows[np.arange(lengths.sum()) + (ends - lengths.cumsum()).repeat(lengths)]
        numbers = distinct.numbers.astype(np.intp)
        for counts in self._timeline.replay(rows, distinct.find(rows["stem"]), len(distinct)):
            yield counts[numbers]


def find_topics(
    shard: Shard, compared: SiteTerms, snapshots: list[str], topics: Topics
) -> SiteTopics:
    """Rank each site's stems. Those that are distinctive depend on the counts of all shards."""
    study, found = shard.study, SiteTopics(shard)
    if not (batches := compared.batches.of(shard)).rows:
        return found
    timeline = Timeline.read(study, snapshots)
    all_sites, surveys = _AllSites(shard, compared.stems, timeline), compared.samples.of(shard)
    pieces = zip(batches.collect()["number"], compared.terms.of(shard).files, strict=True)
    for number, batch in itertools.groupby(pieces, lambda piece: piece[0]):
        terms = Spill(shard.folder, [file for _, file in batch]).scan()
        samples = Samples(Spill(shard.folder, [surveys.files[number]]).collect(), timeline)
        totals = samples.totals(terms)
        frequent, distinctive, trends = (
            Best(by, "stem", within, topics.topics)
            for by, within in (
                ("count", ["sample"]),
                ("keyness", ["sample"]),
                ("keyness", ["sample", "rose"]),
            )
        )
        for partition in regrouped(study, terms.drop("form"), "stem"):
            history = History(partition, "stem", samples)
            for stems in _against_others(history, totals, all_sites):
                frequent.add(_leading(stems, history, frequent).with_columns(keyness=_DISTINCTION))
                stems = stems.filter(may_be_key(_DISTINCTION_COUNTS, topics.min_keyness))
                stems = stems.with_columns(keyness=_DISTINCTION)
                stems = stems.filter(pl.col("keyness") >= topics.min_keyness)
                distinctive.add(_leading(stems, history, distinctive))
            for stems in _trends(history, samples, totals, topics.min_keyness):
                trends.add(_leading(stems, history, trends))
        ranked = pl.concat(
            best.ranked().with_columns(kind=pl.lit(kind))
            for kind, best in (("frequent", frequent), ("distinctive", distinctive))
        )
        ranked = _with_forms(ranked, terms, samples, pl.col("sample"))
        found.writer(TOPICS).gather(ranked.sort("site", "snapshot", "kind", "rank"))
        found.writer(TRENDS).gather(_named_trends(trends.ranked(), terms, samples))
    return found


def _against_others(
    history: History, totals: Integers, all_sites: _AllSites
) -> Iterator[pl.DataFrame]:
    """Yield the stems of each sample, with their counts there and on the other sites."""

    def frames() -> Iterator[pl.DataFrame]:
        everywhere = all_sites.replay(history.items["stem"])
        for own, counts, total in zip(history.counts(), everywhere, all_sites.totals, strict=True):
            item, sample, count = (own[name].to_numpy() for name in ("item", "sample", "count"))
            others = {"other_count": counts[item] - count, "other_total": total - totals[sample]}
            yield own.hstack(pl.DataFrame({"total": totals[sample], **others}))

    return gathered(frames(), _FRAME_ROWS)


def _trends(
    history: History, samples: Samples, totals: Integers, least: float
) -> Iterator[pl.DataFrame]:
    """Yield the stems whose share of a site's text rose or fell with a keyness of `least`."""
    counts = tuple(map(pl.col, ("new_count", "new_total", "old_count", "old_total")))
    signed, old_totals = pl.col("keyness"), totals[samples.before]
    for stems in gathered(history.steps(), _FRAME_ROWS):
        sample = stems["sample"].to_numpy()
        yield (
            stems.with_columns(new_total=totals[sample], old_total=old_totals[sample])
            .filter(may_be_key(counts, least))
            .with_columns(keyness=keyness(*counts))
            .filter(signed.abs() >= least)
            .with_columns(signed.abs(), rose=signed > 0)
        )


def _leading(stems: pl.DataFrame, history: History, best: Best) -> pl.DataFrame:
    """Keep the rows that may be among the best, and only then look up their `stem`."""
    stems = best.contenders(stems)
    return history.items[stems["item"]].hstack(stems)


def _named_trends(trends: pl.DataFrame, terms: pl.LazyFrame, samples: Samples) -> pl.DataFrame:
    rose = pl.when("rose")
    trends = trends.join(
        samples.steps.drop("site").cast({"step": pl.Int64}), left_on="sample", right_on="step"
    )
    # A stem's word forms are taken from the snapshot in which it is more common.
    return (
        _with_forms(trends, terms, samples, rose.then("sample").otherwise("old_sample"))
        .with_columns(kind=rose.then(pl.lit("rose")).otherwise(pl.lit("fell")))
        .sort("site", pl.col("new").cast(pl.Enum(samples.timeline.snapshots)), "kind", "rank")
    )


def _with_forms(
    chosen: pl.DataFrame, terms: pl.LazyFrame, samples: Samples, sample: pl.Expr
) -> pl.DataFrame:
    """Add the `forms` that each chosen stem has in a sample, and the commonest as the `topic`."""
    chosen = chosen.hstack(samples.names[chosen.select(sample).to_series()].drop("sample"))
    on, time = ["site", "stem", "time"], pl.col("time").cast(pl.Int64)
    chosen, timeline = chosen.with_columns(time), samples.timeline
    end = time + pl.lit(pl.Series(timeline.spans)).gather(time)
    rows = terms.filter(pl.col("stem").is_in(chosen["stem"].unique().implode()))
    forms = (
        rows.join(chosen.lazy(), on=["site", "stem"], how="semi")
        .with_columns(timeline.time)
        .collect()
        .with_columns(time=pl.int_ranges(time, end))
        .explode("time", empty_as_null=False)
        .join(chosen, on=on, how="semi")
        .group_by(*on, "form")
        .agg(pl.sum("count"))
        .filter(pl.col("count") > 0)
        .sort(-pl.col("count"), "form")
        .group_by(on, maintain_order=True)
        .agg(forms="form", topic=pl.first("form"))
    )
    return chosen.join(forms, on=on)
