"""What a snapshot shows of who runs each domain: redirects, analytics ids, contacts and names.

A copied text carries its source's names with it. So names are read only from the pages on which a
site speaks of itself, and from a copyright line that most of its pages end with.
"""

from collections.abc import Iterator

import polars as pl

from webstemma.core import urls
from webstemma.core.schemas import Table
from webstemma.core.storage.partitions import partitions
from webstemma.core.storage.selection import is_among
from webstemma.core.storage.store import Study, gathered
from webstemma.corpus.documents import text_batches
from webstemma.corpus.intake.outcomes import document_captures
from webstemma.corpus.payloads import with_payloads
from webstemma.corpus.schemas import CAPTURES, DOCUMENTS
from webstemma.meaning import page_signs
from webstemma.meaning.owners.domains import domains_of, is_hosted
from webstemma.meaning.schemas import OWNER_SIGNS, OWNER_WORDING
from webstemma.meaning.sketches import sketches
from webstemma.meaning.wording import reads_as_terms

_PAGES_READ = 12
"""So many pages of each kind are read for a domain, those with the shortest URLs first."""
_FOOTER_CHARACTERS, _FOOTER_PAGES = 400, 3
_PAGE_BYTES, _ROWS_AT_ONCE = 10_000, 100_000

SKETCH_SIZE = 128
_MOST_DECLARED = 3
"""A page that declares more companies than this is listing trademarks or partners."""

_EMAIL = r"@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)*\.[A-Za-z]{2,}"
_NAME = r"(?:[a-z]?\p{Lu}[\p{L}\d&'’-]*(?:\.com)?,? ){1,4}"
_LEGAL_FORM = (
    r"(?:Inc|INC|Incorporated|LLC|L\.L\.C|LLP|L\.P|Ltd|LTD|Limited|Corp|Corporation|Company|plc|PLC"
    r"|GmbH|AG|e\.V|S\.A|SAS|SARL|S\.L|S\.p\.A|S\.r\.l|B\.V|N\.V|AB|Oy|ApS|Pty|Ltda)(?-u:\b)"
)
_OWNED_BY = (
    r"(?i:©|\(c\)|copyright|(?:owned|operated|published) by|(?:subsidiary|division|part) of)"
    r"[ ©\d,–-]{1,24}(?:the )?"
)
_AFFILIATES = r"(?:affiliates|affiliated companies|subsidiary of|parent company)[^.;]{1,100}"
_FILLER = (
    r"(?:the|this|our|your|an?|any|if|by|and|of|for|to|in|us|usa|uk|co|com|group|holdings?|media"
    r"|international|interactive|digital|online|global|europe|america|ireland|services?|network"
    r"|enterprises|technologies|copyright|privacy|policy|terms|contact|legal|about|attn|limited"
    r"|liability|delaware|california|parent|corporation|company)"
)


def company_key(name: pl.Expr) -> pl.Expr:
    """A name without its legal form, and without words that differ between a group's companies."""
    words = name.str.replace(f" {_LEGAL_FORM}$", "").str.to_lowercase()
    plain = words.str.replace_all(r"[^\p{L}\d&]+", " ").str.replace_all(rf"\b{_FILLER}\b", "")
    return plain.str.replace_all(" +", " ").str.strip_chars()


def _shortest(pages: pl.DataFrame) -> pl.DataFrame:
    place = pl.int_range(pl.len()).over("domain", "about_itself")
    return pages.sort(pl.col("url").str.len_bytes(), "url").filter(place < _PAGES_READ)


def _pages_to_read(study: Study, snapshot: str) -> pl.DataFrame:
    documents = study.scan(DOCUMENTS, snapshot)
    sites = documents.select(pl.col("site").unique()).collect().to_series()
    domain = pl.col("site").replace(sites, domains_of(sites))
    about_itself = page_signs.is_about_site(page_signs.stem(pl.col("key")), pl.col("title"))
    chunks = study.chunks(DOCUMENTS, snapshot, columns=["url", "site", "key", "title"])
    pages = (
        own.select("url", domain=domain, about_itself=about_itself)
        for own in gathered(chunks, _ROWS_AT_ONCE)
    )
    # A copy of the strings frees those of the other pages.
    found = pl.concat(_shortest(own).with_columns(pl.col(pl.String) + "") for own in pages)
    return _shortest(found).with_columns(pages=pl.len().over("domain"))


def _read(study: Study, pages: pl.DataFrame) -> Iterator[pl.DataFrame]:
    for chunk in with_payloads(study, pages, ["text", "navigation", "analytics_id"]):
        for batch in text_batches(chunk):
            yield batch.with_columns(pl.col("about_itself") | reads_as_terms(pl.col("text")))


def _wording(pages: pl.DataFrame) -> pl.DataFrame:
    own = pages.filter("about_itself")
    return own.select("domain", "url", sketches(own["text"], own["navigation"], SKETCH_SIZE))


def _mentions(pages: pl.DataFrame) -> pl.DataFrame:
    """A row for each time that a page shows a sign. `declared` names follow "©" or "owned by"."""
    text, sign = pl.col("text"), pl.col("sign")
    own_words = pl.when("about_itself").then(text)
    declaring = pl.coalesce(own_words, text.str.tail(_FOOTER_CHARACTERS))
    company = _NAME + _LEGAL_FORM
    declared = declaring.str.extract_all(_OWNED_BY + company)
    affiliates = own_words.str.extract_all(_AFFILIATES).list.join(" ").str.extract_all(r"\p{Lu}\w+")
    found = (
        ("affiliate", False, affiliates, company_key(sign)),
        ("analytics", False, pl.concat_list("analytics_id"), sign),
        ("contact", False, own_words.str.extract_all(_EMAIL), sign.str.slice(1).str.to_lowercase()),
        ("company", False, own_words.str.extract_all(company), company_key(sign)),
        ("company", True, declared, company_key(sign.str.replace(_OWNED_BY, ""))),
    )
    return pl.concat(
        pages.select("domain", "url", "about_itself", "pages", sign=signs)
        .explode("sign")
        .with_columns(sign=spelled, kind=pl.lit(kind), declared=is_declared)
        .filter(sign.str.len_chars() > 2)
        for kind, is_declared, signs, spelled in found
    )


def _claims(mentions: pl.DataFrame) -> pl.DataFrame:
    kind, times, declared = pl.col("kind"), pl.col("times"), pl.col("declared")
    contacts = mentions.filter(kind="contact")
    mentions = pl.concat(
        [mentions.filter(kind != "contact"), contacts.with_columns(domains_of(contacts["sign"]))]
    )
    on_most_pages = 2 * pl.col("url").n_unique() >= pl.first("pages")
    signs = mentions.group_by("domain", "kind", "sign").agg(
        pl.min("url"),
        times=(~declared).sum(),
        on_most_pages=on_most_pages,
        declared=(declared & pl.col("about_itself")).any()
        | (on_most_pages & (pl.col("url").filter(declared).n_unique() >= _FOOTER_PAGES)),
    )
    commonest = (times == times.max().over("domain", "kind")) & (
        3 * times > times.sum().over("domain", "kind")
    )
    is_declared = declared & (declared.sum().over("domain") <= _MOST_DECLARED)
    hosted = [domain for domain in signs["domain"].unique() if is_hosted(domain)]
    claimed = (
        pl.when(kind == "analytics")
        .then(pl.col("on_most_pages") & ~pl.col("domain").is_in(hosted))
        .when(kind == "contact")
        .then(commonest)
        .otherwise((kind == "company") & (is_declared | (commonest & (times > 1))))
    )
    return signs.with_columns(claimed=claimed).select(*OWNER_SIGNS.columns)


def _redirects(study: Study, snapshot: str) -> pl.DataFrame:
    """The domains that send most of their addresses to one other domain."""
    answers = (
        study.scan(CAPTURES, snapshot)
        .filter(pl.col("status") < 400, pl.col("site").is_not_null())
        .group_by("site", sign=urls.site(pl.col("redirect")))
        .agg(pl.min("url"), addresses=pl.len())
        .collect()
    )
    answers = answers.with_columns(domains_of(answers["sign"]), domain=domains_of(answers["site"]))
    addresses = pl.col("addresses")
    return (
        answers.group_by("domain", "sign")
        .agg(pl.min("url"), addresses.sum())
        .filter(2 * addresses > addresses.sum().over("domain"), pl.col("sign") != pl.col("domain"))
        .with_columns(kind=pl.lit("redirect"), claimed=True)
        .select(*OWNER_SIGNS.columns)
    )


def owner_signs(study: Study, snapshot: str) -> Iterator[tuple[Table, pl.DataFrame]]:
    """Rows of `OWNER_SIGNS` and of `OWNER_WORDING`, for some domains at a time."""
    yield OWNER_SIGNS, _redirects(study, snapshot)
    wanted = _pages_to_read(study, snapshot)
    captures = document_captures(study, snapshot).filter(is_among("url", wanted["url"]))
    pages = captures.select("url", "payload_file", "payload_row").collect().join(wanted, on="url")
    count = study.partition_count(len(pages) * _PAGE_BYTES)
    for own in partitions(study, pages.lazy(), "domain", count):
        mentions = []
        for batch in _read(study, own):
            mentions.append(_mentions(batch))
            yield OWNER_WORDING, _wording(batch)
        if mentions:
            yield OWNER_SIGNS, _claims(pl.concat(mentions))
