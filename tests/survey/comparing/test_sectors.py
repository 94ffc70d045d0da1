import polars as pl
import pytest
from scipy import stats

from tests.survey.surveying import links, surveyed, written
from webstemma.core.errors import UserError
from webstemma.survey.comparing.sectors import chi_square, holm, read_sectors
from webstemma.survey.sector_tables import write_tables


def saved(folder, text, encoding="utf-8"):
    (file := folder / "sectors.csv").write_text(text, encoding=encoding)
    return file


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("site,sector\na.test,Myndigheter på nät\nb.test,News\nc.test,News\n", "utf-8"),
        ("a.test\tMyndigheter på nät\nb.test\tNews\nc.test\tNews\nc.test\tNews", "utf-16"),
        ("Site;Branch\na.test;Myndigheter på nät\nb.test;News\nc.test;News\n", "utf-8"),
        (
            "Our sites;;\r\n\r\nSector;Note;Host\r\nMyndigheter  på nät;;https://WWW.A.test/x\r\n;;\r\n"
            "News ;x;b.test.\r\nNEWS;;c.test:80\r\n;not yet;d.test\r\n",
            "utf-8-sig",
        ),
    ],
)
def test_a_table_as_people_save_it(tmp_path, text, encoding):
    assert read_sectors(saved(tmp_path, text, encoding)).rows() == [
        *(("a.test", "Myndigheter på nät"), ("b.test", "News"), ("c.test", "News"))
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "site,sector\na.test,News\nwww.a.test,Shop\n",
            "line 3: a.test is in 'Shop', but in 'News'",
        ),
        ("site,sector\nThe Daily News,News\n", "line 2: 'The Daily News' is not a site"),
        ("site,sector\n,News\n", "line 2: '' is not a site"),
        ("site,sector\n", "puts no site under any sector"),
    ],
)
def test_a_wrong_table_is_refused_with_its_cause(tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        read_sectors(saved(tmp_path, text))


def two_by_two(a, b, c, d):
    rows = [("x", True)] * a + [("x", False)] * b + [("y", True)] * c + [("y", False)] * d
    return chi_square(*pl.DataFrame([*rows, ("x", None)], ["factor", "high"], orient="row"))


def test_chi_square_and_its_effect_size_by_hand():
    found = two_by_two(30, 10, 10, 30)  # each cell expects 20, and is 10 off
    assert (found["sites"], found["chi_square"], found["cramers_v"]) == (80, 20, 0.5)
    assert found["p"] == pytest.approx(2 * stats.norm.sf(20**0.5))
    assert two_by_two(3, 0, 4, 0) == {"sites": 7}


def test_few_sites_get_an_exact_p():
    found = two_by_two(4, 1, 1, 4)
    assert found["p_from"] == "shuffles"
    assert found["p"] == pytest.approx(stats.fisher_exact([[4, 1], [1, 4]]).pvalue, abs=0.01)


def test_holms_correction_by_hand():
    corrected = holm(pl.DataFrame({"p": [0.04, None, 0.01, 0.03, 0.6]}))["p_holm"]
    assert corrected.to_list() == pytest.approx([0.04, 0.09, 0.09, 0.6, None])


def test_a_planted_dependence_is_found(tmp_path):
    pages = {"http://dead.test/": 404, "http://unlisted.test/": "x"}
    for n in range(24):
        pages[f"http://s{n}.test/"] = "word " * (n + 1) + links("http://dead.test/") * (n % 2)
    study = surveyed(tmp_path, {"s": pages})
    rows = "".join(f"s{n}.test,{'Shop' if n % 2 else 'News'}\n" for n in range(25))
    write_tables(study, ["s"], saved(tmp_path, f"site,sector\n{rows}"), False)
    ours = written(study, "survey_sectors").filter(source="this study")
    assert ours.drop("source", "citation").rows() == [
        *(("News", 12, 48, 1), ("Shop", 12, 48, 0), ("(no sector)", 1, 4, 0))
    ]
    tests = written(study, "survey_sector_tests").filter(factor="sector")
    errors, tokens = (tests.filter(measure=m).row(0, named=True) for m in ("link_errors", "tokens"))
    assert errors["cramers_v"] == 1 and errors["p"] < errors["p_holm"] < 0.001
    assert (tokens["cramers_v"], tokens["p_holm"]) == (0, 1)
    with pytest.raises(UserError, match="lists no surveyed site"):
        write_tables(study, ["s"], saved(tmp_path, "site,sector\nx.test,News\n"), False)
