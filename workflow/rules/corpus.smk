from webstemma.cli.progress import FOLDER_VARIABLE
from webstemma.corpus.schemas import ADDED_EXTENSIONS, CAPTURES, DOCUMENTS, LEDGER, LINKS
from webstemma.corpus.schemas import PAGE_FACTS, PAYLOADS, RECORDS, SPANS
from webstemma.corpus.settings import Comparison, Filters, Identity, OwnerInference, RecordFilters
from webstemma.meaning.schemas import OWNER_SIGNS, OWNER_WORDING, OWNERS

IDENTITY = only(Identity, STUDY.genealogy)
SIGNS_FILE = named_files(
    "placeholders.signs",
    STUDY.placeholders.signs,
    "corpus.intake.placeholders:load_signs",
    extra=STUDY.placeholders.signs,
)
INTAKE_SUMMARY = "results/intake.txt"
# References come from outside the study, so its filters would leave nothing of them.
FILTERS = {"results": STUDY.filters, REFERENCE_RESULTS: Filters()}
PARSE_FILTERS = {**FILTERS, "results": PLAN.parse_filters}
SNAPSHOT_BATCHES = list(dict.fromkeys(b for name in STUDY.names for b in PLAN.batches[name]))
OWNERS_FILE = named_files(
    "owners", STUDY.owners, "meaning.owners.inference:read_owners", file=STUDY.owners
)

for key, spans in () if IS_VARIANT else PLAN.named.items():
    named_files(key, [span.path for span in spans], "archive.records:check_named", spans=spans)


def archives_of(spans):
    """Snakemake would take minutes to plan for a mirror's files, which fingerprints cover anyway."""
    return outside(dict.fromkeys(span.path for span in spans if not span.is_saved))


def parsed(table):
    """The parts of a table of the parse in which a snapshot's records and revisits may lie."""
    return lambda w: [table.path(batch, w.results) for batch in PLAN.needed_by(w.snapshot)]


def parsed_before(wildcards):
    return PLAN.parsed_before(wildcards.batch) if wildcards.results == "results" else []


def has_doubtful_extensions(wildcards):
    return PLAN.has_doubtful_extensions(wildcards.snapshot)


def payloads(snapshots, results="results"):
    """What `with_payloads` needs for the captures of some snapshots."""
    batches = (b for name in snapshots for b in [*PLAN.needed_by(name), f"originals-{name}"])
    return [PAYLOADS.path(batch, results) for batch in dict.fromkeys(batches)]


@implied
def own_payloads(wildcards):
    return payloads([wildcards.snapshot], wildcards.get("results", "results"))


rule intake:
    input:
        parts(CAPTURES),
        parts(LEDGER),
        table_files("intake"),
        INTAKE_SUMMARY,


rule corpus:
    input:
        rules.intake.input,
        parts(DOCUMENTS),
        parts(LINKS),


rule parse:
    """Read a batch of archive files, and parse each distinct page once."""
    input:
        archives=lambda w: archives_of(PLAN.spans[w.batch]),
        earlier=lambda w: parts(RECORDS, parsed_before(w)),
    output:
        records=part(RECORDS, "{results}"),
        payloads=part(PAYLOADS, "{results}"),
        spans=part(SPANS, "{results}"),
    log:
        "{results}/logs/parse/{batch}.log",
    priority: early(5)
    resources:
        mem_mb=memory(1500, 0),
        runtime=runtime(),
    params:
        call=call(
            "corpus.intake.parse:parse_batch",
            spans=lambda w: PLAN.spans[w.batch],
            filters=lambda w: only(RecordFilters, PARSE_FILTERS[w.results]),
            largest_page=STUDY.largest_page,
            earlier=parsed_before,
        ),
    shell:
        JOB


rule added_extensions:
    """Find the saved pages whose .html was added by `wget -E`."""
    input:
        records=parts(RECORDS, SNAPSHOT_BATCHES),
        payloads=implied(lambda w: parts(PAYLOADS, SNAPSHOT_BATCHES)),
    output:
        added=part(ADDED_EXTENSIONS),
    log:
        "results/logs/added_extensions.log",
    priority: early(5)
    resources:
        **RESOURCES,
    params:
        call=call("corpus.added_extensions:write_added_extensions", batches=SNAPSHOT_BATCHES),
    shell:
        JOB


rule captures:
    """Gather a snapshot's records, resolve its revisits, and choose each URL's document."""
    input:
        records=parsed(RECORDS),
        payloads=implied(parsed(PAYLOADS)),
        spans=implied(parsed(SPANS)),
        added=lambda w: ADDED_EXTENSIONS.path() if has_doubtful_extensions(w) else [],
        signs=SIGNS_FILE,
        base=lambda w: parts(PAGE_FACTS, earlier(w)[-1:]),
        steps=steps_of("captures"),
    output:
        captures=part(CAPTURES, "{results}"),
        ledger=part(LEDGER, "{results}"),
        page_facts=part(PAGE_FACTS, "{results}"),
        # The pages that a filter kept from the parse, but that a revisit repeats.
        originals=directory(PAYLOADS.path("originals-{snapshot}", "{results}")),
    log:
        "{results}/logs/captures/{snapshot}.log",
    priority: early(5)
    resources:
        **RESOURCES,
    params:
        call=call(
            "corpus.intake.captures:write_captures",
            batches=lambda w: list(PLAN.batches[w.snapshot]),
            earlier=lambda w: PLAN.earlier(w.snapshot),
            filters=lambda w: FILTERS[w.results],
            period=lambda w: PLAN.period(w.snapshot),
            identity=IDENTITY,
            placeholders=STUDY.screening,
            refilter=FILTERS != PARSE_FILTERS,
            added_extensions=has_doubtful_extensions,
            base=base_of,
        ),
    shell:
        JOB


rule intake_tables:
    """What was kept and skipped, and how far the crawls cover the same web."""
    input:
        captures=parts(CAPTURES),
        ledger=parts(LEDGER),
    output:
        tables=table_files("intake"),
        summary=INTAKE_SUMMARY,
    log:
        "results/logs/intake_tables.log",
    threads: by_size
    resources:
        **RESOURCES,
    params:
        call=call(
            "corpus.tables:write_tables",
            snapshots=STUDY.names,
            pairs=STUDY.pairs,
            identity=IDENTITY,
            synthetic=STUDY.synthetic,
        ),
    shell:
        JOB


rule documents:
    """Each document's text, and the instance that it belongs to."""
    input:
        captures=CAPTURES.path(results="{results}"),
        payloads=own_payloads,
        base=lambda w: [t.path(b) for t in (DOCUMENTS, DOCUMENT_KEYS) for b in earlier(w)[-1:]],
        steps=steps_of("documents"),
    output:
        documents=part(DOCUMENTS, "{results}"),
        document_keys=part(DOCUMENT_KEYS, "{results}"),
    log:
        "{results}/logs/documents/{snapshot}.log",
    priority: early(5)
    resources:
        **RESOURCES,
    params:
        call=call(
            "corpus.documents:write_documents",
            comparison=only(Comparison, STUDY.genealogy),
            base=base_of,
        ),
    shell:
        JOB


rule links:
    """Resolve each document's links."""
    input:
        captures=CAPTURES.path(results="{results}"),
        payloads=own_payloads,
        base=from_base(CAPTURES, LINKS),
        steps=steps_of("links"),
    output:
        links=part(LINKS, "{results}"),
    log:
        "{results}/logs/links/{snapshot}.log",
    priority: early(4)
    resources:
        **RESOURCES,
    params:
        call=call("corpus.links:write_links", base=base_of),
    shell:
        JOB


rule owners:
    """Infer who owns each site that has been crawled so far."""
    input:
        **by_name(lambda table: table.path(), CAPTURES, DOCUMENTS),
        payloads=own_payloads,
        previous=lambda w: [
            table.path(name)
            for table in (OWNERS, OWNER_SIGNS, OWNER_WORDING)
            for name in earlier(w)[-1:]
        ],
        others=of_other_sources(DOCUMENTS),
        listed=OWNERS_FILE,
    output:
        **by_name(part, OWNERS, OWNER_SIGNS, OWNER_WORDING),
    log:
        "results/logs/owners/{snapshot}.log",
    priority: early(4)
    resources:
        **RESOURCES,
    params:
        call=call(
            "meaning.owners.inference:write_owners",
            previous=base_of,
            settings=only(OwnerInference, STUDY.categories),
            file=STUDY.owners,
            others=lambda w: [*REFERENCES, *later(w)],
        ),
    shell:
        JOB


onsuccess:
    # `webstemma run` prints it itself.
    if FOLDER_VARIABLE not in os.environ and os.path.exists(INTAKE_SUMMARY):
        print(Path(INTAKE_SUMMARY).read_text(encoding="utf-8"), end="", file=sys.stderr)
