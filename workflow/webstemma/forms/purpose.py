"""Tell from its words what a form, an input or a link is for. In doubt, it is not used.

Something "acts" if using it may change the site's state, as by deleting, buying or logging out.
"""

import functools
import re
from urllib.parse import unquote_plus, urlsplit

import yaml
from turbohtml import Element

from webstemma.core.paths import RESOURCES
from webstemma.core.text.words import words_in
from webstemma.forms.form import BUTTONS, Form, Input

SURFACEABLE = "surfaceable"
CLASSES = (SURFACEABLE, "post", "login", "personal", "acts", "script")


@functools.cache
def _phrases() -> dict[str, re.Pattern[str]]:
    lists = yaml.load((RESOURCES / "forms/purposes.yaml").read_bytes(), yaml.BaseLoader)
    return {
        name: re.compile(rf"\b(?:{phrases.replace(', ', '|').replace(' ', ' ?')})\b")
        for name, phrases in lists.items()
    }


@functools.lru_cache(2**14)
def as_words(*texts: str) -> str:
    """Split names into lower-case words, so that `billingZip_2` becomes `billing zip 2`."""
    split = re.sub(r"(?<=[a-z])(?=[A-Z])|_|(\d+)", r" \1 ", " ".join(texts))
    return " ".join(words_in(split))


@functools.lru_cache(2**15)
def says(topic: str, *texts: str) -> bool:
    """Tell whether any of the texts contains a phrase that `purposes.yaml` lists for the topic."""
    return any(_phrases()[topic].search(as_words(text)) for text in texts)


def is_just(topic: str, text: str) -> bool:
    """Tell whether the whole text is a phrase that `purposes.yaml` lists for the topic."""
    return bool(_phrases()[topic].fullmatch(as_words(text)))


def link_acts(url: str) -> bool:
    """Tell whether a URL names an action.

    Only the first three words of each path segment or parameter count, since a longer one is a
    title.
    """
    parts = urlsplit(url)
    steps = re.split(r"[/&=;]", f"{parts.path}/{parts.query}")
    heads = (" ".join(as_words(unquote_plus(step)).split()[:3]) for step in steps)
    return says("acts", *heads)


def label_acts(link: Element) -> bool:
    """Tell whether a link's label names an action, or its attributes make a script send or confirm
    it.

    A label of more than three words is taken for a title.
    """
    labels = (link.text, link.attr("title") or "", link.attr("aria-label") or "")
    marked = any(link.attr(name) for name in ("data-method", "data-turbo-method", "data-confirm"))
    return marked or says("acts", *(label for label in labels if 0 < len(label.split()) <= 3))


def classify(form: Form) -> str:
    visible = [i for i in form.inputs if i.kind != "hidden" and i.kind not in BUTTONS]
    boxes = [i for i in visible if i.is_box or i.kind == "textarea"]
    if any(i.kind == "password" for i in visible) or any(says("login", i.name) for i in boxes):
        return "login"
    if any(i.kind in ("file", "email", "tel") for i in visible) or any(
        says("personal", i.name, i.autocomplete, i.label if i in boxes else "")
        or i.autocomplete == "name"
        for i in visible
    ):
        return "personal"
    if form.method == "POST":
        return "post"
    if _acts(form):
        return "acts"
    tells = any(not _is_switch(field) for field in form.fields.values())
    return SURFACEABLE if form.action and form.method == "GET" and tells else "script"


def _is_switch(field: Input) -> bool:
    """Detect radio buttons that all send the same value, which only a script or a style can use."""
    return field.kind == "radio" and len(field.options) > len(set(field.options)) == 1


def _acts(form: Form) -> bool:
    path = unquote_plus(urlsplit(form.endpoint).path).rstrip("/")
    last_step = re.sub(r"\.\w+$|\d", "", path.rpartition("/")[2])
    if says("acts", path, form.title) or is_just("acting_button", last_step):
        return True
    for field in form.inputs:
        if field.kind == "textarea" or says("acts", field.name):
            return True
        if field.kind in BUTTONS:
            words: tuple[str, ...] = (field.label, *field.default)
            if says("acts", *words) or says("acting_button", *words):
                return True
        elif says("command", field.name):
            words = (*field.default, *field.options, *field.option_labels)
            if says("acts", *words) or says("acting_button", *words):
                return True
        elif field.kind == "hidden":
            if any(says("acts", value) for value in field.default if len(value.split()) < 3):
                return True
        elif any(is_just("destroys", text) for text in (*field.options, *field.option_labels)):
            return True
    return False


def is_presentation(field: Input) -> bool:
    """Tell from its words whether an input only sets the sort order, page size, theme or the
    like."""
    if is_just("presentation_name", field.name) or says("presentation", field.name):
        return True
    if field.is_box:
        return False
    options = [field.shown(value) for value in field.options]
    telling = sum(says("presentation_option", option) for option in options)
    return says("presentation", field.label) or telling > len(options) / 2
