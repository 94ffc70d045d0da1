"""Sites whose habits once cost records, or broke a rule."""

import random
from contextlib import closing

import pytest

from tests.collect.servers import serve, targets
from tests.collect.test_politeness import FORM, MENU, run, small_site
from tests.forms import deep_sites
from tests.forms.surfacing.test_surfacing import queries, shown
from webstemma.collect.http.client import Budget, Client
from webstemma.collect.http.problems import Failed
from webstemma.collect.journal import Journal
from webstemma.collect.settings import Politeness
from webstemma.forms.surfacing.signature import Line, Result
from webstemma.forms.surfacing.tracking import Tracking


@pytest.mark.parametrize("link", ["/item/{n}?ref={token}", "/item;jsessionid={token}?id={n}"])
def test_tokens_ranks_distances_and_wandering_adverts(link, tmp_path):
    """Either menu shows all 24 records, `a` on four pages and `b` on six."""
    rng = random.Random(0)
    form = deep_sites.menu("a", "0123", None), deep_sites.menu("b", "012345")

    def site(request):
        if request.path != "/find":
            return f'<form action="/find">{"".join(form)}</form>' if request.path == "/" else ""
        a, b = int(request.query["a"]), request.query["b"]
        numbers = [n for n in range(24) if (n % 6 == int(b) if b else n % 4 == a)]
        rows = [
            f'<li>{rank}. <a href="{link.format(n=n, token=rng.getrandbits(40))}">item{n}</a> '
            f"{a}.{rank} km"
            for rank, n in enumerate(numbers, start=1)
        ]
        advert = f'<li><a href="/out/{rng.getrandbits(40)}">{deep_sites.vocabulary(rng, 1)}</a>'
        rows.insert(rng.randrange(len(rows)), advert)
        return f"<ul>{''.join(rows)}</ul>"

    with serve(site) as server:
        found = run(server, tmp_path, follow=True)
    assert queries(found.urls) == [{"a": a} for a in "0123"]
    assert sum(target.startswith("/item") for target in targets(server)) == 24
    assert not any(target.startswith("/out") for target in targets(server))


def test_the_id_of_records_that_share_titles_is_not_taken_for_a_token():
    rng, tracking = random.Random(0), Tracking()
    for _ in range(30):
        lines = [
            Line(f"title {n % 10}", (f"/item?id={n}&make={n % 5}&position={position}",))
            for position, n in enumerate(rng.sample(range(60), 8))
        ]
        tracking.learn(Result("", frozenset(), {"li": lines}, {}))
    assert "id" not in tracking.names


def test_a_box_is_probed_under_each_option_of_a_menu_with_no_any(tmp_path):
    """On each shelf, a record's words lead to the next one alone."""
    shelves, words = ("north", "south"), deep_sites.vocabulary(random.Random(1), 20)
    chains = [["start", *words[:6]], ["start", *words[6:12]]]
    records = [
        {"text": " ".join(chain[n : n + 2]), "shelf": shelf}
        for shelf, chain in zip(shelves, chains, strict=True)
        for n in range(6)
    ]
    site = deep_sites.DeepSite(
        '<input name="q">' + deep_sites.menu("shelf", shelves, None),
        records,
        lambda r, q: q.get("shelf") == r["shelf"] and q.get("q") in r["text"].split(),
        intro="start",
    )
    with serve(site) as server:
        assert shown(site, queries(run(server, tmp_path).urls)) == set(range(12))


def test_what_acts_is_known_by_a_links_label_or_a_hidden_command(tmp_path):
    acting = '<a href="/no?x={0}">Delete</a><a href="/no/{0}" data-method="put">Star</a>'
    home = f'{FORM}<form action="/no">{MENU}<input type="hidden" name="op" value="add"></form>'
    home += '<form action="/box"><input name="q"></form><a href="/no">Log out</a>'

    def site(request):
        kind = request.query.get("kind", "")[::-1]
        record = f'<p><a href="/yes/{kind}">How to buy a {kind}</a>{acting.format(kind)}'
        return {"/": home, "/find": record}.get(request.path)

    with serve(site) as server:
        run(server, tmp_path, follow=True)
    assert "/yes/tac" in targets(server)
    assert not [target for target in targets(server) if target.startswith("/no")]


def test_an_error_on_the_first_page_is_not_remembered(tmp_path):
    with serve(lambda r: (500, {}, "") if len(server.log) == 2 else small_site(r)) as server:
        assert run(server, tmp_path).failed
        assert len(run(server, tmp_path).urls) >= 3


def test_urls_that_failed_in_an_earlier_run_are_no_sign_of_a_dead_host(tmp_path):
    with serve(lambda request: (503, {}, "") if "broken" in request.path else "fine") as server:
        for _ in range(2):
            with (
                closing(Journal(tmp_path / "pages.gz")) as journal,
                closing(Journal(tmp_path / "lookups.gz")) as lookups,
            ):
                host = server.url.removeprefix("http://")
                with closing(Client([host], Politeness(), journal, Budget(), lookups)) as client:
                    for number in range(4):
                        with pytest.raises(Failed):
                            client.page(f"{server.url}/broken{number}")
                        assert client.page(f"{server.url}/{number}").body == b"fine"
