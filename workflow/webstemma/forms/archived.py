"""The forms in a snapshot, and what its own URLs show of their templates. Opens no connection."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import parse_qs

import polars as pl
import xxhash

from webstemma.core import urls
from webstemma.core.jobs.outputs import Outputs, Rows
from webstemma.core.jobs.shards import Shard
from webstemma.core.jobs.steps import with_steps
from webstemma.core.storage.partitions import partitions
from webstemma.core.storage.store import Study
from webstemma.core.text.words import words_in
from webstemma.corpus.intake.outcomes import document_captures
from webstemma.corpus.payloads import own_captures, with_payloads
from webstemma.forms.form import Form, cartesian
from webstemma.forms.purpose import SURFACEABLE, classify, is_presentation
from webstemma.forms.schemas import ARCHIVED_TEMPLATES, FORMS, INPUT
from webstemma.forms.sightings import PAYLOAD_COLUMNS, Sighting, merged, sighted, sightings
from webstemma.forms.surfacing.query_templates import (
    INFORMATIVE,
    PRESENTATION,
    SAMPLE,
    is_informative,
)
from webstemma.forms.surfacing.signature import Noise, Result, signature, text_lines

FORMS_PER_FILE = 5000

_SIGHTING_BYTES = 5000
_PATH = urls.page_key(pl.col("address").str.splitn("?", 2).struct[0])


@dataclass(frozen=True)
class _QueryTemplate:
    site: str
    form: Form
    places: tuple[int, ...]


class SightedForms(Outputs):
    searches = Rows()
    """The search forms of all pages, addressed by the page that they submit to."""
    others = Rows()
    """All other forms, addressed by their site."""


class JudgedForms(Outputs):
    tables = (FORMS,)
    templates = Rows()
    """The rows of the table of archived templates."""


def _documents(study: Study, snapshot: str) -> pl.LazyFrame:
    return document_captures(study, snapshot).select("site", "url", "address", "^payload_.*$")


def find_forms(shard: Shard, snapshot: str) -> SightedForms:
    found = SightedForms(shard)
    documents = own_captures(shard, _documents(shard.study, snapshot))
    for pages in with_payloads(shard.study, documents, PAYLOAD_COLUMNS):
        rows = sighted(pages)
        searches = rows.filter("is_search").with_columns(key=urls.page_key(pl.col("endpoint")))
        found.others.send(rows.filter(~pl.col("is_search")), shard.owner("site"))
        found.searches.send(searches, shard.owner("key"))
    return found


def judge_templates(
    shard: Shard, found: SightedForms, snapshot: str, threshold: float
) -> JudgedForms:
    """List the distinct forms, and test the templates that archived URLs have submitted."""
    study, listed, judged = shard.study, JudgedForms(shard), []

    def received(sent: Rows, key: str) -> Iterator[pl.DataFrame]:
        rows = sent.of(shard)
        count = study.partition_count(rows.bytes * 3 + rows.rows * _SIGHTING_BYTES)
        return partitions(study, rows.scan(), key, count)

    for forms in map(merged, received(found.others, "site")):
        for some in forms.iter_slices(FORMS_PER_FILE):
            rows = [{"snapshot": snapshot, **_row(sighting)} for sighting in sightings(some)]
            listed.writer(FORMS).add(pl.DataFrame(rows, dict(FORMS.columns)))
    with_query = _documents(study, snapshot).filter(
        pl.col("address").str.contains("?", literal=True)
    )
    queried = with_query.with_columns(key=_PATH).filter(shard.owns("key")).collect()
    for searches in received(found.searches, "key"):
        searches = merged(searches.join(queried, on="key", how="semi", maintain_order="left"))
        if searches.is_empty():
            continue
        surfaceable = [seen for seen in sightings(searches) if classify(seen.form) == SURFACEABLE]
        asked = list(_submissions(surfaceable, queried).items())
        judged += [
            {"snapshot": snapshot, **_judge(*asked[number], sample, threshold)}
            for number, sample in _samples(study, queried, [own for _, own in asked])
        ]
    listed.templates.keep(pl.DataFrame(judged, dict(ARCHIVED_TEMPLATES.columns)))
    return listed


@with_steps(find_forms, judge_templates)
def write_forms(study: Study, snapshot: str, threshold: float, *, listed: JudgedForms) -> None:
    listed.publish(FORMS, snapshot)
    study.write(ARCHIVED_TEMPLATES, snapshot, listed.templates.all().scan().sort(pl.all()))


def _row(sighting: Sighting) -> dict[str, object]:
    form, fields = sighting.form, sighting.form.fields.values()
    return {
        "site": sighting.site,
        "url": sighting.url,
        "pages": sighting.pages,
        "action": form.action,
        "method": form.method,
        "charset": form.charset,
        "class": classify(form),
        "inputs": [
            {f.name: _listed(getattr(i, f.name)) for f in INPUT.fields} for i in form.inputs
        ],
        "text_boxes": sum(field.is_box for field in fields),
        "cartesian": cartesian(len(field.choices) for field in fields),
    }


def _listed(value: object) -> object:
    return list(value) if isinstance(value, tuple) else value


def _submissions(
    searches: list[Sighting], documents: pl.DataFrame
) -> dict[_QueryTemplate, dict[str, str]]:
    """Match archived URLs to the templates that they submit, with the values in each URL."""
    endpoints = pl.DataFrame({"e": [s.form.endpoint for s in searches]}, {"e": pl.String})
    by_key: dict[str, dict[object, Sighting]] = defaultdict(dict)
    for key, seen in zip(endpoints.select(urls.page_key(pl.col("e")))[:, 0], searches, strict=True):
        # Forms that read a query alike are tried once, however many pages or sites have one.
        defaults = tuple((field.name, field.default) for field in seen.form.fields.values())
        by_key[key].setdefault((seen.form.charset, defaults), seen)
    queries = documents.select("url", "key", pl.col("address").str.splitn("?", 2).struct[1])
    found: dict[_QueryTemplate, dict[str, str]] = defaultdict(dict)
    for url, key, query in queries.filter(pl.col("key").is_in(list(by_key))).rows():
        # Of the forms with this action, the URL belongs to the one that explains most of it.
        readings = ((_bound(seen.form, query), seen) for seen in by_key[key].values())
        bound, seen = max(readings, key=lambda reading: len(reading[0]))
        if bound:
            template = _QueryTemplate(seen.site, seen.form, tuple(bound))
            found[template][url] = " ".join(bound.values())
    return found


def _bound(form: Form, query: str) -> dict[int, str]:
    """Return the values that a query string gives the form's inputs, where they are no defaults."""
    given = parse_qs(query, encoding=form.codec)
    return {
        place: " ".join(map(field.shown, given[field.name]))
        for place, field in form.fields.items()
        if field.name in given and tuple(given[field.name]) != field.default
    }


def _samples(
    study: Study, documents: pl.DataFrame, asked: list[dict[str, str]]
) -> Iterator[tuple[int, pl.DataFrame]]:
    """Yield each template's number and the texts of some of its URLs, reading each file once."""
    chosen = [
        (number, url)
        for number, found in enumerate(asked)
        for url in sorted(found, key=lambda url: xxhash.xxh3_64_intdigest(url.encode()))[:SAMPLE]
    ]
    if not chosen:
        return
    wanted = documents.join(pl.DataFrame(chosen, ["template", "url"], orient="row"), on="url")
    chunks = with_payloads(study, wanted, ["text"])
    with study.spilled(chunk.select("template", "url", "text") for chunk in chunks) as texts:
        count = study.partition_count(2 * texts.bytes)
        for partition in partitions(study, texts.scan(), "template", count):
            for (number,), sample in partition.sort("url").group_by("template"):
                yield number, sample


def _judge(
    template: _QueryTemplate, asked: dict[str, str], sample: pl.DataFrame, threshold: float
) -> dict[str, object]:
    noise, fields = Noise(), [template.form.inputs[place] for place in template.places]
    results = [
        Result(url, frozenset(words_in(asked[url])), {"": text_lines(text)}, {})
        for url, text in sample.select("url", "text").iter_rows()
    ]
    for result in results:
        noise.see(result)
    distinct = len({signature(noise.content(result)) for result in results})
    if any(map(is_presentation, fields)):
        verdict = PRESENTATION
    elif is_informative(distinct, len(sample), threshold):
        verdict = INFORMATIVE
    else:
        verdict = "uninformative" if len(sample) > 1 else "too few URLs"
    return {
        "site": template.site,
        "action": template.form.endpoint,
        "template": " + ".join(field.name for field in fields),
        "urls": len(asked),
        "sampled": len(sample),
        "signatures": distinct,
        "distinct_fraction": distinct / len(sample),
        "verdict": verdict,
    }
