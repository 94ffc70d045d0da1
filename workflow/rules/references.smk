# The genealogy's look beyond the study, at the `references` in the config.


rule reference_relations:
    """Look for the parents of a snapshot's new instances in the references."""
    input:
        references=[
            table.path(name, REFERENCE_RESULTS)
            for name in STUDY.references
            for table in (CAPTURES, DOCUMENTS, SHINGLES)
        ],
        documents=DOCUMENTS.path(),
        shingles=SHINGLES.path(),
        classes=lambda w: parts(CLASSES, [(STUDY.before(w.snapshot), w.snapshot)]),
    output:
        reference_relations=part(REFERENCE_RELATIONS),
    log:
        "results/logs/reference_relations/{snapshot}.log",
    threads: by_size
    resources:
        **RESOURCES,
    params:
        call=call(
            "genealogy.references:write_reference_relations",
            previous=lambda w: STUDY.before(w.snapshot),
            references=list(STUDY.references),
            method=METHOD,
        ),
    shell:
        JOB


rule beyond:
    """Extrapolate from the references to the web outside the study."""
    input:
        **by_name(parts, RELATIONS, CLASSES),
        reference_relations=parts(REFERENCE_RELATIONS, STUDY.names[1:]),
    output:
        tables=table_files("references"),
    log:
        "results/logs/beyond.log",
    resources:
        **RESOURCES,
    params:
        call=call(
            "genealogy.tables:write_beyond",
            snapshots=STUDY.names,
            share=STUDY.reference_share,
            synthetic=STUDY.synthetic,
        ),
    shell:
        JOB
