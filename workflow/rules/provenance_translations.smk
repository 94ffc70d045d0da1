# Translated copies. This file is read only if the config asks for them.

from webstemma.provenance.schemas import WORDING_MATCHES
from webstemma.provenance.translations import model as translation_model
from webstemma.provenance.translations.schemas import PAGE_LANGUAGES, SENTENCES
from webstemma.provenance.translations.schemas import TOKEN_COUNTS, WINDOW_VECTORS

# A study has its own link to the model, which its variants share. A cluster's nodes may not see the
# user's cache.
MODEL = Path(RESULTS.partition("/variants/")[0], "model")

# The model is fetched here and not in a job, since a cluster's nodes often have no network.
if WORKFLOW.is_main_process and not IS_VARIANT:
    with plain_errors():
        translation_model.install(STUDY.translations.model, MODEL, fetch=not WORKFLOW.is_dry_run)

MODEL_FILES = named_files("translations.model", translation_model.files_in(MODEL))


def sources(wildcards):
    """The other parts in which a snapshot's pages may have parents. A reference has none."""
    is_reference = wildcards.snapshot in REFERENCES
    return None if is_reference else [*REFERENCES, *earlier(wildcards), *later(wildcards)]


def unless_reference(paths):
    return lambda w: [] if w.snapshot in REFERENCES else paths(w)


rule page_languages:
    """Tell the language of each page."""
    input:
        documents=DOCUMENTS.path(results="{results}"),
        steps=steps_of("page_languages"),
    output:
        languages=any_part(PAGE_LANGUAGES),
    log:
        "{results}/logs/page_languages/{snapshot}.log",
    priority: early(4)
    resources:
        **RESOURCES,
    params:
        call=call("provenance.translations.page_languages:write_page_languages"),
    shell:
        JOB


rule sentences:
    """Embed the text that a snapshot's pages added, and that no passage has claimed."""
    input:
        **by_name(
            lambda table: table.path(results="{results}"),
            *(CAPTURES, DOCUMENTS, HISTORY, KEPT, TEMPLATE_SPANS),
        ),
        payloads=own_payloads,
        languages=so_far(PAGE_LANGUAGES),
        other_languages=unless_reference(of_other_sources(PAGE_LANGUAGES)),
        matches=unless_reference(lambda w: WORDING_MATCHES.path(w.snapshot)),
        earlier_counts=lambda w: parts(TOKEN_COUNTS, earlier(w)[-1:]),
        model=MODEL_FILES,
        steps=steps_of("sentences"),
    output:
        **by_name(any_part, SENTENCES, TOKEN_COUNTS, WINDOW_VECTORS),
    log:
        "{results}/logs/sentences/{snapshot}.log",
    priority: early(5)
    resources:
        **RESOURCES,
    params:
        call=call(
            "provenance.translations.unclaimed:write_sentences",
            earlier=earlier,
            sources=sources,
            model=str(MODEL),
        ),
    shell:
        JOB


rule translations:
    """Find a source in another language for that text, and add these matches to the others."""
    input:
        **by_name(so_far, HISTORY, PAGE_LANGUAGES, SENTENCES, WINDOW_VECTORS),
        **by_name(lambda table: table.path(), CREDITS, DOCUMENTS, LINKS, TOKEN_COUNTS),
        others=of_other_sources(
            DOCUMENTS, HISTORY, PAGE_LANGUAGES, SENTENCES, TOKEN_COUNTS, WINDOW_VECTORS
        ),
        matches=WORDING_MATCHES.path(),
        model=MODEL_FILES,
        steps=steps_of("translations", weight=3),
    output:
        **by_name(part, MATCHES, TRANSLATED_PAIRS),
    log:
        "results/logs/translations/{snapshot}.log",
    priority: early(5)
    resources:
        mem_mb=memory(weight=3),
        runtime=runtime(weight=20),
    params:
        call=call(
            "provenance.translations.search.matches:write_translations",
            earlier=earlier,
            references=REFERENCES,
            later=later,
            model=str(MODEL),
            settings=STUDY.passages,
        ),
    shell:
        JOB


rule language_flows:
    """Sum up the translated words by their two languages, and draw them."""
    input:
        **by_name(parts, PASSAGES),
    output:
        tables=table_files("languages"),
        figures=figure_files("languages"),
    log:
        "results/logs/language_flows.log",
    resources:
        **RESOURCES,
    params:
        call=call(
            "provenance.translations.flows:write_flows",
            style=STUDY.figures,
            synthetic=STUDY.synthetic,
        ),
    shell:
        JOB
