from webstemma.forms.schemas import ARCHIVED_TEMPLATES, FORMS


rule forms:
    input:
        table_files("forms"),
        [table_files("surface"), figure_files("surface")] if STUDY.surface else [],
        rules.collect.input,


rule archived_forms:
    """A snapshot's forms, and what its own URLs show of their templates."""
    input:
        captures=CAPTURES.path(),
        payloads=own_payloads,
        steps=steps_of("archived_forms"),
    output:
        **by_name(part, FORMS, ARCHIVED_TEMPLATES),
    log:
        "results/logs/archived_forms/{snapshot}.log",
    resources:
        **RESOURCES,
    params:
        call=call("forms.archived:write_forms", threshold=STUDY.forms.threshold),
    shell:
        JOB


rule forms_tables:
    """Count each site's forms, and the submissions that they allow."""
    input:
        **by_name(parts, FORMS, ARCHIVED_TEMPLATES),
    output:
        tables=table_files("forms"),
    log:
        "results/logs/forms_tables.log",
    resources:
        **RESOURCES,
    params:
        call=call("forms.tables:write_tables", snapshots=STUDY.names, synthetic=STUDY.synthetic),
    shell:
        JOB


if STUDY.surface:

    rule surface:
        """Submit the search forms of the live hosts that the config lists."""
        input:
            forms=parts(FORMS, STUDY.names[-1:]),
            types=named_files(
                "surface.types",
                STUDY.surface.types,
                "forms.surfacing.boxes:load_types",
                extra=STUDY.surface.types,
            ),
        output:
            tables=table_files("surface"),
        log:
            "results/logs/surface.log",
        localrule: True  # as for `fetch`
        resources:
            **RESOURCES,
        params:
            call=call(
                "forms.surfacing.surface_job:surface_hosts",
                newest=STUDY.names[-1],
                settings=STUDY.surface,
            ),
        shell:
            LIVE_JOB

    rule surface_figures:
        """Draw the emitted URLs against exhaustive submission."""
        input:
            tables=table_files("surface"),
        output:
            figures=figure_files("surface"),
        log:
            "results/logs/surface_figures.log",
        resources:
            **RESOURCES,
        params:
            call=call("forms.figures:draw_figures", style=STUDY.figures),
        shell:
            JOB
