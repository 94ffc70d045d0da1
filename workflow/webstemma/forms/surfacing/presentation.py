"""Recognise a sort order or a page size by its effect, when its name does not give it away."""

import itertools

from webstemma.forms.surfacing.prober import DEFAULTS, Binding, Prober
from webstemma.forms.surfacing.signature import signature

LONGEST_MENU = 8
COMPARED = 3


def only_presents(prober: Prober, place: int, whole: set[Binding]) -> bool | None:
    """Tell whether an input only sets the order or page size, or return None if it is too early.

    `whole` has the submissions whose pages show all their matches.
    """
    short = 1 < len(prober.form.inputs[place].choices) <= LONGEST_MENU
    return short and (_sets_page_size(prober, place) or _sets_order(prober, place, whole))


def _sets_page_size(prober: Prober, place: int) -> bool:
    """Tell whether each larger number shows the same records, and just that many more."""
    choices = prober.form.inputs[place].choices
    numbers = sorted({int(v): v for v in choices if v and v.isdecimal() and len(v) < 6}.items())
    if len(numbers) < len(choices):
        return False
    pages = prober.contents(frozenset({(place, value)}) for _, value in numbers[:3])
    added, asked = len(pages[1] - pages[0]), numbers[1][0] - numbers[0][0]
    return asked > 1 and added % asked == 0 and all(a < b for a, b in itertools.pairwise(pages))


def _sets_order(prober: Prober, place: int, whole: set[Binding]) -> bool | None:
    """Tell whether no option changes the records, on the longest pages that show all their
    matches."""
    others = [binding for binding in whole if place not in dict(binding)]
    others.sort(key=lambda binding: prober.submit(binding).url)
    sizes = dict(zip(others, map(len, prober.contents(others)), strict=True))
    # The shortest page is most likely empty, and would not change under a real filter either.
    least = min(map(len, prober.contents([DEFAULTS, *others])))
    compared = sorted((b for b in others if sizes[b] > least), key=lambda b: -sizes[b])
    choices = prober.form.inputs[place].choices
    if not compared:
        return None
    return all(
        len(set(map(signature, prober.contents(binding | {(place, v)} for v in choices)))) == 1
        for binding in compared[:COMPARED]
    )
