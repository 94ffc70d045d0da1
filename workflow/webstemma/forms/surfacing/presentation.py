"""Tell a sort order or a page size by what it does, when its name does not say."""

import itertools

from webstemma.forms.surfacing.prober import DEFAULTS, Binding, Prober
from webstemma.forms.surfacing.signature import signature

LONGEST_MENU = 8
COMPARED = 3


def only_presents(prober: Prober, place: int, whole: set[Binding]) -> bool | None:
    """None if it is too early to tell. `whole` are the submissions whose pages are not capped."""
    short = 1 < len(prober.form.inputs[place].choices) <= LONGEST_MENU
    return short and (_sets_page_size(prober, place) or _sets_order(prober, place, whole))


def _sets_page_size(prober: Prober, place: int) -> bool:
    """Each larger number shows the same records, and just that many more."""
    choices = prober.form.inputs[place].choices
    numbers = sorted({int(v): v for v in choices if v and v.isdecimal() and len(v) < 6}.items())
    if len(numbers) < len(choices):
        return False
    pages = prober.contents(frozenset({(place, value)}) for _, value in numbers[:3])
    added, asked = len(pages[1] - pages[0]), numbers[1][0] - numbers[0][0]
    return asked > 1 and added % asked == 0 and all(a < b for a, b in itertools.pairwise(pages))


def _sets_order(prober: Prober, place: int, whole: set[Binding]) -> bool | None:
    """On the longest pages that are not capped, no option changes the records."""
    others = [binding for binding in whole if place not in dict(binding)]
    others.sort(key=lambda binding: prober.submit(binding).url)
    sizes = dict(zip(others, map(len, prober.contents(others)), strict=True))
    # The shortest page is most likely empty, and a filter leaves an empty page as it is too.
    least = min(map(len, prober.contents([DEFAULTS, *others])))
    compared = sorted((b for b in others if sizes[b] > least), key=lambda b: -sizes[b])
    choices = prober.form.inputs[place].choices
    if not compared:
        return None
    return all(
        len(set(map(signature, prober.contents(binding | {(place, v)} for v in choices)))) == 1
        for binding in compared[:COMPARED]
    )
