"""An expert's script for the text measures and topics: a process pool, re, Counter and PyStemmer.

python -m benchmarks.baselines.survey OUT.json DOCUMENTS_FOLDER

It reads the study's documents, and takes their languages and stop words from the library so that
both sides answer one question. It looks for no templates, and makes no Chinese or Japanese terms.
"""

import heapq
import itertools
import json
import math
import re
import sys
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import polars as pl
import Stemmer

from webstemma.corpus.language import languages
from webstemma.survey.measuring.terms import no_topics

UNSPACED = "\u0e00-\u0eff\u3005-\u30ff\u3400-\u9fff"
WORD = re.compile(rf"[^\W{UNSPACED}]+|\w")
SENTENCE_END = re.compile(r"[.!?][^\w ]*(?: |$)")
TOPICS, REDUCED = 20, 10_000


class Site:
    def __init__(self) -> None:
        self.menus: Counter[str] = Counter()
        self.content: defaultdict[str | None, Counter[str]] = defaultdict(Counter)
        self.sentences = 0

    def add(self, text: str, navigation: list[int], language: str | None) -> None:
        if navigation:
            data = text.encode()
            edges = [0, *navigation, len(data)]
            parts = [data[start:end] for start, end in itertools.pairwise(edges)]
            text = b" ".join(parts[::2]).decode()
            self.menus.update(WORD.findall(b" ".join(parts[1::2]).decode().lower()))
        self.content[language].update(WORD.findall(text.lower()))
        self.sentences += len(SENTENCE_END.findall(text))

    def measures(self) -> dict[str, Any]:
        words, letters, length = self.menus, 0, 0
        for counts in self.content.values():
            words.update(counts)
            letters += sum(len(word) * count for word, count in counts.items())
            length += counts.total()
        tokens, spectrum = words.total(), Counter(words.values())
        lost = (types * (1 - REDUCED / tokens) ** count for count, types in spectrum.items())
        return {
            "tokens": tokens,
            "types": len(words),
            "guiraud": len(words) / math.sqrt(tokens or 1),
            "theoretical_vocabulary": len(words) - sum(lost) if tokens >= REDUCED else None,
            "coleman_liau": (5.88 * letters - 29.6 * self.sentences) / (length or 1) - 15.8,
        }

    def stems(self) -> tuple[Counter[str], dict[str, list[str]]]:
        stems: Counter[str] = Counter()
        forms = defaultdict(list)
        for language, counts in self.content.items():
            stop = set(no_topics(language))
            words = [w for w in counts if len(w) > 1 and w not in stop and not w.isdigit()]
            try:
                stemmed = Stemmer.Stemmer(language or "en", 0).stemWords(words)
            except KeyError:
                stemmed = words
            for word, stem in zip(words, stemmed, strict=True):
                stems[stem] += counts[word]
                forms[stem].append(word)
        return stems, forms


def keyness(ours: int, our_total: int, everyone: int, total: int) -> float:
    expected = everyone * our_total / total
    if ours <= expected:
        return 0
    theirs = everyone - ours
    elsewhere = theirs * math.log(theirs / (everyone - expected)) if theirs else 0
    return 2 * (ours * math.log(ours / expected) + elsewhere)


def survey(folder: Path) -> dict[str, Any]:
    sites: defaultdict[str, Site] = defaultdict(Site)
    for file in sorted(folder.glob("*.parquet")):
        pages = pl.read_parquet(file, columns=["site", "text", "navigation", "language"])
        pages = pages.with_columns(languages(pages["language"], pages["text"]))
        for name, *page in pages.iter_rows():
            sites[name].add(*page)
    stemmed = {name: site.stems() for name, site in sites.items()}
    everyone: Counter[str] = Counter()
    for stems, _ in stemmed.values():
        everyone.update(stems)
    total, results = everyone.total(), {}
    for name, (stems, forms) in stemmed.items():
        size = stems.total()
        scores = ((keyness(n, size, everyone[stem], total), stem) for stem, n in stems.items())
        results[name] = sites[name].measures() | {
            "frequent": {stem: forms[stem] for stem, _ in stems.most_common(TOPICS)},
            "distinctive": {stem: forms[stem] for _, stem in heapq.nlargest(TOPICS, scores)},
        }
    return results


if __name__ == "__main__":
    # A snapshot a task, the largest first, so that no Counter has to be pickled.
    folders = sorted(Path(sys.argv[2]).iterdir(), reverse=True)
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        found = dict(
            zip((folder.name for folder in folders), pool.map(survey, folders), strict=True)
        )
    Path(sys.argv[1]).write_text(json.dumps(found), encoding="utf-8")
