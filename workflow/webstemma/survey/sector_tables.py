"""The survey's tables by sector."""

from pathlib import Path

from webstemma.core.errors import UserError
from webstemma.core.output.exhibits import published
from webstemma.core.output.tables import TableWriter, beside_paper
from webstemma.core.storage.store import Study
from webstemma.survey.comparing.sectors import dependence_tests, read_sectors, sector_counts
from webstemma.survey.schemas import SURVEY


def write_tables(study: Study, snapshots: list[str], file: Path, synthetic: bool) -> None:
    sectors = read_sectors(file)
    # A site's snapshots are not independent of each other, so only its last one counts.
    sites = study.scan(SURVEY, *snapshots).collect().unique("site", keep="last")
    if sites.join(sectors, on="site").is_empty():
        raise UserError(
            f"{file} lists no surveyed site: it has '{sectors['site'][0]}', and the snapshots have "
            f"'{sites['site'].min()!s}'. Check the names, and that its header is site and sector"
        )
    writer = TableWriter(study, "sectors", synthetic)
    counts = sector_counts(sites, sectors)
    writer.write("survey_sectors", beside_paper(counts, published("survey")["survey_sectors"]))
    writer.write("survey_sector_tests", dependence_tests(sites, sectors))
