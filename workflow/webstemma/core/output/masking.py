"""Take passwords and tokens out of the URLs in anything that is written to be shared.

The functions work on any text, since URLs also stand in titles, sentences and archived pages.
The study's own data keeps its parameters, because they may tell two pages apart.
"""

import re
from collections.abc import Iterator
from functools import partial

import polars as pl

from webstemma.core import urls

MASK = "***"

_PREFIX, _GAP = r"[a-z0-9_.\[\]%-]{0,48}", r"(?:[-_.]|%2D|%5F)?"
_SECRET_NAME = (
    rf"{_PREFIX}(?:token|secret|passw(?:or)?[dt]|pwd|pass{_GAP}(?:phrase|code|key|hash)|credentials?"
    rf"|(?:api|access|secret|private|auth|app|client|session|subscription|licen[cs]e|reset|activation)"
    rf"{_GAP}key(?:{_GAP}id)?|(?:auth|authorization|access|reset|verification){_GAP}code"
    rf"|authorization|jwt|hmac|saml(?:response|art)|[cx]srf|{urls.SESSION_PARAMETER})"
    rf"|(?:{_PREFIX}(?:[-_.\[]|%5B))?(?:pass|pw|auth|otp|bearer)|{_PREFIX}[-_]signature"
)
"""Parameters whose value is always a secret."""
_DOUBTFUL_NAME = (
    rf"(?:{_PREFIX}[-_])?(?:key|sig|signature|sid|sess|session|ticket|nonce)|code|appid|rlkey|s"
)
"""Parameters that often name a record, and so are masked only if their value looks random."""
_PAGING_NAME = re.compile(r"(?i)(?:page|next|continuation|resumption|pagination)[-_]?token$")


def _or_encoded(characters: str) -> str:
    """A pattern for one of the characters, also as a URL within a URL writes it, to any depth."""
    codes = "|".join(f"{ord(character):02X}" for character in characters)
    return f"(?:[{characters}]|%(?:25)*(?:{codes}))"


# Polars runs these three patterns too, so they have no lookaround.
_PARAMETER = (
    rf"(?P<before>&amp;|{_or_encoded('?&;#=')})"
    rf"(?:(?P<secret>{_SECRET_NAME})|(?P<doubtful>{_DOUBTFUL_NAME}))[0-9]?(?:\]|%5D)?"
    rf"(?P<equals>{_or_encoded('=')})"
)
_SELF_EVIDENT = r"eyJ[a-z0-9_-]{8,400}\.eyJ[\w-]+\.[\w-]*|/\((?:[a-z]\([\w-]{16,}\))+\)/"
"""A JSON Web Token, or an ASP.NET session in the path."""
_USER = (
    r'(?:(?:^|[\s:=(])//|^)(?P<plain>[^\s/?#"<>:\[]*(?::[^\s/?#"<>]*)?@)'
    r"|%(?:25)*2F%(?:25)*2F(?P<encoded>[a-z0-9_%.~!$*+:-]{1,200}%(?:25)*40)"
)
MAY_HAVE_SECRET = f"(?i){_PARAMETER}|{_SELF_EVIDENT}|{_USER}"

_URL_LIKE = re.compile(r'[^\s"<>\u3000-\u303f\uff00-\uff20]+')
SIGN_OF_URL = re.compile(rf"(?i){_or_encoded('/?#')}")
_RANDOM = re.compile(r"[A-Za-z][0-9]+[A-Za-z]|[0-9][A-Za-z]+[0-9]|[A-Za-z0-9]{24}")
_SHORTEST_RANDOM = 16
_STAR_OF_SIZE = {1: "*", 2: "·", 3: "∗", 4: "🞰"}
"""Offsets into a page's text count characters or bytes, so a stand-in must keep both."""


def masked(text: str, keep_length: bool = False) -> str:
    """Drop each URL's user and password, and write `***` for the value of a secret parameter.

    With `keep_length`, each character of either becomes a star, so that offsets stay valid. Mask
    a page in that way before cutting passages from it, since a cut may part a value from its name.
    """
    if not SIGN_OF_URL.search(text):
        return text
    return _URL_LIKE.sub(lambda word: _masked_word(word[0], keep_length), text)


def masked_strings(strings: pl.Series, keep_length: bool = False) -> pl.Series:
    """As `masked`. Few strings have a secret, and only those are handled in Python."""
    suspects = strings.filter(strings.str.contains(MAY_HAVE_SECRET)).unique()
    if suspects.is_empty():
        return strings
    return strings.replace(suspects, [masked(text, keep_length) for text in suspects])


def masked_column(strings: pl.Expr, keep_length: bool = False) -> pl.Expr:
    mask = partial(masked_strings, keep_length=keep_length)
    return strings.map_batches(mask, pl.String, is_elementwise=True)


def is_shown_as(url: pl.Expr, typed: str) -> pl.Expr:
    """Whether a stored URL is one that our output shows as `typed`, however that is spelled."""
    shown, address = (
        masked_column(url),
        urls.resolve(typed if "://" in typed else f"http://{typed}"),
    )
    return (shown == typed) | (urls.page_key(shown) == urls.page_key(pl.lit(address or typed)))


def _masked_word(word: str, keep_length: bool) -> str:
    if not SIGN_OF_URL.search(word):
        return word
    pieces, done = [], 0
    for start, end, stand_in in sorted([*_users(word), *_values(word)]):
        secret = word[(start := max(start, done)) : end]
        if not secret.removesuffix("@").strip("".join(_STAR_OF_SIZE.values())):
            continue  # it is empty, or masked already
        if keep_length:
            stand_in = "".join(_STAR_OF_SIZE[len(c.encode(errors="replace"))] for c in secret)
        pieces += [word[done:start], stand_in]
        done = end
    return "".join([*pieces, word[done:]])


def _users(word: str) -> Iterator[tuple[int, int, str]]:
    for found in re.finditer(_USER, word, re.IGNORECASE):
        if found["encoded"]:
            # The match may run on past the host, to an encoded @ in the path or the query.
            authority = re.split(_or_encoded("/?#"), found["encoded"], flags=re.IGNORECASE)[0]
            if user := re.match(r".*%(?:25)*40", authority):
                yield found.start("encoded"), found.start("encoded") + user.end(), ""
        elif found.start("plain") or re.match(r"(?!mailto:)[^:@]+:.+@[\w.-]+[:/]", word):
            yield *found.span("plain"), ""


def _values(word: str) -> Iterator[tuple[int, int, str]]:
    query_start, done = word.find("?"), 0
    for found in re.finditer(_PARAMETER, word, re.IGNORECASE):
        if found.end() <= done:
            continue
        in_path = found["before"] == ";" and not 0 <= query_start < found.start()
        value = _value_pattern(found["equals"], in_path)
        if _is_secret(found, value.findall(word[found.end() : found.end() + 200])[0]):
            done = next(value.finditer(word, found.end())).end()
            yield found.end(), done, MASK
    for found in re.finditer(_SELF_EVIDENT, word, re.IGNORECASE):
        slash = found[0].startswith("/")
        yield found.start() + slash, found.end() - slash, MASK


def _value_pattern(equals: str, in_path: bool) -> re.Pattern[str]:
    """A value ends at a separator that is encoded no more often than its own equals sign."""
    ends = [r"[&#]|;[\w.-]{1,48}=", *["[/?;]"] * in_path]
    if equals != "=":
        ends.append(rf"%(?:25){{0,{equals.count('25')}}}(?:26|23)")
    return re.compile(f".*?(?={'|'.join(ends)}|$)")


def _is_secret(parameter: re.Match[str], value: str) -> bool:
    if parameter["secret"]:
        return not _PAGING_NAME.search(parameter["secret"])
    if parameter["doubtful"].lower() == "s":  # a search, except in the forums that keep a session
        return bool(re.fullmatch(r"[0-9a-f]{32}", value))
    return len(value) >= _SHORTEST_RANDOM and bool(_RANDOM.search(re.sub("%..", " ", value)))
