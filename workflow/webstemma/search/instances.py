"""Join a snapshot's instances to their PageRank, their exposure and their place in the tree."""

import numpy as np
import polars as pl

from webstemma.core.arrays.factorize import Factorization
from webstemma.core.schemas import WHOLE
from webstemma.core.storage.store import Study
from webstemma.corpus.schemas import DOCUMENTS
from webstemma.genealogy.schemas import COMPONENTS, PARENT_COMPONENTS, SCOPES
from webstemma.graph.schemas import PAGERANK
from webstemma.provenance.schemas import DIRECTED, PASSAGES
from webstemma.search.schemas import EXPOSURE

ALL_DOCUMENTS, INTER_PARENTS = "all documents", "inter-site parents"
REUSE_SCOPES = ("within owners", "between owners")


def _best_ranked(study: Study, snapshot: str, url: pl.Expr) -> pl.DataFrame:
    """Return each instance's highest-ranked document."""
    pages = (
        study.scan(PAGERANK, snapshot)
        .select(url, "site", "instance", (pl.col("pagerank") * pl.len()).round_sig_figs(7))
        .collect(engine="streaming")
        .drop_nulls("instance")
    )
    order = np.argsort(-pages["pagerank"].to_numpy(), kind="stable")
    return pages[np.sort(order[Factorization(pages["instance"].gather(order)).firsts])]


def representatives(study: Study, snapshot: str) -> pl.DataFrame:
    """Return each instance's highest-ranked document, sorted by URL. `pagerank` has a mean of 1."""
    return _best_ranked(study, snapshot, pl.col("url"))


def _with_columns_of(table: pl.DataFrame, rows: pl.LazyFrame, key: str) -> pl.DataFrame:
    """Join on a hash that is unique among the `rows`, in less memory than Polars would take."""
    others = rows.collect(engine="streaming")
    found = Factorization(others.drop_in_place(key)).find(table[key])
    return table.filter(found >= 0).hstack(others[found[found >= 0]])


def instances(study: Study, snapshot: str, has_log: bool) -> pl.DataFrame:
    """Return each instance's `site`, `length`, component in each scope and known measures, by
    URL."""
    url = pl.col("url").hash()
    lengths = study.scan(DOCUMENTS, snapshot).select(url, length="text_bytes")
    table = _with_columns_of(_best_ranked(study, snapshot, url), lengths, "url")
    for scope in SCOPES:
        components = study.scan(COMPONENTS, WHOLE).filter(snapshot=snapshot, scope=scope)
        table = _with_columns_of(
            table, components.select("instance", **{scope: "component"}), "instance"
        )
    if has_log:
        exposure = study.scan(EXPOSURE, snapshot)
        sums = exposure.group_by("instance").agg(pl.col("queries", "requests", "clicks").sum())
        table = _with_columns_of(table, sums.drop_nulls("instance"), "instance")
        level = exposure.select(pl.col("click_level").first()).collect().item()
        if exposure.select(pl.col("queries").has_nulls()).collect().item():
            table = table.drop("queries", "requests")
        if level != "page":
            table = table.drop("clicks")
        if level == "site":
            table = _with_columns_of(
                table, exposure.select(url, **{"site clicks": "clicks"}), "url"
            )
    return table.drop("url")


def with_reuse(study: Study, snapshot: str, table: pl.DataFrame) -> pl.DataFrame:
    """Add a column for each of `REUSE_SCOPES`: whether a later page is known to have reused it."""
    sources = (
        study.scan(PASSAGES)
        .filter(DIRECTED, pl.col("new") != snapshot, old=snapshot, category="reuse")
        .join(study.scan(DOCUMENTS, snapshot), left_on="parent_url", right_on="url")
        .select("instance", "same_owner")
        .collect()
    )
    return table.with_columns(
        pl.col("instance").is_in(sources.filter(same_owner=same)["instance"].implode()).alias(scope)
        for scope, same in zip(REUSE_SCOPES, (True, False), strict=True)
    )


def distributions(study: Study, snapshot: str) -> dict[tuple[str, str], pl.Series]:
    """Return the values behind the genealogy paper's Figures 11 to 13, by measure and
    population."""
    components = study.scan(COMPONENTS, WHOLE).filter(snapshot=snapshot, scope="inter")
    parents = components.filter(pl.col("component").is_in(PARENT_COMPONENTS))
    everyone = study.scan(EXPOSURE, snapshot)
    populations = {
        ALL_DOCUMENTS: everyone.collect(),
        INTER_PARENTS: everyone.join(parents, on="instance", how="semi").collect(),
    }
    found = {("requests", name): pages["requests"] for name, pages in populations.items()}
    found = {} if populations[ALL_DOCUMENTS]["requests"].has_nulls() else found
    level = populations[ALL_DOCUMENTS]["click_level"].first()
    for name, pages in populations.items():
        if level == "page":
            found["clicks", name] = pages["clicks"]
        elif level == "site":
            found["site clicks", name] = pages.unique("site")["clicks"]
    return found
