"""Passages and lineages of small corpora, made in this process."""

import itertools

from tests.genealogy.run import run_genealogy
from tests.support import build_corpus, prose
from webstemma.corpus.settings import Categories
from webstemma.genealogy.settings import Method
from webstemma.meaning.credit.finding import write_credits
from webstemma.provenance.categories.categorizing import write_categorized
from webstemma.provenance.document_similarity.comparing import write_comparisons
from webstemma.provenance.document_similarity.pairs import write_pairs
from webstemma.provenance.families.passages import write_families, write_passages
from webstemma.provenance.history.template_spans import write_template_spans
from webstemma.provenance.history.versions import write_history
from webstemma.provenance.matching.matches import write_matches
from webstemma.provenance.matching.sources import write_lost_seeds
from webstemma.provenance.settings import PassageSettings, SimilaritySettings


def with_passages(
    folder, snapshots, memory=8 * 10**9, relations=False, owners=None, shortest=30, **settings
):
    study = (run_genealogy if relations else build_corpus)(folder, snapshots, memory, **settings)
    names, method = list(snapshots), Method(**settings)
    for place, name in enumerate(names):
        write_credits(study, name)
        write_template_spans(study, name, method)
        write_history(study, name, names[:place], method)
    for name, following in itertools.pairwise(names):
        write_lost_seeds(study, name, following)
    for place, name in enumerate(names):
        write_matches(study, name, names[:place], PassageSettings(min_words=shortest))
        write_categorized(study, name, names[:place], method, Categories(), owners)
    write_passages(study, names, Categories())
    write_families(study)
    return study


def with_similarity(study, snapshots, references=()):
    write_comparisons(study, snapshots, list(references), SimilaritySettings())
    write_pairs(study, SimilaritySettings())
    return study


def words(seed, count):
    return " ".join(prose(seed, count // 12 + 1).replace(".", "").split()[:count])
