"""The paper's Figure 4 and its worked examples, with the answers that it gives."""

import pytest

from tests.temporal import archives
from tests.temporal.archives import NEWS, ask, time

T1, T2, T3 = map(time, (archives.T1, archives.T2, archives.T3))
FRONT = f"where url = '{NEWS}'"
SPAN = ("valid_from", "valid_to")


def test_three_frames_outlast_their_contents(paper):
    assert ask(paper, f"frames | {FRONT}", "dewey", *SPAN) == [
        (dewey, T1, None) for dewey in ("1", "2.1", "2.2")
    ]
    rows = ask(paper, f"blocks | {FRONT} | order by dewey", "dewey", "text", *SPAN)
    assert [(dewey, text.split()[0], *span) for dewey, text, *span in rows] == [
        ("1", "News", T1, None),
        ("2.1", "Why", T1, T2),
        ("2.1", "A", T2, T3),
        ("2.1", "Carla", T3, None),
        ("2.2", "French", T1, T2),
        ("2.2", "Woody", T2, None),
    ]


def test_flattening_parts_the_green_block_where_its_image_arrives(paper):
    query = f"blocks | {FRONT} and dewey = '2.2' | flatten"
    assert ask(paper, query, "media", *SPAN) == [
        (f"{NEWS}niger.jpg", T1, T2),
        (None, T2, T3),
        (f"{NEWS}woody.jpg", T3, None),
    ]


@pytest.mark.parametrize("day", ["2010-01-10", "2010-09-01", "2030-01-01"])
def test_importance_sums_to_one(paper, day):
    shares = ask(paper, f"blocks | {FRONT} | at {day}", "importance")
    assert len(shares) == 3 and sum(shares) == pytest.approx(1)
    assert shares[0] == min(shares)  # the menu comes first, but is short and all links


def test_links(paper):
    query = f"links | {FRONT} | project label, type | collapse"
    assert set(ask(paper, query, "label", "type", *SPAN)) == {
        ("Mobile", "local", T1, None),
        ("News", "interior", T1, None),
        ("Why gun laws will stay", "local", T1, T2),
        ("A push for sanctions", "local", T2, T3),
        ("Carla Bruni in a film", "local", T3, None),
        ("French hostages in Niger", "local", T1, T2),
        ("Woody Allen on ageing", "local", T2, None),
    }


def test_inblock(paper):
    assert sorted(ask(paper, 'search "sarkozy AND allen"', "valid_from")) == [T2, T3]
    assert ask(paper, 'search "sarkozy AND allen" inblock', *SPAN) == [(T3, None)]
    assert ask(paper, 'search "sarkozy IN-BLOCK allen"', *SPAN) == [(T3, None)]


@pytest.mark.parametrize(
    ("rest", "expected"),
    [
        ("at 2010-08-19", [T1]),
        ("at 2010-08-19 recent", [T1]),
        ("at 2010-08-19 nearest", [T2]),
        ("at 2010-02-01 nearest", [T1]),
        ("at 2010-08-19 both", [T1, T2]),
        ("at 2010-08-20 both", [T2]),
        ("at 2010", [T1, T2]),
        ("at 2005", []),
        ("at 2005 nearest", [T1]),
        ("at 2030 both", [T3]),
        ("", [T1, T2, T3]),
        ("at 2010-08-19 | next", [T2]),
        ("at 2010-08-19 | previous", []),
        ("| previous", [T1, T2]),
    ],
)
def test_wayback(paper, rest, expected):
    assert ask(paper, f'wayback "{NEWS}" {rest}', "valid_from") == expected


def test_fixdate_holds_every_source(paper):
    assert ask(paper, f'fixdate 2010-09; wayback "{NEWS}"', "valid_from") == [T2]
    assert ask(paper, 'fixdate 2010-09; search "obama"', "captured_at") == [T2]
    assert ask(paper, 'fixdate 2011; changes "obama"', "change") == ["removed"]
    assert len(ask(paper, f"fixdate 2010-09; blocks | {FRONT}", "text")) == 3


def test_haiti_by_month(paper):
    query = (
        "blocks | during 2010 | where site like '%.fr' | contains \"haiti earthquake\" "
        "| expand month | count distinct text by valid_from"
    )
    assert ask(paper, query, "valid_from", "count") == [
        (time("2010-01-01"), 2),  # the story that both sites carry counts once
        (time("2010-02-01"), 3),
        (time("2010-03-01"), 2),
    ]


def test_broken_links_are_those_that_answered_404_not_those_never_crawled(paper):
    query = f"links | {FRONT} | during 2010 | where status in (404, 410)"
    assert ask(paper, query, "target", "status", *SPAN) == [
        (f"{NEWS}niger", 404, T1, T2),
        (f"{NEWS}guns", 410, time("2010-06-01"), T2),
    ]
    unknown = ask(paper, f"links | {FRONT} and status is null", "target")
    assert sorted(unknown) == [f"{NEWS}ageing", f"{NEWS}bruni"]


def test_the_coherent_version_is_the_one_likeliest_to_have_been_live(paper):
    found = ask(paper, f'wayback "{NEWS}" at 2010-09 | coherent', "url", "valid_from", "coherence")
    assert (f"{NEWS}iran", time("2010-08-10"), round(1 - 10 / 113, 4)) in found
    late = f'pages | {FRONT} | at 2010-11-30 | coherent "{NEWS}iran"'
    assert ask(paper, late, "valid_from") == [time("2010-12-01")]


def test_out_and_in(paper):
    assert ask(paper, "links | where label = 'Senate' | out", "url") == [f"{NEWS}guns"]
    assert ask(paper, 'blocks | contains "gun laws" | out', "url", *SPAN) == [
        (f"{NEWS}guns", time("2010-01-10T00:05"), time("2010-06-01"))
    ]
    assert ask(paper, f'wayback "{NEWS}guns" | in', "url", "dewey") == [
        (NEWS, "2.1"),
        (f"{NEWS}mobile", "1"),
    ]


def test_changes(paper):
    columns = ("at", "change", "first_sighting", "page_gone")
    assert ask(paper, 'changes "gun laws"', *columns) == [
        (T1, "added", True, False),
        (T2, "removed", False, False),
    ]
    assert ask(paper, 'changes "woody allen"', *columns) == [(T2, "added", False, False)]
    assert ask(paper, 'changes "senate will"', *columns)[1:] == [
        (time("2010-06-01"), "removed", False, True)
    ]
    assert ask(paper, 'changes "laws gun"', "at") == []
    assert all("gun laws" in text for text in ask(paper, 'changes "Gun Laws"', "snippet"))


def test_neighbours_of_a_block(paper):
    (text,) = ask(paper, 'blocks | contains "hostages" | next', "text")
    assert text.startswith("Woody Allen on ageing")


def test_a_site_lasts_while_it_has_a_page(paper):
    query = "sites | where site like 'radio%'"
    assert ask(paper, query, *SPAN) == [(time("2010-01-20"), time("2010-02-15"))]
