"""What a run with the label sheet would report, computed by the run's own functions in memory."""

from pathlib import Path
from typing import Any

import polars as pl

from webstemma.checking.precision import measured_precision
from webstemma.core.storage.stored_tables import is_current, scan_whole
from webstemma.meaning.labels import read_labels
from webstemma.provenance.categories.corrections import corrections
from webstemma.provenance.families.passages import passage_words
from webstemma.provenance.results import headline
from webstemma.provenance.results.accounts import Accounts
from webstemma.provenance.schemas import ADDED_WORDS, CORRECTED, PASSAGES, TAKEN, uncorrected
from webstemma.server.explorer import ServedStudy
from webstemma.server.label_sheet import LabelSheet

_SHARES = (TAKEN, headline.BETWEEN, headline.WITHIN)


def estimates(served: ServedStudy, sheet: LabelSheet) -> dict[str, Any]:
    """Return the headline's corrected `shares`, and the `precision` of each category.

    The sheets that the config names count too. An earlier release stored too little for the shares.
    """
    study, config, folder = served.study, served.config, served.study.results.parent
    files = {(folder / Path(file).expanduser()).resolve() for file in config.labels}
    files.discard(own := sheet.file.resolve())
    labels = read_labels([*map(str, sorted(files)), *[str(own)] * sheet.has_labels()])
    passages = uncorrected(scan_whole(study, PASSAGES), scan_whole(study, CORRECTED))
    labelled, matches, _ = corrections(study, passages, labels)
    precision = measured_precision(passages, matches, config.search.confidence)
    answer = {"confidence": config.search.confidence, "precision": precision.to_dicts()}
    if not is_current(study, ADDED_WORDS):
        return answer

    own_words = study.scan(ADDED_WORDS).filter(pl.col("ruled").is_null())
    added = pl.concat([own_words, passage_words(labelled)], how="diagonal_relaxed").collect()
    unit = config.publication_period or (config.pile.by if config.pile else None)
    accounts = Accounts(study, served.snapshots, unit, added.lazy())
    sums = accounts.sums().filter("in_headline")
    shares = [
        {"share": name}
        | headline.estimate(sums, headline.SHARES[name], accounts.rates, config.search)
        for name in _SHARES
    ]
    return answer | {"period": accounts.headline.name, "shares": shares}
