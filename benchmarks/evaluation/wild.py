"""The content of news, blog and shop pages, whose phrases are labelled content or boilerplate.

`python -m benchmarks.evaluation.wild` also scores and times other extractors, if installed.
"""

import hashlib
import json
import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from fastwarc.warc import ArchiveIterator, WarcRecordType

from benchmarks.evaluation.table import Row
from benchmarks.evaluation.workbench import Workbench
from webstemma.core.text.spans import content
from webstemma.corpus.html.parsing import read_page
from webstemma.corpus.html.payload_rows import to_payloads

Labels = dict[str, dict[str, list[str]]]
Extractor = Callable[[list[bytes]], list[str]]

TRAFILATURA = {True: 0.928, False: 0.929}
"""The F1 of its version 2.4 on the held-out pages and on the others, as `_compare` prints it."""


class Score(NamedTuple):
    precision: float
    recall: float
    f: float


def is_held_out(url: str) -> bool:
    site = (urlsplit(url).hostname or "").removeprefix("www.")
    return hashlib.sha256(site.encode()).digest()[0] % 4 == 3


def labelled_pages(data: Path) -> tuple[dict[str, bytes], Labels]:
    labels: Labels = json.loads((data / "wild/segments.json").read_bytes())
    with (data / "wild/pages.warc.gz").open("rb") as stream:
        records = ArchiveIterator(stream, WarcRecordType.response)
        pages = {record.headers["WARC-Target-URI"]: record.reader.read() for record in records}
    return {url: pages[url] for url in labels}, labels


def score(texts: dict[str, str], labels: Labels) -> Score:
    """Over all labelled phrases. One is found if the text has it, white space aside."""
    found = {"content": 0, "boilerplate": 0}
    for url, text in texts.items():
        solid = "".join(text.split())
        for kind in found:
            found[kind] += sum("".join(phrase.split()) in solid for phrase in labels[url][kind])
    precision = found["content"] / sum(found.values())
    recall = found["content"] / sum(len(labels[url]["content"]) for url in texts)
    return Score(precision, recall, 2 * precision * recall / (precision + recall))


def webstemma(bodies: list[bytes]) -> list[str]:
    """The whole parse, which also yields links, forms, the outline and tag counts."""
    payloads = to_payloads([read_page(body) for body in bodies])
    return content(payloads["text"], payloads["navigation"]).to_list()


def all_text(bodies: list[bytes]) -> list[str]:
    return to_payloads([read_page(body) for body in bodies])["text"].to_list()


def resiliparse(bodies: list[bytes]) -> list[str]:
    from resiliparse.extract.html2text import extract_plain_text
    from resiliparse.parse.encoding import bytes_to_str, detect_encoding

    texts = (bytes_to_str(body, detect_encoding(body)) for body in bodies)
    return [extract_plain_text(text, main_content=True) for text in texts]


def trafilatura(bodies: list[bytes]) -> list[str]:
    from trafilatura import extract

    return [extract(body, include_comments=False) or "" for body in bodies]


def _scores(extractor: Extractor, pages: dict[str, bytes], labels: Labels) -> dict[bool, Score]:
    """Score the held-out pages (True) and the others (False)."""
    texts = dict(zip(pages, extractor(list(pages.values())), strict=True))
    return {
        part: score({url: text for url, text in texts.items() if is_held_out(url) == part}, labels)
        for part in (True, False)
    }


def evaluate(bench: Workbench) -> Iterator[Row]:
    pages, labels = labelled_pages(bench.data)
    ours, plain = (_scores(extractor, pages, labels) for extractor in (webstemma, all_text))
    for part, held_out in (("held-out sites", True), ("the other sites", False)):
        yield Row(
            measure=f"Content, F1, {part}",
            ours=ours[held_out].f,
            baseline=plain[held_out].f,
            published=TRAFILATURA[held_out],
            tuned=not held_out,
        )


def _compare(data: Path) -> None:
    pages, labels = labelled_pages(data)
    for extractor in (webstemma, resiliparse, trafilatura):
        extractor(list(pages.values())[:3])  # Imports and compiled code are loaded once a job.
        start = time.process_time()
        scores = _scores(extractor, pages, labels)
        seconds = time.process_time() - start
        print(f"{extractor.__name__}: {seconds:.2f} CPU s, by whether held out: {scores}")


if __name__ == "__main__":
    _compare(Path(os.environ["WEBSTEMMA_TEST_DATA"]))
