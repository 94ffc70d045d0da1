"""What a series takes over from the snapshot before must equal what a fresh start finds."""

import itertools
import random
from dataclasses import replace

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from tests.provenance.build import with_passages, words
from tests.support import build_corpus, page
from webstemma.corpus.templates.site_pages import SitePages
from webstemma.genealogy.schemas import SHINGLES
from webstemma.genealogy.settings import Method
from webstemma.genealogy.shingles import write_shingles
from webstemma.meaning.credit.finding import write_credits
from webstemma.provenance.history.template_spans import write_template_spans
from webstemma.provenance.history.versions import write_history
from webstemma.provenance.matching.matches import write_matches
from webstemma.provenance.matching.sources import write_lost_seeds
from webstemma.provenance.schemas import (
    HISTORY,
    LOST_SEEDS,
    MATCHES,
    PAGE_WORDS,
    TEMPLATE_SPANS,
    WORD_CODES,
)
from webstemma.provenance.settings import PassageSettings

METHOD = Method(template_pages=4)
TABLES = (SHINGLES, TEMPLATE_SPANS, HISTORY, LOST_SEEDS, MATCHES)


def changing_web(seed, length):
    """Pages change, come, go, return and move. Paragraphs so become templates, and cease to be."""
    rng, serial = random.Random(seed), itertools.count()
    stock = [words(f"stock{n}", 40) for n in range(6)]

    def made():
        own = words(next(serial), rng.choice([0, 3, 60, 60]))
        menu = f"<nav>Ünï {words(rng.randrange(2), 3)}</nav>"
        return page(own, *rng.sample(stock, 2), title=rng.choice(["a", own[:9]]), extra=menu)

    live = {f"http://s{n % 4}.example/v{n % 3}/{n // 8}": made() for n in range(32)}
    series, gone = {}, {}
    for number in range(length):
        series[f"m{number}"] = dict(live)
        # The first site never changes, and each of the others sometimes rests.
        resting = ("http://s0", f"http://s{number % 4}")
        changing = sorted(url for url in live if not url.startswith(resting))
        *rewritten, edited, removed, moved, copied = rng.sample(changing, 7)
        live |= {url: made() for url in rewritten}
        live[edited] = live[edited].replace("</p>", f"</p><p>{rng.choice(stock)}</p>", 1)
        live[f"{moved}-moved"] = live.pop(moved)
        live[f"http://s{rng.randrange(1, 4)}.example/copy{number}"] = live[copied]
        live, gone = live | gone, {removed: live[removed]}
        del live[removed]
    return series


SERIES = changing_web(seed=1, length=8)
NAMES = list(SERIES)


def results(study, from_base):
    for place, name in enumerate(NAMES):
        earlier = NAMES[:place]
        base = earlier[-1] if earlier and from_base else None
        write_shingles(study, name, METHOD, base)
        write_template_spans(study, name, METHOD, base)
        write_history(study, name, earlier, METHOD)
        if earlier:
            write_lost_seeds(study, earlier[-1], name)
        write_matches(study, name, earlier, PassageSettings())
    return {
        table: pl.concat(
            study.scan(table, name).with_columns(part=pl.lit(name))
            for name in (NAMES[:-1] if table is LOST_SEEDS else NAMES)
        ).collect()
        for table in TABLES
    }


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    study = build_corpus(tmp_path_factory.mktemp("series"), SERIES)
    for name in NAMES:
        write_credits(study, name)
    return study


@pytest.fixture(scope="module")
def fresh(study):
    found = results(study, from_base=False)
    assert study.scan(WORD_CODES).collect().is_empty()
    assert all(map(len, found.values()))
    return found


@pytest.mark.parametrize("shards", [1, 3])
def test_results_made_from_the_base_equal_fresh_ones(study, fresh, shards):
    for table, rows in results(replace(study, shard_count=shards), from_base=True).items():
        assert_frame_equal(rows, fresh[table], check_row_order=False)

    # Words are stored once for each version of a page, until few of a part are still in use.
    parts = [study.scan(PAGE_WORDS, name).collect()["stored_in"] for name in NAMES]
    assert parts[0].is_null().all() and (parts[1] == "m1").all()
    assert (parts[2] == "m1").mean() > 0.7 and "m1" not in parts[-1]


def test_the_series_has_resting_sites_and_pages_whose_templates_change(study, fresh):
    flipped = 0
    for base, name in itertools.pairwise(NAMES):
        known = SitePages(study, name, base, pl.lit(True))
        resting = SERIES[name].keys() - {
            url
            for url in SERIES[name]
            for other, _ in SERIES[name].items() ^ SERIES[base].items()
            if url.split("/")[2] == other.split("/")[2]
        }
        assert known.is_settled.tolist() == [url in resting for url in sorted(SERIES[name])]
        old, new = (fresh[TEMPLATE_SPANS].filter(part=part).drop("part") for part in (base, name))
        flipped += len(known.renumbered(old).join(new, on=new.columns, how="anti"))
    assert flipped


def test_a_series_without_words_has_no_passages(tmp_path):
    pages = {"http://a.example/": page("…")}
    study = with_passages(tmp_path, dict.fromkeys("abc", pages), relations=True)
    assert study.scan(MATCHES).collect().is_empty()
