# Whole documents compared: each one's closest relatives, and the groups of versions.

from webstemma.provenance.schemas import COMPARED_TEXTS, COMPARISONS
from webstemma.provenance.schemas import DOCUMENT_GROUPS, DOCUMENT_PAIRS, TRANSLATED_PAIRS

DOCUMENT_NETWORK = [f"results/graphs/document_pairs.{suffix}.gz" for suffix in ("gexf", "graphml")]


rule document_groups:
    """Compare each distinct text with its likely relatives, and gather the versions of each."""
    input:
        **by_name(parts, DOCUMENTS, DOCUMENT_KEYS, HISTORY, TEMPLATE_SPANS),
        references=of_references(DOCUMENTS, DOCUMENT_KEYS, HISTORY),
        steps=steps_of("document_groups", weight=3),
    output:
        **by_name(part, COMPARED_TEXTS, COMPARISONS, DOCUMENT_GROUPS),
    log:
        "results/logs/document_groups.log",
    priority: early(3)
    resources:
        **RESOURCES,
    params:
        call=call(
            "provenance.document_similarity.comparing:write_comparisons",
            snapshots=STUDY.names,
            references=list(STUDY.references),
            settings=STUDY.document_similarity,
        ),
    shell:
        JOB


rule document_pairs:
    """List each document's closest possible sources, and export them as a network."""
    input:
        **by_name(parts, COMPARED_TEXTS, COMPARISONS, PASSAGES),
        translated=parts(TRANSLATED_PAIRS) if STUDY.translations else [],
        steps=steps_of("document_pairs", weight=2),
    output:
        document_pairs=part(DOCUMENT_PAIRS),
        network=DOCUMENT_NETWORK,
    log:
        "results/logs/document_pairs.log",
    resources:
        **RESOURCES,
    params:
        call=call(
            "provenance.document_similarity.pairs:write_pairs",
            settings=STUDY.document_similarity,
            translations=bool(STUDY.translations),
        ),
    shell:
        JOB
