"""Tell a site's template text from content that merely exists in many versions.

Counting pages cannot: a footer is on thirty pages, and so is a paragraph of a manual with thirty
versions. So the versions of a page count once, as a version group, and a template is text that
many groups share.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl
from numpy.typing import NDArray

from webstemma.core.arrays.factorize import Factorization, Keys, Numbers, as_keys, pair_keys
from webstemma.core.arrays.kernels import kernel
from webstemma.core.jobs.outputs import Outputs, Rows
from webstemma.core.jobs.shards import Shard
from webstemma.core.storage.partitions import partition_count, partitions
from webstemma.core.storage.store import gathered
from webstemma.corpus.document_keys import Mask, documents_by_number
from webstemma.corpus.settings import TemplateRule
from webstemma.corpus.templates.site_pages import SitePages
from webstemma.corpus.templates.version_groups import version_groups, version_signs

BARE_SHARE = 0.02
"""A page without versions that has less of its own text than this is no evidence of a template,
since the others may have copied it."""

_PAGES_AT_ONCE = 100_000


class PageShingles(Outputs):
    """What a job's first step must return for the steps below to find the templates."""

    pages = Rows()
    """The rows of `SitePages.pages`. No page of a settled site is `counted`."""
    signs = Rows()
    """The `version_signs` of the counted pages, addressed by their `site`."""
    shingles = Rows()
    """Rows with a page's `number` and a `shingle`, addressed by the `shingle`.

    If a page has a shingle several times, all of its rows must be sent together.
    """

    def describe(self, shard: Shard, known: SitePages, searched: bool = True) -> None:
        """Fill in `pages` and `signs`. Unless they are `searched`, pages have no templates."""
        counted = known.pages["counted"].to_numpy() & ~known.is_settled & searched
        self.pages.keep(shard.rows(known.pages.with_columns(counted=counted)))
        numbers, columns = np.flatnonzero(counted), ["number", "url", "site", "title"]
        chunks = documents_by_number(shard.reader, known.snapshot, numbers, columns)
        for own in gathered(chunks, _PAGES_AT_ONCE):
            signs = version_signs(own).hstack([own["number"], known.pages["site"][own["number"]]])
            self.signs.send(signs, shard.owner("site"))


class RepeatedShingles(Outputs):
    shingles = Rows()
    """The rows of the shingles that are on enough `pages` of a site to be a template."""
    counts = Rows()
    """How many of the shard's shingles a page has in `total`, and how many are its `own`, since no
    other page of its site has them. Addressed by the `site`."""


class VersionGroups(Outputs):
    pages = Rows()
    """Each counted page's `version_group` and whether it `is_evidence`. On its site, a template is
    `needed` on so many groups that are evidence."""


def in_site(pages: pl.DataFrame, shingles: pl.DataFrame) -> Keys:
    """Return a key for each row that is equal for equal shingles on one site."""
    sites = pages["site"].to_numpy().take(shingles["number"].to_numpy())
    keys: Keys = shingles["shingle"].to_numpy() ^ sites
    return keys


@kernel
def _count_pages(
    shingles: Numbers, pages: Keys, is_counted: Mask, counts: NDArray[np.int32]
) -> Numbers:
    """Return on how many counted pages each shingle stands, and add to the pages' `counts`."""
    found, last = np.zeros(len(shingles), np.int32), np.zeros(len(shingles), np.uint64)
    for row in range(len(shingles)):
        shingle, page = np.uintp(shingles[row]), pages[row]
        if is_counted[page] and not (found[shingle] and last[shingle] == page):
            found[shingle] += 1
            last[shingle] = page
            counts[page, 1] += 1
    for number in range(len(found)):
        if found[number] == 1:
            counts[last[number], 0] += 1
    return found


def find_repeated_shingles(
    shard: Shard, found: PageShingles, settings: TemplateRule
) -> RepeatedShingles:
    """Count on how many pages of its site each shingle stands."""
    repeated, shingles = RepeatedShingles(shard), found.shingles.of(shard)
    pages = found.pages.all().collect().rechunk()
    if not (is_counted := pages["counted"].to_numpy()).any():
        return repeated
    least = min(settings.small_site_pages, settings.template_pages)
    counts, count = np.zeros((len(pages), 2), np.int32), partition_count(shard.study, shingles.rows)
    for rows in partitions(shard.study, shingles, "shingle", count):
        numbers = Factorization(in_site(pages, rows)).numbers
        on_pages = _count_pages(numbers, as_keys(rows["number"]), is_counted, counts).take(numbers)
        repeated.shingles.keep(rows.with_columns(pages=on_pages).filter(on_pages >= least))
    totals = pages.select("site", own=counts[:, 0], total=counts[:, 1]).with_row_index("number")
    repeated.counts.send(totals.filter(pl.col("total") > 0), shard.owner("site"))
    return repeated


def group_versions(
    shard: Shard, found: PageShingles, repeated: RepeatedShingles, settings: TemplateRule
) -> VersionGroups:
    """Group the pages of each site that are versions of one another."""
    groups = VersionGroups(shard)
    if (signs := found.signs.of(shard)).rows:
        counts = np.zeros((found.pages.all().rows, 2), np.int64)
        for rows in repeated.counts.of(shard):
            np.add.at(counts, rows["number"].to_numpy(), rows["own", "total"].to_numpy())
        pages, group = signs.collect(), pl.col("version_group")
        own, total = counts[pages["number"].to_numpy()].T
        pages = pages.with_columns(own_share=np.where(total, own / total.clip(1), 1))
        is_evidence = (pl.col("own_share") >= BARE_SHARE) | group.is_duplicated()
        share = group.filter(is_evidence).n_unique().over("site") * settings.small_site_share
        pages = pages.with_columns(version_groups(pages, settings))
        needed = share.clip(settings.small_site_pages)
        groups.pages.keep(pages.select("number", group, is_evidence=is_evidence, needed=needed))
    return groups


def site_templates(
    shard: Shard,
    found: PageShingles,
    repeated: RepeatedShingles,
    groups: VersionGroups,
    rule: TemplateRule,
) -> Iterator[pl.DataFrame]:
    """Yield those of the shard's rows of `PageShingles.shingles` that are their site's template."""
    if not (shingles := repeated.shingles.of(shard)).rows:
        return
    pages = found.pages.all().scan().select("site").with_row_index("number")
    pages = pages.join(groups.pages.all().scan(), on="number", how="left", maintain_order="left")
    every = pages.drop("number").collect().rechunk()
    # A page that is not counted gets NaN, which no number of pages reaches.
    fewest = every["needed"].clip(upper_bound=rule.template_pages).to_numpy()
    for rows in gathered(shingles):
        likely = rows.filter(rows["pages"].to_numpy() >= fewest.take(rows["number"].to_numpy()))
        keys = in_site(every, likely)
        templates = Factorization(_on_many_groups(keys, every[likely["number"]], rule))
        yield rows.drop("pages").filter(templates.find(in_site(every, rows)) >= 0)


def _on_many_groups(keys: Keys, pages: pl.DataFrame, rule: TemplateRule) -> Keys:
    """Return the keys that are templates, given the page of each row."""
    one_a_group = Factorization(pair_keys(pages["version_group"], keys)).firsts
    keys, pages = keys[one_a_group], pages[one_a_group]
    distinct = Factorization(keys)
    many = (distinct.counts >= rule.template_pages) | (
        distinct.sums(pages["is_evidence"]) >= pages["needed"].to_numpy()[distinct.firsts]
    )
    return np.asarray(keys[distinct.firsts[many]])
