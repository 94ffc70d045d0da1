"""Which words can be topics, and their stems."""

import functools

import babel.localedata
import numpy as np
import polars as pl

from webstemma.core.arrays.buffers import strings, utf8
from webstemma.core.text.chinese import simplified
from webstemma.core.text.spans import content
from webstemma.core.text.stems import stemmed, stop_words
from webstemma.survey.word_rows import WORD

UNSPACED_LANGUAGES = ("zh", "ja", "th", "lo", "km", "my")
LONGEST_TERM = 40
"""A word of more characters than this is a checksum or encoded data."""

_EVERYWHERE = "use uses used using get gets got getting make makes made let lets see please"
_EVERYWHERE += " http https www com org"
_SOUTHEAST_ASIAN = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_UNSPACED = rf"[\p{{Han}}\p{{Katakana}}{_SOUTHEAST_ASIAN}]"
# These characters are nearly always grammar, and so separate the words around them.
_CHINESE_PARTICLES = "的了是在和与與或也就都而及这這那你我他她它们們个個把被将將"
_CHINESE_RUN = rf"[\p{{Han}}--[{_CHINESE_PARTICLES}]]{{2,}}"
_WHOLE_RUN = rf"\p{{Han}}{{2,}}|[\p{{Katakana}}ー]{{2,}}|[{_SOUTHEAST_ASIAN}]{{2,}}"


def _beyond_ascii(texts: pl.Series) -> pl.Series:
    """Shrink each run of ASCII to one character, since it is most of a page that only quotes a
    name."""
    data, bounds = utf8(texts)
    is_kept = data >= 0x80
    is_kept[1:] |= data[:-1] >= 0x80
    kept = np.flatnonzero(is_kept)
    return pl.Series(texts.name, strings(data[kept], np.searchsorted(kept, bounds)))


def unspaced_terms(pages: pl.DataFrame, words: pl.DataFrame) -> pl.DataFrame:
    """Return more rows for `words`, in scripts whose tokens are single characters that say little.

    In Japanese, kana mark where a word ends, so a term is a run of kanji or of katakana. Chinese
    has no such marks, and most of its words have two characters, so a term is each such pair.
    """
    text, form = pl.col("text"), pl.col("form")
    # Each page decides for itself, since it may later be subtracted apart from the other pages.
    pages = pages.filter(_beyond_ascii(pages["text"]).str.contains(_UNSPACED))
    if pages.is_empty():
        return words.clear()
    has_kana = text.str.count_matches(r"\p{Hiragana}") * 20 > text.str.count_matches(r"\p{Han}")
    runs = (
        pages.select("group", text=_beyond_ascii(content(pages["text"], pages["navigation"])))
        .with_columns(text.str.replace_all(r"[\p{Cf}\p{VS}--\u200b]", "").str.normalize("NFKC"))
        .with_row_index("page")
        .with_columns(whole=has_kana | text.str.contains(f"[{_SOUTHEAST_ASIAN}]"))
        .select(
            *("group", "page", "whole"),
            form=text.str.extract_all(
                pl.when("whole").then(pl.lit(_WHOLE_RUN)).otherwise(pl.lit(_CHINESE_RUN))
            ),
        )
        .explode("form", empty_as_null=False)
        .filter(form.str.len_chars() <= pl.when("whole").then(LONGEST_TERM).otherwise(1000))
    )
    pairs = (
        runs.filter(~pl.col("whole"))
        .with_columns(start=pl.int_ranges(form.str.len_chars() - 1))
        .explode("start", empty_as_null=False)
        .select("group", "page", form.str.slice("start", 2))
    )
    return (
        pl.concat([runs.filter("whole").drop("whole"), pairs])
        .group_by("group", "page", "form")
        .len("times")
        .group_by("group", "form", "times")
        .len("pages")
        .with_columns(is_run=True, count=0)
        .with_columns(WORD)
        .select(words.columns)
        .cast(words.schema)
    )


def _months(language: str | None) -> set[str]:
    """Return the full and short names of the months, in a language and in English."""
    known = [code for code in ("en", language) if code and babel.localedata.exists(code)]
    return {
        name.lower().rstrip(".")
        for code in known
        for widths in babel.Locale.parse(code).months.values()
        for width in ("wide", "abbreviated")
        for name in widths[width].values()
    }


@functools.cache
def no_topics(language: str | None) -> frozenset[str]:
    """Return the words that cannot be topics.

    They include English stop words, which any page may quote, and the names of months, which rise
    and fall with the way that a site prints its dates.
    """
    return stop_words(language).union(stop_words("en"), _EVERYWHERE.split(), _months(language))


def stems(words: pl.DataFrame) -> pl.DataFrame:
    """Return each row's `form` and, if it can be a topic in the row's `language`, its `stem`."""
    form = pl.col("form")
    words = words.with_row_index("row")
    terms = words.filter(
        form.str.len_chars().is_between(2, LONGEST_TERM), form.str.contains(r"\p{L}")
    )
    rows, found = [words["row"].clear()], list[str]()
    for (language,), own in terms.partition_by("language", as_dict=True).items():
        own = own.filter(~form.is_in(list(no_topics(language))))
        forms = own["form"].to_list()
        rows.append(own["row"])
        if language == "zh" and forms:
            found += simplified("\n".join(forms)).split("\n")
        else:
            found += stemmed(forms, language)
    stem = (
        words["form"].clear(len(words)).scatter(pl.concat(rows), pl.Series(found, dtype=pl.String))
    )
    return words.select(form, stem=stem)
