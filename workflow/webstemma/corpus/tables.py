"""What was read, what was skipped, and whether the crawls can be compared."""

from collections.abc import Iterator

import polars as pl

from webstemma.core.output.exhibits import SYNTHETIC
from webstemma.core.output.sharing import Redactor
from webstemma.core.output.tables import TableWriter
from webstemma.core.output.wording import count, printable
from webstemma.core.storage.files import write_whole
from webstemma.core.storage.store import Study, row_count
from webstemma.corpus.coverage import coverage
from webstemma.corpus.intake.damage import damage_sentences, damaged_files
from webstemma.corpus.intake.ledger import OUTCOMES, PASSED_OVER, UNREAD_PDFS, UNREADABLE, describe
from webstemma.corpus.intake.outcomes import document_captures
from webstemma.corpus.schemas import LEDGER
from webstemma.corpus.settings import Identity

SUMMARY = "intake.txt"

_OUTCOME = pl.col("outcome")


def write_tables(
    study: Study,
    snapshots: list[str],
    pairs: list[tuple[str, str]],
    identity: Identity,
    synthetic: bool,
) -> None:
    meanings = OUTCOMES | PASSED_OVER
    ledger = (
        study.scan(LEDGER, *snapshots)
        .cast({"snapshot": pl.Enum(snapshots), "outcome": pl.Enum(list(meanings))})
        .sort("snapshot", "outcome", "source")
        .cast({"snapshot": pl.String, "outcome": pl.String})
        .with_columns(meaning=_OUTCOME.replace_strict(meanings))
        .collect()
        .pipe(Redactor(study.results))
    )
    outcomes = (
        ledger.group_by("snapshot", "outcome", "meaning", maintain_order=True)
        .agg(files=pl.len(), records=pl.sum("records"))
        .with_columns(
            percent_of_records=100 * pl.col("records") / pl.sum("records").over("snapshot")
        )
    )
    troubled = ledger.filter(_OUTCOME.is_in([*PASSED_OVER, *UNREADABLE, *UNREAD_PDFS, "too_large"]))
    compared = coverage(study, pairs, identity)

    writer = TableWriter(study, "intake", synthetic)
    writer.write("intake", outcomes)
    writer.write("intake_files", troubled.select("snapshot", "source", "meaning", "records"))
    writer.write("intake_damage", damaged := damaged_files(ledger))
    writer.write("coverage", compared)
    lines = [
        *([f"{SYNTHETIC}."] if synthetic else []),
        *(_line(study, name, ledger.filter(snapshot=name)) for name in snapshots),
        *(f"Warning: {sentence}" for sentence in damage_sentences(damaged)),
        *_warnings(compared),
    ]
    text = "".join(f"{printable(line)}\n" for line in lines)
    write_whole(study.results / SUMMARY, text)


def _line(study: Study, snapshot: str, ledger: pl.DataFrame) -> str:
    documents = document_captures(study, snapshot)
    kept, cut_off = row_count(documents), row_count(documents.filter("truncated"))
    line = f"{snapshot}: kept {count(kept, 'page')}"
    line += f" ({cut_off:,} cut off)" if cut_off else ""
    line += f" of {count(int(ledger['records'].sum()), 'record')}"
    return "; ".join(filter(None, [line, describe(ledger.filter(_OUTCOME != "document"))])) + "."


def _warnings(compared: pl.DataFrame) -> Iterator[str]:
    for pair in compared.filter(~pl.col("enough")).iter_rows(named=True):
        yield (
            "Warning: {old} and {new} overlap too little to tell which pages are new. "
            "{percent_crawled_again:.0f}% of the old pages were crawled again; of the new pages, "
            "{percent_on_known_sites:.0f}% are on sites of the old crawl and "
            "{percent_crawled_before:.0f}% were crawled before. A page that seems new may only "
            "have been missed."
        ).format(**pair)
