"""The finding on translated text, and its paragraph of the methods."""

import polars as pl

from webstemma.core.output.findings import Answer, Contributions, Finding, Method, Results
from webstemma.core.output.wording import count
from webstemma.provenance.results.cards import percent
from webstemma.provenance.schemas import DIRECTED, LANGUAGES, PASSAGES, PROVENANCE
from webstemma.provenance.settings import TranslationSettings
from webstemma.provenance.translations.model import description

_RANK, _COVERS = 25, "all snapshots; all categories"


def _method(results: Results) -> str:
    model = description(results.study.results / "model")
    cited = " [@feng2022]" * (model["name"] == TranslationSettings().model)
    return (
        "We searched the added text that no other passage had claimed for translations. Sentences "
        f"were embedded with token vectors distilled from {model['name']}{cited}, whose weights "
        f"had the SHA-256 checksum {model['sha256']}. Around nearest neighbours in other "
        "languages, sentences were aligned in order and checked token by token."
    )


def _share(results: Results, flows: pl.DataFrame) -> str:
    added = pl.col("words") - pl.col("kept")
    total = results.study.scan(PROVENANCE).select(added.sum()).collect().item()
    return percent(100 * int(flows["words"].sum()) / total)


def _sentence(results: Results, flows: pl.DataFrame, share: str) -> str:
    words, between = flows["words"].sum(), flows["words_between_owners"].sum()
    text = (
        "all added text, that of the first crawl included" if results.snapshots[1:] else "the text"
    )
    sentence = (
        f"Of {text}, {share} ({count(int(words), 'word')}) is a "
        "translation of another page, or of the same original. The two pages have different owners "
        f"for {between:,} of those words."
    )
    if (directed := flows.filter(DIRECTED)).is_empty():
        return f"{sentence} Nothing shows which page was translated from which."
    pairs = directed.group_by("from_language", "to_language").agg(pl.sum("words"))
    source, target, most = pairs.sort(-pl.col("words"), "from_language", "to_language").row(0)
    return (
        f"{sentence} Dates or credits give a direction for {directed['words'].sum():,}, and the "
        f"largest flow is from {source} to {target}, with {count(most, 'word')}."
    )


def contribute(results: Results) -> Contributions:
    yield Method(_method(results))
    flows, topic = results.table("language_flows"), "How much was translated?"
    if flows.is_empty():
        sentence = "No passage was found to be a translation of another page."
        yield Answer("languages", sentence)
        yield Finding(
            _RANK,
            topic,
            sentence,
            "A translation of a text outside the study is not seen.",
            covers=_COVERS,
        )
        return
    share = _share(results, flows)
    yield Answer("languages", sentence := _sentence(results, flows, share))
    caveat = "Two pages may both be translations of an original outside the study."
    if dated := flows.filter(direction="dated")["words"].sum():
        caveat += f" Dates cannot rule that out, and {dated:,} of the words have no other evidence."
    rows = (
        results.study.scan(PASSAGES)
        .filter(kind="translation")
        .select("words", "direction", *LANGUAGES, page="child_url", shared_with="parent_url")
        .sort(-pl.col("words").cast(pl.Int64), "page", "shared_with", maintain_order=True)
    )
    yield Finding(
        *(_RANK, topic, sentence, caveat, "language_flows", rows),
        figure=share,
        verdict="matches a page in another language",
        covers=_COVERS,
        filters={"kind": "translation"},
    )
