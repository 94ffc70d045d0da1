"""What the survey tells the report, and a page for each site."""

import polars as pl

from webstemma.core.output.findings import Answer, Contributions, Method, Results, SiteLink
from webstemma.core.output.wording import count
from webstemma.core.storage.store import row_count
from webstemma.survey.comparing.featured import file_name
from webstemma.survey.schemas import FEATURED
from webstemma.survey.site_pages import sites_with_pages, what_changed


def contribute(results: Results) -> Contributions:
    sentence = "No site is in two snapshots, so none can be seen to change."
    for top in results.scan("survey_redesigns").head(1).collect().to_dicts():
        sentence = "No site changed."
        if top["score"]:
            sentence = "The site that changed most was {site}, from {old} to {new}".format_map(top)
            sentence += f": {what_changed(top)}."
    sites = results.scan("survey_volume").select(pl.n_unique("site")).collect().item()
    paged = sites_with_pages(results.study, results.config["report"]["sites"])
    if len(paged) < sites:
        sentence += f" Of {count(sites, 'site')}, the {len(paged):,} below have a page."
    yield Answer("survey", sentence)
    yield from (SiteLink("survey", site, file_name(site)) for site in paged)
    text = (
        "We measured the size, links and vocabulary of each site in each snapshot, after Fagrell "
        "and Sørensen [@fagrell1999]."
    )
    if mapped := row_count(results.study.scan(FEATURED)):
        text += f" We mapped the pages of {count(mapped, 'site')}."
    if results.config["survey"]["sectors"]:
        tests = results.table("survey_sector_tests").drop_nulls("p_holm")
        clear = len(tests.filter(pl.col("p_holm") < 0.05))
        yield Answer(
            "sectors",
            f"Of {count(len(tests), 'test')}, {clear or 'none'} found that a measure depends on a "
            "site's sector or size (p below 0.05, corrected for the number of tests).",
        )
        text += (
            " We tested the measures against sector and size by chi-square, with Holm's correction."
        )
    yield Method(text)
