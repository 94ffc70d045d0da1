from webstemma.search.schemas import EXPOSURE, LOG_SUMMARY, TOP_QUERIES
from webstemma.search.settings import Replay
from webstemma.search.sources import log_files

with plain_errors():
    LOGS = log_files(STUDY.snapshots, STUDY.query_logs, RESULTS.removesuffix("results"))

for name, log in STUDY.query_logs.items():
    if not log.demo:
        files, columns = LOGS[name].log, log.columns
        named_files(
            f"query_logs.{name}", files, "search.logs:check_logs", files=files, columns=columns
        )
    named_files(f"query_logs.{name}.results", LOGS[name].results)

LOG_PARTS = by_name(lambda table: parts(table, LOGS), EXPOSURE, LOG_SUMMARY, TOP_QUERIES)
SEARCH_TABLES = table_files("comparisons") + (table_files("search") if LOGS else [])
SEARCH_FIGURES = figure_files("comparisons") + (figure_files("search") if LOGS else [])
if not LOGS:
    logger.warning("No query_logs in the config, so the replay of queries is skipped.")


rule search:
    input:
        list(LOG_PARTS.values()),
        SEARCH_TABLES,
        SEARCH_FIGURES,


rule exposure:
    """Add up a snapshot's log, run its queries, and count each page's results and clicks."""
    input:
        captures=CAPTURES.path(),
        documents=DOCUMENTS.path(),
        pagerank=PAGERANK.path(),
        query_log=lambda w: outside(LOGS[w.snapshot].log),
        engine_results=lambda w: outside(LOGS[w.snapshot].results),
    output:
        **by_name(part, EXPOSURE, LOG_SUMMARY, TOP_QUERIES),
    log:
        "results/logs/exposure/{snapshot}.log",
    threads: 8
    resources:
        **RESOURCES,
    params:
        call=call(
            "search.exposure:write_exposure",
            files=lambda w: LOGS[w.snapshot].log,
            columns=lambda w: STUDY.query_logs[w.snapshot].columns,
            supplied=lambda w: LOGS[w.snapshot].results,
            settings=only(Replay, STUDY.search),
            identity=IDENTITY,
        ),
    shell:
        JOB


rule search_tables:
    """Compare parents with other pages, and sum up the logs."""
    input:
        **by_name(parts, DOCUMENTS, PAGERANK, COMPONENTS, PASSAGES),
        **LOG_PARTS,
        steps=steps_of("search_tables"),
    output:
        tables=SEARCH_TABLES,
    log:
        "results/logs/search_tables.log",
    resources:
        **RESOURCES,
    params:
        call=call(
            "search.tables:write_tables",
            snapshots=STUDY.names,
            logged=list(LOGS),
            settings=only(Bootstrap, STUDY.search),
            synthetic=STUDY.synthetic,
        ),
    shell:
        JOB


rule search_figures:
    """The comparisons, and Figures 8 to 13."""
    input:
        tables=SEARCH_TABLES,
        components=parts(COMPONENTS),
        exposure=parts(EXPOSURE, LOGS),
    output:
        figures=SEARCH_FIGURES,
    log:
        "results/logs/search_figures.log",
    resources:
        **RESOURCES,
    params:
        call=call(
            "search.figures:draw_figures",
            logged=list(LOGS),
            style=STUDY.figures,
            synthetic=STUDY.synthetic,
        ),
    shell:
        JOB
