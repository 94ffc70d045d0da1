"""What the researcher's labels and variants say of the answer."""

from typing import Any

import polars as pl

from webstemma.checking.accuracy import summary
from webstemma.checking.precision import ALL
from webstemma.checking.sensitivity import STUDY
from webstemma.core.output.findings import Answer, Contributions, Finding, Limit, Method, Results
from webstemma.core.output.wording import count, listing
from webstemma.provenance.schemas import TAKEN


def contribute(results: Results) -> Contributions:
    if results.config["labels"]:
        yield from _labels(results)
    if results.config["true_pairs"] or results.config["true_groups"]:
        yield from _accuracy(results)
    if results.config["variants"]:
        yield from _variants(results)


def _estimate(row: dict[str, Any], level: str) -> str:
    return (
        f"{row['percent']:.0f}% ({level} interval {row['low']:.0f}% to {row['high']:.0f}%, "
        f"from {count(row['labelled'], 'label')})"
    )


def _labels(results: Results) -> Contributions:
    matches, table = results.table("label_matches"), results.table("label_precision")
    rows = {row["category"]: row for row in table.drop_nulls("percent").to_dicts()}
    labels, changed = count(len(matches), "label"), int(matches["corrected"].sum())
    done = f"{labels} corrected {count(changed, 'passage')}, and all shares include that."
    if unmatched := len(matches.filter(passages=0)):
        sentence = f"Of {labels}, {unmatched:,} matched no passage."
        yield Limit(f"{sentence} Those are not applied or measured.", "label_matches")
    subjects = {"reuse": "the words classed as reuse", ALL: "all shared words"}
    claims = [
        f"{_estimate(rows[name], results.level)} of {subject}"
        for name, subject in subjects.items()
        if name in rows
    ]
    if not rows:
        yield Answer("labels", f"{done} None is of a sampled passage, so precision is unknown.")
        yield Method(f"We labelled some shared text ourselves: {done}")
        return
    sentence = f"Before correction, the category was right for {listing(claims)}." * bool(claims)
    yield Answer("labels", f"{sentence} {done}".strip())
    yield Method(
        "We drew passages at random within each category, with chances in proportion to their "
        "words, and labelled them. From the labels we estimated the precision of the uncorrected "
        "categories, with Clopper–Pearson intervals, and corrected the shares and their intervals "
        f"for the passages that we had not labelled. {done}"
    )
    if "reuse" in rows:
        caveat = "The shares allow for these errors, but unlabelled passages keep their category."
        if len(matches.filter(found_by="text")):
            caveat += " The passages have changed since the sample was drawn, so draw a new one."
        reuse = rows["reuse"]
        yield Finding(
            *(25, "How often is “reuse” right?", f"{sentence} {done}", caveat, "label_precision"),
            figure=f"{reuse['percent']:.0f}%",
            interval=(reuse["low"], reuse["percent"], reuse["high"]),
            covers="the labelled sample of all snapshots; the category reuse",
        )


def _accuracy(results: Results) -> Contributions:
    table = results.table("accuracy")
    sentence = summary(table, results.table("truth_left_out"))
    caveat = "Only the documents that your tables name were judged."
    recall = table["recall"][0]
    yield Answer("truth", sentence)
    yield Finding(
        *(24, "Are the known copies found?", sentence, caveat, "accuracy"),
        figure="" if recall is None else f"{recall:.0f}%",
        covers="all snapshots; pairs of documents of any category",
    )
    yield Method(
        "We measured recall and precision over pairs of documents, against answers that we knew "
        "beforehand and only for the documents that those name."
    )


def _variants(results: Results) -> Contributions:
    variants = results.config["variants"]
    tried = listing([f"{name} ({own['description']})" for name, own in variants.items()])
    yield Method(f"We repeated the analysis under other settings: {tried}.")
    rows = results.table("sensitivity").filter(share=TAKEN)
    known = rows.drop_nulls("change")
    others = known.filter(pl.col("variant") != STUDY)
    if others.is_empty():
        yield Answer("variants", "No variant has added words in the headline's period.")
        return
    furthest = others.sort(-pl.col("change").abs(), maintain_order=True).row(0, named=True)
    own, *_ = percents = known["percent"].to_list()
    span = f"{min(percents):.1f}% to {max(percents):.1f}%" if furthest["change"] else f"{own:.1f}%"
    sentence = (
        f"Under {count(len(others), 'variant')} of the settings, {span} of the added words "
        "were taken from another owner"
    )
    if furthest["change"]:
        sentence += (
            f". The study's own share is {own:.1f}%, and {furthest['variant']} "
            f"({furthest['settings']}) moves it most, to {furthest['percent']:.1f}%."
        )
    else:
        sentence += ", as in the study itself."
    caveat = "Only the settings that the variants change were tried."
    if lacking := len(rows) - len(known):
        caveat += f" For {count(lacking, 'more variant')}, the headline's period has no share."
    if apart := others.filter(pl.col("period") != known["period"][0])["variant"].to_list():
        caveat += f" Other crawls overlap enough under {listing(apart)}, so the periods differ."
    yield Answer("variants", sentence)
    yield Finding(
        26,
        "Do the settings decide it?",
        sentence,
        caveat,
        "sensitivity",
        figure=span,
        covers="the headline's periods; the category reuse",
    )
