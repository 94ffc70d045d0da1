"""A form's inputs, and the URL that a browser asks for when it is submitted."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from urllib.parse import quote_plus

import turbohtml
from turbohtml import Element

from webstemma.core.text.charsets import codec_name
from webstemma.core.urls import resolve
from webstemma.corpus.html.forms import form_sources

MENUS = frozenset({"select", "radio", "checkbox"})
BUTTONS = frozenset({"submit", "image"})
_NOT_BOXES = MENUS | BUTTONS | {"hidden", "password", "file", "textarea", "color"}
_ANY = re.compile(r"(?i)\W*$|\W*(any|all[ae]?|tou(s|tes)|tod[oa]s|no preference|egal|beliebig)\b")

Value = str | None
"""None leaves the input out, as a cleared checkbox does."""


@dataclass(frozen=True)
class Input:
    name: str
    kind: str
    """`select`, `textarea`, or the `type` of an input or button."""
    label: str = ""
    default: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    option_labels: tuple[str, ...] = ()
    autocomplete: str = ""

    @property
    def is_box(self) -> bool:
        return self.kind not in _NOT_BOXES

    @property
    def choices(self) -> tuple[Value, ...]:
        optional = self.kind == "checkbox" or (self.kind in MENUS and not self.default)
        return (None,) * optional + tuple(dict.fromkeys(self.options))

    def shown(self, value: Value) -> str:
        """Return a value with its option's label, either of which a result page might repeat."""
        labels = zip(self.options, self.option_labels, strict=True)
        return " ".join([value or "", *(label for option, label in labels if option == value)])

    @property
    def open_by_default(self) -> bool:
        """Whether the input's default is empty or means "any", and so narrows no search."""
        return all(_ANY.match(v) or _ANY.match(self.shown(v)[len(v) :]) for v in self.default)


@dataclass(frozen=True)
class Form:
    action: str | None
    """As written in the page. `on_page` makes it absolute, or None if it is no http(s) URL."""
    method: str
    charset: str
    title: str
    """The form's id, name and class, joined by spaces."""
    inputs: tuple[Input, ...]

    @property
    def fields(self) -> dict[int, Input]:
        """The inputs that a visitor fills in, by their position in `inputs`."""
        numbered = enumerate(self.inputs)
        return {n: i for n, i in numbered if i.name and (i.is_box or i.options)}

    def action_on(self, address: str, base: str | None) -> str | None:
        """Return the address to which the form submits on one page."""
        if not self.action:
            return address
        return resolve(self.action, (base and resolve(base, address)) or address)

    def on_page(self, address: str, base: str | None, charset: str | None) -> "Form":
        """Return the form as it works on one page, with its action resolved and its charset
        settled."""
        action = self.action_on(address, base)
        charset = self.charset or charset or "UTF-8"
        unwritable = charset.startswith("UTF-16") or charset == "replacement"
        return replace(self, action=action, charset="UTF-8" if unwritable else charset)

    @property
    def endpoint(self) -> str:
        """The action without its query string, which a GET submission replaces."""
        return (self.action or "").partition("?")[0]

    @property
    def codec(self) -> str:
        return codec_name(self.charset)

    def submission(self, bound: Mapping[int, Value]) -> str:
        """Return the URL that the Enter key submits, with some inputs set and the rest at
        defaults."""
        pressed = next((i for i in self.inputs if i.kind in BUTTONS), None)
        entries: list[tuple[str, Value]] = []
        for place, field in enumerate(self.inputs):
            if field.kind == "image" and field is pressed:
                entries += [(f"{field.name}.{axis}".lstrip("."), "0") for axis in "xy"]
            elif field.kind == "hidden" and field.name.lower() == "_charset_":
                entries.append((field.name, self.charset))
            elif field.name and (field.kind not in BUTTONS or field is pressed):
                values = (bound[place],) if place in bound else field.default
                entries += [(field.name, value) for value in values]
        pairs = (f"{self._encoded(n)}={self._encoded(v)}" for n, v in entries if v is not None)
        return f"{self.endpoint}?{'&'.join(pairs)}"

    def _encoded(self, text: str) -> str:
        text = re.sub(r"\r\n|\r|\n", "\r\n", text)
        return quote_plus(text, "*", self.codec, "xmlcharrefreplace").replace("~", "%7E")


def cartesian(sizes: Iterable[int]) -> float:
    """Count all combinations of values, as a float, since a hundred checkboxes overflow any
    integer."""
    return min(math.prod(float(size) for size in sizes if size), 1e300)


def all_triples(sizes: Iterable[int]) -> float:
    """Count the URLs of all templates of three inputs, or of the one template of a smaller form."""
    urls = [1.0, 0.0, 0.0, 0.0]  # by the number of inputs in the template
    for size in sizes:
        for count in (3, 2, 1):
            urls[count] += urls[count - 1] * size
    return next(total for total in reversed(urls) if total)


def page_forms(document: turbohtml.Document, address: str) -> list[Form]:
    base = document.base_url(address)
    return [read_form(s).on_page(address, base, document.encoding) for s in form_sources(document)]


def read_form(source: str) -> Form:
    """Parse the markup of one form, as `form_sources` gives it."""
    form = next(turbohtml.parse(source, positions=False).iter_elements("form"))
    labels = {label.attr("for"): label.text for label in form.select("label[for]")}
    inputs: list[Input] = []
    groups: dict[tuple[str, str], int] = {}
    action, method, before = form.attr("action"), form.attr("method"), ""
    for element in form.iter_elements(("label", "input", "select", "textarea", "button")):
        if element.tag == "label":
            before = element.text if element.attr("for") is None else before
            continue
        field, before = _read_input(element, labels.get(element.attr("id"), before)), ""
        if element.attr("disabled") is not None or field.kind in ("button", "reset"):
            continue
        if field.kind in BUTTONS and not any(other.kind in BUTTONS for other in inputs):
            action = element.attr("formaction", action)
            method = element.attr("formmethod", method)
        place = len(inputs)
        if field.kind in ("radio", "checkbox"):
            place = groups.setdefault((field.kind, field.name), place)
        inputs[place : place + 1] = [_joined(inputs[place], field) if inputs[place:] else field]
    method = (method or "").upper()
    return Form(
        action=(action or "").strip(),
        method=method if method in ("POST", "DIALOG") else "GET",
        charset=_accepted_charset(form.attr("accept-charset") or ""),
        title=" ".join(filter(None, map(form.attr, ("id", "name", "class")))),
        inputs=tuple(inputs),
    )


def _read_input(element: Element, label: str) -> Input:
    kind, value = element.tag, element.attr("value") or ""
    if kind in ("input", "button"):
        kind = (element.attr("type") or ("text" if kind == "input" else "submit")).lower()
    hints = [label, *map(element.attr, ("placeholder", "aria-label", "title", "alt"))]
    if kind in BUTTONS:
        hints = [element.text or value, *hints[1:]]
    field = Input(
        name=element.attr("name") or "",
        kind=kind,
        label=" ".join(dict.fromkeys(filter(None, hints))),
        default=(element.text if kind == "textarea" else value,),
        autocomplete=(element.attr("autocomplete") or "").lower(),
    )
    if kind in ("radio", "checkbox"):
        value = str(element.field_value)
        default = (value,) if element.checked else ()
        return replace(field, default=default, options=(value,), option_labels=(label,))
    if kind == "select":
        options = element.select("option:not([disabled], optgroup[disabled] *)")
        texts = tuple(re.sub(r"[\t\n\f\r ]+", " ", option.text).strip(" ") for option in options)
        values = tuple(o.attr("value", text) or "" for o, text in zip(options, texts, strict=True))
        chosen = [v for o, v in zip(options, values, strict=True) if o.attr("selected") is not None]
        if element.attr("multiple") is None:
            # A selected but disabled prompt sends no value, and nor does a list box with no
            # selection.
            unset = element.select_one("option[selected]") or element.field_value is None
            chosen = chosen[-1:] or ([] if unset else list(values[:1]))
        return replace(field, default=tuple(chosen), options=values, option_labels=texts)
    return field


def _joined(group: Input, one: Input) -> Input:
    """Merge one more radio button or checkbox into the input that stands for its group."""
    default = (one.default or group.default) if one.kind == "radio" else group.default + one.default
    return replace(
        group,
        default=default,
        options=group.options + one.options,
        option_labels=group.option_labels + one.option_labels,
    )


def _accepted_charset(labels: str) -> str:
    for label in labels.replace(",", " ").split():
        try:
            return turbohtml.parse(b"", encoding=label).encoding or ""
        except LookupError:
            continue
    return "UTF-8" if labels.strip() else ""
