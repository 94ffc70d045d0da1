"""Which pages belong to a site, or a folder, that was published again under the same paths."""

import polars as pl

from webstemma.core.storage.store import Study
from webstemma.corpus.schemas import DOCUMENTS
from webstemma.meaning.page_signs import IS_ARTICLE, last_name, stem

FEWEST_PAGES, FOLDER_SHARE = 3, 0.5
"""A copy has so many of the original's pages, and they are this share of the smaller folder."""

KIT_PAGES = 10
"""Sites that were filled in from one starter kit share little text, so it takes more pages."""

_ROLES = ("parent", "child")
_SITES, _FOLDERS = ["parent_site", "child_site"], ["parent_folder", "child_folder"]
_PARTNERS = 4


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


def _paths(study: Study, snapshot: str, sites: pl.Series) -> pl.DataFrame:
    pages = _long_pages(study, snapshot).filter(pl.col("site").is_in(sites.unique().implode()))
    return pages.select("site", path=stem(pl.col("key"))).unique().collect()


def _pages_under(folders: pl.Series, paths: pl.Series) -> pl.Series:
    ordered = paths.sort()
    return ordered.search_sorted(folders + "\U0010ffff") - ordered.search_sorted(folders)


def _identical_twins(study: Study, snapshot: str, sites: pl.DataFrame) -> pl.DataFrame:
    """A mirror may gain just one page in a period, so its older pages speak for it too."""
    alike = ["content_hash", "name"]
    pages = (
        _long_pages(study, snapshot)
        .filter(pl.col("content_hash").is_duplicated())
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


def _copies(folders: pl.DataFrame, old: pl.DataFrame, new: pl.DataFrame) -> pl.DataFrame:
    """The folders whose alike `pages` are enough of them."""
    size = _pages_under(folders["parent_folder"], old["path"])
    enough = _enough(pl.lit(size), pl.lit(_pages_under(folders["child_folder"], new["path"])))
    return folders.filter(size > 0, pl.col("pages") >= enough)


def _from_one_kit(folders: pl.DataFrame, old: pl.DataFrame, new: pl.DataFrame) -> pl.DataFrame:
    """The folders that have most of the smaller site's pages under the same names."""
    parents, children = (
        folders.join(pages, left_on=site, right_on="site")
        .with_columns(size=pl.len().over(_FOLDERS))
        .filter(pl.col("path").str.starts_with(pl.col(folder)))
        .with_columns(pl.col("path").str.strip_prefix(pl.col(folder)))
        for pages, site, folder in zip((old, new), _SITES, _FOLDERS, strict=True)
    )
    namesakes = parents.join(children, on=[*_FOLDERS, "path"])
    most = pl.len().over(_FOLDERS) >= _enough(pl.col("size"), pl.col("size_right"))
    return namesakes.filter(most).select(folders.columns)


def in_site_copy(study: Study, pairs: pl.DataFrame, snapshot: str) -> pl.Series:
    """For each pair of pages, given with its `old` snapshot, sites, paths and if it is `alike`."""
    pairs = _with_folders(
        pairs.select("old", *_SITES, "parent_path", "child_path", "alike", "article")
    )
    across = pl.col("parent_site") != pl.col("child_site")
    twins = _with_folders(_identical_twins(study, snapshot, pairs.select(_SITES).unique()))
    alike = _folders(pl.concat([pairs.filter("alike").select(twins.columns), twins]), FEWEST_PAGES)
    kits = _folders(pairs.filter(across), KIT_PAGES)
    new, found = _paths(study, snapshot, pl.concat([alike, kits])["child_site"]), [alike.clear()]
    for (name,), own in (
        pairs.select("old", *_SITES).unique().partition_by("old", as_dict=True).items()
    ):
        copied, filled = (folders.join(own, on=_SITES, how="semi") for folders in (alike, kits))
        old = _paths(study, name, pl.concat([copied, filled])["parent_site"])
        found += [_copies(copied, old, new), _from_one_kit(filled, old, new)]
    copies, pairs = pl.concat(found).unique(_FOLDERS), pairs.with_row_index("pair")
    namesakes = pairs.join(copies, on=_FOLDERS, how="semi")["pair"]
    # Between two sites, the copy's other pages belong to it too: some were renamed or split.
    inside = (pl.col(f"{role}_path").str.starts_with(pl.col(f"{role}_folder")) for role in _ROLES)
    others = pairs.drop(_FOLDERS).filter(across).join(copies, on=_SITES).filter(inside)["pair"]
    return pairs["pair"].is_in(pl.concat([namesakes, others]).implode())
