"""Tell a site's template text from content that merely exists in many versions.

Counting pages cannot: a footer is on thirty pages, and so is a paragraph of a manual with thirty
versions. So the versions of a page count once, as a version group, and a template is text that
many groups share.
"""

from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl
from numpy.typing import NDArray

from webstemma.core.arrays.factorize import Factorization, Keys, pair_keys
from webstemma.core.hashing import stable_hash
from webstemma.core.jobs.outputs import Outputs, Rows
from webstemma.core.jobs.shards import Shard
from webstemma.core.storage.partitions import partition_count, partitions
from webstemma.core.storage.store import Study
from webstemma.corpus.settings import TemplateRule
from webstemma.corpus.templates.version_groups import version_groups

BARE_SHARE = 0.02
"""A page without versions that has less of its own text than this is no evidence of a template,
since the others may have copied it."""


class Templates:
    """The templates of a snapshot's sites. Shingles come as rows of `number` and `shingle`."""

    def __init__(self, pages: pl.DataFrame) -> None:
        """Row i of `pages` is page number i. Only `counted` pages are evidence of templates."""
        self._pages = pages
        self._sites = pages.select(stable_hash(pl.col("site"))).to_series().to_numpy()
        self.know([])
        self.counts = np.zeros((2, len(pages)), np.int64)
        """Two counts for each page: its shingles that no other page of its site has, and all of
        them."""

    def holds(self, shingles: pl.DataFrame) -> NDArray[np.bool_]:
        return self._known.find(self._in_site(shingles)) >= 0

    def know(self, settled: Iterable[pl.DataFrame]) -> None:
        """Remember the templates that `site_templates` has found, so that `holds` can test them."""
        self._known = Factorization(
            np.concatenate([np.empty(0, np.uint64), *(own["in_site"] for own in settled)])
        )

    def repeated(
        self, study: Study, shingles: Iterable[pl.DataFrame], rows: int, rule: TemplateRule
    ) -> Iterator[pl.DataFrame]:
        """Yield the shingles that are on enough pages of a site, and add to `counts`.

        No page may list a shingle twice.
        """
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
        """Return each page's `version_group`, `is_evidence`, and its site's groups with
        evidence."""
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


class PageShingles(Outputs):
    """What a job's first step must return for the steps below to find the templates."""

    pages = Rows()
    """In the order of their numbers, with `site`, `url`, `title` and whether each is `counted`."""
    shingles = Rows()
    """Each page's `number` with each of its distinct shingles, addressed by the `shingle`."""


class RepeatedShingles(Outputs):
    shingles = Rows()
    """The shingles that are on enough pages of a site to be a template."""
    counts = Rows()
    """A row for each page, with this shard's part of `Templates.counts`."""


class VersionGroups(Outputs):
    pages = Rows()
    """Each page's number as `row`, with the columns of `Templates.groups`."""


def find_repeated_shingles(
    shard: Shard, found: PageShingles, settings: TemplateRule
) -> RepeatedShingles:
    """Count on how many pages of its site each shingle stands."""
    repeated, pages = RepeatedShingles(shard), found.pages.all().collect()
    if pages["counted"].any():
        own, shingles = Templates(pages), found.shingles.of(shard)
        for rows in own.repeated(shard.study, shingles, shingles.rows, settings):
            repeated.shingles.keep(rows)
        repeated.counts.keep(pl.DataFrame(own.counts, orient="col"))
    return repeated


def group_versions(
    shard: Shard, found: PageShingles, repeated: RepeatedShingles, settings: TemplateRule
) -> VersionGroups:
    """Group the pages of each site that are versions of one another."""
    groups = VersionGroups(shard)
    if (all_counts := repeated.counts.all()).files:
        pages = found.pages.all().scan().with_row_index("row").filter(shard.owns("site")).collect()
        own, rows = Templates(pages), pages["row"]
        for counts in all_counts:
            # A frame without rows loses its shape, hence the reshaping.
            own.counts += counts[rows].to_numpy().T.reshape(own.counts.shape)
        groups.pages.keep(own.groups(settings).with_columns(rows))
    return groups


def site_templates(
    shard: Shard, repeated: RepeatedShingles, groups: VersionGroups, rule: TemplateRule
) -> Iterator[pl.DataFrame]:
    """Yield the templates among the shard's own shingles, for `Templates.know`."""
    if (shingles := repeated.shingles.of(shard)).files:
        pages = groups.pages.all().scan().sort("row").drop("row").collect()
        for partition in shingles:
            yield pl.DataFrame({"in_site": _on_many_groups(partition, pages, rule)})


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
