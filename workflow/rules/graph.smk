import itertools

from webstemma.graph.schemas import BOWTIE, PAGERANK, PATHS, POWER_LAWS, SITE_LINKS

SITE_GRAPHS = [
    *expand("results/graphs/site_links_{name}", name=STUDY.names),
    *(f"results/graphs/site_copies_{pair_name(*p)}" for p in itertools.pairwise(STUDY.names)),
]
SITE_GRAPHS = [f"{graph}.{suffix}" for graph in SITE_GRAPHS for suffix in ("gexf", "graphml")]


rule graph:
    input:
        parts(PAGERANK),
        parts(BOWTIE),
        table_files("graph"),
        figure_files("graph"),
        SITE_GRAPHS,


rule link_graph:
    """Rank a snapshot's pages, find their SCCs, and describe the graphs of pages and sites."""
    input:
        captures=CAPTURES.path(),
        documents=DOCUMENTS.path(),
        document_keys=DOCUMENT_KEYS.path(),
        links=LINKS.path(),
        steps=steps_of("link_graph"),
    output:
        **by_name(part, PAGERANK, BOWTIE, SITE_LINKS, PATHS, POWER_LAWS),
    log:
        "results/logs/link_graph/{snapshot}.log",
    threads: by_size
    resources:
        **RESOURCES,
    params:
        call=call(
            "graph.page_graph:write_graphs",
            identity=IDENTITY,
            damping=STUDY.graph.damping,
            path_samples=STUDY.graph.path_samples,
        ),
    shell:
        JOB


rule graph_tables:
    """Structure, power laws, Tables 6 and 7, and the site graphs for other tools."""
    input:
        **by_name(parts, PAGERANK, BOWTIE, SITE_LINKS, PATHS, POWER_LAWS, COMPONENTS, RELATIONS),
    output:
        tables=table_files("graph"),
        site_graphs=SITE_GRAPHS,
    log:
        "results/logs/graph_tables.log",
    threads: by_size
    resources:
        **RESOURCES,
    params:
        call=call("graph.tables:write_tables", snapshots=STUDY.names, synthetic=STUDY.synthetic),
    shell:
        JOB


rule graph_figures:
    """The bow-ties, the log-log plots, and Figures 6 and 7."""
    input:
        **by_name(parts, PAGERANK, BOWTIE),
        tables=table_files("graph"),
    output:
        figures=figure_files("graph"),
    log:
        "results/logs/graph_figures.log",
    resources:
        **RESOURCES,
    params:
        call=call(
            "graph.figures:draw_figures",
            snapshots=STUDY.names,
            style=STUDY.figures,
            synthetic=STUDY.synthetic,
        ),
    shell:
        JOB
