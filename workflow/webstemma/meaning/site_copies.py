"""Which pages belong to a site, or a folder, that was published again under the same paths."""

from collections.abc import Iterator

import polars as pl

from webstemma.core.storage.partitions import partitions
from webstemma.core.storage.selection import is_among
from webstemma.core.storage.store import Study, row_count
from webstemma.corpus.schemas import DOCUMENTS
from webstemma.meaning.page_signs import IS_ARTICLE, last_name, stem

FEWEST_PAGES, FOLDER_SHARE = 3, 0.5
"""A copy has so many of the original's pages, and they are this share of the smaller folder."""

KIT_PAGES = 10
"""Sites that were filled in from one starter kit share little text, so it takes more pages."""

_ROLES = ("parent", "child")
_SITES, _FOLDERS = ["parent_site", "child_site"], ["parent_folder", "child_folder"]
_SIZES = ("size", "other_size")
_PARTNERS = 4
_PATH_BYTES = 600


def _with_folders(pairs: pl.DataFrame) -> pl.DataFrame:
    """Adds what is left of `parent_path` and `child_path` before the names that both end in.

    The folders are null where their last names differ, unless both are home pages.
    """
    paths = pairs.select("parent_path", "child_path")
    parent, child = pl.col("parent_path"), pl.col("child_path")
    homes = ~(parent.str.contains("/", literal=True) & child.str.contains("/", literal=True))
    names = paths.select(pl.all().str.extract("(/[^/]*)$"))
    folders = paths.select(pl.when(homes).then(pl.all() + "/"))
    folders.columns = _FOLDERS
    rows = pl.int_range(len(pairs), eager=True)
    while (same := (names["parent_path"] == names["child_path"]).fill_null(False)).any():
        rows, paths = (
            rows.filter(same),
            paths.filter(same).select(pl.all().str.replace("/[^/]*$", "")),
        )
        folders = pl.DataFrame(
            folder.scatter(rows, path + "/") for folder, path in zip(folders, paths, strict=True)
        )
        names = paths.select(pl.all().str.extract("(/[^/]*)$"))
    return pairs.hstack(folders)


def _long_pages(study: Study, snapshot: str) -> pl.LazyFrame:
    documents = study.scan(DOCUMENTS, snapshot).drop_nulls("instance")
    return documents.select("site", "key", "content_hash", "published_at")


def _paths(study: Study, snapshot: str, sites: pl.Series, count: int) -> Iterator[pl.DataFrame]:
    """Yield the sites' paths in `count` pieces. Paths that end in one name are in one piece."""
    pages = _long_pages(study, snapshot).filter(is_among("site", sites))
    paths = pages.select("site", path=stem(pl.col("key")))
    name = last_name(pl.col("path")) if count > 1 else "path"
    return (own.unique() for own in partitions(study, paths, name, count))


def _pages_under(folders: pl.Series, paths: pl.Series) -> pl.Series:
    ordered = paths.sort()
    return ordered.search_sorted(folders + "\U0010ffff") - ordered.search_sorted(folders)


def _identical_twins(study: Study, snapshot: str, sites: pl.DataFrame) -> pl.DataFrame:
    """A mirror may gain just one page in a period, so its older pages speak for it too."""
    alike, documents = ["content_hash", "name"], _long_pages(study, snapshot)
    hashes = documents.select("content_hash").collect().to_series().sort()
    pages = (
        documents.filter(
            pl.col("content_hash").is_in(hashes.filter(hashes == hashes.shift()).implode())
        )
        .select("site", "content_hash", path=stem(pl.col("key")), article=IS_ARTICLE)
        .with_columns(name=last_name(pl.col("path")))
        .sort("path")
        .collect()
    )
    firsts = pages.filter(pl.int_range(pl.len()).over(alike) < _PARTNERS)
    twins = (
        pages.lazy().join(firsts.lazy(), on=alike).filter(pl.col("path") != pl.col("path_right"))
    )
    return pl.concat(
        twins.select(
            "article",
            parent_site=f"site{one}",
            child_site=f"site{other}",
            parent_path=f"path{one}",
            child_path=f"path{other}",
        ).join(sites.lazy(), on=_SITES, how="semi")
        for one, other in (("", "_right"), ("_right", ""))
    ).collect()


def _folders(pairs: pl.DataFrame, fewest: int) -> pl.DataFrame:
    return (
        pairs.drop_nulls(_FOLDERS)
        .group_by(*_SITES, *_FOLDERS)
        .agg(pages=pl.n_unique("child_path"), articles=pl.mean("article") > 0.5)
        .filter(pl.col("pages") >= fewest)
    )


def _enough(size: pl.Expr, other_size: pl.Expr) -> pl.Expr:
    """A cross-post often keeps its name, so articles must make up enough of both folders."""
    larger, smaller = pl.max_horizontal(size, other_size), pl.min_horizontal(size, other_size)
    return FOLDER_SHARE * pl.when("articles").then(larger).otherwise(smaller)


def _sizes(folders: pl.DataFrame, old: pl.DataFrame, new: pl.DataFrame) -> pl.DataFrame:
    """Add the number of the paths that lie under each of the two folders."""
    return folders.with_columns(
        size=_pages_under(folders["parent_folder"], old["path"]),
        other_size=_pages_under(folders["child_folder"], new["path"]),
    )


def _namesakes(folders: pl.DataFrame, old: pl.DataFrame, new: pl.DataFrame) -> pl.DataFrame:
    """Add the number of each site's paths, and the `pages` that both folders have by one name."""
    sides = []
    for paths, site, folder, size in zip((old, new), _SITES, _FOLDERS, _SIZES, strict=True):
        sides.append(
            folders.select(*_FOLDERS, site=site)
            .join(paths, on="site")
            .filter(pl.col("path").str.starts_with(pl.col(folder)))
            .select(*_FOLDERS, pl.col("path").str.strip_prefix(pl.col(folder)))
        )
        folders = folders.join(paths.group_by(pl.col("site").alias(site)).len(size), site, "left")
    shared = sides[0].join(sides[1], on=[*_FOLDERS, "path"]).group_by(_FOLDERS).len("pages")
    return folders.drop("pages").join(shared, on=_FOLDERS, how="left")


def _copies(
    study: Study, old: str, new: str, alike: pl.DataFrame, kits: pl.DataFrame
) -> pl.DataFrame:
    """Return the folders whose alike `pages` are enough of them, and those of the `kits` that have
    most of the smaller site's pages under the same names."""
    folders = pl.concat([alike, kits])
    rows = sum(row_count(study.scan(DOCUMENTS, name)) for name in (old, new))
    count = study.partition_count(rows * _PATH_BYTES)
    sides = (
        _paths(study, name, folders[site], count)
        for name, site in zip((old, new), _SITES, strict=True)
    )
    pieces = [
        (_sizes(alike, *paths), _namesakes(kits, *paths)) for paths in zip(*sides, strict=True)
    ]
    sized, named = (pl.concat(own) for own in zip(*pieces, strict=True))
    keys = [*_SITES, *_FOLDERS, "articles"]
    counted: pl.DataFrame = pl.concat(
        own.group_by(keys).agg(pages, pl.sum(*_SIZES))
        for own, pages in ((sized, pl.first("pages")), (named, pl.sum("pages")))
    )
    enough = pl.col("pages") >= _enough(*map(pl.col, _SIZES))
    return counted.filter(pl.col("size") > 0, pl.col("pages") > 0, enough).select(alike.columns)


def in_site_copy(study: Study, pairs: pl.DataFrame, snapshot: str) -> pl.Series:
    """For each pair of pages, given with its `old` snapshot, sites, paths and if it is `alike`."""
    pairs = _with_folders(
        pairs.select("old", *_SITES, "parent_path", "child_path", "alike", "article")
    )
    across = pl.col("parent_site") != pl.col("child_site")
    twins = _with_folders(_identical_twins(study, snapshot, pairs.select(_SITES).unique()))
    alike = _folders(pl.concat([pairs.filter("alike").select(twins.columns), twins]), FEWEST_PAGES)
    kits = _folders(pairs.filter(across), KIT_PAGES)
    found = [alike.clear()]
    for (name,), own in (
        pairs.select("old", *_SITES).unique().partition_by("old", as_dict=True).items()
    ):
        copied, filled = (folders.join(own, on=_SITES, how="semi") for folders in (alike, kits))
        if len(copied) or len(filled):
            found.append(_copies(study, name, snapshot, copied, filled))
    copies, pairs = pl.concat(found).unique(_FOLDERS), pairs.with_row_index("pair")
    namesakes = pairs.join(copies, on=_FOLDERS, how="semi")["pair"]
    # Between two sites, the copy's other pages belong to it too: some were renamed or split.
    inside = (pl.col(f"{role}_path").str.starts_with(pl.col(f"{role}_folder")) for role in _ROLES)
    others = pairs.drop(_FOLDERS).filter(across).join(copies, on=_SITES).filter(inside)["pair"]
    return pairs["pair"].is_in(pl.concat([namesakes, others]).implode())
