"""The study's URL rules: how links resolve, and when two URLs are one page."""

import re
import string

import can_ada
import polars as pl

_SCHEME_AND_USER, _HOST = r"^[^/]*//(?:[^/?#]*@)?", r"(\[[^\]]*\]|[^/:?#]*)"
_BEFORE_SITE = _SCHEME_AND_USER + r"(?:www\.)?"
# This matches www2. only before a whole domain, so that a site such as www2008.org keeps its name.
_NUMBERED_WWW = _SCHEME_AND_USER + r"www-?\d+\.([^./:?#]+\.[^./:?#])"
SESSION_PARAMETER = (
    r"(?:php|j|asp|asp\.net_)?sess(?:ion)?[-_]?id|aspsessionid[a-z]+|cfid|cftoken|oscsid|zenid"
)
_TRACKING = (
    r"utm_\w+|pk_(?:campaign|kwd|keyword|source|medium|content)|mtm_[a-z]+|mc_[ce]id|_hs(?:enc|mi)|_g[al]"
    r"|(?:fb|g|d|y|ms|tw|tt)cl(?:k)?id|[gw]braid|igsh(?:id)?|mkt_tok|srsltid|gclsrc"
    r"|gad_(?:source|campaignid)|__hs(?:tc|sc|fp)|hsctatracking|wt\.mc_id|s_k?w?cid|vero_id"
)
# `sid` is often a story's id, so it counts only with a value that looks like a session's.
_LIKELY_SESSION = r"s=[0-9a-f]{32}\b|sid=[0-9a-z]{26,}\b|sess(?:ion)?=[0-9a-z]{16,}\b"
# Pages that escape their links twice make crawlers ask for `&amp;`.
_IGNORED_PARAMETER = (
    rf"(?i)&(?:amp;)?(?:(?:{SESSION_PARAMETER}|{_TRACKING})=[^&]*|{_LIKELY_SESSION})"
)
_SESSION_IN_PATH = rf"(?i);(?:{SESSION_PARAMETER}|sid)=[^/]*|/\((?:[a-z]\([\w-]+\))+\)"
"""A session id in a URL's path, as Java and ASP.NET write it."""
_INDEX_PAGE = r"(?i)/(?:index|default)\.(?:[sx]?html?|php\d?|phtml|aspx?|jsp|cfm)$"

_OTHER_FILES = (
    r"css|m?js|json|xml|rss|[ct]sv|map|htc|vtt|m3u8|png|jpe?g|gif|svg|ico|webp|avif|bmp|woff2?"
    r"|[ot]tf|eot|docx?|xlsx?|pptx?|zip|gz|mp[34]|ogg|webm|swf|tiff?|wav|avi|mov|wmv|flv|exe|dmg"
    r"|iso|tgz|rar|7z|epub|rtf|od[tsp]|ics"
)
NOT_A_DOCUMENT = (
    rf"(?i)^[^/]*//[^/]*/(?:[^?]*\.(?:{_OTHER_FILES})|\.well-known/[^?]*"
    r"|(?:[^?]*/)?(?:robots|ads|app-ads|security|sitemap)\.txt)(?:[?;]|$)"
)
"""An address of neither a page nor a text for people, even if it is served as plain text."""
NOT_A_PAGE = rf"(?i)^[^/]*//[^/]*/[^?]*\.(?:txt|pdf|{_OTHER_FILES})(?:[?;]|$)"
"""An address whose extension shows that it is no HTML page, for when its type is unknown."""

_NEED_NO_ESCAPE = string.ascii_letters + string.digits + "-._~!$'()*,:@[]^|"
_ESCAPES = {
    f"%{code:02X}": chr(code) if chr(code) in _NEED_NO_ESCAPE else f"%{code:02X}"
    for code in range(256)
}
_ESCAPES_IN_QUERY = _ESCAPES | {"%20": "+", "%2F": "/", "%3F": "?"}


def without_user(url: str) -> str:
    """Drop the user name and password, which are no part of a page's identity and are secret."""
    return re.sub(r"^(\s*(?:[\w+.-]+:)?//)[^/?#]*@", r"\1", url) if "@" in url else url


def resolve(reference: str, base: str | None = None) -> str | None:
    """The http(s) address that a browser would ask for, without its user, or else None."""
    try:
        url = str(can_ada.parse(base) + reference if base else can_ada.parse(reference))
    except ValueError:
        return None
    url = without_user(url) if "@" in url else url  # the test saves a call for nearly every link
    return url.partition("#")[0] if url.startswith(("http://", "https://")) else None


def address_of(url: str) -> str | None:
    """As `resolve`, for a URL that was captured: it counts even if browsers now refuse its host."""
    if address := resolve(url):
        return address
    parts = re.match(r"(?i)(https?://[^/?#]+)/?([^#]*)", without_user(url))
    return f"{parts[1].lower()}/{parts[2]}" if parts else None


def onward_address(address: str, target: str, base: str | None = None) -> str | None:
    """Where a redirect leads, unless it is to the same page. `base` is a page's `<base>`."""
    onward = resolve(target, (base and resolve(base, address)) or address)
    return None if onward == address else onward


def origin(address: pl.Expr) -> pl.Expr:
    """The address up to the slash after its host."""
    return address.str.extract(r"^[^/]*//[^/]*/", 0)


def host(url: pl.Expr) -> pl.Expr:
    return url.str.extract(_SCHEME_AND_USER + _HOST)


def site(address: pl.Expr) -> pl.Expr:
    return _from_site_on(address).str.extract(f"^{_HOST}").str.strip_suffix(".")


def _from_site_on(address: pl.Expr) -> pl.Expr:
    """Two replacements are faster than one, which would need a capture group on every row."""
    return address.str.replace(_NUMBERED_WWW, "//www.$1").str.replace(_BEFORE_SITE, "")


def site_of(address: str) -> str:
    """As `site`, for one address."""
    return match[1].removesuffix(".") if (match := re.match(_HOST, from_site_on(address))) else ""


def site_named(typed: str) -> str | None:
    """The site that people mean by a host or a URL, in any case or script."""
    address = resolve(typed if "://" in typed else f"http://{typed.strip()}")
    return address and site_of(address)


def from_site_on(address: str) -> str:
    """An address without what comes before its site."""
    return re.sub(_BEFORE_SITE, "", re.sub(_NUMBERED_WWW, r"//www.\1", address))


def spelling(address: pl.Expr) -> pl.Expr:
    """A resolved address without what never tells two pages apart, such as a session's id."""
    return _joined(*_spelled(*_halves(address)))


def page_key(address: pl.Expr) -> pl.Expr:
    """As `spelling`, and also ignoring a last slash, the order of parameters, escapes and www2."""
    return _joined(*_keyed(*_spelled(*_halves(address))))


def key_of_spelling(spelled: pl.Expr) -> pl.Expr:
    return _joined(*_keyed(*_halves(spelled)))


def may_differ_from_key(spelled: pl.Expr) -> pl.Expr:
    """Rule out, in a tenth of the time that it takes, most spellings that are their own key."""
    return spelled.str.contains(r"[%?@]|\./|/$|^www")


def _halves(address: pl.Expr) -> tuple[pl.Expr, pl.Expr]:
    halves = address.str.splitn("?", 2)
    return halves.struct[0], halves.struct[1]


def _spelled(path: pl.Expr, query: pl.Expr) -> tuple[pl.Expr, pl.Expr]:
    return (
        path.str.replace(_BEFORE_SITE, "")
        .str.replace(_SESSION_IN_PATH, "")
        .str.replace(_INDEX_PAGE, "/")
        .str.replace(r"(?i)%7e", "~"),
        ("&" + query).str.replace_all(_IGNORED_PARAMETER, "").str.strip_chars("&"),
    )


def _keyed(path: pl.Expr, query: pl.Expr) -> tuple[pl.Expr, pl.Expr]:
    # Values of one name keep their order, which servers heed.
    by_name = pl.element().sort_by(pl.element().str.extract(r"^([^=]*)"), maintain_order=True)
    query = query.str.replace_many(_ESCAPES_IN_QUERY, ascii_case_insensitive=True)
    return (
        _from_site_on("//" + path)
        .str.replace(r"^([^/]*)\./", "$1/")
        .str.replace_many(_ESCAPES, ascii_case_insensitive=True)
        .str.replace(r"(/.*[^/])/$", "$1"),
        query.str.split("&").list.eval(by_name).list.join("&"),
    )


def _joined(path: pl.Expr, query: pl.Expr) -> pl.Expr:
    return pl.concat_str(path, query.replace("", None), separator="?", ignore_nulls=True)
