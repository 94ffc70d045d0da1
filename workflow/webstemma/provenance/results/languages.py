"""What the report says if a study has several languages, and did not look for translations."""

import polars as pl

from webstemma.core.output.findings import Contributions, Limit, Results
from webstemma.core.output.wording import some
from webstemma.corpus.language import language_code
from webstemma.corpus.schemas import DOCUMENTS
from webstemma.survey.schemas import SURVEY

_LEAST_SHARE = 0.01
"""A language counts as one of the study's from this share of its pages on."""


def main_languages(pages: pl.LazyFrame, sites: pl.LazyFrame) -> list[str]:
    """Return the study's languages, commonest first, without reading any text.

    A page counts under the language that it declares. If that is none, or English as templates have
    it, the page counts under the language that the survey detected on its site.
    """
    site, declared = ["snapshot", "site"], language_code(pl.col("language"))
    counts = (
        pages.group_by(*site, "language")
        .len()
        .join(sites.select(*site, of_site="language"), on=site, how="left")
        .group_by(
            language=pl.coalesce(pl.when(declared != "en").then(declared), "of_site", declared)
        )
        .agg(pl.sum("len"))
        .filter(pl.col("len") >= _LEAST_SHARE * pl.sum("len"))
        .drop_nulls()
        .sort("len", "language", descending=[True, False])
    )
    return counts.collect()["language"].to_list()


def unsought_translations(results: Results) -> Contributions:
    if (found := main_languages(results.study.scan(DOCUMENTS), results.study.scan(SURVEY)))[1:]:
        yield Limit(
            f"The pages are in several languages ({some(found)}), but the study did not look for "
            "translations, so translated text counts as original. To find it, put "
            "“translations: true” in the config."
        )
