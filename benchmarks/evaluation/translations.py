"""Debian's manuals and XQuAD in 18 languages, translated whole or spliced into other text."""

import gzip
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from benchmarks.evaluation.offsets import in_given_texts
from benchmarks.evaluation.table import Row
from benchmarks.evaluation.workbench import Workbench
from webstemma.corpus.schemas import DOCUMENTS
from webstemma.provenance.schemas import PASSAGES, WORDING_MATCHES

HELD_OUT_WORK = pl.col("work") == "install"
HELD_OUT_LANGUAGE = pl.col("language").is_in(["ar", "el", "id", "nl", "ro", "sv", "tr"])
HELD_OUT = HELD_OUT_WORK | HELD_OUT_LANGUAGE
OTHER_TEXT = ("sites/2019", "openweb/2014")


def _characters(stretches: pl.DataFrame) -> dict[tuple[str, str], set[int]]:
    covered = defaultdict[tuple[str, str], set[int]](set)
    for *link, start, end in stretches[
        "child_url", "parent_url", "child_start", "child_end"
    ].rows():
        covered[link[0], link[1]].update(range(start, end))
    return covered


def f1(found: pl.DataFrame, truth: pl.DataFrame, pages: pl.DataFrame) -> float:
    """Score the characters of these pages. One is right only if it has the right parent."""
    is_scored = pl.col("child_url").is_in(pages["url"].implode())
    ours, theirs = (_characters(rows.filter(is_scored)) for rows in (found, truth))
    right = sum(len(own & theirs.get(link, set())) for link, own in ours.items())
    return 2 * right / sum(len(own) for side in (ours, theirs) for own in side.values())


def wrongly_matched(found: pl.DataFrame, pages: pl.DataFrame) -> str:
    """Count the pages that translate nothing in `old`, yet have a passage from there."""
    unrelated = pages.filter(pl.col("kind").is_in(["none", "native"]))["url"]
    wrong = unrelated.is_in(found["child_url"].implode()).sum()
    return f"{wrong} of {len(unrelated)} ({wrong / len(unrelated):.1%})"


def _found(bench: Workbench, name: str, *other_text: Path) -> list[pl.DataFrame]:
    """Return the passages from `old` to `new`, with the search for translations and without.

    The study is not told the languages.
    """
    files, texts = dict[str, Path](), dict[str, str]()
    for snapshot in ("old", "new"):
        packed = (bench.data / "translations" / f"{snapshot}.jsonl.gz").read_bytes()
        rows = pl.read_ndjson(gzip.decompress(packed))["url", "text"]
        file = bench.input_file(f"translations-{snapshot}.jsonl", rows.write_ndjson().encode())
        files[snapshot], texts = file, texts | dict(rows.rows())
    snapshots = {"old": [files["old"], *other_text], "new": [files["new"]]}
    study = bench.study(name, snapshots, "passages", translations=True)
    found = (study.scan(table, "new").filter(old="old") for table in (PASSAGES, WORDING_MATCHES))
    stored = study.scan(DOCUMENTS, "old").select("url", "text").collect()
    return [in_given_texts(study, own.collect(), dict(stored.rows()) | texts) for own in found]


def evaluate(bench: Workbench) -> Iterator[Row]:
    truth = bench.truth("translations/truth.tsv")
    pages = bench.truth("translations/pages.tsv").filter(snapshot="new")
    alone = _found(bench, "translations")
    among = _found(bench, "translations-among", *(bench.data / name for name in OTHER_TEXT))
    held_out = pages.filter(HELD_OUT)
    for measure, found, own, tuned in (
        ("held-out work or language", alone, held_out, False),
        (
            "held-out work and language",
            alone,
            pages.filter(HELD_OUT_WORK, HELD_OUT_LANGUAGE),
            False,
        ),
        ("the other pages", alone, pages.remove(HELD_OUT), True),
        ("held out, among 4.5 million more words", among, held_out, False),
        (
            "held out, a paragraph or two, among those",
            among,
            held_out.filter(kind="partial"),
            False,
        ),
    ):
        ours, baseline = (f1(passages, truth, own) for passages in found)
        yield Row(measure=f"F1 by characters: {measure}", ours=ours, baseline=baseline, tuned=tuned)
    wrong, plainly_wrong = (wrongly_matched(passages, held_out) for passages in among)
    measure = "Pages on the same topic that are wrongly matched: held out, among those"
    yield Row(measure=measure, ours=wrong, baseline=plainly_wrong, tuned=False)
