"""The genealogy's jobs, in this process."""

import itertools

from tests.support import build_corpus, build_owners
from webstemma.corpus.settings import Categories
from webstemma.genealogy.acknowledged import write_acknowledged
from webstemma.genealogy.clusters import write_clusters
from webstemma.genealogy.components import write_coexistence, write_components
from webstemma.genealogy.relations import write_relations
from webstemma.genealogy.settings import Method
from webstemma.genealogy.shingles import write_shingles


def run_genealogy(folder, snapshots, memory=8 * 10**9, owners=None, **settings):
    study, method = build_corpus(folder, snapshots, memory, **settings), Method(**settings)
    names = list(snapshots)
    build_owners(study, names, owners)
    for base, name in itertools.pairwise([None, *names]):
        write_shingles(study, name, method, base)
        write_clusters(study, name, method)
    every = method.pairs == "all"
    pairs = list(itertools.combinations(names, 2) if every else itertools.pairwise(names))
    for old, new in pairs:
        earlier = names[: names.index(old) + 1] if method.look_back else [old]
        write_relations(study, old, new, earlier, method, Categories())
    write_coexistence(study, names, method)
    write_components(study, names, method)
    write_acknowledged(study, pairs, method)
    return study
