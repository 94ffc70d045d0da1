"""Make results fit to share: secrets in URLs are masked, and no file has an absolute path.

The writers of tables, the report and the commands all pass their output through `Redactor`.
"""

import dataclasses
import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeVar, cast

import polars as pl
import polars.selectors as cs
import yaml

from webstemma.core.output.masking import MAY_HAVE_SECRET, SIGN_OF_URL, masked, masked_strings

Value = TypeVar("Value")

CONFIG_OF_RUN = "work/config.json"
"""Where a run notes its config, which may come from another file, a module or the command line."""

_CONFIG = Path("config", "config.yaml")
_FILE_COLUMN = re.compile(r"(?:^|_)(?:source|file)s?(?:_right\d*)?$")
_ABSOLUTE, _PATH = ("/", "~"), "^~?/"
_FEW_ROWS = 500
_SECTION_WITHOUT_PATHS = re.compile(r"(?:variants/[^/]+/)?(?:filters|queries)")
"""In these parts of the config, a string that starts with a slash is a URL pattern or a query."""


class Redactor:
    def __init__(
        self, results: Path | None = None, config: Mapping[str, Any] | None = None
    ) -> None:
        """`results` is a study's results folder. `config` defaults to that of its latest run.

        Without either, a file that has an absolute path is known by its name alone.
        """
        self._results, self._config = results, config

    def __call__(self, value: Value, name: str = "") -> Value:
        """Redact a string, a frame, or all those in a dict, list or dataclass.

        `name` is the key or column that holds the value, which tells whether it is a file.
        """
        result: Any = value
        if isinstance(value, str):
            result = masked(self.file_name(value) if _FILE_COLUMN.search(name) else value)
        elif isinstance(value, pl.DataFrame | pl.LazyFrame) and not _is_plain(value):
            result = value.with_columns(self._columns(value))
        elif isinstance(value, Mapping):
            result = {key: self(item, str(key)) for key, item in value.items()}
        elif type(value) in (list, tuple):
            result = cast(Any, type(value))(self(item, name) for item in cast(Any, value))
        elif dataclasses.is_dataclass(value) and not isinstance(value, type):
            fields = (field.name for field in dataclasses.fields(value) if field.init)
            result = dataclasses.replace(value, **{n: self(getattr(value, n), n) for n in fields})
        return cast(Value, result)

    def settings(self, value: Any, keys: tuple[str, ...] = ()) -> Any:
        """Redact a config, in which any string may be a path."""
        if _SECTION_WITHOUT_PATHS.fullmatch("/".join(keys)):
            return self(value)
        if isinstance(value, Mapping):
            return {name: self.settings(item, (*keys, str(name))) for name, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.settings(item, keys) for item in value]
        return self(value, "file")

    def file_name(self, path: str) -> str:
        """Name a file relative to the study or, if it is elsewhere, to its key in the config.

        If the snapshot `2019` is /data/crawl, its file /data/crawl/a/b.warc is `2019/a/b.warc`.
        """
        if not path.startswith(_ABSOLUTE):
            return path
        path = _normalised(path)
        for root, label in self._roots:
            if path == root or path.startswith(f"{root}/"):
                return f"{label}{path[len(root) :]}".lstrip("/") or "."
        return Path(path).name

    @cached_property
    def _roots(self) -> list[tuple[str, str]]:
        """Each known path and the name that replaces it: the study's own, then the longest."""
        if not self._results:
            return []
        folder = self._results.parent
        if not (folder / _CONFIG).exists() and not self._results.is_absolute():
            folder = Path()  # a variant's results lie deeper, but its jobs run in the study
        config = self._config
        for file in (self._results / CONFIG_OF_RUN, folder / "results" / CONFIG_OF_RUN):
            with suppress(OSError, ValueError):
                config = config or json.loads(file.read_bytes())
        with suppress(OSError, yaml.YAMLError):  # Release 0.2 did not note a run's config.
            config = config or yaml.load((folder / _CONFIG).read_bytes(), yaml.CBaseLoader)
        if isinstance(config, Mapping) and config.get("pile"):  # Its periods all have its files.
            config = {**config, "snapshots": None}
        named = sorted(_named_paths(config, ()), key=lambda root: -len(root[0]))
        return [(str(folder.absolute()), ""), (str(folder.resolve()), ""), *named]

    def _columns(self, frame: pl.DataFrame | pl.LazyFrame) -> Iterator[pl.Expr]:
        for name, dtype in frame.collect_schema().items():
            redact, column = partial(self._strings, name=name), cs.by_name(name).as_expr()
            if dtype == pl.String:
                yield column.map_batches(redact, pl.String, is_elementwise=True)
            elif dtype == pl.List(pl.String):
                yield column.list.eval(
                    pl.element().map_batches(redact, pl.String, is_elementwise=True)
                )

    def _strings(self, strings: pl.Series, name: str) -> pl.Series:
        paths = strings.filter(strings.str.contains(_PATH)).unique().to_list()
        if paths and not _FILE_COLUMN.search(name):  # a query may rename a column of files
            roots = tuple(f"{root}/" for root, _ in self._roots)
            paths = [path for path in paths if f"{path}/".startswith(roots)]
        if paths:
            strings = strings.replace(paths, [self.file_name(path) for path in paths])
        return masked_strings(strings)


def _is_plain(frame: pl.DataFrame | pl.LazyFrame) -> bool:
    """Tell whether a small frame has nothing to redact, in less time than a query takes to plan."""
    if isinstance(frame, pl.LazyFrame) or len(frame) > _FEW_ROWS or pl.List in frame.dtypes:
        return False
    cells = [cell for row in frame.rows() for cell in row if isinstance(cell, str)]
    if not SIGN_OF_URL.search(" ".join(cells)):  # A path has a slash too.
        return True
    return not pl.Series(cells).str.contains(f"{_PATH}|{MAY_HAVE_SECRET}").any()


def _normalised(path: str) -> str:
    return os.path.normpath(os.path.expanduser(path))  # noqa: PTH111 (Path would raise without a home)


def _named_paths(value: object, keys: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    """Yield each absolute path of a config, up to any wildcard, and the name to show for it."""
    if _SECTION_WITHOUT_PATHS.fullmatch("/".join(keys)):
        return
    if isinstance(value, Mapping):
        for key, item in value.items():
            yield from _named_paths(item, (*keys, str(key)))
        return
    label = "/".join(key for key in keys if key not in ("snapshots", "files"))
    entries = value if isinstance(value, list | tuple) else [value]
    for entry in entries:
        if isinstance(entry, str) and entry.startswith(_ABSOLUTE):
            root = Path(_normalised(entry))
            if not os.path.exists(root):  # noqa: PTH110 (Path would raise in a closed folder)
                root = Path(re.sub(r"[^/]*[*?[].*", "", str(root)))
            # A folder's own name is needed only to tell it from the others in a list.
            is_file = os.path.isfile(root) or (root.suffix and not os.path.isdir(root))  # noqa: PTH112, PTH113
            if root.name:
                yield str(root), f"{label}/{root.name}" if is_file or len(entries) > 1 else label
