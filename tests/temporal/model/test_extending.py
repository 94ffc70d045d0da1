"""A model that extends an earlier one equals the model that is built from nothing."""

import dataclasses
import logging
import random
import shutil

import pytest
from polars.testing import assert_frame_equal

from tests.support import build_corpus
from webstemma.core.storage.store import Study
from webstemma.corpus.settings import Identity
from webstemma.temporal.model.build import write_model
from webstemma.temporal.model.texts import write_texts
from webstemma.temporal.schemas import INDEX, OF_PAGES

NAMES = [str(year) for year in range(2020, 2026)]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    rng = random.Random(3)
    urls = [f"http://{site}.example/{number}" for site in "abc" for number in range(12)]

    def block():
        link = f'<a href="{rng.choice(urls)}">{rng.choice("xy")}</a>' * rng.randint(0, 2)
        return f"<div>{rng.choice('abcdefgh')} {link}<img src={rng.choice('pq')}.png></div>"

    web, snapshots = {url: [block() for _ in range(4)] for url in urls}, {}
    for name in NAMES:
        pages = snapshots[name] = {}
        for url, blocks in web.items():
            if rng.random() < 0.4:
                place = rng.randrange(len(blocks) + 1)
                blocks[place : place + rng.randint(0, 1)] = [block()] * rng.randint(0, 2)
            page = f"<title>{len(blocks)}</title>{''.join(blocks)}"
            if rng.random() < 0.8:
                pages[url] = rng.choices([page, 404, (301, rng.choice(urls))], [8, 1, 1])[0]
    study = build_corpus(tmp_path_factory.mktemp("extended"), snapshots)
    for name in NAMES:
        write_texts(study, name, [])
    return study


def built(study, names):
    write_model(study, names, Identity())
    index = sorted((study.results / INDEX).iterdir())
    return [study.scan(table).collect() for table in OF_PAGES], [f.read_bytes() for f in index]


@pytest.mark.parametrize(
    ("before", "after", "cut"),
    [
        (NAMES[:-1], NAMES, {}),
        (NAMES[:2], NAMES, {"memory": 4 * 10**5}),
        (NAMES[:-1], NAMES, {"shard_count": 3}),
        (NAMES[:2] + NAMES[3:], NAMES, {}),
        (NAMES, NAMES[:3], {}),
        (NAMES, NAMES, {}),
    ],
)
def test_an_extended_model_equals_a_new_one(
    study, tmp_path, caplog, monkeypatch, before, after, cut
):
    monkeypatch.setattr("webstemma.temporal.index.writer._POSTINGS_AT_ONCE", 5)
    built(study, before)
    previous = Study(shutil.copytree(study.results, tmp_path / "previous"))
    with caplog.at_level(logging.INFO):
        tables, index = built(dataclasses.replace(study, previous=previous, **cut), after)
    versions, _, kept = caplog.records[-1].args
    assert versions // 4 < kept <= versions

    expected, expected_index = built(dataclasses.replace(study, **cut), after)
    for ours, theirs in zip(tables, expected, strict=True):
        assert len(theirs) > 20
        assert_frame_equal(ours, theirs)
    assert index == expected_index
