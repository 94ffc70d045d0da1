"""The exposure table: how often search showed each page, and how often people clicked it."""

import logging
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import polars as pl

from webstemma.core import urls
from webstemma.core.arrays.factorize import factorize_strings
from webstemma.core.errors import UserError
from webstemma.core.storage.store import Study
from webstemma.core.storage.tabular import read_table
from webstemma.corpus.identity.redirects import RedirectResolver
from webstemma.corpus.schemas import CAPTURES, DOCUMENTS
from webstemma.corpus.settings import Identity
from webstemma.search.counts import whole_numbers
from webstemma.search.layouts import plain_query
from webstemma.search.logs import Log
from webstemma.search.replay import index
from webstemma.search.schemas import EXPOSURE, LOG_SUMMARY, TOP_QUERIES
from webstemma.search.settings import LogColumn, Replay

log = logging.getLogger(__name__)

SHOWN_QUERIES = 100
_RESULT_NAMES = {"query": [], "rank": ["position", "item rank"], "url": ["page", "link"]}


def _addresses(logged: pl.Series) -> pl.Series:
    """Resolve logged URLs to web addresses, adding the scheme that logs often leave out."""
    distinct = logged.drop_nulls().unique()
    whole = distinct.str.replace(r"^(?://)?([^/:]+(?::\d+)?(?:/|$))", "http://$1")
    resolved = pl.Series(map(urls.resolve, whole.to_list()), dtype=pl.String)
    return logged.replace_strict(distinct, resolved, default=None, return_dtype=pl.String)


def _clicks(
    source: Log, documents: pl.DataFrame, resolver: RedirectResolver
) -> tuple[pl.Series, dict[str, int]]:
    """Return each document's clicks, or its site's if the log names only hosts, and their
    totals."""
    if source.click_level is None:
        return pl.repeat(None, len(documents), dtype=pl.Int64, eager=True), {}
    key = "site" if source.click_level == "site" else "url"
    known, pages = factorize_strings(documents[key]), factorize_strings(documents["url"])
    sums = np.zeros(len(known) + 1, np.int64)  # the last element collects the unmatched clicks
    of_pages = np.append(known.numbers, -1)
    for chunk in source.clicks:
        for rows in chunk.iter_slices(1 << 16):
            addresses = _addresses(rows["url"])
            places = of_pages[pages.find(resolver(addresses)["document"].hash())]
            if key == "site":  # a host that only redirects gives its clicks to where it leads
                own = known.find(pl.select(urls.site(pl.lit(addresses))).to_series().hash())
                places = np.where(own >= 0, own, places)
            np.add.at(sums, places, rows["clicks"].to_numpy())
    counts = {"clicks": int(sums.sum()), "clicks_matched": int(sums[:-1].sum())}
    return pl.Series("clicks", sums[known.numbers]), counts


def _supplied(
    files: list[Path], queries: pl.Series, top: int, resolver: RedirectResolver
) -> Iterator[pl.DataFrame]:
    """Yield a real engine's results as `replay.index` would. An unarchived `document` is null."""
    asked = queries.to_frame("text").with_row_index("query")
    kept = [pl.DataFrame(schema={"query": pl.UInt32, "document": pl.String, "url": pl.String})]
    for file in files:
        for rows in read_table(file, _RESULT_NAMES):
            ranks = whole_numbers(rows, "rank", file)
            if len(wrong := rows.filter(ranks.fill_null(0) < 1, pl.col("url").is_not_null())):
                raise UserError(
                    f"{file}, line {wrong['line'][0]}: the rank is empty or 0. Count from 1"
                )
            seen = rows.filter(ranks <= top).select("url", text=plain_query(pl.col("query")))
            seen = seen.drop_nulls().join(asked, on="text")
            addresses = _addresses(seen["url"])
            documents = resolver(addresses)["document"]
            kept.append(seen.select("query", documents, url=documents.fill_null(seen["url"])))
            if len(kept) > 16:  # a table may list a query's results once for each request
                kept = [pl.concat(kept).unique()]
    yield pl.concat(kept).unique()  # two spellings of a page are one result


def _shown(
    results: Iterable[pl.DataFrame], requests: pl.Series, documents: pl.Series
) -> tuple[pl.DataFrame, dict[str, int]]:
    """Count the `queries` and `requests` that showed each of the sorted documents, and the
    totals."""
    shown = np.zeros((2, len(documents)), np.int64)
    answered, count = np.zeros(len(requests), bool), 0
    for block in results:
        count += len(block)
        answered[block["query"].to_numpy()] = True
        matched = block.drop_nulls("document")
        places = documents.search_sorted(matched["document"]).to_numpy()
        np.add.at(shown[0], places, 1)
        np.add.at(shown[1], places, requests.gather(matched["query"]).to_numpy())
    return pl.DataFrame({"queries": shown[0], "requests": shown[1]}), {
        "queries_answered": int(answered.sum()),
        "results": count,
        "results_matched": int(shown[0].sum()),
    }


def write_exposure(
    study: Study,
    snapshot: str,
    files: list[Path],
    columns: dict[LogColumn, str],
    supplied: list[Path],
    settings: Replay,
    identity: Identity,
) -> None:
    """Read the log, rank and count in one job, so that no query has to be stored between jobs."""
    documents = study.scan(DOCUMENTS, snapshot).select("snapshot", "url", "site", "instance")
    pages = documents.sort("url").collect()
    resolver = RedirectResolver(study.scan(CAPTURES, snapshot), identity)
    with study.scratch() as folder:
        source = Log(study, folder, files, columns)
        top, queries, requests = source.most_frequent(settings.queries)
        common = source.safe_to_show(top)
        clicks, click_counts = _clicks(source, pages, resolver)
    if supplied:
        results = _supplied(supplied, top["query"], settings.top, resolver)
        shown, result_counts = _shown(results, top["requests"], pages["url"])
    else:
        with index(study, snapshot, top["query"], settings) as results:
            shown, result_counts = _shown(results, top["requests"], pages["url"])

    summary = {
        "snapshot": snapshot,
        "layout": ", ".join(sorted(source.layouts)),
        "rows": source.rows,
        "rows_without_query": source.rows_without_query,
        "queries": queries,
        "requests": requests,
        "ranking": "supplied" if supplied else "replayed",
        "queries_run": len(top),
        "requests_run": top["requests"].sum(),
        "click_level": source.click_level,
        **result_counts,
        **click_counts,
    }
    log.info("%s", "\n".join(f"{name}: {value}" for name, value in summary.items()))
    study.write(LOG_SUMMARY, snapshot, pl.DataFrame([summary], dict(LOG_SUMMARY.columns)))
    common = common.sort("requests", "query", descending=[True, False]).head(SHOWN_QUERIES)
    study.write(TOP_QUERIES, snapshot, common.with_columns(snapshot=pl.lit(snapshot)))
    if click_counts.get("clicks") and not queries:  # only clicks are known
        shown = shown.clear(len(shown))
    exposure = pages.hstack(shown).with_columns(
        clicks=clicks, click_level=pl.lit(source.click_level)
    )
    study.write(EXPOSURE, snapshot, exposure)
