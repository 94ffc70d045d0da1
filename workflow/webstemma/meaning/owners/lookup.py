"""Look up the owners of pages in a snapshot's `owners` table."""

import polars as pl

from webstemma.core.storage.store import Study
from webstemma.meaning.owners.domains import known_hosts
from webstemma.meaning.schemas import OWNERS


class Owners:
    def __init__(self, study: Study, snapshot: str) -> None:
        rows = study.scan(OWNERS, snapshot).select("site", "owner", "evidence").collect()
        self._renamed = rows.filter(pl.col("site") != pl.col("owner"))
        self._shared_hosts = rows.filter(evidence="shared_host")["site"].to_list()

    def of(self, site: pl.Expr, url: pl.Expr) -> pl.Expr:
        """On a shared host, the owner includes the customer's folder: `medium.com/@name`."""
        patterns = known_hosts()["shared_hosts"]
        customers = (
            pl.when(site == host).then(
                host + url.str.extract(f"^[^/]*//[^/]*({patterns[host]})").str.to_lowercase()
            )
            for host in self._shared_hosts
        )
        return pl.coalesce(*customers, site.replace(self._renamed["site"], self._renamed["owner"]))

    def beside(self, pairs: pl.DataFrame) -> pl.DataFrame:
        """Adds the owners of the parent and the child, and whether they are the same."""
        return pairs.with_columns(
            self.of(pl.col(f"{role}_site"), pl.col(f"{role}_url")).alias(f"{role}_owner")
            for role in ("parent", "child")
        ).with_columns(same_owner=pl.col("parent_owner") == pl.col("child_owner"))
