from webstemma.corpus.settings import TemplateRule
from webstemma.meaning.credit.schemas import CREDITS
from webstemma.provenance.schemas import HISTORY, KEPT, LOST_SEEDS, MATCHES, PAGE_WORDS
from webstemma.provenance.schemas import TEMPLATE_SPANS, WORD_CODES, matches_of_wording

FOLLOWING = dict(zip(STUDY.names, STUDY.names[1:]))
FOUND_BY_WORDING = matches_of_wording(bool(STUDY.translations))
OF_SOURCES = [CREDITS, DOCUMENTS, DOCUMENT_KEYS, HISTORY, LINKS]
OF_SOURCES += [TEMPLATE_SPANS, PAGE_WORDS, WORD_CODES]


def so_far(table):
    """The parts of a job's snapshot and of all before it."""
    return implied(lambda w: parts(table, [*earlier(w), w.snapshot]), last=1)


def any_part(table):
    """The part that a job writes for a snapshot or for a reference."""
    return part(table, "{results}")


def following(table):
    return lambda w: table.path(FOLLOWING[w.snapshot])


rule credits:
    """Read what each page says about the sources of its text."""
    input:
        captures=CAPTURES.path(results="{results}"),
        payloads=own_payloads,
        base=from_base(CREDITS),
        steps=steps_of("credits"),
    output:
        credits=part(CREDITS, "{results}"),
    log:
        "{results}/logs/credits/{snapshot}.log",
    priority: early(4)
    resources:
        **RESOURCES,
    params:
        call=call("meaning.credit.finding:write_credits", base=base_of),
    shell:
        JOB


rule template_spans:
    """Find the stretches of each page that are its site's template."""
    input:
        documents=DOCUMENTS.path(results="{results}"),
        document_keys=DOCUMENT_KEYS.path(results="{results}"),
        base=from_base(DOCUMENTS, PAGE_WORDS, TEMPLATE_SPANS),
        word_codes=implied(lambda w: parts(WORD_CODES, earlier(w))),
        steps=steps_of("template_spans"),
    output:
        **by_name(any_part, TEMPLATE_SPANS, PAGE_WORDS, WORD_CODES),
    log:
        "{results}/logs/template_spans/{snapshot}.log",
    priority: early(4)
    resources:
        **RESOURCES,
    params:
        call=call(
            "provenance.history.template_spans:write_template_spans",
            settings=only(TemplateRule, METHOD),
            base=base_of,
        ),
    shell:
        JOB


rule page_history:
    """Find each page's earlier version, and the text that it kept from it."""
    input:
        documents=lambda w: parts(DOCUMENTS, [*earlier(w), w.snapshot]),
        document_keys=so_far(DOCUMENT_KEYS),
        captures=so_far(CAPTURES),
        page_words=PAGE_WORDS.path(results="{results}"),
        steps=steps_of("page_history"),
    output:
        **by_name(any_part, HISTORY, KEPT),
    log:
        "{results}/logs/page_history/{snapshot}.log",
    priority: early(4)
    resources:
        **RESOURCES,
    params:
        call=call(
            "provenance.history.versions:write_history",
            earlier=earlier,
            identity=IDENTITY,
        ),
    shell:
        JOB


rule lost_seeds:
    """Set aside the seeds of text that the next snapshot's pages no longer have."""
    input:
        **by_name(following, HISTORY, KEPT),
        documents=DOCUMENTS.path(),
        document_keys=DOCUMENT_KEYS.path(),
        own_history=HISTORY.path(),
        page_words=PAGE_WORDS.path(),
        word_codes=so_far(WORD_CODES),
        template_spans=TEMPLATE_SPANS.path(),
        steps=steps_of("lost_seeds"),
    output:
        lost_seeds=part(LOST_SEEDS),
    log:
        "results/logs/lost_seeds/{snapshot}.log",
    priority: early(4)
    resources:
        **RESOURCES,
    params:
        call=call(
            "provenance.matching.sources:write_lost_seeds",
            following=lambda w: FOLLOWING[w.snapshot],
        ),
    shell:
        JOB


rule matches:
    """Find a source for the text that a snapshot's pages added."""
    input:
        **by_name(so_far, *OF_SOURCES),
        others=of_other_sources(*OF_SOURCES),
        earlier_matches=implied(lambda w: parts(FOUND_BY_WORDING, earlier(w)), last=1),
        lost_seeds=implied(lambda w: parts(LOST_SEEDS, earlier(w)[:-1]), last=1),
        kept=KEPT.path(),
        steps=steps_of("matches", weight=3),
    output:
        matches=part(FOUND_BY_WORDING),
    log:
        "results/logs/matches/{snapshot}.log",
    priority: early(6)  # each snapshot waits for the one before
    resources:
        **RESOURCES,
    params:
        call=call(
            "provenance.matching.matches:write_matches",
            earlier=earlier,
            references=REFERENCES,
            later=later,
            settings=STUDY.passages,
            translations=bool(STUDY.translations),
        ),
    shell:
        JOB
