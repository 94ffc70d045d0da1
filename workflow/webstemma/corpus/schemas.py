"""The tables from the parse up to documents and links."""

import polars as pl

from webstemma.core.schemas import HASH, TIME, Columns, Table

PAYLOADS = Table(
    "payloads",
    "batch",
    {
        "title": pl.String,
        "language": pl.String,  # as the page declares it
        "charset": pl.String,
        "base": pl.String,
        "canonical": pl.String,
        "published_at": TIME,
        "script_words": pl.UInt32,  # About so many more words are data in its scripts.
        "analytics_id": pl.String,
        "too_large": pl.Boolean,  # the page's tree grew too large, so no text was read
        "bare_source": pl.String,  # the start of the markup, if the page has almost no text
        "text": pl.String,  # the offsets below count bytes of this
        "navigation": pl.List(pl.UInt32),  # start, end, start, end, ...
        # The elements that structure the text, in document order; see corpus.html.elements.
        "outline_kinds": pl.List(pl.UInt8),
        "outline_depths": pl.List(pl.UInt16),
        "outline_starts": pl.List(pl.UInt32),
        "outline_ends": pl.List(pl.UInt32),
        "item_starts": pl.List(pl.UInt32),  # where list items and table rows start
        "quote_starts": pl.List(pl.UInt32),  # Of its <blockquote> elements.
        "quote_ends": pl.List(pl.UInt32),
        "hrefs": pl.List(pl.String),
        "link_starts": pl.List(pl.UInt32),
        "link_ends": pl.List(pl.UInt32),
        "media": pl.List(pl.String),
        "media_starts": pl.List(pl.UInt32),
        "forms": pl.List(pl.String),
        "tags": pl.List(pl.String),
        "tag_counts": pl.List(pl.UInt32),
    },
    public=False,
)

_FROM_ROW: Columns = {
    "published_at": TIME,  # The start of the period that the date names.
    "published_precision": pl.String,  # One of `year`, `month`, `day` and `time`.
    "fields": pl.String,  # The table's other columns, as a JSON object.
}

PAGE_PRECISION = (
    pl.when(pl.col("published_at") == pl.col("published_at").dt.truncate("1d"))
    .then(pl.lit("day"))
    .when(pl.col("published_at").is_not_null())
    .then(pl.lit("time"))
)
"""The precision of the date that a page declares. Midnight stands for the whole day."""

DATED_BY_PAGE = pl.when(pl.col("published_at").is_not_null()).then(pl.lit("page"))

_RECORD: Columns = {
    "url": pl.String,
    "address": pl.String,  # the URL as a browser would write it; null if it is no web page's
    "captured_at": TIME,
    "record_type": pl.String,
    "status": pl.Int32,
    "mime": pl.String,
    "source": pl.String,
    "offset": pl.Int64,
    "member": pl.String,  # the archive's name inside a WACZ or ZIP file
    "outcome": pl.String,
    "bytes": pl.Int64,
    "truncated": pl.Boolean,
    "redirect": pl.String,  # where the status or a meta refresh sends a browser
    "payload": HASH,  # equal for equal bodies
    "payload_file": pl.String,  # under the payloads table; null if the record holds no page
    "payload_row": pl.UInt32,
    **_FROM_ROW,
}

RECORDS = Table(
    "records",
    "batch",
    {
        **_RECORD,
        "span": pl.Int64,  # the start of the file's span in which the record was found
        "position": pl.Int64,  # the byte at which to start reading the file to reach it
        "filtered": pl.String,  # the outcome that a filter gives it
        "refresh": pl.String,  # a meta refresh's target and the page's <base>, as written
        "base": pl.String,
        "record_id": pl.Binary,
        "digest": pl.Binary,
        "refers_to": pl.Binary,
        "refers_to_url": pl.String,
        "refers_to_date": TIME,
        "date_estimated": pl.Boolean,  # null if the file's other records may give it a date
        "unread": pl.Int64,  # how many bytes of the file are lost with this record
        "ends_file": pl.Boolean,  # the file is cut off within it
        "mirror": pl.String,  # for a saved file, the folder that is named after its host
        "doubtful_extension": pl.Boolean,  # the URL's .html may have been added by wget -E
    },
    public=False,
)

ADDED_EXTENSIONS = Table("added_extensions", "study", {"source": pl.String}, public=False)
"""The saved pages whose .html was added by `wget -E`."""

SPANS = Table(
    "spans",
    "batch",
    {
        "source": pl.String,
        "span": pl.Int64,
        "reach": pl.Int64,
        "kind": pl.String,
        "file_bytes": pl.Int64,
    },
    public=False,
)

PAGE_FACTS = Table(
    "page_facts",
    "snapshot",
    {
        "payload": HASH,
        "content": HASH,
        **dict.fromkeys(("too_large", "is_brief", "is_unwanted"), pl.Boolean),
        **dict.fromkeys(("links", "base_bytes"), pl.UInt32),
        "placeholder": pl.String,
    },
    public=False,
)
"""What decides whether a parsed body counts as a page; see `corpus.intake.screening`."""

LEDGER = Table(
    "ledger",
    "snapshot",
    {
        "snapshot": pl.String,
        "source": pl.String,
        "outcome": pl.String,
        "records": pl.Int64,
        "file_bytes": pl.Int64,
        "unread_bytes": pl.Int64,  # how many bytes of the file are lost with these records
        "cut_off": pl.Boolean,  # the file ends within one of them
    },
)

CAPTURES = Table(
    "captures",
    "snapshot",
    {
        "snapshot": pl.String,
        **_RECORD,
        "site": pl.String,
        "key": pl.String,  # equal for the spellings of one page's URL
        "ambiguous": pl.Boolean,  # another spelling is another page, so `key` tells them apart
        "date_estimated": pl.Boolean,  # the record has no date of its own
        "original_source": pl.String,  # the record that a revisit repeats
        "original_offset": pl.Int64,
    },
    derived={name: pl.lit(None, dtype) for name, dtype in _FROM_ROW.items()},
)

DOCUMENTS = Table(
    "documents",
    "snapshot",
    {
        "snapshot": pl.String,
        "url": pl.String,
        "site": pl.String,
        "captured_at": TIME,
        "title": pl.String,
        "text": pl.String,
        "instance": HASH,
        "navigation": pl.List(pl.UInt32),  # start, end, start, end, ... in bytes of `text`
        "content_hash": HASH,  # of the text without its navigation, under any method
        "key": pl.String,
        "ambiguous": pl.Boolean,
        "language": pl.String,  # as the page declares it
        "bytes": pl.Int64,
        "text_bytes": pl.Int64,
        "truncated": pl.Boolean,
        "redirect": pl.String,
        "source": pl.String,
        "offset": pl.Int64,
        "member": pl.String,
        **_FROM_ROW,
        "dated_by": pl.String,  # Where `published_at` is from: its `table`, or the `page` itself.
        "script_words": pl.UInt32,
    },
    derived={
        "published_precision": PAGE_PRECISION,
        "fields": pl.lit(None, pl.String),
        "dated_by": DATED_BY_PAGE,
        "script_words": pl.lit(None, pl.UInt32),
    },
    row_group_size=512,  # so that one page's text is quick to look up
)

DOCUMENT_KEYS = Table(
    "document_keys",
    "snapshot",
    {
        "file": pl.UInt32,  # The document's file among those of its part, and its row in that file.
        "row": pl.UInt32,
        "number": pl.UInt32,  # Its rank in the order of the snapshot's URLs.
        "url_key": HASH,
        "text_key": HASH,  # Of its URL, text, navigation, title and language.
        "page_key": HASH,  # Of its URL and all bytes of its page.
    },
    public=False,
)
"""A row for each row of `DOCUMENTS`, in the same order."""

LINKS = Table("links", "snapshot", {"snapshot": pl.String, "url": pl.String, "target": pl.String})

CATEGORIES = ("moved", "site_copy", "version", "listing", "boilerplate", "unclear", "reuse")
"""The things that it can mean if two pages share text; see docs/provenance.md."""
