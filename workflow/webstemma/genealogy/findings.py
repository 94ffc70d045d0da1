"""What the genealogy tells the report."""

from typing import Any

import polars as pl

from webstemma.core.output.findings import Answer, Contributions, Limit, Method, Results
from webstemma.core.output.wording import count


def contribute(results: Results) -> Contributions:
    has_pairs = len(results.snapshots) > 1
    yield Method(_comparing(results.config["genealogy"], has_pairs))
    if not has_pairs:
        yield Answer(
            "genealogy", "This method compares whole snapshots, and the study has only one."
        )
        return
    sentence = _answer(results.table("headline"), results.table("coverage"))
    sizes = results.table("table1_collections")
    if short := int((sizes["documents"] - sizes["compared"]).sum()):
        sentence += f" This leaves out {count(short, 'page')} with too little text to compare."
    yield Answer("genealogy", sentence)
    yield Limit(
        "A text's source is its best match among the pages that were crawled. Both pages may have "
        "taken it from a third, and copying from pages outside the study is not seen."
    )
    if references := results.config["references"]:
        found = int(results.table("beyond")["only_from_references"].sum())
        sentence = f"{count(found, 'new text')} had a parent only among the outside collections."
        yield Answer("references", sentence)
        outside = count(len(references), "collection")
        yield Method(f"We also looked for parents in {outside} from outside the study.")


def _answer(headline: pl.DataFrame, coverage: pl.DataFrame) -> str:
    total = headline.tail(1).row(0, named=True)
    if not total["new_instances"]:
        return "No text at a new URL was long enough to compare."
    sentence = (
        f"Of {count(total['new_instances'], 'distinct text')} at new URLs, {total['children']:,} "
        f"({total['percent_of_new']:.1f}%) had a parent: a page of the previous snapshot with "
        "much of the same text."
    )
    if total["children"]:
        sentence += (
            f" For {total['inter_site']:,}, the parent was on another site. A parent does not "
            "prove copying, since new versions of a page count too, and so do pages that only "
            f"moved ({total['moved']:,} here)."
        )
    if not coverage["enough"].all():
        sentence += " Where the crawls overlap little, a URL that seems new may be an old one."
    return sentence


def _comparing(method: dict[str, Any], has_pairs: bool) -> str:
    menus = "leaving out" if method["navigation"] == "drop" else "including"
    text = (
        f"We compared the pages with more than {method['min_characters']} characters, {menus} "
        "their menus, banners and other boilerplate, and counted pages with the same text once. "
    )
    text += (
        "URLs that differ only in scheme, www., a trailing slash, an index page's name, escapes, "
        "the order of parameters, session ids or tracking parameters were one page."
        if method["urls"] == "canonical"
        else "URLs and hosts were compared as written."
    )
    if not has_pairs:
        return text
    text += (
        " Following Baeza-Yates et al. [@baezayates2008], we represented a text by its shingles, "
        f"which are runs of {count(method['shingle_size'], method['unit'])}"
    )
    one_in = method["keep_one_in"]
    text += f", and kept one in {one_in} of them by its hash." if one_in > 1 else "."
    if method["templates"] == "ignore":
        text += (
            f" Shingles on {method['template_pages']} or more unrelated pages of a site, or on at "
            f"least {method['small_site_pages']} that were {method['small_site_share']:.0%} of "
            "the site, were ignored as its template."
        )
    earlier = "no earlier snapshot had any" if method["look_back"] else "the older one had none"
    pairs = "every pair of" if method["pairs"] == "all" else "each two adjacent"
    return text + (
        f" For {pairs} snapshots, a text was new if {earlier} of its URLs. Its parent was the old "
        "text with which it shared the most shingles, provided that they were at least "
        f"{method['min_shared']} and at least {100 * method['min_share']:g}% of its own. Two sites "
        f"of at least {method['mirror_documents']} pages that had "
        f"{100 * method['mirror_share']:g}% of them in common were mirrors, and relations between "
        "mirrors were not counted."
    )
