"""Six crawls in which a story is edited, copied and copied again, with awkward text in it."""

from tests.provenance.build import results_of
from tests.support import page, prose
from tests.temporal.archives import model
from webstemma.report.explorer.embed import read_explorer, write_explorer
from webstemma.report.explorer.embed_passages import write_passages
from webstemma.report.rendering import template_environment

SECRET = "s3cr3tValue"
MARKUP = "</script><img src=x onerror=alert(1)> {{ 7 * 7 }}"
ORIGIN, COPY, RECOPY = "http://a.example/story", "http://b.example/copy", "http://c.example/again"
LONE = f"http://d.example/lone?access_token={SECRET}"
POEM, POEM_COPY = "http://a.example/poem", "http://b.example/poem"

LATE = "The keeper of the lighthouse counted forty ships before the storm."
DROPPED = "Nobody remembers why the harbour bell rang twice that night."
ONLY_HERE = "A sentence that no second page of the study has ever had."
SPELLINGS = (
    "😀 It doesn’t fall apart in the Straße of Tromsø. كَتَبَ الوَلَدُ الدَّرْسَ 舍利弗問長老目犍連 C#"
)

_OPENING, _ENDING = f"{prose('opening', 4)} {SPELLINGS} {MARKUP} {prose('middle', 3)}", prose(9, 6)
_OWN = prose("own", 8)
_VERSE = prose("verse", 12).split()


def _verse(words_a_line):
    lines = (_VERSE[at : at + words_a_line] for at in range(0, len(_VERSE), words_a_line))
    return [" ".join(line) for line in lines]


_ALWAYS = {f"http://{site}.example/": page(prose(site)) for site in "abcd"} | {
    LONE: page(prose("lone", 3), ONLY_HERE, f"See {LONE} for more.", title="Lone"),
    POEM: page(*_verse(3)),
}
_EDITED = _ALWAYS | {ORIGIN: page(_OPENING, LATE, _ENDING, title="Story")}
_COPIED = _EDITED | {COPY: page(_OWN, _OPENING, LATE, _ENDING, prose("more", 30))}
SNAPSHOTS = {
    "2020": _ALWAYS | {ORIGIN: page(_OPENING, _ENDING, DROPPED, title="Story")},
    "2021": _EDITED,
    "2022": _EDITED,
    "2023": _COPIED | {POEM_COPY: page(*_verse(8))},
    "2024": _COPIED,
    "2025": _COPIED | {RECOPY: page(prose("last", 9), _OWN[-200:], _OPENING)},
}

_PAGE = """{% extends "base.html" %}
{% block contents %}
<a href="#explorer">Explorer</a> <a href="#elsewhere">Elsewhere</a>
{% endblock %}
{% block main %}
<section id="elsewhere">{{ mention }}</section>
{% include "explorer.html" %}{% endblock %}
{% block data %}{% include "explorer_data.html" %}{% endblock %}"""


def edited_study(folder):
    """Make the study in this process, with a report that has only the explorer."""
    study, names = results_of(folder, SNAPSHOTS).study, list(SNAPSHOTS)
    model(study, names)
    write_passages(study, names, None, 20_000, 40)
    write_explorer(study, names, None, 10)
    explorer = read_explorer(study)
    template = template_environment().from_string(_PAGE)
    text = template.render(explorer=explorer, synthetic=False, mention=f"Most went to {COPY}.")
    (folder / "index.html").write_text(text, encoding="utf-8")
    (folder / "config").mkdir()
    (folder / "config/config.yaml").write_text("snapshots: {all: crawls}")
    return study
