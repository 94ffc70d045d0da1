"""Keep a page's forms for the stages that study them."""

from dataclasses import dataclass, field
from html import escape

from turbohtml import Document, Element, Text

_PARTS = ("form", "input", "select", "textarea", "button", "label")
_FORM = ("action", "method", "accept-charset", "id", "name", "class")
_BUTTON = ("type", "name", "value", "formaction", "formmethod", "disabled", "aria-label", "title")
_LONGEST_LABEL = 60


@dataclass(slots=True)
class _Form:
    element: Element
    parts: list[str] = field(default_factory=list)

    def reaches(self, part: Element) -> bool:
        """A form that starts between a table's rows or cells is closed early in the tree, but
        browsers still give it the controls up to its end tag, which the tree does not show."""
        if table := self.element.closest("table"):
            return table in part.ancestors
        return self.element.select_one("input, select, textarea, button") is None


def form_sources(document: Document) -> list[str]:
    """Each form as HTML, with nothing in it but its controls and their labels."""
    shown = (form for form in document.iter_elements("form") if not form.closest("template"))
    forms = {element: _Form(element) for element in shown}
    by_id = {form.element.attr("id"): form for form in reversed(forms.values())}
    latest = None
    for part in document.iter_elements(_PARTS):
        if part.tag == "form":
            latest = forms.get(part)
            continue
        if (named := part.attr("form")) is not None:
            owner = by_id.get(named)
        elif around := part.closest("form"):
            owner = forms.get(around)
        else:
            owner = latest if latest and latest.reaches(part) else None
        if owner and not part.closest("fieldset[disabled], datalist, template"):
            owner.parts.append(_source(part, owner.element))
    return [_element(form.element, _FORM, "".join(form.parts)) for form in forms.values()]


def _source(part: Element, form: Element) -> str:
    if part.tag == "label":
        return _element(part, ("for",), _label(next(iter(part.stripped_strings), "")))
    if part.tag == "button":
        return _element(part, _BUTTON, _label(part.text))
    if (part.attr("type") or "").lower() == "hidden":
        # A POST form is never sent, so its hidden values, which are often huge, are dropped.
        posted = (form.attr("method") or "").lower() == "post"
        return _element(part, ("type", "name"), None) if posted else part.html
    # Old pages have no labels, only the words in front of a box.
    if isinstance(before := part.previous_sibling, Text) and (words := _label(before.data)):
        return f"<label>{words}</label>{part.html}"
    return part.html


def _label(text: str) -> str:
    return escape(" ".join(text.split())[-_LONGEST_LABEL:])


def _element(element: Element, names: tuple[str, ...], content: str | None) -> str:
    values = ((name, element.attr(name)) for name in names)
    attributes = "".join(f' {n}="{escape(value)}"' for n, value in values if value is not None)
    start = f"<{element.tag}{attributes}>"
    return start if content is None else f"{start}{content}</{element.tag}>"
