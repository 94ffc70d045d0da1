"""Tell a site's template text from content that merely exists in many versions.

Counting pages cannot: a footer is on thirty pages, and so is a paragraph of a manual with thirty
versions. So the versions of a page count once, as a version group, and a template is text that
many groups share.
"""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
import polars as pl
from numpy.typing import NDArray

from webstemma.core.arrays.factorize import Factorization, Keys, pair_keys
from webstemma.core.hashing import stable_hash
from webstemma.core.jobs.shards import Round, Scatter, Shard
from webstemma.core.storage.partitions import partition_count, partitions
from webstemma.core.storage.store import Study
from webstemma.corpus.settings import TemplateRule
from webstemma.corpus.templates.version_groups import version_groups

BARE_SHARE = 0.02
"""A lone page with less text of its own is no sign of a template: the others may have copied it."""


class Templates:
    """The templates of a snapshot's sites. Shingles come as rows of `number` and `shingle`."""

    def __init__(self, pages: pl.DataFrame) -> None:
        """Row i is page i. Only those that are `counted` show the templates."""
        self._pages = pages
        self._sites = pages.select(stable_hash(pl.col("site"))).to_series().to_numpy()
        self.know([])
        self.counts = np.zeros((2, len(pages)), np.int64)
        """Each page's shingles that no other page of its site has, and all of them."""

    def holds(self, shingles: pl.DataFrame) -> NDArray[np.bool_]:
        return self._known.find(self._in_site(shingles)) >= 0

    def know(self, settled: Iterable[pl.DataFrame]) -> None:
        """Of the templates that `scatter_templates` has found."""
        self._known = Factorization(
            np.concatenate([np.empty(0, np.uint64), *(own["in_site"] for own in settled)])
        )

    def repeated(
        self, study: Study, shingles: Iterable[pl.DataFrame], rows: int, rule: TemplateRule
    ) -> Iterator[pl.DataFrame]:
        """Of shingles that are distinct in each page, those on enough pages. Adds to `counts`."""
        least = min(rule.small_site_pages, rule.template_pages)
        for partition in partitions(study, shingles, "shingle", partition_count(study, rows)):
            numbers, in_site = partition["number"].to_numpy(), self._in_site(partition)
            distinct = Factorization(in_site)
            page_frequency = distinct.counts.take(distinct.numbers)
            np.add.at(self.counts[0], numbers, (page_frequency == 1).astype(np.int64))
            np.add.at(self.counts[1], numbers, 1)
            enough = np.flatnonzero(page_frequency >= least)
            yield pl.DataFrame({"number": numbers[enough], "in_site": in_site[enough]})

    def groups(self, rule: TemplateRule) -> pl.DataFrame:
        """Each page's `version_group`, whether it `is_evidence`, and its site's groups that are."""
        own, total = self.counts
        own_share = np.where(total, own / total.clip(1), 1)
        pages = self._pages.with_columns(own_share=own_share).filter("counted")
        group = pl.col("version_group")
        is_evidence = (pl.col("own_share") >= BARE_SHARE) | group.is_duplicated()
        found = pages.with_columns(version_groups(pages, rule)).select(
            group,
            is_evidence=is_evidence,
            site_groups=group.filter(is_evidence).n_unique().over("site"),
        )
        return found[self._pages["counted"].cum_sum().clip(1) - 1] if len(found) else found

    def _in_site(self, shingles: pl.DataFrame) -> Keys:
        sites = self._sites.take(shingles["number"].to_numpy())
        keys: Keys = shingles["shingle"].to_numpy() ^ sites
        return keys


def scatter_templates(
    scatter: Scatter, found: Round, rule: TemplateRule
) -> Callable[[Shard], Iterator[pl.DataFrame]]:
    """Two rounds, after which each shard can list the templates among its own shingles.

    In `found`, the shards have kept the "pages" in order, and sent the "shingles" by their hash.
    """

    def count(shard: Shard) -> None:
        own, shingles = (
            Templates(found.everything("pages").scan().collect()),
            found.received("shingles", shard),
        )
        for repeated in own.repeated(shard.study, shingles, shingles.rows, rule):
            shard.keep("repeated", repeated)
        shard.keep("counts", pl.DataFrame(own.counts, orient="col"))

    def group(shard: Shard) -> None:
        pages = found.everything("pages").scan().with_row_index("row")
        pages_here = pages.filter(shard.owns("site")).collect()
        own, rows = Templates(pages_here), pages_here["row"]
        for counts in counted.everything("counts"):
            own.counts += counts[rows].to_numpy().T.reshape(own.counts.shape)  # also with no rows
        shard.keep("groups", own.groups(rule).with_columns(rows))

    def settled(shard: Shard) -> Iterator[pl.DataFrame]:
        groups = grouped.everything("groups").scan().sort("row").drop("row").collect()
        for partition in counted.received("repeated", shard):
            yield pl.DataFrame({"in_site": _on_many_groups(partition, groups, rule)})

    counted = scatter(count)
    grouped = scatter(group)
    return settled


def _on_many_groups(rows: pl.DataFrame, pages: pl.DataFrame, rule: TemplateRule) -> Keys:
    numbers, in_site = rows["number"].to_numpy(), rows["in_site"].to_numpy()
    group, is_evidence, site_groups = (column.to_numpy() for column in pages)
    one_a_group = Factorization(pair_keys(group.take(numbers), in_site)).firsts
    numbers, in_site = numbers[one_a_group], in_site[one_a_group]
    distinct = Factorization(in_site)
    needed = (site_groups[numbers[distinct.firsts]] * rule.small_site_share).clip(
        rule.small_site_pages
    )
    many = (distinct.counts >= rule.template_pages) | (
        distinct.sums(is_evidence[numbers]) >= needed
    )
    return np.asarray(in_site[distinct.firsts[many]])
