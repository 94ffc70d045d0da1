"""The records of a trace as text for a terminal."""

from collections.abc import Iterator

from webstemma.core.output.wording import count, printable, shortened, some, wrapped_quote
from webstemma.provenance.trace.relatives import Row

EXCERPT_CHARACTERS, CONTEXT_CHARACTERS = 320, 90

_KINDS = {
    "copy": "the whole page",
    "moved": "the whole page, whose old URL is gone",
    "partial": "a part of the page",
}
_SECTIONS = {
    "ancestors": "Ancestors",
    "descendants": "Descendants",
    "undirected": "Shared text, direction unknown",
}
_ROLES = {"source": "gave text", "taker": "took text"}


def _whereabouts(capture: Row) -> str:
    at, published = capture["captured_at"], capture["published"]
    # A row without a date of capture counts as captured when it was published.
    is_own = at and not (published and at.startswith(published))
    parts = [
        published and f"published {published[:16].replace('T', ' ')}",
        f"captured {at[:16].replace('T', ' ')}" if is_own else None,
        *(f"{name}: {shortened(value, 40)}" for name, value in capture["fields"].items()),
        f"{capture['source']} at offset {capture['offset']}",
    ]
    return ", ".join(filter(None, parts))


def _likeness(passage: Row) -> str:
    if passage["kind"] == "verbatim":
        return "verbatim"
    if passage.get("child_language"):
        return f"translation, {passage['parent_language']} and {passage['child_language']}"
    return f"{passage['kind']}, {min(passage['similarity'], 0.99):.0%} similar"


def _credit(passage: Row) -> str:
    if passage["credit"] == "outside":
        return f"; credits {passage['credited_url'] or 'a third source'}"
    return "; with credit" if passage["credit"] == "parent" else ""


def _summary(link: Row) -> str:
    old, new = link["old"], link["new"]
    when = old if old == new else f"{old} {'→' if link['role'] else 'and'} {new}"
    if (days := next((passage.get("days") for passage in link["passages"]), None)) is not None:
        lag = f"published {count(abs(days), 'day')} apart" if days else "published the same day"
        when = lag if old == new else f"{when}, {lag}"
    if link["role"]:
        when = f"{_ROLES[link['role']]}, {when} ({link['direction']})"
    else:
        when = f"{when}, direction unknown"
    kind = _KINDS.get(link["kind"])
    if link["kind"] == "partial":
        kind = f"{kind} ({link['share']:.0%} of the later one)"
    passages = len(link["passages"]) + link["more_passages"]
    shared = f"{count(passages, 'passage')}, {count(link['words'], 'shared word')}"
    shared += " (too short to count, or credited to other pages)" * (not link["in_passages"])
    return "; ".join(
        filter(None, [link["category"], when, kind, shared, "mirrors" * link["mirror"]])
    )


def _cut(text: str, longest: int | None) -> str:
    if longest is None or len(text) <= longest + 20:
        return text
    head, tail = text[: longest // 2], text[-longest // 2 :]
    return f"{head.rsplit(' ', 1)[0]} […] {tail.split(' ', 1)[-1] or tail}"


def _marked(text: str, edits: list[Row], everything: bool) -> str:
    """Return the text with its edits marked as `git diff --word-diff` does."""
    longest = None if everything else CONTEXT_CHARACTERS if edits else EXCERPT_CHARACTERS
    marked, end = "", 0
    for done, edit in enumerate(edits):
        if not everything and len(marked) > EXCERPT_CHARACTERS:
            return f"{marked}[… {count(len(edits) - done, 'more edit')}]"
        marked += _cut(text[end : edit["at"]], longest)
        marked += " " * marked[-1:].isalnum()
        for side, marks in (("parent", "[-{}-] "), ("child", "{{+{}+}} ")):
            if words := edit[side].strip():
                marked += marks.format(_cut(words, longest))
        marked += "\n" * edit["child"].endswith("\n")
        end = edit["at"] + len(edit["child"])
    return marked + _cut(text[end:], longest)


class Printer:
    def __init__(self, everything: bool, width: int) -> None:
        self.everything, self.width = everything, width

    def __call__(self, trace: Row) -> str:
        lines = [*(self._page(trace) if "url" in trace else self._text(trace))]
        for note in trace["notes"]:
            lines += ["", note]
        return "\n".join(map(printable, lines))

    def _quote(self, text: str, edits: list[Row], indent: str) -> list[str]:
        return wrapped_quote(_marked(text, edits, self.everything), self.width, indent)

    def _page(self, trace: Row) -> Iterator[str]:
        yield from filter(None, (trace["url"], trace["title"]))
        for capture in trace["captures"]:
            spelling = "" if capture["url"] == trace["url"] else f"as {capture['url']}, "
            yield f"  {capture['snapshot']}: {spelling}{_whereabouts(capture)}"
        for name, heading in _SECTIONS.items():
            if trace[name]:
                yield from ("", heading, *self._tree(trace, name, ""))
            elif name != "undirected":
                yield from (
                    "",
                    f"{heading}: none {'known' if trace['undirected'] else 'in this study'}",
                )

    def _tree(self, holder: Row, name: str, indent: str) -> Iterator[str]:
        links, left_out = holder[name], holder[f"more_{name}"]
        for link in links:
            last = link is links[-1] and not left_out
            inner = indent + ("   " if last else "│  ")
            yield f"{indent}{'└─' if last else '├─'} {link['url']}"
            yield inner + _summary(link)
            yield inner + _whereabouts(link)
            for passage in link["passages"]:
                yield f"{inner}• {self._heading(passage, link)}{_credit(passage)}"
                if passage["kind"] == "translation":
                    yield from self._quote(passage["parent_text"], [], inner + "  ")
                    yield inner + "  ="
                yield from self._quote(passage["child_text"], passage["edits"], inner + "  ")
            if shorter := link["more_passages"]:
                yield f"{inner}• {count(shorter, 'shorter passage')}; --all shows them"
            yield from self._tree(link, "relatives", inner)
        if left_out:
            yield f"{indent}└─ {count(left_out, 'more page')}; --all shows them"

    def _heading(self, passage: Row, link: Row) -> str:
        own, other = (
            ("parent", "child") if link["url"] == link["parent_url"] else ("child", "parent")
        )
        spans = [f"{passage[f'{side}_start']}–{passage[f'{side}_end']}" for side in (own, other)]
        parts = [
            count(passage["words"], "word"),
            passage["kind"] and _likeness(passage),
            passage["category"] if passage["category"] != link["category"] else None,
            "characters {} here and {} above".format(*spans),
        ]
        key = "; [-here-] {+above+}" if own == "parent" else "; [-above-] {+here+}"
        return ", ".join(filter(None, parts)) + key * bool(passage["edits"])

    def _text(self, trace: Row) -> Iterator[str]:
        if not trace["origin"]:
            yield "No page of the study has this text, or much the same."
            return
        yield "Origin, in doubt" if trace["doubts"] else "Origin"
        yield from self._holder(trace["origin"])
        yield from (f"  {doubt}" for doubt in trace["doubts"])
        for name, what in (("pages", "with these words"), ("similar", "with other wording")):
            if trace[name]:
                left_out = trace[f"more_{name}"]
                yield from ("", f"{count(len(trace[name]) + left_out, 'page')} {what}")
                for page in trace[name]:
                    is_origin = page == trace["origin"]
                    yield from (
                        [f"  {page['url']} (the origin)"] if is_origin else self._holder(page)
                    )
                if left_out:
                    yield f"  {count(left_out, 'more page')}; --all shows them"

    def _holder(self, page: Row) -> Iterator[str]:
        yield f"  {page['url']}"
        yield f"    in {some(page['snapshots'], most=12)}; first {_whereabouts(page)}"
        if taken := page["passage"]:
            source = f"{taken['parent_url']} in {taken['old']}"
            how = f"from {source} ({taken['direction']})"
            if taken["direction"] == "unknown":
                how = f"shared with {source}, direction unknown"
            length = count(taken["words"], "word")
            yield f"    {taken['category']}: {length}, {_likeness(taken)}, {how}{_credit(taken)}"
        if page["edits"]:
            yield from self._quote(page["text"], page["edits"], "    ")
