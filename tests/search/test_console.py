"""Search Console's exports in other languages, and those that compare two periods."""

import pytest

from tests.archive.forge import zipped
from tests.search.test_logs import A, B, read, sums
from webstemma.core.errors import UserError

LANGUAGES = {
    "en": ("Top queries", "Top pages", "Country", "Clicks,Impressions,CTR,Position", "Peru"),
    "pl": (
        "Najczęstsze zapytania",
        "Strony",
        "Kraj",
        "Kliknięcia,Wyświetlenia,CTR,Pozycja",
        "Peru",
    ),
    "ja": ("上位のクエリ", "上位のページ", "国", "クリック数,表示回数,CTR,掲載順位", "日本"),
    # No heading of these two is known to the reader.
    "fi": ("Suosituimmat kyselyt", "Sivut", "Maa", "Klikkaukset,Näytöt,CTR,Sijainti", "Suomi"),
    "ta": ("வினவல்கள்", "பக்கங்கள்", "நாடு", "கிளிக்குகள்,இம்ப்ரெஷன்கள்,CTR,நிலை", "இந்தியா"),
}


def export(language, periods=("{}",), query="owl"):
    queries, pages, country, measures, name = LANGUAGES[language]

    def table(label, *rows):
        lines = [[label, *(p.format(m) for m in measures.split(",") for p in periods)]]
        for first, clicks, impressions in rows:
            pairs = [(clicks + n, impressions + n) for n in range(len(periods))]
            rates = [f'"{100 * c / i:.2f}%"'.replace(".", ",") for c, i in pairs]
            counts = [f'"{pair[side]:,}"' for side in (0, 1) for pair in pairs]
            lines.append([first, *counts, *rates, *["2.1"] * len(periods)])
        return "".join(",".join(line) + "\n" for line in lines)

    return {
        "1.csv": table("x", ("2024-01-31", 11, 1300)),
        "2.csv": table(country, (name, 11, 1300)),
        "3.csv": table(pages, (A, 7, 900), (B, 4, 50)),
        "4.csv": table(queries, (query, 9, 1200)),
        "5.csv": table("y"),
        "6.csv": "Suodatin,Arvo\nHakutyyppi,Verkko\n",
    }


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize(
    "periods",
    [("{}",), ("Last 28 days {}", "Previous 28 days {}"), ("{} (1.2.24–9.2.24)", "{} (2.1.24)")],
)
def test_any_language_gives_the_first_period_zipped_or_not(tmp_path, language, periods):
    tables = export(language, periods)
    for contents in ([zipped(tables)], tables.values(), [tables["3.csv"], tables["4.csv"]]):
        assert sums(read(tmp_path, *contents)) == ({"owl": 1200}, {A: 7, B: 4})


def test_the_period_is_named_and_the_other_can_be_chosen(tmp_path):
    package = zipped(export("en", ("May {}", "April {}")))
    assert "Search Console (May Impressions)" in read(tmp_path, package).layouts
    april = {"clicks": "April Clicks", "impressions": "April Impressions"}
    assert sums(read(tmp_path, package, columns=april)) == ({"owl": 1201}, {A: 8, B: 5})


def test_queries_that_cannot_be_told_from_countries_are_asked_about(tmp_path):
    tables = export("ta", query="ஆந்தை")
    for contents in ([zipped(tables)], tables.values()):
        with pytest.raises(UserError, match=r"columns: \{query: HEADING\}.*வினவல்கள்"):
            read(tmp_path, *contents)
        log = read(tmp_path, *contents, columns={"query": "வினவல்கள்"})
        assert sums(log) == ({"ஆந்தை": 1200}, {A: 7, B: 4})


def test_a_table_of_countries_alone_is_named_for_what_it_is(tmp_path):
    with pytest.raises(UserError, match="by 'Maa', and we see no queries or pages"):
        read(tmp_path, export("fi")["2.csv"])


def test_moved_columns_are_found_unless_they_leave_the_period_in_doubt(tmp_path):
    moved = "CTR,Näytöt,Kyselyt,Klikkaukset\n0.75%,1200,owl,9\n"
    assert sums(read(tmp_path, moved)) == ({"owl": 1200}, {})
    swapped = "B Clicks,A Clicks,B Impressions,A Impressions,Top queries\n1,2,30,40,owl\n"
    with pytest.raises(UserError, match="Choose the period"):
        read(tmp_path, swapped)


def test_a_plain_log_with_a_share_is_no_export(tmp_path):
    text = "query,count,total,share,rank\nowl,3,4,75%,1\nfox,1,4,25%,2\n"
    assert sums(read(tmp_path, text)) == ({"owl": 3, "fox": 1}, {})
