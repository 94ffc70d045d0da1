"""Bring into the open the text that a page hides at first, but that a reader can get at."""

import re

from turbohtml import Document, Element

LEAST_CHARACTERS = 200
"""A hidden box with less is a message, not the substance of a page."""
LONGEST_EXCUSE = 700
"""In a hidden box up to this long, sentences that ask for scripts or frames are not counted."""
LONGEST_NOFRAMES = 10**6

_EXCUSE = re.compile(r"(?i)javascript|\bscript|frames\b|browser")

_ALWAYS_OPENED = ", ".join(
    (
        "html, body, main, [hidden=until-found i], [role=tabpanel], [role=region]",
        "[aria-labelledby], [aria-expanded] + *, button + *, dt + dd",
        ":has(> [aria-expanded], > button:only-child) + *",
        *(f"[class*={name} i]" for name in ("accordion", "collaps", "panel", "tab-", "tabs")),
        "[class*=faq i], [class*=answer i], [class*=faq i] > *, [class*=accordion i] > *",
        # A server streams a box, and then the script that moves it into place.
        "[id]:has(+ script), [id*='S:'], :has(> [id*='S:'])",
    )
)
_POINTERS = ("aria-controls", "href", "data-target", "data-bs-target")
_POINTING = "[aria-controls], [href^='#'], [data-target], [data-bs-target]"


def open_shadow_root(template: Element) -> None:
    """Put a declarative shadow root in its host, and the host's children in their slots."""
    if (host := template.parent) is None or not template.children:
        return
    shadow = template.children[0]
    slots = {slot.attr("name") or "": slot for slot in reversed(shadow.select("slot"))}
    filled = set()
    for child in host.children if slots else ():
        name = (child.attr("slot") if isinstance(child, Element) else None) or ""
        if child != template and (slot := slots.get(name)):
            if name not in filled:
                slot.clear()
                filled.add(name)
            slot.append(child)
    template.insert_after(*shadow.children)


def open_streamed(template: Element) -> None:
    """Some servers stream a box as a template, and then a script that names it."""
    script, name = template.next_sibling, template.attr("id")
    if name and template.children and isinstance(script, Element) and script.tag == "script":
        box = template.children[0]
        if f'"{name}"' in script.text and len(box.text) >= LEAST_CHARACTERS:
            template.insert_after(*box.children)


def read_noframes(noframes: Element) -> list[Element]:
    """Parse the markup inside <noframes>, which the parser took for text. Returns its elements."""
    source = noframes.text
    noframes.clear()
    if not LEAST_CHARACTERS <= len(source) <= LONGEST_NOFRAMES:
        return []
    noframes.insert_after(fallback := Element("noscript"))
    fallback.set_inner_html(source)
    return [fallback, *fallback.iter_elements()]


def open_boxes(document: Document, fallbacks: list[Element]) -> None:
    """Show tabs, accordions and streamed boxes, and the rest if they hold a third of the text."""
    closed = _open_controlled(document)
    sizes = {box: size for box in (*closed, *fallbacks) if (size := _substance(box))}
    hidden = sum(sizes.values())
    if not sizes or 3 * hidden < len(_text(document.root)):
        return
    for box in sizes:
        box.attrs.pop("hidden", None)
        if box.tag == "noscript":
            box.insert_after(*box.children)


def _open_controlled(document: Document) -> list[Element]:
    """Returns the boxes that stay hidden, but have an id by which a script may show them."""
    named = []
    for box in document.select("[hidden]"):
        if box.matches(_ALWAYS_OPENED):
            del box.attrs["hidden"]
        elif box.attr("id"):
            named.append(box)
    targets = {
        name.removeprefix("#")
        for control in (document.select(_POINTING) if named else ())
        for pointer in _POINTERS
        for name in (control.attr(pointer) or "").split()
    }
    for box in named:
        if box.attr("id") in targets:
            del box.attrs["hidden"]
    return [box for box in named if "hidden" in box.attrs]


def _substance(box: Element) -> int:
    """How many characters it has, if it is more than a message and not inside another such box."""
    if isinstance(box.parent, Element) and box.parent.closest("noscript, [hidden], template"):
        return 0
    text = _text(box)
    if len(text) <= LONGEST_EXCUSE:
        text = " ".join(part for part in re.split(r"[.!?] ", text) if not _EXCUSE.search(part))
    return len(text) if len(text) >= LEAST_CHARACTERS else 0


def _text(element: Element | None) -> str:
    return " ".join(map(str, element.stripped_strings)) if element else ""
