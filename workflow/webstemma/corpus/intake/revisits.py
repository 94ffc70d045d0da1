"""Give each revisit the content of its original."""

import string

import polars as pl

from webstemma.archive.content import HTML_TYPES, NOT_MODIFIED, PAGE_STATUSES, PDF, TEXT
from webstemma.core.schemas import TIME
from webstemma.core.urls import NOT_A_DOCUMENT, onward_address, resolve

PAGE_COLUMNS = ("payload", "payload_file", "payload_row", "bytes", "truncated", "refresh", "base")

_BASE32_DIGITS = dict(
    zip(string.ascii_lowercase + "234567", string.digits + string.ascii_lowercase[:22], strict=True)
)


def _text(column: str) -> pl.Expr:
    ascii_only = pl.col(column).bin.encode("hex").str.contains(r"^(?:[0-7].)*$")
    return pl.when(ascii_only).then(column).cast(pl.String).str.strip_chars(" \t\r<>")


def _digest() -> pl.Expr:
    """Normalize a digest to `algorithm:number`, since crawlers write it in both base 32 and hex.

    The number is the digest's first 60 bits.
    """
    halves = _text("digest").str.to_lowercase().str.extract_groups(r"^(?:([\w-]+):)?\s*(\S{12,})")
    algorithm, value = halves.struct[0].fill_null("sha1"), halves.struct[1]
    bits = (
        pl.when(value.str.contains(r"^[0-9a-f]{32,}$"))
        .then(value.str.head(15).str.to_integer(base=16, strict=False))
        .otherwise(
            value.str.head(12)
            .str.replace_many(_BASE32_DIGITS)
            .str.to_integer(base=32, strict=False)
        )
    )
    name = algorithm.str.replace("-", "", literal=True)
    return pl.concat_str(name, pl.coalesce(bits.cast(pl.String), value), separator=":")


def find_originals(revisits: pl.DataFrame, records: pl.LazyFrame) -> pl.DataFrame:
    """Return the record that each revisit repeats, if it can be found, with the revisit's `row`."""
    named = [url and resolve(url) for url in revisits["refers_to_url"].to_list()]
    waiting = revisits.select(
        "row",
        digest=_digest(),
        record_id=_text("refers_to"),
        address=pl.lit(pl.Series(named, dtype=pl.String)).fill_null(pl.col("address")),
        second=pl.col("refers_to_date").dt.truncate("1s"),
        latest=pl.coalesce("refers_to_date", "captured_at"),
    )
    keys = ("digest", "record_id", "address")
    originals = (
        records.filter(
            pl.col("record_type").is_in(["response", "resource"]),
            ~pl.col("outcome").is_in(["revisit", "damaged", "not_web"]),
        )
        .with_columns(digest=_digest(), record_id=_text("record_id"))
        .filter(pl.any_horizontal(pl.col(key).is_in(waiting[key].implode()) for key in keys))
        .sort(
            pl.col("outcome") != "page", "truncated", "captured_at", "payload", "source", "offset"
        )
        .with_columns(second=pl.col("captured_at").dt.truncate("1s"))
        .with_row_index("original")
        .collect()
    )
    # A digest alone cannot identify a redirect, since redirects to different places share bodies.
    contents = originals.filter(pl.col("outcome") != "redirect")
    matches = []
    for among, on in (
        (originals, ["digest", "address", "second"]),
        (originals, ["digest", "address"]),
        (contents, ["digest"]),
        (originals, ["record_id"]),
        (originals, ["address", "second"]),
    ):
        best = among.group_by(on).agg(pl.min("original"))
        matches.append(waiting.join(best, on=on).select("row", "original"))
        waiting = waiting.join(best, on=on, how="anti")
    matches.append(_by_url(waiting, originals))
    return pl.concat(matches).join(originals, on="original")


def _by_url(waiting: pl.DataFrame, originals: pl.DataFrame) -> pl.DataFrame:
    """Match each revisit to its URL's last content before it, unless their digests differ."""
    earlier = (
        originals.filter(pl.col("status").is_in(PAGE_STATUSES))
        .select("original", "address", known="digest", latest="captured_at")
        .with_columns(pl.col("latest").fill_null(pl.lit(0).cast(TIME)))
        .sort("latest", "original", descending=[False, True])
    )
    algorithm, known = (pl.col(name).str.extract(r"^(\w+)") for name in ("digest", "known"))
    return (
        waiting.drop_nulls("latest")
        .sort("latest")
        .join_asof(earlier, on="latest", by="address", check_sortedness=False)
        .filter(pl.col("original").is_not_null(), (algorithm != known).fill_null(True))
        .select("row", "original")
    )


def with_originals(revisits: pl.DataFrame, originals: pl.DataFrame) -> pl.DataFrame:
    """Return the revisits with their final outcomes, `original_source` and `original_offset`."""
    taken = ("source", "offset", "outcome", "status", "mime", "redirect", *PAGE_COLUMNS)
    theirs = originals.select("row", pl.col(taken).name.prefix("original_"))
    status, mime, outcome = (pl.col(f"original_{name}") for name in ("status", "mime", "outcome"))
    # The header of a 304 says nothing of the content.
    silent = pl.col("status").fill_null(NOT_MODIFIED) == NOT_MODIFIED
    own_type = pl.when(~silent).then("mime")
    is_document = ~pl.col("address").str.contains(NOT_A_DOCUMENT)
    may_be_page = own_type.is_in([*HTML_TYPES, PDF]).fill_null(is_document)
    of_other_type = ~own_type.is_in([*HTML_TYPES, PDF]) & ~(
        is_document & mime.is_in([PDF, TEXT])
    ).fill_null(False)
    alike = own_type.is_null() | (own_type == mime) & status.is_in(PAGE_STATUSES)
    decided = (
        pl.when(pl.col("outcome") != "revisit")
        .then("outcome")
        .when(of_other_type)
        .then(pl.lit("not_html"))
        .when(outcome.is_not_null() & (alike | (outcome == "page")))
        .then(outcome)
        .when(may_be_page)
        .then(pl.lit("unresolved_revisit"))
        .otherwise(pl.lit("not_html"))
    )
    is_page = pl.col("outcome") == "page"
    joined = (
        revisits.join(theirs, on="row", how="left")
        .with_columns(
            outcome=decided,
            status=pl.when(silent).then(pl.coalesce(status, "status", 200)).otherwise("status"),
            mime=pl.coalesce(own_type, mime, "mime"),
            redirect=pl.coalesce("redirect", pl.when(silent).then("original_redirect")),
        )
        .with_columns(
            pl.when(is_page).then(f"original_{name}").otherwise(name).alias(name)
            for name in PAGE_COLUMNS
        )
    )
    onward = [
        onward_address(address, target, base) if target else redirect
        for address, target, base, redirect in joined[
            "address", "refresh", "base", "redirect"
        ].rows()
    ]
    return joined.with_columns(redirect=pl.Series(onward, dtype=pl.String)).select(
        *revisits.columns, "original_source", "original_offset"
    )
