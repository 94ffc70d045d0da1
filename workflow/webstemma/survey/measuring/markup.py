"""What a site's pages are built from: their tags and their images."""

import polars as pl
import yaml

from webstemma.archive.content import HTML_TYPES
from webstemma.core.jobs.shards import Shard
from webstemma.core.paths import RESOURCES
from webstemma.corpus.intake.outcomes import document_captures
from webstemma.corpus.links import resolve_links
from webstemma.corpus.payloads import own_captures, with_payloads
from webstemma.corpus.schemas import CAPTURES
from webstemma.survey.measuring.outputs import PageCounts, SiteMeasures
from webstemma.survey.regrouping import Sums, regrouped
from webstemma.survey.schemas import TAGS

_COUNTED_TAGS = {
    "headings": [f"h{level}" for level in range(1, 7)],
    "forms": ["form"],
    "scripts": ["script"],
    "applets": ["applet"],
}
_IMAGE_FORMATS = {"gif": ["gif"], "jpeg": ["jpg", "jpeg", "jpe"], "png": ["png"]}
_CUSTOM_NAME = r"^[a-z][-._0-9a-z\P{ASCII}]*$"


def tag_kind(tag: pl.Expr) -> pl.Expr:
    listed = yaml.load((RESOURCES / "survey" / "tags.yaml").read_bytes(), yaml.CSafeLoader)
    kinds = {name: kind for kind, groups in listed.items() for name in " ".join(groups).split()}
    is_custom = tag.str.contains(_CUSTOM_NAME) & tag.str.contains("-", literal=True)
    unlisted = pl.when(is_custom).then(pl.lit("custom")).otherwise(pl.lit("unknown"))
    return pl.coalesce(tag.replace_strict(kinds, default=None), unlisted)


def count_markup(shard: Shard, counts: PageCounts, snapshot: str) -> None:
    """Count the tags and images of HTML pages.

    The markup of a text or a PDF is our own, so is left out.
    """
    captures = document_captures(shard.study, snapshot).filter(pl.col("mime").is_in(HTML_TYPES))
    own = own_captures(shard, captures.select("site", "url", "address", "^payload_.*$"))
    for pages in with_payloads(shard.study, own, ["tags", "tag_counts", "base", "media"]):
        tags = (
            pages.select("site", tag="tags", count="tag_counts")
            .explode("tag", "count", empty_as_null=False)
            .group_by("site", "tag")
            .agg(pl.col("count").cast(pl.Int64).sum(), pages=pl.len())
        )
        counts.tags.send(tags, shard.owner("site"))
        media = resolve_links(pages, "media").frame().drop_nulls()
        images = media.select("target", site=pages["site"].gather(media["page"])).unique()
        counts.images.send(images, shard.owner("site"))


def measure_tags(
    shard: Shard, counts: PageCounts, measured: SiteMeasures, snapshot: str
) -> pl.DataFrame:
    """Write the tag census, and return each site's headings, forms, scripts and applets."""
    tag = pl.col("tag")
    kind = tag_kind(tag)
    sums = {name: (pl.col("count") * tag.is_in(of)).sum() for name, of in _COUNTED_TAGS.items()}
    found = [TAGS.empty().group_by("site").agg(**sums)]
    for partition in regrouped(shard.study, counts.tags.of(shard), "site"):
        census = partition.group_by("site", tag.str.to_lowercase()).agg(pl.sum("count", "pages"))
        census = census.with_columns(snapshot=pl.lit(snapshot), kind=kind).sort("site", "tag")
        measured.writer(TAGS).gather(census)
        found.append(census.group_by("site").agg(**sums))
    return pl.concat(found)


def measure_images(shard: Shard, counts: PageCounts, snapshot: str) -> pl.DataFrame:
    """Count the distinct images that each site shows, by served media type or else by file name."""
    served = (
        shard.study.scan(CAPTURES, snapshot)
        .filter(pl.col("mime").str.starts_with("image/"))
        .group_by(key=pl.col("address").hash())
        .agg(served=pl.col("mime").min().str.strip_prefix("image/"))
        .collect(engine="streaming")
    )
    formats = {
        f"{name}_images": pl.coalesce(
            pl.col("served").is_in(endings),
            pl.col("target").str.contains(rf"^[^?]*\.(?i:{'|'.join(endings)})(?:\?|$)"),
        )
        for name, endings in _IMAGE_FORMATS.items()
    }
    sums = Sums(
        ["site"], pl.DataFrame(schema={"site": pl.String} | dict.fromkeys(formats, pl.Int64))
    )
    for partition in regrouped(shard.study, counts.images.of(shard), "target"):
        images = partition.unique().with_columns(key=pl.col("target").hash())
        images = images.join(served, on="key", how="left")
        sums.add(images.select("site", **formats).fill_null(False))
    return sums.total()
