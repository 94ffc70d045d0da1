"""The config keys of the intake stage."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Annotated, Any, Literal, NamedTuple, Self, get_args

from pydantic import AfterValidator, BeforeValidator, ByteSize, Field, model_validator
from pydantic_core import SchemaError, SchemaValidator, core_schema

from webstemma.archive.sources import LARGEST_PAGE
from webstemma.core.dates import date_bounds, iso_date
from webstemma.core.settings import Section, Strings, listed
from webstemma.core.urls import site_named

EARLIEST, LATEST = datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC)
BEFORE = "before-"


def _host(given: str) -> str:
    name = re.sub(r"^(?:\w+://)?[*.]*", "", given.strip())
    if not (site := site_named(name)):
        raise ValueError(f"'{given}' is not a host name. Write it as in example.org")
    if re.search(r"/[^?#]|[*,;]", name):
        raise ValueError(f"'{given}' is not one host name. Use a list, or a pattern under 'urls'")
    return site


def url_pattern(given: str) -> Callable[[str], bool]:
    """Compile a test of whether a URL contains a match, with Rust's linear-time regex engine."""
    # These spellings of Python's are invalid in Rust's syntax, or mean something else.
    respelled = {r"\Z": r"\z", r"\<": "<", r"\>": ">", "{,": "{0,"}
    pattern = re.sub(r"\\.|\{,", lambda found: respelled.get(found[0], found[0]), given)
    schema = core_schema.str_schema(pattern=pattern, regex_engine="rust-regex")
    return SchemaValidator(schema).isinstance_python


def _pattern(given: str) -> str:
    try:
        url_pattern(given)
    except SchemaError as error:
        cause = str(error).strip().rpartition("error: ")[2]
        if "not supported" in cause:
            raise ValueError(
                f"'{given}' looks ahead, behind or back, which can take for ever. To keep some "
                "URLs but not others, give one pattern under 'urls' and one under 'exclude_urls'"
            ) from None
        raise ValueError(
            f"'{given}' is not a regular expression: {cause}. For any characters, write .*"
        ) from None
    return given


def _language(given: str) -> str:
    if not re.fullmatch(r"(?i)[a-z]{2,3}(?:[-_]\w+)*|unknown", given.strip()):
        raise ValueError(f"'{given}' is not a language code. Write a list such as [en, pt]")
    return given.strip().lower()


def _lowered(given: Any) -> Any:
    return given.strip().lower() if isinstance(given, str) else given


_LIST = BeforeValidator(lambda given: () if given is None else listed(given))
Paths = Annotated[tuple[str, ...], _LIST]
Date = Annotated[str, AfterValidator(iso_date)]
Hosts = Annotated[tuple[Annotated[str, AfterValidator(_host)], ...], _LIST]
Patterns = Annotated[tuple[Annotated[str, AfterValidator(_pattern)], ...], _LIST]


class RecordFilters(Section):
    """The filters that need no page's text, and so apply before the parse."""

    hosts: Hosts = ()
    """Keep only these hosts, with or without `www.`, and those of `domains`."""
    domains: Hosts = ()
    """Keep only these domains with all their subdomains (`gov.uk`), and those of `hosts`."""
    urls: Patterns = ()
    """Keep only the URLs in which one of these regular expressions is found."""
    exclude_hosts: Hosts = ()
    """Leave out these hosts."""
    exclude_domains: Hosts = ()
    """Leave out these domains with all their subdomains."""
    exclude_urls: Patterns = ()
    """Leave out the URLs in which one of these regular expressions is found."""
    since: Date | None = None
    """Keep only what was captured from the start of this year, month or day on, in UTC."""
    until: Date | None = None
    """Keep only what was captured up to the end of this year, month or day, in UTC."""

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if self.dates[0] >= self.dates[1]:
            raise ValueError("'since' is later than 'until'. Swap them")
        return self

    def lie_within(self, wider: "RecordFilters") -> bool:
        """Tell whether these filters are sure to keep nothing that the wider ones leave out."""

        def among(own: set[str], others: set[str]) -> bool:
            return not others or (bool(own) and own <= others)

        sites = ({*one.hosts, *(f".{name}" for name in one.domains)} for one in (self, wider))
        excluded = ("exclude_hosts", "exclude_domains", "exclude_urls")
        return (
            among(*sites)
            and among({*self.urls}, {*wider.urls})
            and all({*getattr(wider, key)} <= {*getattr(self, key)} for key in excluded)
            and wider.dates[0] <= self.dates[0]
            and self.dates[1] <= wider.dates[1]
        )

    @property
    def dates(self) -> tuple[datetime, datetime]:
        start = date_bounds(self.since)[0] if self.since else EARLIEST
        return start, date_bounds(self.until)[1] if self.until else LATEST


class Filters(RecordFilters):
    languages: Annotated[tuple[Annotated[str, AfterValidator(_language)], ...], _LIST] = ()
    """Keep only pages in these languages, such as `[en, pt]`. Add `unknown` for undetected ones."""


class Period(NamedTuple):
    """The span of time that one snapshot takes from a pile."""

    start: datetime
    end: datetime
    answers_from: datetime
    answers_to: datetime
    """The snapshot's ledger counts the records from `answers_from` up to `answers_to`. That covers
    the gaps between periods, so that every record is counted once."""
    may_miss_pages: bool


class Pile(Section):
    files: Strings
    """A folder, a file, a glob, or a list of them."""
    by: Annotated[Literal["year", "month"] | None, BeforeValidator(_lowered)] = None
    """Make a snapshot of each year or month."""
    at: Annotated[tuple[Date, ...], _LIST] = ()
    """Or start a new snapshot at each of these dates."""
    periods: Annotated[tuple[str, ...], _LIST] = ()
    """The snapshots to make, such as `[2019, 2021]`. By default, all that have pages."""

    @model_validator(mode="after")
    def _check_split(self) -> Self:
        if not self.files:
            raise ValueError("under 'files', give the folder that holds the archives")
        if bool(self.by) == bool(self.at):
            raise ValueError("say how to split it: 'by: year', 'by: month' or 'at: [DATE, ...]'")
        for name in self.periods:
            if name != self.name_of(self.bounds(name)[0]):
                example = self.name_of(datetime(2021, 3, 1, tzinfo=UTC))
                raise ValueError(f"periods: '{name}' is not one of them. Write it as in {example}")
        return self

    def name_of(self, time: datetime) -> str:
        if self.by:
            return time.strftime("%Y" if self.by == "year" else "%Y-%m")
        begun = [date for date in self.at if date_bounds(date)[0] <= time]
        return max(begun, key=date_bounds, default=BEFORE + min(self.at, key=date_bounds))

    def bounds(self, name: str) -> tuple[datetime, datetime]:
        start, end = date_bounds(name.removeprefix(BEFORE))
        if name.startswith(BEFORE):
            return EARLIEST, start
        later = [cut for date in self.at if (cut := date_bounds(date)[0]) > start]
        return start, end if self.by else min(later, default=LATEST)

    def period(self, name: str, names: list[str]) -> Period:
        starts = [EARLIEST, *(self.bounds(other)[0] for other in names[1:]), LATEST]
        place = names.index(name)
        return Period(*self.bounds(name), starts[place], starts[place + 1], bool(self.periods))


OwnerSign = Literal["redirect", "analytics", "contact", "company", "affiliate"]


class OwnerInference(Section):
    owner_signs: tuple[OwnerSign, ...] = get_args(OwnerSign)
    """The evidence that may join two domains under one owner. With `[]`, none are joined."""
    owner_domains: int = Field(50, ge=2)
    """A sign that more domains show is a supplier's, and joins none of them."""


class Categories(OwnerInference):
    same_page_share: float = Field(0.5, gt=0, le=1)
    """Two pages that share this much of each one's words can be one page, moved or revised."""
    whole_share: float = Field(0.85, gt=0, le=1)
    """Two pages that share this much of each one's words have the same text."""
    adapted_words: int = Field(500, ge=1)
    """Pages that share this many words, and `adapted_share`, share more than stock wording."""
    adapted_share: float = Field(0.2, gt=0, le=1)
    """From this share of a page on, the page is adapted from its source."""
    notice_words: int = Field(60, ge=1)
    """A passage is a notice if it has at least one stock legal phrase per this many words."""
    prose_share: float = Field(0.7, ge=0, le=1)
    """A passage with a smaller share of ordinary words is figures, markup or links."""
    data_words: int = Field(150, ge=0)
    """Figures, markup and links are boilerplate if the two pages share fewer words than this."""
    stock_owners: int = Field(5, ge=2)
    """A short text that this many owners have beside their content is boilerplate."""
    stock_pages: int = Field(4, ge=3)
    """A text that a site repeats on this many different pages is boilerplate."""
    stock_partners: int = Field(5, ge=2)
    """Two pages of a site that each share text with this many of its pages are formulaic."""
    reuse_words: int = Field(50, ge=0)
    """Two pages that share this many words of rare prose show reuse, even without a credit."""


class Placeholders(Section):
    keep: bool | None = None
    """Whether to keep placeholders as pages. By default, only under `method: paper`."""
    signs: str | None = None
    """A YAML file with more wordings that mark a placeholder. See docs/content.md."""


class CorpusKeys(Section):
    pile: Pile | None = None
    """In place of `snapshots`: one collection of archives, to be split into snapshots by date."""
    filters: Filters = Filters()
    """Which captures to study. They do not apply to references."""
    placeholders: Placeholders = Placeholders()
    """Parked domains, bot challenges, soft 404s and hosting placeholders."""
    largest_page: ByteSize = Field(ByteSize(LARGEST_PAGE), ge=1000)
    """A larger page, also after decompression, is counted and skipped. Give a unit, as in 20MB."""
    categories: Categories = Categories()
    """The thresholds that separate reuse from other shared text."""
    owners: str | None = None
    """A table with the columns `site` and `owner`. It overrides the inferred owners."""
    labels: Paths = ()
    """Sheets from `webstemma sample` that you have labelled. They correct the categories, and
    measure their precision. See docs/checking.md."""


class Comparison(Section):
    """What makes two documents the same instance."""

    unit: Literal["word", "sentence"] = "word"
    """What a shingle is a run of: lower-cased words, or the paper's sentences."""
    shingle_size: int = Field(8, ge=1, le=64)
    """Units in a shingle."""
    navigation: Literal["drop", "keep"] = "drop"
    """Whether menus, banners and all else around a page's own content are compared too."""
    min_characters: int = Field(450, ge=0)
    """Only texts longer than this are compared. Under `unit: word`, a Chinese character counts as
    four, and a Japanese or Korean syllable as two."""


class TemplateRule(Section):
    """What makes text a site's template. The versions of a page count as one page."""

    template_pages: int = Field(10, ge=2)
    """Text on this many unrelated pages of a site is a template."""
    small_site_pages: int = Field(3, ge=2)
    """The same for a small site, where these pages must be `small_site_share` of all."""
    small_site_share: float = Field(0.75, gt=0, le=1)
    """See `small_site_pages`."""
    version_own_share: float = Field(0.2, ge=0, le=1)
    """A page with less text of its own than this may be a version of others."""
    max_versions: int = Field(100, ge=4)
    """More similar pages than this are not versions, unless their URLs name a version."""


class Identity(Section):
    """What makes two URLs the same page, or the same site."""

    urls: Literal["canonical", "exact"] = "canonical"
    """`canonical` ignores differences such as a URL's scheme or a trailing slash."""
