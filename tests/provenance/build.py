"""Passages and lineages of small corpora, made in this process."""

import itertools
from dataclasses import replace

from tests.genealogy.run import run_genealogy
from tests.support import build_corpus, build_owners, prose
from webstemma.core.output.findings import Finding, Results
from webstemma.core.output.tables import TableWriter
from webstemma.core.settings import Bootstrap
from webstemma.corpus.coverage import coverage
from webstemma.corpus.settings import Categories
from webstemma.genealogy.settings import Method
from webstemma.meaning.credit.finding import write_credits
from webstemma.provenance.categories.categorizing import write_categorized
from webstemma.provenance.document_similarity.comparing import write_comparisons
from webstemma.provenance.document_similarity.pairs import write_pairs
from webstemma.provenance.families.passages import write_families, write_passages
from webstemma.provenance.findings import contribute
from webstemma.provenance.history.template_spans import write_template_spans
from webstemma.provenance.history.versions import write_history
from webstemma.provenance.matching.matches import write_matches
from webstemma.provenance.matching.sources import write_lost_seeds
from webstemma.provenance.settings import PassageSettings, SimilaritySettings
from webstemma.provenance.tables import write_lineage_tables, write_tables


def _prepare(study, name, earlier, method):
    write_credits(study, name)
    write_template_spans(study, name, method, [None, *earlier][-1])
    write_history(study, name, earlier, method)


def _translate(study, others, outside, model, settings):
    """`others` has each snapshot's `references` and `later`, and `outside` holds the former."""
    from webstemma.provenance.translations.page_languages import write_page_languages
    from webstemma.provenance.translations.search.matches import write_translations
    from webstemma.provenance.translations.unclaimed import write_sentences

    names = list(others)
    for name in others[names[0]]["references"]:
        write_page_languages(outside, name)
        write_sentences(outside, name, [], None, model)
    for name in names:
        write_page_languages(study, name)
    for place, (name, own) in enumerate(others.items()):
        sources = [*own["references"], *names[:place], *own["later"]]
        write_sentences(study, name, names[:place], sources, model)
    for place, (name, own) in enumerate(others.items()):
        write_translations(study, name, names[:place], model, settings, **own)


def with_passages(
    folder,
    snapshots,
    memory=8 * 10**9,
    relations=False,
    owners=None,
    shortest=30,
    references=None,
    model=None,
    shards=1,
    **settings,
):
    if relations:
        study = run_genealogy(folder, snapshots, memory, owners, **settings)
    else:
        study = build_corpus(folder, snapshots, memory, **settings)
        build_owners(study, snapshots, owners)
    names, method, outside = list(snapshots), Method(**settings), None
    for place, name in enumerate(names):
        _prepare(study, name, names[:place], method)
    for name, pages in (references := references or {}).items():
        outside = build_corpus(folder, {name: pages}, memory, "results/references", **settings)
        _prepare(outside, name, [], method)
    for name, following in itertools.pairwise(names):
        write_lost_seeds(study, name, following)
    others, passages = {}, PassageSettings(min_words=shortest)
    for place, name in enumerate(names):
        later = [other for other in names[place + 1 :] if isinstance(snapshots[other], list)]
        others[name] = own = {"references": list(references), "later": later}
        write_matches(study, name, names[:place], passages, translations=bool(model), **own)
    if model:
        _translate(replace(study, shard_count=shards), others, outside, str(model), passages)
    for place, name in enumerate(names):
        write_categorized(study, name, names[:place], method, Categories(), **others[name])
    write_passages(study, names, Categories(), references=list(references))
    write_families(study)
    return study


def with_similarity(study, snapshots, references=()):
    write_comparisons(study, snapshots, list(references), SimilaritySettings())
    write_pairs(study, SimilaritySettings())
    return study


def results_of(folder, snapshots, **settings):
    """A study with its tables for people, as the report gets it."""
    study, names = with_passages(folder, snapshots, relations=True, **settings), list(snapshots)
    pairs = list(itertools.pairwise(names))
    TableWriter(study, "intake", False).write("coverage", coverage(study, pairs, Method()))
    write_tables(study, names, Bootstrap(), False)
    write_lineage_tables(study, names, pairs, Bootstrap(), False)
    config = {"owners": None, "labels": [], "breakdown": [], "passages": {"min_words": 30}}
    config["translations"] = None
    return Results(study, names, config | {"search": {"confidence": 0.95}}, False)


def sentences(results):
    """All that each card says, in the order of the cards."""
    cards = sorted(
        (own for own in contribute(results) if isinstance(own, Finding)), key=lambda own: own.rank
    )
    return [" ".join(filter(None, [own.sentence, own.details, own.caveat])) for own in cards]


def words(seed, count):
    return " ".join(prose(seed, count // 12 + 1).replace(".", "").split()[:count])
