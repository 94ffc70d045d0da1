"""The links table: where each document's links lead, resolved as a browser does."""

import logging
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from webstemma.core.arrays.factorize import Factorization, Numbers, factorize_strings, pair_keys
from webstemma.core.hashing import stable_hash
from webstemma.core.jobs.outputs import Outputs
from webstemma.core.jobs.shards import Shard
from webstemma.core.jobs.steps import with_steps
from webstemma.core.storage.store import Study
from webstemma.core.urls import origin, page_key, resolve, site
from webstemma.corpus.difference import Difference
from webstemma.corpus.identity.redirects import RedirectResolver
from webstemma.corpus.schemas import CAPTURES, DOCUMENT_KEYS, LINKS

log = logging.getLogger(__name__)

_WHOLE, _FOLDER, _ORIGIN, _NOTHING = range(4)
"""The part of the base URL that a relative reference depends on."""


class Links(NamedTuple):
    """Links as pairs of a page's number and a target's, since a site's pages repeat their
    targets."""

    pages: Numbers
    numbers: Numbers
    targets: pl.Series
    """The distinct targets, by their number. One that is not an http(s) URL is null."""

    def frame(self) -> pl.DataFrame:
        return pl.DataFrame({"page": self.pages, "target": self.targets.gather(self.numbers)})


def resolve_links(pages: pl.DataFrame, column: str = "hrefs") -> Links:
    """Resolve the references in a list column, in order, against each page's `address` and
    `base`."""
    own = zip(pages["address"].to_list(), pages["base"].to_list(), strict=True)
    base = pl.Series(
        [(tag and resolve(tag, address)) or address for address, tag in own], dtype=pl.String
    )
    # Cutting the base down to the part that counts leaves few distinct pairs to resolve.
    folder, root = base.str.extract(r"^([^?]*/)"), pl.select(origin(pl.lit(base))).to_series()
    bases = pl.concat([base, folder, root, base.clear(len(base))])

    written = pages[column].explode(empty_as_null=False, keep_nulls=False)
    page = np.arange(len(pages), dtype=np.int32).repeat(pages[column].list.len().fill_null(0))
    distinct, href = factorize_strings(written), pl.first()
    part = (
        pl.when(href.str.starts_with("https://") | href.str.starts_with("http://"))
        .then(_NOTHING)
        .when(href.str.starts_with("/"))
        .then(_ORIGIN)
        .when(href.str.contains(r"^[A-Za-z0-9._]") & ~href.str.contains(":", literal=True))
        .then(_FOLDER)
        .otherwise(_WHOLE)
    )
    hrefs, parts = (
        written.gather(distinct.firsts)
        .to_frame()
        .select(href.str.replace(r"(?s)#.+", "#"), part=part)
    )
    own_base = parts.to_numpy().take(distinct.numbers) * len(base) + page
    keys = hrefs.hash().to_numpy().take(distinct.numbers), bases.hash().to_numpy().take(own_base)
    pairs = Factorization(pair_keys(*keys))
    targets = map(
        resolve,
        hrefs.gather(distinct.numbers[pairs.firsts]).to_list(),
        bases.gather(own_base[pairs.firsts]).to_list(),
    )
    return Links(page, pairs.numbers, pl.Series("target", list(targets), pl.String))


class ResolvedLinks(Outputs):
    tables = (LINKS,)


def resolve_targets(shard: Shard, snapshot: str, base: str | None) -> ResolvedLinks:
    resolved, others = ResolvedLinks(shard), 0
    saved_as = _saved_with_extension(shard.study, snapshot)
    if base and not saved_as.equals(_saved_with_extension(shard.study, base)):
        base = None  # The links of an unchanged page may then lead elsewhere.
    difference = Difference(shard.study, snapshot, base, "page")
    for links in difference.carried(shard, LINKS):
        resolved.writer(LINKS).gather(links)
    for pages in difference.added_payloads(shard, ["base", "hrefs"]):
        links = resolve_links(pages).frame()
        others += links["target"].null_count()
        links = links.drop_nulls()
        if len(saved_as):
            links = links.with_columns(pl.col("target").replace(saved_as + ".html", saved_as))
        resolved.writer(LINKS).gather(
            links.with_columns(snapshot=pl.lit(snapshot), url=pages["url"].gather(links["page"]))
        )
    log.info("Left out %d links of added pages that are not http(s), such as mailto:.", others)
    return resolved


def _saved_with_extension(study: Study, snapshot: str) -> pl.Series:
    """Return the addresses such as /about that are saved as about.html, where links may lead."""
    address = pl.col("address")
    saved = study.scan(CAPTURES, snapshot).filter(pl.col("record_type") == "file")
    is_free = ~(address + ".html").is_in(address.implode())
    is_added = pl.col("source").str.ends_with(".html") & ~address.str.contains(r"\.html$|/$|\?")
    return saved.filter(is_added, is_free).select(address.unique().sort()).collect().to_series()


@with_steps(resolve_targets)
def write_links(
    study: Study, snapshot: str, base: str | None = None, *, resolved: ResolvedLinks
) -> None:
    resolved.publish(LINKS, snapshot)


def links_of(study: Study, snapshot: str, urls: pl.Series) -> Iterator[pl.DataFrame]:
    """Yield the `url` and `target` of these pages' links, in chunks."""
    wanted = factorize_strings(urls)
    for chunk in study.chunks(LINKS, snapshot, columns=["url", "target"]) if len(urls) else ():
        lengths, pages = chunk["url"].rle().struct.unnest()
        if (is_wanted := wanted.find(pages.hash()) >= 0).any():
            yield chunk.filter(is_wanted.repeat(lengths))


def followed_links(
    study: Study, snapshot: str, resolver: RedirectResolver
) -> Iterator[tuple[Links, pl.DataFrame]]:
    """Yield chunks of links, with each target's `site`, and its final `status` and `document`.

    Pages and documents are given by their `number` in `DOCUMENT_KEYS`. -1 means none.
    """
    keys, numbers = study.scan(DOCUMENT_KEYS, snapshot).select("url_key", "number").collect()
    documents, numbered = Factorization(keys), np.append(numbers, -1).astype(np.int32)

    captured = study.scan(CAPTURES, snapshot).select(origin(pl.col("address")).unique())
    hosts = captured.collect(engine="streaming").select(page_key(pl.first())).to_series().implode()

    def number_of(urls: pl.Series) -> Numbers:
        hashes = urls.to_frame().select(stable_hash(pl.first().fill_null(""))).to_series()
        return numbered[documents.find(hashes)]

    for chunk in study.chunks(LINKS, snapshot, columns=["url", "target"]):
        distinct, runs = factorize_strings(chunk["target"]), chunk["url"].rle().struct.unnest()
        targets = chunk["target"].gather(distinct.firsts)
        origins = targets.to_frame().select(origin(pl.first())).to_series()
        alike = factorize_strings(origins)
        ends = (
            origins.gather(alike.firsts)
            .to_frame()
            .select(site=site(pl.first()), is_crawled=page_key(pl.first()).is_in(hosts))[
                alike.numbers
            ]
        )
        # Most distinct targets are on hosts that were not crawled, and looking one up is slow.
        found = resolver(targets.filter(ends["is_crawled"]))
        found = found.with_columns(document=number_of(found["document"]))
        rows = pl.when("is_crawled").then(pl.col("is_crawled").cum_sum() - 1)
        found = found.select(pl.all().gather(ends.select(rows).to_series()))
        ends = found.with_columns(pl.col("document").fill_null(-1), ends["site"])
        yield Links(number_of(runs["value"]).repeat(runs["len"]), distinct.numbers, targets), ends
