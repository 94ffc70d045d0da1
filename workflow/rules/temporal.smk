from webstemma.temporal.query.charts import charted
from webstemma.temporal.schemas import BLOCKS, INDEX, MODEL, OF_PAGES, SIGNATURES, STATUSES
from webstemma.temporal.schemas import TEXTS, VERSIONS, WORD_INDEX

CHARTED = charted(STUDY.queries)
QUERY_TABLE = ["results/tables/queries/{query}.csv", "results/tables/queries/{query}.tex"]
QUERY_TABLE += ["results/work/tables/queries/{query}.parquet"]
QUERY_CHARTS = [f"results/figures/queries/{n}.{s}" for n in CHARTED for s in STUDY.figures.formats]


def lineage_parts(wildcards):
    from webstemma.temporal.query.language import tables_read  # few studies have queries

    tables = tables_read(STUDY.queries[wildcards.query])
    return [path for table in tables for path in parts(table)] + of_references(*tables[:1])


rule temporal:
    input:
        [parts(table) for table in MODEL],
        f"results/{INDEX}",
        table_files("temporal"),
        expand(QUERY_TABLE, query=STUDY.queries),
        QUERY_CHARTS,


rule block_texts:
    """Cut a snapshot's new pages into blocks, and index the text that no earlier one had."""
    input:
        captures=lambda w: parts(CAPTURES, STUDY.up_to(w.snapshot)[-2:]),
        payloads=own_payloads,
        earlier=implied(lambda w: parts(TEXTS, earlier(w)), last=1),
        steps=steps_of("block_texts"),
    output:
        **by_name(part, SIGNATURES, TEXTS, WORD_INDEX),
    log:
        "results/logs/block_texts/{snapshot}.log",
    priority: early(3)
    resources:
        **RESOURCES,
    params:
        call=call("temporal.model.texts:write_texts", earlier=earlier),
    shell:
        JOB


rule temporal_model:
    """Follow every page's blocks and links through all captures."""
    input:
        **by_name(parts, CAPTURES, SIGNATURES),
        payloads=payloads(STUDY.names),
        steps=steps_of("temporal_model"),
    output:
        **by_name(part, *OF_PAGES, STATUSES),
        text_index=directory(f"results/{INDEX}"),
    log:
        "results/logs/temporal_model.log",
    priority: early(3)
    resources:
        **RESOURCES,
    params:
        call=call(
            "temporal.model.build:write_model",
            snapshots=STUDY.names,
            identity=IDENTITY,
        ),
    shell:
        JOB


rule temporal_history:
    """What changed each year."""
    input:
        **by_name(parts, VERSIONS, BLOCKS, STATUSES, CAPTURES),
    output:
        tables=table_files("temporal"),
    log:
        "results/logs/temporal_history.log",
    resources:
        **RESOURCES,
    params:
        call=call("temporal.tables:write_tables", synthetic=STUDY.synthetic),
    shell:
        JOB


rule named_query:
    """Run one of the queries in the config."""
    input:
        **by_name(parts, *MODEL),
        text_index=f"results/{INDEX}",
        lineage=lineage_parts,
    output:
        tables=QUERY_TABLE,
    log:
        "results/logs/named_query/{query}.log",
    wildcard_constraints:
        query=one_of(STUDY.queries),
    resources:
        **RESOURCES,
    params:
        call=call(
            "temporal.tables:write_query",
            text=lambda w: STUDY.queries[w.query],
            replay_prefix=STUDY.replay_prefix,
            synthetic=STUDY.synthetic,
        ),
    shell:
        JOB


rule query_charts:
    """Draw the named queries that count over time."""
    input:
        tables=expand(QUERY_TABLE, query=CHARTED),
    output:
        figures=QUERY_CHARTS,
    log:
        "results/logs/query_charts.log",
    resources:
        **RESOURCES,
    params:
        call=call(
            "temporal.figures:draw_charts",
            queries=CHARTED,
            style=STUDY.figures,
            synthetic=STUDY.synthetic,
        ),
    shell:
        JOB
