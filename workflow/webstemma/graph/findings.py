"""What the link graph tells the report."""

from webstemma.core.output.findings import Answer, Contributions, Method, Results
from webstemma.core.output.wording import count


def contribute(results: Results) -> Contributions:
    last = results.snapshots[-1]
    graph = results.table("link_graph").filter(level="page", snapshot=last).row(0, named=True)
    sentence = (
        f"In {last}, {count(graph['nodes'], 'page')} had {count(graph['arcs'], 'link')} among them."
    )
    if graph["arcs"]:
        sentence += (
            f" Of these, {graph['between_sites']:,} led from one site to another."
            " The largest group in which links lead from every page to every other held "
            f"{graph['percent_in_largest']:.0f}% of the pages"
        )
        sentence += "." if graph["giant_core"] else ", too few to call it the core of this web."
    yield Answer("graph", sentence)
    settings = results.config["graph"]
    yield Method(
        f"We ranked each snapshot's pages by PageRank, with a damping of {settings['damping']:g}, "
        "and found the strongly connected components and the bow-tie of its links. We estimated "
        f"the chance of a path from {count(settings['path_samples'], 'random pair')} of pages."
    )
