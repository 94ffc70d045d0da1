from webstemma.core.settings import Bootstrap
from webstemma.provenance.schemas import ADDED_WORDS, CATEGORIZED, CORRECTED, FAMILIES
from webstemma.provenance.schemas import LABEL_MATCHES, ORIGINS, PASSAGES, PROVENANCE, WORD_COUNTS
from webstemma.provenance.schemas import PAGE_PAIRS


include: "provenance_matching.smk"
include: "provenance_similarity.smk"


if STUDY.translations:

    include: "provenance_translations.smk"


rule passages:
    input:
        [parts(DOCUMENT_PAIRS), parts(DOCUMENT_GROUPS), DOCUMENT_NETWORK],
        [parts(table) for table in (PASSAGES, FAMILIES, PROVENANCE, CREDITS, PAGE_PAIRS, OWNERS)],


rule provenance:
    input:
        rules.passages.input,
        table_files("provenance"),
        figure_files("provenance"),
        table_files("lineage"),
        table_files("breakdown") + figure_files("breakdown") if STUDY.breakdown else [],
        table_files("languages") + figure_files("languages") if STUDY.translations else [],


rule categories:
    """Give a snapshot's matches their evidence and direction, and count its pages' words."""
    input:
        **by_name(so_far, CREDITS, DOCUMENTS, HISTORY, LINKS),
        **by_name(lambda table: table.path(), CAPTURES, KEPT, MATCHES, OWNERS, TEMPLATE_SPANS),
        others=of_other_sources(CREDITS, DOCUMENTS, HISTORY, LINKS),
        steps=steps_of("categories"),
    output:
        **by_name(part, CATEGORIZED, PAGE_PAIRS, WORD_COUNTS),
    log:
        "results/logs/categories/{snapshot}.log",
    priority: early(4)
    resources:
        **RESOURCES,
    params:
        call=call(
            "provenance.categories.categorizing:write_categorized",
            earlier=earlier,
            references=REFERENCES,
            later=later,
            identity=IDENTITY,
            rules=STUDY.categories,
        ),
    shell:
        JOB


rule origins:
    """Follow the passages to their origins, and settle their categories."""
    input:
        **by_name(parts, DOCUMENTS, HISTORY, KEPT, MATCHES, CATEGORIZED, WORD_COUNTS),
        references=of_references(DOCUMENTS, HISTORY),
        labels=LABEL_FILES,
    output:
        **by_name(lambda table: [*map(directory, parts(table))], PASSAGES, PROVENANCE),
        **by_name(part, ADDED_WORDS, ORIGINS, CORRECTED, LABEL_MATCHES),
    log:
        "results/logs/origins.log",
    priority: early(4)
    threads: by_size
    resources:
        **RESOURCES,
    params:
        call=call(
            "provenance.families.passages:write_passages",
            snapshots=STUDY.names,
            rules=STUDY.categories,
            labels=STUDY.labels,
            references=REFERENCES,
        ),
    shell:
        JOB


rule families:
    """Quote each family's text from its origin."""
    input:
        **by_name(parts, DOCUMENTS, ORIGINS),
        references=of_references(DOCUMENTS),
        steps=steps_of("families"),
    output:
        families=part(FAMILIES),
    log:
        "results/logs/families.log",
    priority: early(4)
    resources:
        **RESOURCES,
    params:
        call=call("provenance.families.passages:write_families"),
    shell:
        JOB


rule provenance_tables:
    """The headline, and the tables on reuse."""
    input:
        **by_name(parts, ADDED_WORDS, PASSAGES, FAMILIES, CAPTURES, CREDITS, DOCUMENTS),
        coverage=table_files("intake"),
    output:
        tables=table_files("provenance"),
    log:
        "results/logs/provenance_tables.log",
    resources:
        **RESOURCES,
    params:
        call=call(
            "provenance.tables:write_tables",
            snapshots=STUDY.names,
            unit=STUDY.publication_period or (STUDY.pile and STUDY.pile.by),
            settings=only(Bootstrap, STUDY.search),
            synthetic=STUDY.synthetic,
        ),
    shell:
        JOB


rule provenance_figures:
    """The shares over time, the flows between owners and the spread of texts."""
    input:
        tables=table_files("provenance"),
    output:
        figures=figure_files("provenance"),
    log:
        "results/logs/provenance_figures.log",
    resources:
        **RESOURCES,
    params:
        call=call(
            "provenance.figures:draw_figures",
            style=STUDY.figures,
            synthetic=STUDY.synthetic,
        ),
    shell:
        JOB


rule breakdown_tables:
    """The shares and flows by the columns that the config names."""
    input:
        **by_name(parts, ADDED_WORDS, PASSAGES, CAPTURES, DOCUMENTS),
        references=of_references(DOCUMENTS),
        coverage=table_files("intake"),
    output:
        tables=table_files("breakdown"),
    log:
        "results/logs/breakdown_tables.log",
    resources:
        **RESOURCES,
    params:
        call=call(
            "provenance.results.breakdown:write_tables",
            snapshots=STUDY.names,
            names=list(STUDY.breakdown),
            synthetic=STUDY.synthetic,
        ),
    shell:
        JOB


rule breakdown_figure:
    """Draw the shares and flows by those columns."""
    input:
        tables=table_files("breakdown"),
    output:
        figures=figure_files("breakdown"),
    log:
        "results/logs/breakdown_figure.log",
    resources:
        **RESOURCES,
    params:
        call=call(
            "provenance.figures:draw_breakdown", style=STUDY.figures, synthetic=STUDY.synthetic
        ),
    shell:
        JOB


rule lineage_tables:
    """Sum up the passages, and give the main shares their intervals."""
    input:
        **by_name(parts, PASSAGES, RELATIONS, CLASSES, CLUSTERS, MIRRORS, DOCUMENTS),
        coverage=table_files("intake"),
    output:
        tables=table_files("lineage"),
    log:
        "results/logs/lineage_tables.log",
    threads: by_size
    resources:
        **RESOURCES,
    params:
        call=call(
            "provenance.tables:write_lineage_tables",
            snapshots=STUDY.names,
            pairs=STUDY.pairs,
            settings=only(Bootstrap, STUDY.search),
            synthetic=STUDY.synthetic,
        ),
    shell:
        JOB
