"""Which pages of a site are versions of one another."""

import polars as pl

from webstemma.core.urls import spelling
from webstemma.corpus.identity.releases import RELEASE, RELEASE_PARAMETER
from webstemma.corpus.settings import TemplateRule

FEW = 4
"""Up to this many pages of one title may be one version group, even if they are all of their
site."""

_VERSION = rf"(?i)([/=_-]){RELEASE}(/|&|$|\.[a-z]+$)"
_VERSION_PARAMETER = rf"(?i)([?&](?:{RELEASE_PARAMETER})=)[^&]*"
_NUMBER = r"[a-f]*\d[\da-f]*"  # a number, or a revision's hash


def _unversioned(text: pl.Expr) -> pl.Expr:
    return text.str.replace_all(_VERSION, "${1}*${2}")


def _key(sign: int, *parts: pl.Expr | str) -> pl.Expr:
    """Hash the parts into a key that no other site, and no other sign of a version, has."""
    return pl.concat_str(pl.lit(sign), "site", *parts, separator=" ").hash()


def version_signs(pages: pl.DataFrame) -> pl.DataFrame:
    """Hash each page's `url`, `site` and `title` into keys that its versions may have too."""
    url, folder, name, title = map(pl.col, ("url", "folder", "name", "title"))
    plain = _unversioned(folder) + name.str.replace_all(_VERSION_PARAMETER, "${1}*")
    return (
        pages.lazy()
        .with_columns(
            spelling(url).str.strip_suffix("/").alias("url"),
            title.fill_null("").str.replace_all(r"\d[\w.-]*", ""),
        )
        .with_columns(folder=url.str.extract(r"^([^?]*/)").fill_null(""))
        .with_columns(name=url.str.strip_prefix(folder))
        .with_columns(plain=plain)
        .select(
            named=pl.when(pl.col("plain") != url).then(_key(0, "plain")),
            in_folder=_key(1, folder.str.replace_all(r"[^/]*\d[^/]*", "*"), name, title),
            in_name=_key(2, _unversioned(url), title),
            anywhere=_key(3, url.str.replace_all(_NUMBER, "*"), title),
            by_name=_key(4, name),
            by_title=_key(5, title),
            alone=_key(0, url),
        )
        .collect()
    )


def version_groups(pages: pl.DataFrame, rule: TemplateRule) -> pl.Series:
    """Return for each page a number that all versions of that page share.

    `pages` has `version_signs`, `site` and `own_share`, the share of its text that is its own.
    """
    # A number at a URL's end is more often an article's than a version's, so the weak signs count
    # only if the page has little text of its own.
    weak, thin = ["anywhere", "by_name", "by_title"], pl.col("own_share") < rule.version_own_share
    most = dict.fromkeys(["in_folder", "in_name", *weak], pl.lit(rule.max_versions))
    # Many sites give all their pages one title, so a title may group only half of a site.
    most["by_title"] = (pl.len().over("site") // 2).clip(FEW, rule.max_versions)
    groups = pages.with_columns(pl.when(thin).then(pl.col(weak))).select(
        version_group=pl.coalesce(
            "named",
            # Take the first sign that groups many pages, or else the first that groups any.
            *(
                pl.when(pl.len().over(sign).is_between(least, most[sign])).then(sign)
                for least in (FEW + 1, 2)
                for sign in most
            ),
            "alone",
        )
    )
    return groups.to_series()
