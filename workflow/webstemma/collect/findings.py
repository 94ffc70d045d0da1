"""What collecting tells the report."""

import polars as pl

from webstemma.core.output.findings import Answer, Contributions, Limit, Method, Results
from webstemma.core.output.wording import count, listing


def contribute(results: Results) -> Contributions:
    snapshots = results.config["snapshots"]
    crawled, pulled = ([n for n, own in snapshots.items() if own[k]] for k in ("crawl", "index"))
    if not crawled and not pulled:
        return
    sources = results.table("collected")
    pages, asked = (
        int(sources["pages"].sum()),
        count(len(sources), "site or pattern", "sites or patterns"),
    )
    yield Answer("collect", f"Collecting gave {count(pages, 'page')} from {asked}.")
    if unfinished := len(sources.filter(pl.col("status") != "complete")):
        yield Limit(f"Collecting was incomplete for {unfinished:,} of {asked}.", "collected")
    ways = [f"crawled {listing(crawled)} ourselves, obeying robots.txt"] if crawled else []
    if pulled:
        archives = listing(sorted({snapshots[name]["archive"] for name in pulled}))
        ways.append(f"took {listing(pulled)} from a web archive ({archives})")
    yield Method(f"Of the snapshots, we {', and '.join(ways)}.")
