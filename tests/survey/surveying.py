"""Survey small made-up crawls in this process."""

import itertools

import polars as pl

from tests.support import build_corpus
from webstemma.core.storage.store import Study
from webstemma.corpus.settings import Identity
from webstemma.survey.comparing.comparisons import write_comparisons
from webstemma.survey.measuring.measures import write_survey
from webstemma.survey.schemas import SURVEY, TOPICS
from webstemma.survey.settings import Featuring, Topics


def surveyed(folder, snapshots, memory=8 * 10**9, urls="canonical", **featuring):
    study = Study(build_corpus(folder, snapshots, urls=urls).results, memory)
    for base, name in itertools.pairwise([None, *snapshots]):
        write_survey(study, name, Identity(urls=urls), Topics(), base)
    write_comparisons(study, list(snapshots), Featuring(**featuring), Topics(), False)
    return study


def measures(study, site):
    return study.scan(SURVEY).filter(site=site).collect().row(0, named=True)


def topics(study, site, kind="frequent"):
    return study.scan(TOPICS).filter(site=site, kind=kind).collect()


def written(study, name):
    return pl.read_csv(study.results / f"tables/{name}.csv", infer_schema_length=None)


def links(*targets):
    return "".join(f'<a href="{target}"></a>' for target in targets)
