"""What the versioned model tells the report."""

from webstemma.core.output.exhibits import KINDS, Exhibit
from webstemma.core.output.findings import Answer, Contributions, Method, Results
from webstemma.core.output.wording import count


def contribute(results: Results) -> Contributions:
    years = results.table("history")
    pages, changes, gone, redirected = (
        years.select("first_seen", "changed", "gone", "redirected").sum().row(0)
    )
    yield Answer(
        "temporal",
        f"Followed through time, the archive has {count(pages, 'distinct page')}. Its captures "
        f"show {count(changes, 'change')} to them, and {count(gone, 'deletion')}. A page counts "
        "as deleted only if its server said so, and not if a crawl merely lacks it."
        + f" Another {count(redirected, 'page')} became a redirect."
        * bool(redirected),
    )
    yield Method(
        "We followed each page through all its captures as blocks of text, in the model of "
        "Pehlivan et al. [@pehlivan2011]."
    )
    for name, query in results.config["queries"].items():
        for kind in KINDS:
            yield Exhibit(f"queries/{name}", "temporal", kind, name, f"The result of: {query}")
