"""Go from a URL to its versions, from a version to its neighbours, and along links."""

import polars as pl

from webstemma.core import urls
from webstemma.core.errors import UserError
from webstemma.core.output.masking import MASK, is_shown_as
from webstemma.temporal import algebra
from webstemma.temporal import schemas as tables
from webstemma.temporal.algebra import START, VALIDITY
from webstemma.temporal.periods import Period
from webstemma.temporal.query.views import Views, as_pages, occurs_in

MODES = ("recent", "nearest", "both")
MOST_STEPS = 100

_LAST_SEEN = pl.col("last_seen")


def history(views: Views, url: str) -> pl.LazyFrame:
    """Return all versions of the page at a URL, however the URL is spelled."""
    address = urls.resolve(url if "://" in url else f"http://{url.strip()}")
    if address is None:
        raise UserError(f"'{url}' is not a web address. Write one as in https://example.org/")
    if MASK in url and len(shown := _masked_history(views, url)):
        return as_pages(shown.lazy())
    written = pl.lit(address)
    keys = pl.select(written, a=urls.spelling(written), b=urls.page_key(written)).row(0)
    found = views.scan(tables.VERSIONS).filter(pl.col("key").is_in(keys)).collect()
    closest = next((key for key in keys if key in found["key"]), address)
    return as_pages(found.lazy().filter(key=closest))


def _masked_history(views: Views, url: str) -> pl.DataFrame:
    found = views.scan(tables.VERSIONS).filter(is_shown_as(pl.col("url"), url)).collect()
    if (pages := found["key"].n_unique()) > 1:
        raise UserError(f"{pages} pages differ only in what {url} masks. Give the URL in full")
    return views.scan(tables.VERSIONS).filter(pl.col("key").is_in(found["key"].implode())).collect()


def wayback(versions: pl.LazyFrame, period: Period, mode: str) -> pl.LazyFrame:
    """Choose the versions of one page that represent a period. Each keeps its whole validity."""
    if mode not in MODES:
        raise UserError(f"'{mode}' is not a way to choose a version. Use: {', '.join(MODES)}")
    start, end = period.edges
    valid = algebra.valid_in(start, end)
    seen = (end > START) & (start <= _LAST_SEEN)
    before, after = (start - _LAST_SEEN).dt.total_microseconds(), START - end
    distance = pl.when(end > START).then(before).otherwise(after.dt.total_microseconds())
    nearest = START.sort_by(distance, START).first() == START
    neighbour = (START.filter(end > START).max() == START) | (
        START.filter(end <= START).min() == START
    )
    chosen = {
        "recent": valid,
        "nearest": pl.when(seen.any()).then(seen).otherwise(nearest),
        "both": valid | (~seen.any() & neighbour),
    }
    return versions.filter(chosen[mode]).sort("valid_from")


def _closest(
    rows: pl.LazyFrame, among: pl.LazyFrame, by: str, own: str, theirs: str, later: bool
) -> pl.LazyFrame:
    """Join each row with the first row of `among` after it if `later`, or else the last up to
    it."""
    return (
        rows.sort(own)
        .join_asof(
            among.sort(theirs),
            left_on=own,
            right_on=theirs,
            by=by,
            strategy="forward" if later else "backward",
            allow_exact_matches=not later,
            check_sortedness=False,
        )
        .drop_nulls(theirs)
    )


def neighbour(rows: pl.LazyFrame, everything: pl.LazyFrame, of: str, later: bool) -> pl.LazyFrame:
    """For each row, return the next or the previous version of its page or frame."""
    own = rows.select(of, own=pl.col("version").cast(pl.Int64) - int(not later)).collect().lazy()
    candidates = everything.filter(occurs_in(of, own)).collect().lazy()
    numbered = candidates.select(of, "version", number=pl.col("version").cast(pl.Int64))
    chosen = _closest(own, numbered, of, "own", "number", later)
    return candidates.join(chosen, on=[of, "version"], how="semi")


def _links(views: Views) -> pl.LazyFrame:
    return (
        views.scan(tables.BLOCK_LINKS)
        .filter(pl.col("target_page") != pl.col("page"))
        .select("page", "frame", "target_page", *VALIDITY)
    )


def _step(views: Views, rows: pl.LazyFrame, start: str, end: str) -> pl.LazyFrame:
    """Follow links from their column `start` to their column `end`, while row and link are
    valid."""
    rows = algebra.collapse(rows.select(start, *VALIDITY)).collect().lazy()
    links = _links(views).filter(occurs_in(start, rows)).select(start, end, *VALIDITY)
    return algebra.collapse(algebra.look_up(links, rows, start).select(end, *VALIDITY))


def _origin(rows: pl.LazyFrame) -> str:
    return "frame" if "frame" in algebra.names(rows) else "page"


def jump(views: Views, rows: pl.LazyFrame, steps: int, outward: bool) -> pl.LazyFrame:
    """Return the pages that are 1 to `steps` links away, while all links of a path are valid."""
    if not 1 <= steps <= MOST_STEPS:
        raise UserError(f"a jump takes 1 to {MOST_STEPS} steps, not {steps}")
    pages = views.pages()
    reached, front = pages.select("page", *VALIDITY).clear(), rows
    for _ in range(steps):
        # Rows that are links already name their targets.
        if outward and "target_page" in algebra.names(front):
            found = algebra.collapse(front.select(*VALIDITY, page="target_page").drop_nulls("page"))
        elif outward:
            found = _step(views, front, _origin(front), "target_page")
            found = found.rename({"target_page": "page"})
        else:
            found = _step(views, front.rename({"page": "target_page"}), "target_page", "page")
        news = algebra.difference(found, reached).collect()
        if news.is_empty():
            break
        front = news.lazy()
        reached = algebra.union(reached, front).collect().lazy()
    return algebra.look_up(pages, reached, "page")


def incoming(views: Views, rows: pl.LazyFrame) -> pl.LazyFrame:
    """Return the blocks of other pages that link to these pages, for as long as they do."""
    targets = rows.select(*VALIDITY, target_page="page")
    frames = _step(views, targets, "target_page", "frame").collect().lazy()
    return algebra.look_up(views.blocks(occurs_in("frame", frames)), frames, "frame")


def coherent(views: Views, rows: pl.LazyFrame, url: str | None) -> pl.LazyFrame:
    """For each row, return the version that most likely was live when the row was captured.

    It is a version of the page at a URL or, given none, of each page that the row links to.
    """
    at, origin = pl.col("from_at"), _origin(rows)
    # A row that `during` has clipped stands for the start of its period.
    instants = (
        rows.select(origin, START, from_url="url", from_at=START)
        .unique([origin, "from_at"])
        .with_columns(valid_to=START + pl.duration(microseconds=1))
        .collect()
        .lazy()
    )
    if url is None:
        links = _links(views).filter(occurs_in(origin, instants))
        wanted = algebra.look_up(links, instants, origin).with_columns(page="target_page")
    else:
        page = history(views, url).select("page").unique()
        wanted = instants.drop(origin).join(page, how="cross")
    wanted = wanted.select("from_url", "from_at", "page").unique().collect().lazy()
    earlier_end, earlier_seen = (pl.col(n).shift().over("page") for n in ("valid_to", "last_seen"))
    versions = (
        views.pages()
        .filter(occurs_in("page", wanted))
        .sort("version")
        .with_columns(
            absent=pl.when(earlier_end == START).then(earlier_seen).otherwise(earlier_end)
        )
    )

    # Between two captures that differ, the change is as likely at one time as at any other.
    def share(since: pl.Expr, until: pl.Expr) -> pl.Expr:
        elapsed, whole = (span.dt.total_microseconds() for span in (at - since, until - since))
        return (elapsed / whole).clip(0, 1)

    coherence = (
        pl.when(at < START)
        .then(share(pl.col("absent"), START))  # null before the page's first capture
        .otherwise(1 - share(_LAST_SEEN, pl.col("valid_to")).fill_null(0))
    )
    unknown_first = pl.col("coherence").fill_null(1e-9)
    around = (
        _closest(wanted, versions, "page", "from_at", "valid_from", way) for way in (False, True)
    )
    best = (
        pl.concat(around)
        .with_columns(coherence=coherence.round(4))
        .sort(unknown_first, "version", descending=[True, False])
        .unique(["from_url", "from_at", "page"], keep="first")
    )
    return as_pages(best, "coherence", "from_url", "from_at")
