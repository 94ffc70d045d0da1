"""From YAML files to a checked config."""

import functools
from collections.abc import Container, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from webstemma.config.model import Config
from webstemma.core.errors import UserError

CONFIG_FILE = Path("config/config.yaml")

_SOURCES = {"snapshots", "pile"}


class _Loader(yaml.SafeLoader):
    """Keeps numbers and dates as typed (2019.10 is not 2019.1), and refuses a repeated key."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                problem = f"'{key.value}' is given twice. Remove or rename one"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


for _tag in ("int", "float", "timestamp", "bool"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_tag}", _Loader.construct_scalar)  # type: ignore[type-var]


def _read(file: Path) -> dict[str, Any]:
    try:
        settings = yaml.load(file.read_bytes(), _Loader)
    except FileNotFoundError:
        raise UserError(f"{file} does not exist. Start a study with: webstemma init DIR") from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        hint = ". Indent with spaces, and quote a value that holds ': ' or starts with *"
        raise UserError(f"{file}{line}: {error.problem}{hint if error.context else ''}") from None
    except (yaml.YAMLError, OSError) as error:
        raise UserError(f"{file} cannot be read as YAML text in UTF-8: {error}") from None
    if not isinstance(settings, dict):
        raise UserError(f"{file} holds no settings. It needs at least a 'snapshots:' section")
    if "custom" in settings:  # the user's rules expect numbers as numbers
        settings["custom"] = yaml.safe_load(file.read_bytes())["custom"]
    return settings


def _merged(
    base: Mapping[str, Any], over: Mapping[str, Any], replaced: Container[str] = ("snapshots",)
) -> dict[str, Any]:
    merged = dict(base)
    for key, value in over.items():
        # The order of snapshots matters, so a new set replaces the old and is not merged into it.
        nested = key not in replaced and all(isinstance(v, dict) for v in (value, base.get(key)))
        merged[key] = _merged(base[key], value) if nested else value
    return merged


def check_config(settings: Mapping[str, Any], origin: Path | str) -> Config:
    try:
        config: Config = Config.model_validate(settings)
    except ValidationError as error:
        problems = []
        for problem in error.errors():
            place = ".".join(str(key) for key in problem["loc"] if key != "[key]")
            message = problem["msg"].removeprefix("Value error, ")
            problems.append(f"{origin}: {place + ': ' if place else ''}{message}")
        raise UserError("\n".join(problems)) from None
    return config


def load_config(files: Sequence[Path], overrides: Mapping[str, Any] | None = None) -> Config:
    """Load and check a config. Later files override earlier ones, and `overrides` all of them."""
    settings: dict[str, Any] = functools.reduce(_merged, [*map(_read, files), overrides or {}], {})
    config = check_config(settings, files[-1] if files else "the module's config")
    if config.snapshots and config.pile:
        raise UserError("the config has both 'snapshots' and 'pile'. Remove one of them")
    return config


def load_study_config(
    files: Sequence[Path], overrides: Mapping[str, Any], given: Mapping[str, Any], module: bool
) -> Config:
    """Load the config of the study in this folder, as Snakemake was asked to run it.

    A file or module that has its own snapshots replaces the study's config file. `given` is
    Snakemake's `config`, in which a Snakefile may have changed what `files` and `overrides` say.
    Values that it left alone are read again from their text, because Snakemake reads 2019.10 as
    2019.1.
    """
    own = [file for file in files if file.resolve() != CONFIG_FILE.resolve()]
    if not any(_read(file).keys() & _SOURCES for file in own) and (
        CONFIG_FILE.exists() or not given.keys() & _SOURCES
    ):
        own.insert(0, CONFIG_FILE)
    plain: dict[str, Any] = {}
    for layer in [*(yaml.safe_load(file.read_bytes()) for file in files), overrides]:
        plain = _merged(plain, layer, replaced=())
    changed = {key: _as_typed(value) for key, value in given.items() if plain.get(key) != value}
    if not (module and given.keys() & _SOURCES):
        return load_config(own, _merged(overrides, changed))
    typed: dict[str, Any] = functools.reduce(_merged, [*map(_read, files), overrides], {})
    return load_config([], {key: typed[key] for key in given if key in typed} | changed)


def _as_typed(value: Any) -> Any:
    """Turn the dates and paths in a value back into text, as a config file has them."""
    if isinstance(value, Mapping):
        return {str(key): _as_typed(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_as_typed, value))
    return str(value) if isinstance(value, date | Path) else value
