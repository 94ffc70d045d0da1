"""What the forms stage tells the report."""

from webstemma.core.output.findings import Answer, Contributions, Method, Results
from webstemma.core.output.wording import count


def contribute(results: Results) -> Contributions:
    last, census = results.snapshots[-1], results.table("forms_by_site")
    sentence = f"No page of {last} has a form."
    if len(sites := census.filter(snapshot=last)):
        searchable = int((sites["surfaceable"] > 0).sum())
        sentence = (
            f"In {last}, {count(len(sites), 'site')} had forms, and {searchable or 'none'} had a "
            "search form that a crawler could submit to reach pages that no link leads to."
        )
    yield Answer("forms", sentence)
    if len(census):
        yield Method("We classified the archived forms after Madhavan et al. [@madhavan2008].")
    if settings := results.config["surface"]:
        hosts = results.table("surfaced_hosts")
        requests, urls = (int(hosts[name].sum()) for name in ("requests", "urls"))
        live = count(len(hosts), "live host")
        yield Answer(
            "surface",
            f"With {count(requests, 'request')} to {live}, we found {count(urls, 'URL')} that "
            "together show the records found behind their search forms.",
        )
        yield Method(
            f"We submitted the search forms of {live} as Madhavan et al. [@madhavan2008] do, and "
            f"kept a set of inputs if at least {settings['threshold']:.0%} of its results differed."
        )
