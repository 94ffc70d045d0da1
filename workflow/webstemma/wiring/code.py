"""The hash of the code behind a job: its module, all that this imports, and the files they name."""

import ast
import functools
import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import platformdirs
import yaml
from xxhash import xxh3_64_hexdigest

from webstemma.core.paths import PACKAGE, RESOURCES
from webstemma.core.storage.files import write_whole

_ROOTS = {"PACKAGE": PACKAGE, "RESOURCES": RESOURCES}
_CACHE = platformdirs.user_cache_path("webstemma") / xxh3_64_hexdigest(Path(__file__).read_bytes())
"""Parsing the library takes a second, which only the first run after an edit has to spend."""


@functools.cache
def code_hash(module: str, *also: Path) -> str:
    """Comments, docstrings and layout do not count, and nor does where the library is installed."""
    hashes: dict[Path, str] = {}
    waiting = [*_module_files(module), *also]
    while waiting:
        if (file := waiting.pop()) not in hashes and file.is_file():
            hashes[file], named = _summary(file)
            waiting += named
    return xxh3_64_hexdigest(repr(sorted((f.name, h) for f, h in hashes.items())).encode())


def _module_files(module: str) -> list[Path]:
    stem = PACKAGE.joinpath(*module.split("."))
    return [stem.with_name(f"{stem.name}.py"), stem / "__init__.py"]


@functools.cache
def _summary(file: Path) -> tuple[str, list[Path]]:
    """A file's hash, and the files that it imports or names."""
    content = file.read_bytes()
    if file.suffix not in (".py", ".yaml"):
        return xxh3_64_hexdigest(content), []
    cached = _CACHE / xxh3_64_hexdigest(content)
    try:
        digest, modules, paths = json.loads(cached.read_bytes())
    except (OSError, ValueError):
        digest, modules, paths = parsed = (_python if file.suffix == ".py" else _yaml)(content)
        with suppress(OSError):
            write_whole(cached, json.dumps(parsed))
    named = [name for module in modules for name in _module_files(module)]
    for root, *steps in paths:
        path = _ROOTS[root].joinpath(*steps)
        named += [path, *path.rglob("[!.]*")]
    return digest, [name for name in named if name.is_file()]


def _yaml(content: bytes) -> tuple[str, list[str], list[list[str]]]:
    return xxh3_64_hexdigest(repr(yaml.load(content, yaml.CBaseLoader)).encode()), [], []


def _python(content: bytes) -> tuple[str, list[str], list[list[str]]]:
    tree = ast.parse(content)
    nodes = list(ast.walk(tree))
    for node in nodes:
        if isinstance(body := getattr(node, "body", None), list):
            body[:] = [line for line in body if not _is_docstring(line)]
    modules = [name for node in nodes for name in _imported(node)]
    paths = [path for node in nodes if len(path := _path(node)) > 1]
    longest = [p for p in paths if not any(q[: len(p)] == p and q != p for q in paths)]
    ours = [name.removeprefix("webstemma.") for name in modules if name.startswith("webstemma.")]
    return xxh3_64_hexdigest(ast.unparse(tree).encode()), ours, longest


def _is_docstring(line: Any) -> bool:
    return isinstance(line, ast.Expr) and isinstance(line.value, ast.Constant)


def _imported(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and node.module:
        yield from (node.module, *(f"{node.module}.{alias.name}" for alias in node.names))


def _path(node: ast.AST) -> list[str]:
    """The steps of an expression such as `RESOURCES / "survey" / "tags.yaml"`."""
    match node:
        case ast.Name(id=root) if root in _ROOTS:
            return [root]
        case ast.BinOp(left, ast.Div(), ast.Constant(str(step))) if start := _path(left):
            return [*start, step]
        case ast.BinOp(left, ast.Div(), ast.JoinedStr([ast.Constant(str(text)), *_])):
            return [*start, text.rpartition("/")[0]] if (start := _path(left)) else []
    return []
