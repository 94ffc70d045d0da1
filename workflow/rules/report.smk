from webstemma.archive.sources import Span
from webstemma.provenance.schemas import HISTORY, KEPT, MATCHES, PAGE_PAIRS, TEMPLATE_SPANS
from webstemma.report.checksums import CHECKSUMS, LOCAL_CHECKSUMS
from webstemma.report.settings import EXPLORER_FOLDER, PASSAGES_FOLDER

INPUTS = [span.path for spans in PLAN.spans.values() for span in spans]
INPUTS += [file for log in LOGS.values() for file in (*log.log, *log.results)]
INPUTS = sorted(set(map(str, [*INPUTS, *(path for own in NAMED_FILES for path in own.paths)])))
REPORTED = STAGES[: STAGES.index("report")]
SAVED_FILES = {span.path for spans in PLAN.spans.values() for span in spans if span.is_saved}


rule report:
    input:
        "results/report/index.html",


rule checksums:
    """The SHA-256 of every input."""
    input:
        files=outside(file for file in INPUTS if file not in SAVED_FILES),
    output:
        checksums=f"results/{CHECKSUMS}",
        with_real_paths=f"results/{LOCAL_CHECKSUMS}",
    log:
        "results/logs/checksums.log",
    resources:
        **RESOURCES,
    params:
        call=call("report.checksums:write_checksums", spans=[Span(file) for file in INPUTS]),
    shell:
        JOB


rule report_passages:
    """The passages that the report's explorer holds, with their aligned texts."""
    input:
        corpus=results_of(["corpus"]),
        passages=rules.passages.input,
        tables=table_files("provenance"),
        payloads=payloads(STUDY.names) + payloads(REFERENCES, REFERENCE_RESULTS),
        sources=of_references(CAPTURES, DOCUMENTS, HISTORY),
        history=parts(HISTORY),
        kept=parts(KEPT),
        steps=steps_of("report_passages"),
    output:
        passages=directory(f"results/{PASSAGES_FOLDER}"),
    log:
        "results/logs/report_passages.log",
    priority: early(3)
    resources:
        **RESOURCES,
    params:
        call=call(
            "report.explorer.embed_passages:write_passages",
            snapshots=STUDY.names,
            replay_prefix=STUDY.replay_prefix,
            links=STUDY.report.links,
            text_mb=STUDY.report.text_mb,
        ),
    shell:
        JOB


rule report_sites:
    """The report's page for each site."""
    input:
        survey=rules.survey.input,
        held=rules.report_passages.output,
    output:
        sites=directory("results/report/sites"),
    log:
        "results/logs/report_sites.log",
    priority: early(1)
    resources:
        **RESOURCES,
    params:
        call=call(
            "report.sites:write_sites",
            most=STUDY.report.sites,
            style=STUDY.figures,
            synthetic=STUDY.synthetic,
        ),
    shell:
        JOB


rule report_explorer:
    """The explorer's index, and the pages that it holds whole."""
    input:
        tables=without_figures(results_of(REPORTED)),
        held=rules.report_passages.output,
        payloads=payloads(STUDY.names) + payloads(REFERENCES, REFERENCE_RESULTS),
        sources=of_references(CAPTURES, DOCUMENTS, HISTORY),
        history=parts(HISTORY),
        kept=parts(KEPT),
        matches=parts(MATCHES),
        pairs=parts(PAGE_PAIRS),
        templates=parts(TEMPLATE_SPANS),
        steps=steps_of("report_explorer"),
    output:
        explorer=directory(f"results/{EXPLORER_FOLDER}"),
    log:
        "results/logs/report_explorer.log",
    priority: early(3)
    resources:
        **RESOURCES,
    params:
        call=call(
            "report.explorer.embed:write_explorer",
            snapshots=STUDY.names,
            replay_prefix=STUDY.replay_prefix,
            pages_mb=STUDY.report.pages_mb,
        ),
    shell:
        JOB


rule report_pages:
    """The report's main page."""
    input:
        **{stage: results_of([stage]) for stage in REPORTED},
        checksums=f"results/{CHECKSUMS}",
        held=rules.report_passages.output,
        explorer=rules.report_explorer.output,
        sites=rules.report_sites.output,
        sources=of_references(DOCUMENTS),
    output:
        page="results/report/index.html",
        findings="results/report/findings.txt",
        references="results/report/references.bib",
        rows=directory("results/report/rows"),
    log:
        "results/logs/report_pages.log",
    resources:
        **RESOURCES,
    params:
        call=call(
            "report.build:write_report",
            snapshots=STUDY.names,
            config=STUDY.model_dump(mode="json", exclude={"memory", "job_size", "custom"}),
            synthetic=STUDY.synthetic,
        ),
    shell:
        JOB


rule report_zip:
    """One file to send: the report, and all that it links to."""
    input:
        pages=rules.report_pages.output,
        sites=rules.report_sites.output,
    output:
        bundle="results/report.zip",
    log:
        "results/logs/report_zip.log",
    resources:
        **RESOURCES,
    params:
        call=call("report.bundle:write_bundle"),
    shell:
        JOB
