"""Every user of a shared rule gets the same answer from it."""

from datetime import UTC, datetime, timedelta

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from webstemma.core import urls
from webstemma.core.dates import date_bounds, iso_date
from webstemma.core.text.words import words_in
from webstemma.corpus.intake.filters import CaptureFilter
from webstemma.corpus.settings import RecordFilters
from webstemma.forms.purpose import as_words
from webstemma.search.analysis import Vocabulary
from webstemma.survey.measuring.counting import count_words
from webstemma.temporal.index.reader import terms
from webstemma.temporal.periods import Period, period


@given(st.text() | st.text("aIİΣςσह्ि語𠀀_ .", max_size=12))
def test_the_index_has_a_term_for_each_word(text):
    assert len(terms(text)) == len(words_in(text))


@pytest.mark.parametrize(
    ("text", "expected"), [("हिन्दी भाषा", "हिन्दी भाषा"), ("ΟΔΟΣ, 地震!", "οδος 地 震")]
)
def test_the_stages_find_the_same_words(text, expected):
    schema = {"text": pl.String, "navigation": pl.List(pl.UInt32), "group": pl.Int32}
    surveyed = count_words(pl.DataFrame([(text, [], 0)], schema, orient="row")).words["form"]
    assert surveyed.to_list() == terms(text) == as_words(text).split() == expected.split()
    assert len(Vocabulary(pl.Series([text]), "en")) == len(expected.split())


@pytest.mark.parametrize(
    ("typed", "start", "hours"),
    [
        *((typed, (2016, 2, 1), 29 * 24) for typed in ("2016-02", "201602", "2016/2", "2016 02")),
        *((typed, (2016, 3, 31), 24) for typed in ("20160331", "31 March 2016", "3/31/2016")),
        *((typed, (2016, 3, 1, 9), 1) for typed in ("2016030109", "2016-03-01T11+02:00")),
        ("2016", (2016, 1, 1), 366 * 24),
    ],
)
def test_configs_and_queries_read_the_same_dates(typed, start, hours):
    start = datetime(*start, tzinfo=UTC)
    expected = start, start + timedelta(hours=hours)
    assert RecordFilters(since=typed, until=typed).dates == date_bounds(iso_date(typed)) == expected
    assert period(typed) == Period(*expected)


@pytest.mark.parametrize("typed", ["bücher.test", "WWW.Bücher.test.", "https://me@bücher.test:81/"])
def test_filters_and_tables_name_the_same_site(typed):
    address = urls.resolve(typed if "//" in typed else f"http://{typed}")
    assert pl.select(urls.site(pl.lit(address))).item() == "xn--bcher-kva.test"
    assert urls.site_named(typed) == urls.site_of(address) == "xn--bcher-kva.test"
    assert CaptureFilter(RecordFilters(exclude_hosts=typed))(address, address, None)
