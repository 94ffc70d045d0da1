"""The few sites that get maps and are compared in pairs."""

import difflib
import re

import polars as pl
import xxhash

from webstemma.core import urls
from webstemma.core.errors import UserError
from webstemma.core.storage.store import Frame
from webstemma.survey.regrouping import by_size
from webstemma.survey.schemas import FEATURED, MAP_FOLDER
from webstemma.survey.settings import Featuring


def file_name(site: str) -> str:
    """Return a file name that is safe on any file system, and different for each site."""
    plain = re.sub(r"[^a-z0-9]+", "-", site.lower())[:60].strip("-")
    return f"{plain}_{xxhash.xxh3_64_hexdigest(site.encode())[:10]}"


def featured_sites(survey: Frame, featuring: Featuring) -> pl.DataFrame:
    known = by_size(survey.lazy()).to_list()
    named = [urls.site_named(typed) or typed for typed in featuring.sites]
    for typed, site in zip(featuring.sites, named, strict=True):
        if site not in known:
            near = difflib.get_close_matches(site, known, n=1)
            hint = f"Did you mean '{near[0]}'?" if near else "Remove it."
            raise UserError(f"config: survey.sites: no snapshot has a page of '{typed}'. {hint}")
    sites = list(dict.fromkeys(named)) or known[: featuring.largest]
    rows = [(rank, site, f"{MAP_FOLDER}/{file_name(site)}") for rank, site in enumerate(sites, 1)]
    return pl.DataFrame(rows, dict(FEATURED.columns), orient="row")


def compared_samples(
    featured: pl.DataFrame, survey: pl.LazyFrame, featuring: Featuring
) -> pl.DataFrame:
    """Return the featured sites' rows of the survey, at evenly spaced snapshots.

    All pairs of these rows are compared, so a site gets at most `compared_snapshots` of them.
    """
    samples = featured.lazy().join(survey, on="site", maintain_order="left_right")
    steps, place = featuring.compared_snapshots - 1, pl.int_range(pl.len())
    is_kept = (place * steps // (pl.len() - 1).clip(1)).is_first_distinct()
    return samples.filter(is_kept.over("site")).collect()
