"""Simulate how often the interval that a labelled sample gives holds the true share taken.

    python -m benchmarks.label_intervals

Each trial makes up a corpus whose true categories are known, draws a sample as `webstemma sample`
does, labels it without error, and estimates the share as a study does.
"""

import numpy as np
import polars as pl

from webstemma.core.settings import Bootstrap
from webstemma.provenance.results.headline import SHARES, estimate, words_where
from webstemma.provenance.results.label_rates import LabelRates
from webstemma.provenance.results.sample_design import draw
from webstemma.provenance.schemas import LINK, SHARING, TAKEN

TRIALS, PASSAGES = 200, 3000
CASES = {
    "Rules mostly right, 100 labels": (0.9, 100, 100),
    "Rules mostly wrong, 100 labels": (0.35, 100, 100),
    "The same, 40 of 100 labelled": (0.35, 100, 40),
    "The same, 400 labels": (0.35, 400, 400),
}
"""The share of `reuse` that is right, the size of the sample, and how much of it is labelled."""


def made_up_passages(rng: np.random.Generator, precision: float) -> pl.DataFrame:
    """Lengths vary a hundredfold, and the rules are right more often on long and credited ones."""
    words = 30 + rng.lognormal(4, 1.5, PASSAGES).astype(int)
    ruled = rng.choice(["reuse", "boilerplate", "version"], PASSAGES, p=[0.4, 0.3, 0.3])
    credited = rng.random(PASSAGES) < 0.2
    is_reuse = np.select(
        [ruled == "reuse", ruled == "boilerplate"], [precision ** (1.2 - 0.5 * credited), 0.1], 0.02
    )
    is_reuse = is_reuse ** np.where(words > 500, 0.7, 1.2) > rng.random(PASSAGES)
    columns = {
        "counted_words": words,
        "category": ruled,
        "truth": np.where(is_reuse, "reuse", np.where(ruled == "reuse", "boilerplate", ruled)),
        "same_owner": (ruled == "version") | (rng.random(PASSAGES) < 0.4),
        "direction": rng.choice(["dated", "unknown"], PASSAGES),
        "credit": np.where(credited, "parent", "none"),
        "child_start": np.arange(PASSAGES),
    }
    names = dict.fromkeys(LINK, pl.lit("x"))
    return pl.DataFrame(columns).with_columns(**names, child_end=0, repeat=False, days=5)


def trial(seed: int, precision: float, size: int, labelled: int) -> dict[str, float]:
    passages = made_up_passages(np.random.default_rng(seed), precision)
    sheet = draw(passages.lazy(), size, seed).head(labelled)
    weight = pl.col("sampled").str.strip_prefix("1 in ").cast(pl.Float64)
    labels = sheet.select("child_start", weight=weight).with_row_index("label")
    rows = passages.join(labels, on="child_start", how="left").with_columns(
        words="counted_words",
        ruled="category",
        origin=pl.when(pl.col("label").is_null()).then("category").otherwise("truth"),
        sharing=SHARING,
        site=pl.lit("all"),
        in_headline=True,
    )
    sums = rows.with_columns(pl.when(pl.col("label").is_null()).then("ruled"))
    found = estimate(sums, SHARES[TAKEN], LabelRates(rows.lazy()), Bootstrap())
    taken = rows.with_columns(origin="truth").select(words_where(SHARES[TAKEN])).item()
    shown = ("percent", "percent_as_classed", "low", "high")
    return {"truth": 100 * taken / found["of"]} | {name: found[name] for name in shown}


def simulate(trials: int, precision: float, size: int, labelled: int) -> dict[str, float]:
    """Return the share of intervals that hold the truth, and the means of the trials' numbers."""
    found = pl.DataFrame([trial(seed, precision, size, labelled) for seed in range(trials)])
    covered = pl.col("truth").is_between("low", "high")
    return found.with_columns(covered=covered).mean().row(0, named=True)


if __name__ == "__main__":
    for name, case in CASES.items():
        print(name, {key: round(value, 3) for key, value in simulate(TRIALS, *case).items()})
