from webstemma.checking.schemas import ACCURACY_SUMMARY, COMPARED_TABLES
from webstemma.core.paths import CHECKOUT
from webstemma.wiring.snakemake_internals import rules_in
from webstemma.wiring.variants import Sharing

SHARING = {}

for place, variant in enumerate(STUDY.variants, 1):
    folder, alias_ = f"results/variants/{variant}/", re.sub(r"\W", "_", f"v{place}_{variant}__")

    module:
        name: alias_
        snakefile:
            CHECKOUT / "workflow" / "rules" / "variant.smk"
        config:
            {"variant": PLAN.of_variant(variant), "named_files": NAMED_FILES}
        prefix:
            folder

    # snakefmt can read this line only if the name ends in an underscore.
    use rule * from alias_ as alias_*

    SHARING[variant] = Sharing(rules_in(rules), WORKFLOW.rules_of_module(alias_), folder)


def compared_tables(variant):
    root = f"{RESULTS}/variants/{variant}/results"
    return SHARING[variant].paths(f"{root}/work/tables/{name}.parquet" for name in COMPARED_TABLES)


ACCURACY = [*table_files("truth"), f"results/{ACCURACY_SUMMARY}"]


rule checking:
    input:
        table_files("labels") if STUDY.labels else [],
        ACCURACY if STUDY.true_pairs or STUDY.true_groups else [],
        table_files("variants") + figure_files("variants") if STUDY.variants else [],


rule precision:
    """How often the categories were right, by the researcher's labels."""
    input:
        **by_name(parts, PASSAGES, CORRECTED, LABEL_MATCHES),
    output:
        tables=table_files("labels"),
    log:
        "results/logs/precision.log",
    resources:
        **RESOURCES,
    params:
        call=call(
            "checking.precision:write_tables",
            confidence=STUDY.search.confidence,
            synthetic=STUDY.synthetic,
        ),
    shell:
        JOB


rule accuracy:
    """Recall and precision, by the true pairs or groups that the config names."""
    input:
        **by_name(parts, PASSAGES, DOCUMENT_PAIRS, DOCUMENT_GROUPS),
        pairs=named_files(
            "true_pairs", STUDY.true_pairs, "checking.truth:read_pairs", file=STUDY.true_pairs
        ),
        groups=named_files(
            "true_groups", STUDY.true_groups, "checking.truth:read_groups", file=STUDY.true_groups
        ),
    output:
        tables=ACCURACY,
    log:
        "results/logs/accuracy.log",
    resources:
        **RESOURCES,
    params:
        call=call(
            "checking.accuracy:write_tables",
            snapshots=STUDY.names,
            pairs=STUDY.true_pairs,
            groups=STUDY.true_groups,
            synthetic=STUDY.synthetic,
        ),
    shell:
        JOB


rule sensitivity:
    """The main shares under each variant of the settings."""
    input:
        own=[f"results/work/tables/{name}.parquet" for name in COMPARED_TABLES],
        variants=lambda w: [local(file) for name in SHARING for file in compared_tables(name)],
    output:
        tables=table_files("variants"),
    log:
        "results/logs/sensitivity.log",
    resources:
        **RESOURCES,
    params:
        call=call(
            "checking.sensitivity:write_table",
            tables=lambda w: [(name, compared_tables(name)) for name in SHARING],
            changes={name: variant.description for name, variant in STUDY.variants.items()},
            synthetic=STUDY.synthetic,
        ),
    shell:
        JOB


rule sensitivity_figure:
    """Draw them."""
    input:
        tables=table_files("variants"),
    output:
        figures=figure_files("variants"),
    log:
        "results/logs/sensitivity_figure.log",
    resources:
        **RESOURCES,
    params:
        call=call("checking.figures:draw_figure", style=STUDY.figures, synthetic=STUDY.synthetic),
    shell:
        JOB
