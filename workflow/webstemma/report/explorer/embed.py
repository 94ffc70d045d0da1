"""What the page embeds for the explorer: an index of passages, and their texts in shards."""

import base64
import gzip
import itertools
import json
from collections.abc import Callable
from dataclasses import dataclass

import polars as pl

from webstemma.core.jobs.shards import Round, Shard, sharded
from webstemma.core.output.findings import Finding
from webstemma.core.output.masking import masked_column
from webstemma.core.output.sharing import Redactor
from webstemma.core.storage.store import Study, row_count
from webstemma.core.text.chinese import forms_in
from webstemma.corpus.schemas import DOCUMENTS
from webstemma.provenance.schemas import FAMILIES, HISTORY, PASSAGES
from webstemma.report.explorer.choice import choose
from webstemma.report.explorer.lookup import rows_of
from webstemma.report.explorer.texts import SIDES, keep_quotes, passage_texts
from webstemma.report.settings import ReportSettings
from webstemma.temporal.query.replay import replay_link

PASSAGES_A_SHARD = 256
"""The browser decompresses the text of so many passages at a time."""

_PAGE = ["url", "snapshot"]
_ORIGIN = ["origin_url", "first_snapshot"]


@dataclass(frozen=True)
class Explorer:
    index: str
    shards: list[str]
    passages: int
    """In the study. The next two count those that the report holds."""
    embedded: int
    with_text: int
    reuse_left_out: int


def _compressed(data: object) -> str:
    """Gzipped JSON in base64, in which no archived text can be taken for markup."""
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    return base64.b64encode(gzip.compress(text.encode(), 5, mtime=0)).decode()


def _captures(study: Study, named: pl.DataFrame, replay_prefix: str | None) -> pl.DataFrame:
    """Numbered as `capture`. Those of one `page` have one number, however its URL is spelled."""
    at, url = pl.col("captured_at"), pl.col("url")
    pages, title = rows_of(study, HISTORY, named, "page"), pl.col("title").str.head(200)
    return (
        rows_of(study, DOCUMENTS, named, "site", "source", "offset", at, title)
        .join(pages, on=_PAGE)
        .with_columns(
            pl.col("page").rank("dense"),
            date=at.dt.strftime("%Y-%m-%d %H:%M UTC"),
            replay=replay_link(replay_prefix, at, url) if replay_prefix else None,
        )
        .drop("captured_at")
        .sort(_PAGE)
        .with_row_index("capture")
    )


def _families(study: Study, held: pl.DataFrame) -> pl.DataFrame:
    wanted = held.select("family")
    counts = ("words", "pages", "sites", "owners", "first_pages")
    opening = masked_column(pl.col("text")).str.head(160).alias("opening")
    families = rows_of(study, FAMILIES, wanted, opening, *_ORIGIN, *counts)
    sizes = rows_of(study, PASSAGES, wanted).group_by("family").len("passages")
    return families.join(sizes, on="family").sort("family")


def _totals(study: Study) -> pl.DataFrame:
    """Of the whole study, so that a filtered list can say how much of it is here."""
    kind = ("new", "category", "direction", "same_owner")
    same_site = pl.col("parent_site") == pl.col("child_site")
    totals = study.scan(PASSAGES).group_by(*kind, same_site=same_site).len("passages")
    return totals.sort(pl.all()).collect(engine="streaming")


def _shards(study: Study, readable: pl.DataFrame, quoted: Round) -> tuple[list[str], set[str]]:
    """The compressed texts, and the forms of their Chinese characters, for the search box."""
    texts, shards, forms = passage_texts(study, readable, quoted), [], set[str]()
    while some := list(itertools.islice(texts, PASSAGES_A_SHARD)):
        shards.append(_compressed(some))
        forms |= forms_in(str(some))
    return shards, forms


def _choose(shard: Shard, settings: ReportSettings, findings: Callable[[], list[Finding]]) -> None:
    if shard.number == 0:
        families = ((finding.filters or {}).get("family") for finding in findings())
        cited = [family for family in families if isinstance(family, int)]
        # A family's texts lie together, since they compress well so and are read together.
        held = choose(shard.study, settings.links, settings.text_mb, cited)
        held = held.sort(~pl.col("has_text"), "family", maintain_order=True)
        shard.keep("held", held.with_row_index("number"))


def _quote(shard: Shard, chosen: Round) -> None:
    keep_quotes(shard, chosen.everything("held").scan().filter("has_text").collect())


def build_explorer(
    study: Study,
    snapshots: list[str],
    settings: ReportSettings,
    replay_prefix: str | None,
    findings: Callable[[], list[Finding]],
) -> Explorer:
    with sharded(study) as scatter:
        chosen = scatter(_choose, settings, findings)
        quoted, held = scatter(_quote, chosen), chosen.everything("held").scan().collect()
        texts, forms = _shards(study, readable := held.filter("has_text"), quoted)
    families, totals = _families(study, held), _totals(study)

    ends = {side: [f"{side}_url", when] for side, when in SIDES.items()}
    named = [families.select(_ORIGIN), *map(held.select, ends.values())]
    named = [one.rename(dict(zip(one.columns, _PAGE, strict=True))) for one in named]
    captures = _captures(study, pl.concat(named), replay_prefix)

    def numbered(rows: pl.DataFrame, name: str, key: list[str]) -> pl.DataFrame:
        numbers = captures.select(*_PAGE, **{name: "capture"})
        return rows.join(numbers, left_on=key, right_on=_PAGE, maintain_order="left").drop(key)

    for side, key in ends.items():
        held = numbered(held, side, key)
    tables = {
        "captures": captures.drop("capture"),
        "families": numbered(families, "origin", _ORIGIN),
        "passages": held.select(
            *(*SIDES, "family", "category", "direction", "words", "similarity", "kind"),
            pl.col("^(parent|child)_(owner|start|end)$"),
        ),
        "totals": totals,
    }
    tables = Redactor(study.results)(tables)
    index = {name: table.to_dict(as_series=False) for name, table in tables.items()}
    layout = {"snapshots": snapshots, "with_text": len(readable), "shard": PASSAGES_A_SHARD}
    reuse = int(totals.filter(category="reuse")["passages"].sum())
    return Explorer(
        _compressed(index | layout | {"chinese_forms": sorted(forms | forms_in(str(index)))}),
        texts,
        row_count(study.scan(PASSAGES)),
        len(held),
        len(readable),
        reuse - len(held.filter(category="reuse")),
    )
