"""Score the aligner on PAN 2013, given the pairs and through a study.

python -m benchmarks.alignment DATA/pan13-train.tar.xz
"""

import argparse
import html
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.harness import job_costs, webstemma
from benchmarks.pan import Corpus, read_corpus
from benchmarks.plagdet import Case
from webstemma import align
from webstemma.archive.writer import write_response
from webstemma.core.storage.store import Study
from webstemma.core.text.tokens import split_words
from webstemma.corpus.schemas import DOCUMENTS
from webstemma.provenance.schemas import PASSAGES

YEARS = {"source": 2020, "suspicious": 2021}


def given_the_pairs(corpus: Corpus) -> list[Case]:
    return [
        Case(parent, child, *row[:4])
        for parent, child in corpus.kinds
        for row in align(corpus.texts[parent], corpus.texts[child]).rows()
    ]


def write_snapshots(corpus: Corpus, folder: Path) -> dict[int, Path]:
    """Each text is a site. The sources come a year before the others."""
    files = {year: folder / f"{year}.warc.gz" for year in YEARS.values()}
    for role, year in YEARS.items():
        with files[year].open("wb") as stream:
            for name, text in sorted(corpus.texts.items()):
                if name.startswith(role):
                    page = f"<meta charset=utf-8><p>{html.escape(text)}".encode()
                    at = datetime(year, 1, 1, tzinfo=UTC)
                    write_response(stream, f"http://{name}.example/", at, page)
    return files


def in_the_texts(corpus: Corpus, study: Study, passages: pl.DataFrame) -> list[Case]:
    """The parse changes white space, so a place is carried over by its word's number."""
    documents = study.scan(DOCUMENTS).select("site", "text").collect()
    names = documents["site"].str.strip_suffix(".example")
    parsed, given = map(split_words, (documents["text"], names.replace_strict(corpus.texts)))
    edges, rows = (parsed.character_edges(), given.character_edges()), names.to_list()
    row = {name: number for number, name in enumerate(rows)}

    def span(name: str, start: int, end: int) -> tuple[int, int]:
        ours, theirs = (
            own[2 * words.bounds[row[name]] : 2 * words.bounds[row[name] + 1]]
            for own, words in zip(edges, (parsed, given), strict=True)
        )
        places = np.searchsorted(ours, start, "right") - 1, np.searchsorted(ours, end)
        first, last = theirs.take(places, mode="clip").tolist()
        return first, last

    sites = pl.col("parent_site", "child_site").str.strip_suffix(".example")
    return [
        Case(parent, child, *span(parent, a, b), *span(child, c, d))
        for parent, child, a, b, c, d in passages.select(sites, *Case._fields[2:]).rows()
    ]


def through_a_study(corpus: Corpus, folder: Path) -> tuple[list[Case], float]:
    """Also the CPU seconds of the stage's jobs."""
    study, files = folder / "study", write_snapshots(corpus, folder)
    webstemma("init", study, *(f"--snapshot={year}={file}" for year, file in files.items()))
    webstemma("run", study, "corpus")
    started = time.time()
    webstemma("run", study, "passages")
    seconds = sum(cost.seconds for _, cost in job_costs(study, started))
    results = Study(study / "results")
    return in_the_texts(corpus, results, results.scan(PASSAGES).collect()), seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="the corpus, as a tar file")
    corpus = read_corpus(parser.parse_args().file)
    with tempfile.TemporaryDirectory() as folder:
        studied, seconds = through_a_study(corpus, Path(folder))
    for way, found in (("Given the pairs", given_the_pairs(corpus)), ("Through a study", studied)):
        for part, held_out in (("tuning", False), ("held out", True)):
            scores = corpus.part(held_out).scores(found)
            cells = [f"{own.plagdet:.3f}" for own in scores.values()]
            cells += (f"{figure:.3f}" for figure in scores["All"])
            print(f"| {way}, {part} | {' | '.join(cells)} |")
    print(f"The stage took {seconds:.1f} CPU seconds.")


if __name__ == "__main__":
    main()
