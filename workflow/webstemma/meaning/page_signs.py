"""What a page's address and title say of it, by conventions that hold across the web.

A `path` is a page's key (see `urls.page_key`), so it starts with the site.
"""

import polars as pl

from webstemma.corpus.identity.releases import DOTTED_NUMBER, RELEASE, RELEASE_PARAMETER

_EXTENSION = r"\.(?:[sx]?html?|php\d?|aspx?|jsp|cfm|md|txt|pdf)(\?|$)"

_RELEASE = rf"(?:{RELEASE}|[a-z]+-{DOTTED_NUMBER})"  # a folder may also be named like `spark-3.1`
# The commonest languages of the web, and the countries that sites name in their place.
_LANGUAGE = (
    r"(?:ar|bg|bn|ca|cs|da|de|el|en|es|et|fa|fi|fr|he|hi|hr|hu|id|it|ja|ko|lt|lv|ms|nb|nl|no|pl|pt"
    r"|ro|ru|sk|sl|sr|sv|th|tr|uk|ur|vi|zh|au|br|cn|eu|gb|jp|kr|mx|tw|us)(?:[-_][a-z]{2,4})?"
    r"|[a-z]{2}[-_][a-z]{2}"
)
_DATE = r"(?:19|20)\d\d(?:[-_]?\d\d){0,2}"
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Ju[nl]|Aug|Sep|O[ck]t|Nov|De[cz])[a-z]*\.?(?: \d\d?,)? "
_EDITION_PARAMETER = rf"[?&](?:{RELEASE_PARAMETER}|oldid|lang|language|locale|hl)=[^&]*"
_LAYOUT = r"[/?&._-](?:\w+=)?_?(?:print(?:able|er)?|amp|mobile)(?:=\w*)?(/|&|$)"

_LISTING = (
    r"/(?:tags?|topics?|categor(?:y|ies)|labels?|authors?)(?:/[^/]+)?$|[/?&]paged?[/=_-]?\d+$"
    r"|/(?:19|20)\d\d(?:/\d\d?){0,2}$|/(?:archives?|blog|news|posts|articles|all|sitemap)$"
    r"|[?&](?:tag|cat|category|author|m|start|offset)=[^&]*$|/index[-_]?\d+$"
)

_GENERATED = (
    r"/(?:api-?docs?|javadocs?|scaladocs?|doxygen|jdiff|xref)/|/api/(?:[^/]+/){3}"
    r"|/(?:genindex|(?:py-)?modindex|help-doc|index-all|(?:overview|package)-(?:tree|summary))$"
    r"|/all(?:classes|packages)[\w-]*$"
)

# A name is one of the words alone, or holds one of the phrases: "Sugar cookies" is no notice.
_LICENCE = r"^(?:licen[cs]es?|licencia|licenza|lizenz|copying)$|legalcode|public licen[cs]e"
_LEGAL = (
    r"^(?:privacy|terms|tos|legal|disclaimer|copyright|cookies|eula|imprint|conditions|dmca"
    r"|impressum|agb|cgu|confidentialit[eé]|privacidade?|t[eé]rminos|termos)$"
    r"|(?:privacy|cookies?|legal|copyright|use) ?(?:polic|notice|statement)"
    r"|terms ?(?:of ?(?:use|service)|(?:and|&)? ?conditions)|(?:user|services?) ?agreement"
    r"|datenschutz(?:erkl|hinweis|$)|nutzungsbedingungen|mentions l[eé]gales|aviso legal"
    r"|de (?:confidentialit[eé]|privacidade?)|algemene voorwaarden"
)
_ABOUT = r"^(?:about(?: us)?|contact(?: us)?|kontakt|contacto|[uü]ber uns|qui sommes nous)$"

IS_ARTICLE = pl.col("published_at").is_not_null() | pl.col("key").str.contains(
    r"/(?:19|20)\d\d[/-][01]\d[/-]"
)
"""A document with a date of publication, or a month in its path, as posts and stories have."""


def stem(key: pl.Expr) -> pl.Expr:
    """A path without what a change of software changes: case, extension and last slash."""
    return key.str.to_lowercase().str.replace(_EXTENSION, "$1").str.strip_suffix("/")


def without_site(path: pl.Expr) -> pl.Expr:
    return path.str.replace(r"^[^/]*", "")


def release(path: pl.Expr) -> pl.Expr:
    """The first folder that names a release, such as `v2`, `3.1` or `latest`; or null."""
    return path.str.extract(rf"/({_RELEASE})/")


def without_edition(path: pl.Expr) -> pl.Expr:
    """What a page's addresses in each release, year and language have in common."""
    folders = (
        (without_site(path).str.replace_all(_EDITION_PARAMETER, "") + "/")
        .str.replace(rf"\.(?:{_LANGUAGE})/$", "/")
        .str.replace(r"/index/$", "/")
        .str.replace_all("/", "//")
    )
    # A last name such as 3.1 or 2019 is more often a chapter or an archive than an edition.
    last = folders.str.extract(r"(/[^/]*//)$").fill_null("")
    before = folders.str.strip_suffix(last)
    return before.str.replace_all(rf"/(?:{_RELEASE}|{_LANGUAGE})/", "") + last


def without_date(path: pl.Expr) -> pl.Expr:
    """And without a number such as `v2` at its end."""
    return without_site(path).str.replace_all(rf"[/_-]{_DATE}\b|v\d+$", "")


def last_name(path: pl.Expr) -> pl.Expr:
    return path.str.extract(r"([^/]*)$")


def without_layout(path: pl.Expr) -> pl.Expr:
    """What a page's address has in common with that of its layout for a printer or a phone."""
    return path.str.replace(_LAYOUT, "$1")


def is_listing(path: pl.Expr) -> pl.Expr:
    return without_site(path).str.contains(_LISTING)


def is_generated(path: pl.Expr) -> pl.Expr:
    return path.str.contains(_GENERATED)


def _named(path: pl.Expr, title: pl.Expr, names: str) -> pl.Expr:
    """By the last name of its path, or a part of its title. A folder is no sign, since
    stories may be filed under `legal`, and neither is a long name, which may hold any word."""
    parts = title.fill_null("").str.to_lowercase().str.replace_all(" - ", "|")
    last = last_name(without_site(path)).str.replace_all(r"[-_.+]|%20", " ")
    own = pl.concat_list(last.str.extract_all("[^?&=]+"), parts.str.extract_all("[^|:–—]+"))
    name = pl.element().str.strip_chars()
    return own.list.eval(name.str.contains(names) & (name.str.count_matches(" ") < 6)).list.any()


def is_licence(path: pl.Expr, title: pl.Expr) -> pl.Expr:
    return _named(path, title, _LICENCE)


def is_legal(path: pl.Expr, title: pl.Expr) -> pl.Expr:
    return _named(path, title, _LEGAL)


def is_about_site(path: pl.Expr, title: pl.Expr) -> pl.Expr:
    """A page on which a site's publisher names itself."""
    return _named(path, title, f"{_LEGAL}|{_ABOUT}")


def unnumbered(title: pl.Expr) -> pl.Expr:
    """A title without the date or release that tells the instalments of a series apart."""
    return title.str.replace_all(rf"\b(?:v?\d+\.\w[\w.-]*|(?:{_MONTH})?{_DATE}\b)", "#")


def brand(owner: pl.Expr) -> pl.Expr:
    """What a domain has in common with its twins for other countries and years."""
    return owner.str.extract(r"^([^.]{4,})\.").str.replace(r"-?(?:19|20)\d\d$", "")
