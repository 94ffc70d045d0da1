"""The tables of the link graph."""

import polars as pl

from webstemma.core.schemas import HASH, Table

PAGERANK = Table(
    "pagerank",
    "snapshot",
    {
        "snapshot": pl.String,
        "url": pl.String,
        "pagerank": pl.Float64,
        "site": pl.String,
        "instance": HASH,
        "in_degree": pl.UInt32,
        "out_degree": pl.UInt32,
    },
)
"""Its rows are sorted by URL, so a stable sort gives ties to the smallest."""

REGIONS = ("core", "in", "out", "tube", "in_tendril", "out_tendril", "other", "disconnected")

BOWTIE = Table(
    "bowtie",
    "snapshot",
    {
        "snapshot": pl.String,
        "level": pl.String,  # page or site
        "node": pl.String,
        "scc": pl.String,  # named after its smallest node
        "region": pl.String,
    },
)

SITE_LINKS = Table(
    "site_links",
    "snapshot",
    {
        "snapshot": pl.String,
        "source": pl.String,
        "target": pl.String,
        "weight": pl.Int64,  # the number of links between the two sites' pages
    },
)

PATHS = Table(
    "paths",
    "snapshot",
    # The counts are of random pairs of pages.
    {"snapshot": pl.String, "sampled": pl.Int64, "joined": pl.Int64},
    public=False,
)

POWER_LAWS = Table(
    "power_laws",
    "snapshot",
    # The columns after the first two are those of `core.statistics.power_laws.TailFit`.
    {
        **dict.fromkeys(("distribution", "snapshot"), pl.String),
        "values": pl.Int64,
        "verdict": pl.String,
        **dict.fromkeys(("exponent", "xmin"), pl.Float64),
        "tail": pl.Int64,
        **dict.fromkeys(("ks_distance", "lognormal_ratio", "lognormal_p"), pl.Float64),
    },
    public=False,
)
