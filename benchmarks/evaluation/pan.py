"""The training half of the PAN 2013 text-alignment corpus (Potthast et al., CLEF 2013)."""

import html
import io
import tarfile
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree

import polars as pl

from benchmarks.evaluation.ngram_runs import shared_runs
from benchmarks.evaluation.offsets import in_given_texts
from benchmarks.evaluation.plagdet import Case, Scores, score
from benchmarks.evaluation.table import Row
from benchmarks.evaluation.workbench import Workbench
from webstemma import align
from webstemma.archive.writer import write_response
from webstemma.provenance.schemas import PASSAGES

KINDS = {
    "02-no-obfuscation": "Verbatim",
    "03-random-obfuscation": "Randomly edited",
    "04-translation-obfuscation": "Translated and back",
    "05-summary-obfuscation": "Summarised",
}
WINNER_OF_2014 = dict(
    zip([*KINDS.values(), "All"], ["0.90", "0.88", "0.89", "0.56", "0.878"], strict=True)
)
"""Its published scores, which are for the test half of the corpus."""

YEARS = {"source": 2020, "suspicious": 2021}


@dataclass(frozen=True)
class Corpus:
    texts: dict[str, str]
    kinds: dict[tuple[str, str], str]
    """The folder of each listed pair of parent and child."""
    cases: list[Case]

    def part(self, held_out: bool) -> "Corpus":
        """Children with even numbers are for tuning, and the others for reporting."""
        kinds = {
            pair: kind for pair, kind in self.kinds.items() if int(pair[1][-1]) % 2 == held_out
        }
        return Corpus(self.texts, kinds, [case for case in self.cases if case[:2] in kinds])

    def scores(self, detections: list[Case]) -> dict[str, Scores]:
        """On the listed pairs of each kind, and on all, including those with no case."""

        def on(*kinds: str) -> Scores:
            pairs = {pair for pair, kind in self.kinds.items() if kind in kinds}
            sides = self.cases, detections
            return score(*([case for case in side if case[:2] in pairs] for side in sides))

        by_kind = {name: on(kind) for kind, name in KINDS.items()}
        return by_kind | {"All": on(*set(self.kinds.values()))}


def read_corpus(file: Path) -> Corpus:
    corpus = Corpus({}, {}, [])
    with tarfile.open(file) as archive:
        for member in archive:
            if not (stream := archive.extractfile(member)):
                continue
            path = PurePosixPath(member.name)
            if path.suffix == ".txt":
                corpus.texts[path.stem] = stream.read().decode()
            elif path.suffix == ".xml":
                child, number = path.stem.split("-source-")
                parent = f"source-{number}"
                corpus.kinds[parent, child] = path.parent.name
                for case in ElementTree.parse(stream).iterfind("*[@name='plagiarism']"):
                    spans = (*_span(case, "source"), *_span(case, "this"))
                    corpus.cases.append(Case(parent, child, *spans))
    return corpus


def _span(case: ElementTree.Element, side: str) -> tuple[int, int]:
    start = int(case.attrib[f"{side}_offset"])
    return start, start + int(case.attrib[f"{side}_length"])


def given_the_pairs(corpus: Corpus) -> list[Case]:
    return [
        Case(parent, child, *row[:4])
        for parent, child in corpus.kinds
        for row in align(corpus.texts[parent], corpus.texts[child]).rows()
    ]


def _plain_runs(corpus: Corpus) -> list[Case]:
    pairs = ({name: corpus.texts[name] for name in pair} for pair in corpus.kinds)
    return [Case(*run) for texts in pairs for run in shared_runs(texts)]


def through_a_study(corpus: Corpus, bench: Workbench) -> list[Case]:
    """Each text is a site of its own, and the sources are crawled a year before the others."""
    texts = {f"http://{name}.example/": text for name, text in sorted(corpus.texts.items())}
    snapshots = {}
    for role, year in YEARS.items():
        archive, at = io.BytesIO(), datetime(year, 1, 1, tzinfo=UTC)
        for url, text in texts.items():
            if url.startswith(f"http://{role}"):
                page = f"<meta charset=utf-8><p>{html.escape(text)}".encode()
                write_response(archive, url, at, page)
        snapshots[str(year)] = bench.input_file(f"pan-{year}.warc.gz", archive.getvalue())
    study = bench.study("pan", snapshots, "passages")
    passages = in_given_texts(study, study.scan(PASSAGES).collect(), texts)
    names = pl.col("parent_site", "child_site").str.strip_suffix(".example")
    return [Case(*row) for row in passages.select(names, *Case._fields[2:]).rows()]


def evaluate(bench: Workbench) -> Iterator[Row]:
    corpus = read_corpus(bench.data / "pan13-train.tar.xz")
    paired, studied = given_the_pairs(corpus), through_a_study(corpus, bench)
    plain = _plain_runs(corpus)
    for way, found in (("given the pairs", paired), ("through a study", studied)):
        for held_out, kinds in ((True, ["All", *KINDS.values()]), (False, ["All"])):
            ours, theirs = (corpus.part(held_out).scores(own) for own in (found, plain))
            for kind in kinds:
                part = kind.lower() if kind != "All" else "held out" if held_out else "tuning part"
                yield Row(
                    measure=f"plagdet, {way}: {part}",
                    ours=ours[kind].plagdet,
                    baseline=theirs[kind].plagdet if found is paired else None,
                    published=WINNER_OF_2014[kind] if found is paired and held_out else None,
                    tuned=not held_out,
                )
    held_out_part = corpus.part(held_out=True)
    children = {child for _, child in held_out_part.kinds}
    strict = score(held_out_part.cases, [case for case in studied if case.child in children])
    measure = "plagdet, through a study: held out, if unlisted pairs count as false"
    yield Row(measure=measure, ours=strict.plagdet, tuned=False)
