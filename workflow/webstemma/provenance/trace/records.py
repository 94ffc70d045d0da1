"""A page's lineage as plain records, which `trace` gives as JSON or prints."""

import json

from webstemma.core.dates import date_text
from webstemma.core.errors import UserError
from webstemma.core.storage.stored_tables import is_current, run_command
from webstemma.provenance.edits import word_alignment
from webstemma.provenance.schemas import PASSAGES
from webstemma.provenance.trace.relatives import Branch, Branches, Page, Row, Tracer
from webstemma.provenance.trace.shared_text import shared_runs, without_menus

MOST_LINKS, MOST_PASSAGES = 8, 5


def edits(parent: str, child: str) -> list[Row]:
    """List where the words differ: what stands on each side, and `at` which character of
    `child`."""
    found, at = [], 0
    for run in word_alignment(parent, child) if parent != child else ():
        if not run.same:
            found.append({"at": at, "parent": run.parent, "child": run.child})
        at += len(run.child)
    return found


def capture(document: Row) -> Row:
    """Return the fields that locate a document in the archives."""
    at = document["captured_at"]
    return {name: document[name] for name in ("snapshot", "url", "title", "source", "offset")} | {
        "captured_at": at and f"{at:%Y-%m-%dT%H:%M:%SZ}",
        "published": date_text(document["published_at"], document["published_precision"]),
        "fields": json.loads(document["fields"] or "{}"),
    }


def notes_on(tracer: Tracer) -> list[str]:
    if is_current(tracer.study, PASSAGES):
        return []
    command = run_command(tracer.study, "provenance")
    return [f"For categories, directions and every source, run the study again: {command}"]


def _with_evidence(link: Row, documents: dict[Page, Row]) -> Row:
    """Give a relation that has no passage the runs of words that its pages share, as its
    evidence."""
    if link["rows"]:
        return link | {"in_passages": True}
    pages = documents[link["old"], link["parent_url"]], documents[link["new"], link["child_url"]]
    runs = shared_runs(*(without_menus(page["text"], page["navigation"]) for page in pages))
    runs = runs or shared_runs(*(page["text"] for page in pages))  # the paper's method counts menus
    unknown = dict.fromkeys(["reason", "family", "credit", "credited_url"])
    rows = [run | unknown | {"kind": "verbatim", "category": link["category"]} for run in runs]
    return link | {"in_passages": False, "rows": rows, "words": sum(run["words"] for run in runs)}


def _passages(link: Row, documents: dict[Page, Row], everything: bool) -> list[Row]:
    longest = sorted(link["rows"], key=lambda row: -row["words"])
    shown = sorted(longest[: None if everything else MOST_PASSAGES], key=lambda r: r["child_start"])
    records = []
    for row in shown:
        parent, child = (
            documents[link[when], link[f"{side}_url"]]["text"][
                row[f"{side}_start"] : row[f"{side}_end"]
            ]
            for side, when in (("parent", "old"), ("child", "new"))
        )
        changes = [] if row.get("kind") == "translation" else edits(parent, child)
        records.append(row | {"parent_text": parent, "child_text": child, "edits": changes})
    return records


def page_trace(tracer: Tracer, url: str, everything: bool) -> Row:
    """Return a page's trace. Beside each list of relatives, `more_...` counts those left out."""
    if not tracer.study.files(PASSAGES):
        command = run_command(tracer.study, "genealogy passages")
        raise UserError(f"the study has no passages yet. Find them: {command}")
    pages, most = tracer.find(url), None if everything else MOST_LINKS
    ancestors, older = tracer.family(pages, "parent", most)
    descendants, newer = tracer.family(pages, "child", most)
    links = [b.link for tree in (ancestors, older, descendants, newer) for b in tree.walk()]
    ends = {(link["old"], link["parent_url"]) for link in links}
    ends |= {(link["new"], link["child_url"]) for link in links}
    documents = tracer.documents({*pages, *ends})

    def relative(branch: Branch, role: str) -> Row:
        link = _with_evidence(branch.link, documents)
        passages = _passages(link, documents, everything)
        return {
            **capture(documents[branch.page]),
            "role": None if link["direction"] == "unknown" else role,
            **{name: link[name] for name in ("old", "new", "parent_url", "child_url", "category")},
            **{name: link[name] for name in ("direction", "kind", "share", "mirror", "words")},
            "in_passages": link["in_passages"],
            "passages": passages,
            "more_passages": len(link["rows"]) - len(passages),
            **listed("relatives", (branch.beyond, role)),
        }

    def listed(name: str, *trees: tuple[Branches, str]) -> Row:
        return {
            name: [relative(branch, role) for tree, role in trees for branch in tree.shown],
            f"more_{name}": sum(tree.left_out for tree, _ in trees),
        }

    return {
        "url": pages[-1][1],
        "title": documents[pages[-1]]["title"],
        "captures": [capture(documents[page]) for page in pages],
        **listed("ancestors", (ancestors, "source")),
        **listed("descendants", (descendants, "taker")),
        **listed("undirected", (older, "source"), (newer, "taker")),
        "notes": notes_on(tracer),
    }
