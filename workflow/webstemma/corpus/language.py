"""The language of each document, from what it declares and from its text."""

import polars as pl
from turbohtml.detect import detect_language

from webstemma.core.text.spans import on_one_line
from webstemma.core.text.stems import stop_words

_SAMPLE_CHARACTERS = 1000
"""This many characters are sampled from the middle of a text, since its ends are mostly menus."""
_PARAGRAPH_BYTES = 150
"""A shorter paragraph is too short for the detector to overrule its page."""
_ENGLISH_WORD = r" (?:the|and|with|that|this|you|from|which|can|when|it|not|if|your) "
# Frequent words of the languages that can go for pages without a letter beyond ASCII.
_OTHER_WORD = (
    r" (?:het|een|van|die|der|und|ist|nie|yang|dan|dengan|untuk|lan|ang|mga|che|della|per|que|los"
    r"|les|des|est|non|cum|para|com|och|det|som|til|pentru|sau|koji|ali|kako|oli|ovat|jest|bir"
    r"|mae|yng|uchun|bilan|kaj|kuti|uye|ukuthi|futhi) "
)

_DETECTED = dict(
    pair.split(":")
    for pair in """
    afr:af aka:ak amh:am ara:ar aze:az bel:be ben:bn bul:bg cat:ca ces:cs cmn:zh cym:cy dan:da
    deu:de ell:el eng:en epo:eo est:et fin:fi fra:fr guj:gu heb:he hin:hi hrv:hr hun:hu hye:hy
    ind:id ita:it jav:jv jpn:ja kan:kn kat:ka khm:km kor:ko lat:la lav:lv lit:lt mal:ml mar:mr
    mkd:mk mya:my nep:ne nld:nl nob:no ori:or pan:pa pes:fa pol:pl por:pt ron:ro rus:ru sin:si
    slk:sk slv:sl sna:sn spa:es srp:sr swe:sv tam:ta tel:te tgl:tl tha:th tuk:tk tur:tr ukr:uk
    urd:ur uzb:uz vie:vi yid:yi zul:zu
    """.split()  # noqa: SIM905
)
_FAMILY: dict[str | None, str] = {
    code: family
    for family in (
        *("be bg mk ru sr uk", "da no sv", "ca es it pt ro", "cs sk", "hr sl", "id jv", "af nl"),
        *("hi mr ne", "ar fa ur", "ja zh"),
    )
    for code in family.split()
}
"""Languages that the detector mistakes for each other in a single paragraph."""
_SPELLINGS = _DETECTED | {"nb": "no", "nn": "no", "iw": "he", "in": "id", "zho": "zh", "fas": "fa"}
# These country codes are often declared by mistake.
_SPELLINGS |= {"jp": "ja", "cn": "zh", "cz": "cs", "dk": "da", "ua": "uk"}


def language_code(tag: pl.Expr) -> pl.Expr:
    """Normalize a tag, as `pt-BR`, `PT_br` or `por` to `pt`.

    One that names no language gives null.
    """
    code = tag.str.to_lowercase().str.extract(r"^\s*([a-z]{2,3})(?:[-_,;\s]|$)").replace(_SPELLINGS)
    return pl.when(~code.is_in(["und", "mul", "zxx"])).then(code)


def languages(declared: pl.Series, texts: pl.Series) -> pl.Series:
    """Return each document's language as an ISO 639 code such as `en`, or null if it is unknown.

    A declared language is trusted unless it is English, which site templates declare whatever the
    text is in. In that case, and where nothing is declared, a text that is clearly in one language
    decides.
    """
    code, text = pl.col("code"), pl.col("text")
    start = (text.str.len_chars().cast(pl.Int64) - _SAMPLE_CHARACTERS).clip(0) // 2
    trusted = code.fill_null("en") != "en"
    english = pl.col("english")
    pages = (
        pl.DataFrame({"code": declared.cast(pl.String), "text": texts.cast(pl.String)})
        .with_columns(language_code(code), on_one_line(text.str.slice(start, _SAMPLE_CHARACTERS)))
        .with_columns(english=~trusted & _is_plainly_english(text))
        .with_columns(settled=trusted | english | ~_may_be_prose(text).fill_null(False))
        .with_columns(code=pl.when(english).then(pl.lit("en")).otherwise(code))
    )
    doubtful = (~pages["settled"]).arg_true()
    found = pl.Series(list(map(_language, *pages[doubtful, ["code", "text"]])), dtype=pl.String)
    return pages["code"].rename("language").scatter(doubtful, found)


def _is_plainly_english(sample: pl.Expr) -> pl.Expr:
    """Recognise plain English by its common words, which spares most pages the detector.

    Each letter beyond ASCII calls for one word more, since a foreign page may quote English.
    """
    foreign_letters = sample.str.count_matches(r"[\p{L}--\p{ASCII}]")
    return sample.str.count_matches(_ENGLISH_WORD) >= 3 + foreign_letters


def _may_be_prose(sample: pl.Expr) -> pl.Expr:
    """Rule out long samples that have no language's letters or words, such as code or names."""
    is_short = sample.str.len_bytes().is_between(1, _SAMPLE_CHARACTERS // 4)
    return is_short | sample.str.contains(rf"[\p{{L}}--\p{{ASCII}}]|{_ENGLISH_WORD}|{_OTHER_WORD}")


def _language(declared: str | None, sample: str) -> str | None:
    match = detect_language(sample)
    detected = _DETECTED.get(match.language or "")
    if detected == declared:
        return declared
    if match.confidence >= 1 and (
        match.script != "Latin" or _is_prose(sample) or _has_grammar(sample, detected)
    ):
        return detected or declared
    return declared or (detected if detected == "en" or _is_prose(sample) else None)


def _is_prose(sample: str) -> bool:
    """Test for many distinct lower-case words.

    Code and lists of names fool the detector, but lack those.
    """
    words = sample.split()
    plain = {word for word in words if word.isalpha() and word.islower()}
    return len(plain) >= max(5, len(words) / 4)


def _has_grammar(sample: str, language: str | None) -> bool:
    """Test for the language's stop words, which even repetitive or capitalized prose has."""
    words, stop = sample.lower().split(), stop_words(language)
    found = [word for word in words if len(word) > 1 and word in stop]
    return len(set(found)) >= 8 and len(found) >= len(words) / 5


def paragraph_languages(of_page: pl.Series, paragraphs: pl.Series) -> pl.Series:
    """Return each paragraph's language, which is its page's unless it is clearly in another.

    The detector would take a language that it does not know for a related one, so such a page
    keeps its language throughout.
    """
    page, text = pl.col("page"), pl.col("text")
    rows = pl.DataFrame({"page": of_page.cast(pl.String), "text": paragraphs}).with_columns(
        on_one_line(text.str.head(_SAMPLE_CHARACTERS))
    )
    is_known = page.is_in(list(_DETECTED.values())).fill_null(True)
    is_settled = page.eq_missing("en") & _is_plainly_english(text)
    is_long = text.str.len_bytes() >= _PARAGRAPH_BYTES
    doubtful = rows.select(is_known & is_long & ~is_settled).to_series().arg_true()
    found = [
        own if _FAMILY.get(own) == _FAMILY.get(other := _language(own, sample), "") else other
        for own, sample in rows[doubtful].iter_rows()
    ]
    return rows["page"].rename("language").scatter(doubtful, pl.Series(found, dtype=pl.String))
