"""Score the content that we and other extractors find, on the labelled pages of the shared data.

Run `python -m benchmarks.content`. The rules were tuned on three quarters of the sites, and
the rest is held out.
"""

import hashlib
import json
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from fastwarc.warc import ArchiveIterator, WarcRecordType

from webstemma.core.text.spans import content
from webstemma.corpus.html.parsing import read_page
from webstemma.corpus.html.payload_rows import to_payloads

Labels = dict[str, dict[str, list[str]]]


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


def resiliparse(bodies: list[bytes]) -> list[str]:
    from resiliparse.extract.html2text import extract_plain_text
    from resiliparse.parse.encoding import bytes_to_str, detect_encoding

    texts = (bytes_to_str(body, detect_encoding(body)) for body in bodies)
    return [extract_plain_text(text, main_content=True) for text in texts]


def trafilatura(bodies: list[bytes]) -> list[str]:
    from trafilatura import extract

    return [extract(body, include_comments=False) or "" for body in bodies]


def measure(extractor: Callable[[list[bytes]], list[str]], data: Path) -> str:
    pages, labels = labelled_pages(data)
    bodies = list(pages.values())
    extractor(bodies[:3])  # imports and compiled code are loaded once a job
    start = time.process_time()
    texts = dict(zip(pages, extractor(bodies), strict=True))
    seconds = time.process_time() - start
    held_out, tuning = (
        score({url: text for url, text in texts.items() if is_held_out(url) == part}, labels)
        for part in (True, False)
    )
    figures = [f"{figure:.3f}" for figure in (*held_out, tuning.f)]
    return f"| {' | '.join([extractor.__name__, *figures])} | {seconds:.2f} |"


if __name__ == "__main__":
    print("| | Precision | Recall | F | F on the other pages | CPU seconds |")
    for one in (webstemma, resiliparse, trafilatura):
        print(measure(one, Path(os.environ["WEBSTEMMA_TEST_DATA"])), flush=True)
