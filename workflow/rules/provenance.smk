from webstemma.corpus.settings import TemplateRule
from webstemma.core.settings import Bootstrap
from webstemma.provenance.schemas import ADDED_WORDS, CATEGORIZED, FAMILIES, HISTORY, KEPT
from webstemma.provenance.schemas import CORRECTED, LABEL_MATCHES, LOST_SEEDS, MATCHES, PAGE_WORDS
from webstemma.provenance.schemas import PASSAGES, PROVENANCE, TEMPLATE_SPANS, WORD_COUNTS

FOLLOWING = dict(zip(STUDY.names, STUDY.names[1:]))


def so_far(table):
    """The parts of a job's snapshot and of all before it."""
    return implied(lambda w: parts(table, STUDY.up_to(w.snapshot)), last=1)


def following(table):
    return lambda w: table.path(FOLLOWING[w.snapshot])


rule passages:
    input:
        [parts(table) for table in (PASSAGES, FAMILIES, PROVENANCE)],


rule provenance:
    input:
        rules.passages.input,
        table_files("provenance"),
        figure_files("provenance"),
        table_files("lineage"),


rule template_spans:
    """Find the stretches of each page that are its site's template."""
    input:
        documents=DOCUMENTS.path(),
    output:
        **by_name(part, TEMPLATE_SPANS, PAGE_WORDS),
    priority: early(4)
    params:
        call=call(
            "provenance.template_spans:write_template_spans",
            rounds=5,
            template_rule=only(TemplateRule, METHOD),
        ),
    shell:
        JOB


rule page_history:
    """Find each page's earlier version, and the text that it kept from it."""
    input:
        documents=lambda w: parts(DOCUMENTS, STUDY.up_to(w.snapshot)),
        captures=so_far(CAPTURES),
        page_words=PAGE_WORDS.path(),
    output:
        **by_name(part, HISTORY, KEPT),
    priority: early(4)
    params:
        call=call("provenance.history:write_history", rounds=3, earlier=earlier, identity=IDENTITY),
    shell:
        JOB


rule lost_seeds:
    """Set aside the seeds of text that the next snapshot's pages no longer have."""
    input:
        **by_name(following, HISTORY, KEPT),
        documents=DOCUMENTS.path(),
        own_history=HISTORY.path(),
        template_spans=TEMPLATE_SPANS.path(),
    output:
        lost_seeds=part(LOST_SEEDS),
    priority: early(4)
    params:
        call=call(
            "provenance.sources:write_lost_seeds",
            rounds=1,
            following=lambda w: FOLLOWING[w.snapshot],
        ),
    shell:
        JOB


rule matches:
    """Find a source for the text that a snapshot's pages added."""
    input:
        **by_name(so_far, DOCUMENTS, HISTORY, LINKS, TEMPLATE_SPANS),
        earlier_matches=implied(lambda w: parts(MATCHES, earlier(w)), last=1),
        lost_seeds=implied(lambda w: parts(LOST_SEEDS, earlier(w)[:-1]), last=1),
        kept=KEPT.path(),
    output:
        matches=part(MATCHES),
    priority: early(6)  # each snapshot waits for the one before
    params:
        call=call(
            "provenance.matching:write_matches",
            rounds=8,
            earlier=earlier,
            settings=STUDY.passages,
        ),
    shell:
        JOB


rule categories:
    """Give a snapshot's matches their category and direction, and count its pages' words."""
    input:
        **by_name(so_far, DOCUMENTS, HISTORY, LINKS),
        **by_name(lambda table: table.path(), CAPTURES, KEPT, MATCHES, TEMPLATE_SPANS),
        owners=OWNERS_FILE,
    output:
        **by_name(part, CATEGORIZED, WORD_COUNTS),
    priority: early(4)
    params:
        call=call(
            "provenance.categorizing:write_categorized",
            rounds=2,
            earlier=earlier,
            identity=IDENTITY,
            rules=STUDY.categories,
            owners=STUDY.owners,
        ),
    shell:
        JOB


rule families:
    """Follow the passages to their origins, and write the stage's three tables."""
    input:
        **by_name(parts, DOCUMENTS, HISTORY, KEPT, MATCHES, CATEGORIZED, WORD_COUNTS),
        labels=LABEL_FILES,
    output:
        **by_name(lambda table: [*map(directory, parts(table))], PASSAGES, FAMILIES, PROVENANCE),
        **by_name(part, ADDED_WORDS, CORRECTED, LABEL_MATCHES),
    priority: early(4)
    threads: by_size
    params:
        call=call(
            "provenance.passages:write_passages",
            snapshots=STUDY.names,
            rules=STUDY.categories,
            labels=STUDY.labels,
        ),
    shell:
        JOB


rule provenance_tables:
    """The headline, and the tables on reuse."""
    input:
        **by_name(parts, ADDED_WORDS, PASSAGES, FAMILIES),
        coverage=table_files("intake"),
    output:
        tables=table_files("provenance"),
    params:
        call=call(
            "provenance.tables:write_tables",
            snapshots=STUDY.names,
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
    params:
        call=call(
            "provenance.figures:draw_figures",
            snapshots=STUDY.names,
            style=STUDY.figures,
            synthetic=STUDY.synthetic,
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
    threads: by_size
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
