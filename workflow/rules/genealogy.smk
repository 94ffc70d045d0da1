from webstemma.genealogy.schemas import ACKNOWLEDGED, CLASSES, CLUSTERS, COEXISTENCE, COMPONENTS
from webstemma.genealogy.schemas import MIRRORS, REFERENCE_RELATIONS, RELATIONS, SHINGLES
from webstemma.genealogy.settings import Mirroring, Shingling

METHOD = STUDY.genealogy
LABEL_FILES = named_files("labels", STUDY.labels, "meaning.labels:read_labels", files=STUDY.labels)


def both(table):
    """The parts of a pair's old and new snapshot."""
    return parts(table, ["{old}", "{new}"])


rule genealogy:
    input:
        rules.corpus.input,
        [parts(table) for table in (SHINGLES, CLUSTERS, MIRRORS, RELATIONS, CLASSES, COMPONENTS)],
        table_files("genealogy"),
        figure_files("genealogy"),
        table_files("references") if STUDY.references else [],


rule shingles:
    """Each instance's shingles, with those of site templates marked."""
    input:
        documents=DOCUMENTS.path(results="{results}"),
        document_keys=DOCUMENT_KEYS.path(results="{results}"),
        base=from_base(DOCUMENTS, SHINGLES),
        steps=steps_of("shingles"),
    output:
        shingles=part(SHINGLES, "{results}"),
    log:
        "{results}/logs/shingles/{snapshot}.log",
    priority: early(3)
    resources:
        **RESOURCES,
    params:
        call=call(
            "genealogy.shingles:write_shingles", settings=only(Shingling, METHOD), base=base_of
        ),
    shell:
        JOB


rule clusters:
    """Cluster duplicates into instances, and find mirrors."""
    input:
        **by_name(lambda table: table.path(), DOCUMENTS, DOCUMENT_KEYS),
    output:
        clusters=part(CLUSTERS),
        mirrors=part(MIRRORS),
    log:
        "results/logs/clusters/{snapshot}.log",
    priority: early(3)
    threads: by_size
    resources:
        **RESOURCES,
    params:
        call=call("genealogy.clusters:write_clusters", mirroring=only(Mirroring, METHOD)),
    shell:
        JOB


rule relations:
    """Find each new instance's parent, and class the instances of both snapshots."""
    input:
        **by_name(both, DOCUMENTS, SHINGLES, CLUSTERS, MIRRORS),
        captures=lambda w: parts(CAPTURES, [*STUDY.known_by(w.old), w.new]),
        owners=OWNERS.path("{new}"),
        labels=LABEL_FILES,
        steps=steps_of("relations", weight=0.5),
    output:
        relations=part(RELATIONS),
        classes=part(CLASSES),
    log:
        "results/logs/relations/{old}+{new}.log",
    priority: early(3)
    threads: by_size
    resources:
        **RESOURCES,
    params:
        call=call(
            "genealogy.relations:write_relations",
            earlier=lambda w: STUDY.known_by(w.old),
            method=METHOD,
            rules=STUDY.categories,
            labels=STUDY.labels,
        ),
    shell:
        JOB


rule no_relations:
    """The empty tables of a study that has one snapshot."""
    output:
        relations=directory(RELATIONS.path(WHOLE)),
        classes=directory(CLASSES.path(WHOLE)),
    log:
        "results/logs/no_relations.log",
    resources:
        **RESOURCES,
    params:
        call=call("genealogy.relations:write_no_relations"),
    shell:
        JOB


rule coexistence:
    """Count the instances that each pair of snapshots shares."""
    input:
        **by_name(parts, CAPTURES, DOCUMENTS),
    output:
        coexistence=part(COEXISTENCE),
    log:
        "results/logs/coexistence.log",
    threads: by_size
    resources:
        **RESOURCES,
    params:
        call=call(
            "genealogy.components:write_coexistence", snapshots=STUDY.names, identity=IDENTITY
        ),
    shell:
        JOB


rule components:
    """Place each instance in a component of the genealogical tree."""
    input:
        **by_name(parts, DOCUMENTS, CLUSTERS, RELATIONS),
    output:
        components=part(COMPONENTS),
    log:
        "results/logs/components.log",
    threads: by_size
    resources:
        **RESOURCES,
    params:
        call=call("genealogy.components:write_components", snapshots=STUDY.names, identity=IDENTITY),
    shell:
        JOB


rule acknowledged:
    """Find the parents that a child links to."""
    input:
        **by_name(parts, CAPTURES, DOCUMENTS, LINKS, RELATIONS),
    output:
        acknowledged=part(ACKNOWLEDGED),
    log:
        "results/logs/acknowledged.log",
    threads: by_size
    resources:
        **RESOURCES,
    params:
        call=call("genealogy.acknowledged:write_acknowledged", pairs=STUDY.pairs, identity=IDENTITY),
    shell:
        JOB


rule genealogy_tables:
    """The headline and Tables 1 to 5."""
    input:
        **by_name(parts, DOCUMENTS, RELATIONS, CLASSES, COEXISTENCE, COMPONENTS, ACKNOWLEDGED),
    output:
        tables=table_files("genealogy"),
    log:
        "results/logs/genealogy_tables.log",
    threads: by_size
    resources:
        **RESOURCES,
    params:
        call=call(
            "genealogy.tables:write_tables",
            snapshots=STUDY.names,
            pairs=STUDY.pairs,
            as_published=METHOD.as_published,
            synthetic=STUDY.synthetic,
        ),
    shell:
        JOB


rule genealogy_figures:
    """Figures 4 and 5."""
    input:
        tables=table_files("genealogy"),
    output:
        figures=figure_files("genealogy"),
    log:
        "results/logs/genealogy_figures.log",
    resources:
        **RESOURCES,
    params:
        call=call(
            "genealogy.figures:draw_figures",
            snapshots=STUDY.names,
            style=STUDY.figures,
            synthetic=STUDY.synthetic,
        ),
    shell:
        JOB


include: "references.smk"
