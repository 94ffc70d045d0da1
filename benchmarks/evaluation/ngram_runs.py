"""The plain baseline for passages: chains of shared word 5-grams."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

WORDS, LONGEST_GAP, SHORTEST_RUN, MOST_PLACES = 5, 50, 30, 20

Run = tuple[str, str, int, int, int, int]
"""The parent, the child, and the characters of each at which the run starts and ends."""


def shared_runs(texts: Mapping[str, str]) -> Iterator[Run]:
    """Find the runs that each text shares with those before it."""
    spans: dict[str, list[tuple[int, int]]] = {}
    index: defaultdict[int, list[tuple[str, int]]] = defaultdict(list)
    for child, text in texts.items():
        spans[child] = [word.span() for word in re.finditer(r"\w+", text)]
        words = [text[start:end].lower() for start, end in spans[child]]
        grams = list(map(hash, zip(*(words[shift:] for shift in range(WORDS)), strict=False)))
        chains: defaultdict[str, list[list[int]]] = defaultdict(list)
        for here, gram in enumerate(grams):
            for parent, there in index.get(gram, ())[:MOST_PLACES]:
                _chain(chains[parent], there, here)
        for here, gram in enumerate(grams):
            index[gram].append((child, here))
        for parent, own in chains.items():
            for a, b, c, d in own:
                if d - c >= SHORTEST_RUN:
                    theirs, ours = spans[parent], spans[child]
                    yield parent, child, theirs[a][0], theirs[b - 1][1], ours[c][0], ours[d - 1][1]


def _chain(chains: list[list[int]], there: int, here: int) -> None:
    """Add a shared 5-gram to one of the latest chains if it is near on both sides, or start one."""
    for chain in chains[: -MOST_PLACES - 1 : -1]:
        start, end, _, child_end = chain
        if here - child_end <= LONGEST_GAP and start - LONGEST_GAP <= there <= end + LONGEST_GAP:
            chain[0], chain[1], chain[3] = min(start, there), max(end, there + WORDS), here + WORDS
            return
    chains.append([there, there + WORDS, here, here + WORDS])
