"""A finding's card, with the rows behind it."""

import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode

from webstemma.core.output.exhibits import Exhibit, exhibit_named
from webstemma.core.output.findings import Finding
from webstemma.core.output.formatting import Printed, printed
from webstemma.core.output.tables import csv_for

ROWS = 8


@dataclass(frozen=True)
class Card:
    finding: Finding
    table: Printed | None = None
    file: str = ""
    """The path of the rows' CSV file, under the results folder."""

    @property
    def in_explorer(self) -> str:
        return "#explorer?" + urlencode(self.finding.filters or {}, doseq=True)


def card(finding: Finding, folder: Path, synthetic: bool) -> Card:
    """Make a finding's card, and write its rows as CSV into the folder for `report/rows`.

    The rows take their headings from the table that the finding names as its evidence.
    """
    if finding.rows is None:
        return Card(finding)
    exhibit = exhibit_named(finding.evidence) or Exhibit("", "", "tables", "", "")
    if not (table := printed(exhibit, finding.rows, ROWS)).rows:
        return Card(finding)
    name = f"{re.sub(r'[^a-z0-9]+', '-', finding.topic.lower()).strip('-')}.csv"
    with (folder / name).open("w", encoding="utf-8") as file:
        for number, rows in enumerate(finding.rows.collect_batches()):
            file.write(csv_for(exhibit, rows, synthetic, include_header=not number))
    return Card(finding, table, f"report/rows/{name}")
