"""Print config/README.md, which lists every key, from the model."""

import json
from collections.abc import Iterator
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel, ByteSize
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from webstemma.config.model import Config
from webstemma.config.variants import Variant
from webstemma.genealogy.settings import PAPER

HEAD = """# The config

A study's settings are in `config/config.yaml`, and are checked before any job starts. Paths are
relative to the study folder. `--config KEY=VALUE` and `--configfile FILE` override settings for one
run; a file that has its own `snapshots` replaces the config altogether.

`make reference` writes this page from the model in `workflow/webstemma/config`.
"""


def _inside(annotation: Any, path: str) -> Iterator[tuple[str, type[BaseModel]]]:
    """Yield the sections that a key may hold, each with the path of its keys."""
    if annotation is Variant:  # A variant's keys are the study's own, which are listed already.
        return
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield path, annotation
    for argument in get_args(annotation):
        yield from _inside(argument, f"{path}.NAME" if get_origin(annotation) is dict else path)


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    value = field.get_default(call_default_factory=True)
    if isinstance(value, ByteSize):
        return f"`{value.human_readable(decimal=True).replace('.0', '')}`"
    if isinstance(value, BaseModel) or value in (None, (), {}):
        return ""
    return f"`{_yaml(value)}`"


def _yaml(value: object) -> str:
    return json.dumps(to_jsonable_python(value), ensure_ascii=False).replace('"', "")


def _tables(path: str, section: type[BaseModel]) -> Iterator[str]:
    rows = []
    nested: list[tuple[str, type[BaseModel]]] = []
    # Stages add their keys in base classes, which would otherwise come before the snapshots.
    fields = sorted(section.model_fields.items(), key=lambda f: f[0] not in section.__annotations__)
    for name, field in fields:
        key = field.alias or name
        meaning = " ".join((field.description or "").split()).replace("|", "\\|")
        if get_origin(field.annotation) is Literal:
            meaning += f" One of {', '.join(f'`{v}`' for v in get_args(field.annotation))}."
        if path == "genealogy" and key in PAPER:
            meaning += f" Under `paper`: `{_yaml(PAPER[key])}`."
        rows.append(f"| `{key}` | {_default(field)} | {meaning} |\n")
        nested += _inside(field.annotation, f"{path}.{key}".lstrip("."))
    title = f"`{path}`" if path else "Top level"
    yield f"\n## {title}\n\n| Key | Default | Meaning |\n|---|---|---|\n{''.join(rows)}"
    for inner in dict.fromkeys(nested):
        yield from _tables(*inner)


def reference() -> str:
    return HEAD + "".join(_tables("", Config))


if __name__ == "__main__":
    print(reference(), end="")
