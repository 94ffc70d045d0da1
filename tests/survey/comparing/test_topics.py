import polars as pl
import pytest
from scipy import stats

from tests.support import page, prose
from tests.survey.surveying import measures, surveyed, topics, written
from webstemma.survey.schemas import TRENDS, WORDS
from webstemma.survey.word_rows import terms_of


def in_language(code, text):
    return f'<html lang="{code}"><meta charset="utf-8"><p>{text}</p>'


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    menu = "<nav>" + '<a href="/">Contact Imprint</a> ' * 9 + "</nav>"
    pages = {
        "http://en.test/": in_language(
            "en", "The films and the FILM: filming films on the web, 1996"
        ),
        "http://sv.test/": in_language("sv", "Filmen och filmerna är filmer om Göteborgs hamn"),
        "http://zh.test/": in_language("zh-CN", "组件的状态。我们的组件是一个实例，组件和模板。"),
        "http://ja.test/": in_language(
            "ja", "データベースの設定です。文字列をデータベースに保存します。"
        ),
        "http://two.test/de": in_language("de", "Ibatis Häuser Haus Apache"),
        "http://two.test/fr": in_language("fr", "Ibatis Ibatis chevaux cheval Apache"),
    }
    for number in range(12):
        text = prose(number, 1) + " Comets." * (number % 3)
        pages[f"http://menu.test/{number}"] = page(text, "Copyright Acme Acme", extra=menu)
    return surveyed(tmp_path_factory.mktemp("topics"), {"s": pages})


def listed(study, site):
    return topics(study, site).select("topic", "count", "forms").rows()


def test_words_are_stemmed_in_their_pages_language_without_its_stop_words(study):
    assert listed(study, "en.test") == [
        ("films", 4, ["films", "film", "filming"]),
        ("web", 1, ["web"]),
    ]
    assert listed(study, "sv.test")[0] == ("filmen", 3, ["filmen", "filmer", "filmerna"])
    assert topics(study, "sv.test")["stem"].to_list() == ["film", "göteborg", "hamn"]
    first = written(study, "survey_topics").filter(site="en.test", rank=1)
    assert first["other_forms"].item() == "film, filming"


def test_a_name_in_two_languages_is_one_topic(study):
    assert [row[:2] for row in listed(study, "two.test")] == [
        *(("ibatis", 3), ("apache", 2), ("cheval", 2), ("haus", 2))
    ]


def test_chinese_and_japanese_give_words(study):
    assert listed(study, "zh.test")[0][:2] == ("组件", 3)
    assert set(topics(study, "zh.test")["topic"]) == {"组件", "状态", "实例", "模板"}
    assert listed(study, "ja.test")[0][:2] == ("データベース", 2)
    assert set(topics(study, "ja.test")["topic"]) == {"データベース", "設定", "文字列", "保存"}
    found = measures(study, "zh.test")
    assert (found["tokens"], found["coleman_liau"]) == (20, None)


def test_neither_menus_nor_unmarked_footers_are_topics(study):
    assert listed(study, "menu.test")[0][:2] == ("comets", 12)
    assert not {"contact", "imprint", "copyright", "acme"} & set(
        topics(study, "menu.test")["topic"]
    )
    assert measures(study, "menu.test")["tokens"] == 12 * (12 + 1 + 3 + 18)


@pytest.mark.parametrize("memory", [10**9, 50_000])
def test_a_banner_on_a_few_of_the_pages_is_no_topic(tmp_path, memory):
    def text(number):
        body = " ".join(f"w{number}x{place}" for place in range(12))
        if number < 10:
            return f"Skip straight ahead {body} Edit page online"
        return f"{body} {'Nine rare owls' if number < 19 else 'edit'}"

    pages = {f"http://a.test/{n}": in_language("en", text(n)) for n in range(22)}
    pages["http://b.test/"] = in_language("en", text(0))
    terms = terms_of(surveyed(tmp_path, {"s": pages}, memory).scan(WORDS)).collect()
    words = terms.filter(~pl.col("form").str.contains(r"\d"))
    found = words.filter(site="a.test").select("form", "count")
    assert dict(found.rows()) == {"edit": 3, "nine": 9, "rare": 9, "owls": 9}
    assert len(words.filter(site="b.test")) == 6


def likelihood_ratio(counts, totals):
    expected = [sum(counts) * total / sum(totals) for total in totals]
    return stats.power_divergence(counts, expected, lambda_="log-likelihood").statistic


def test_words_that_set_a_site_apart_and_that_rose_and_fell(tmp_path):
    def text(**counts):
        return in_language("en", " ".join(f"{word} " * count for word, count in counts.items()))

    old = {"http://a.test/": text(news=50, fax=30, modem=2), "http://b.test/": text(news=60, fax=3)}
    new = {"http://a.test/": text(news=50, fax=1, modem=2, phones=20, phone=9)}
    study = surveyed(tmp_path, {"old": old, "new": new})
    apart = topics(study, "a.test", "distinctive").select("snapshot", "topic", "keyness")
    assert apart.rows() == [("old", "fax", pytest.approx(likelihood_ratio([30, 3], [82, 63])))]
    trends = study.scan(TRENDS).collect()
    assert trends.select("kind", "forms", "old_count", "new_count").rows() == [
        ("fell", ["fax"], 30, 1),
        ("rose", ["phones", "phone"], 0, 29),
    ]
    assert trends["keyness"][0] == pytest.approx(likelihood_ratio([30, 1], [82, 82]))


def test_a_name_keeps_its_stem_when_another_language_takes_the_lead(tmp_path):
    def crawl(english, german):
        return {
            "http://a.test/en": f'<html lang="en">{"the ibatis and the owl " * english}',
            "http://a.test/de": f'<html lang="de">{"ibatis owl " * german}',
        }

    study = surveyed(tmp_path, {"1": crawl(60, 40), "2": crawl(30, 70), "3": crawl(40, 60)})
    assert topics(study, "a.test").filter(topic="ibatis")["stem"].to_list() == ["ibatis"] * 3
    assert study.scan(TRENDS).collect().is_empty()
