"""What each top-level name of a Python file is made of, and what it refers to."""

import ast
import functools
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import platformdirs
from xxhash import xxh3_64_hexdigest

from webstemma.core.storage.files import write_whole

ON_IMPORT = ""
"""The name under which a file's statements stand that define nothing."""

_ROOTS = ("PACKAGE", "RESOURCES")
_CACHE = platformdirs.user_cache_path("webstemma") / xxh3_64_hexdigest(Path(__file__).read_bytes())
"""Parsing the library takes seconds, which only the first run after an edit has to spend."""


class Definition(NamedTuple):
    digest: str
    """Of its syntax tree, so that comments, docstrings and layout do not count."""
    references: list[str]
    """Dotted names. One that starts with a dot is in the same file, and any other is imported."""
    paths: list[list[str]]
    """The steps of each expression such as `RESOURCES / "survey" / "tags.yaml"`."""
    mentions: list[str]
    """The attributes, keywords and one-word strings in it, any of which may name a setting."""


def definitions(file: Path) -> dict[str, Definition]:
    """A field of a class of settings is a definition of its own, named as in `Filters.since`."""
    content = file.read_bytes()
    cached = _CACHE / xxh3_64_hexdigest(content + file.name.encode())
    with suppress(OSError, ValueError):
        return {name: Definition(*own) for name, own in json.loads(cached.read_bytes()).items()}
    found = _parse(ast.parse(content), has_settings=file.name == "settings.py")
    with suppress(OSError):
        write_whole(cached, json.dumps(found))
    return found


def _parse(tree: ast.Module, has_settings: bool) -> dict[str, Definition]:
    for node in ast.walk(tree):
        if isinstance(body := getattr(node, "body", None), list):
            body[:] = [line for line in body if not _is_docstring(line)]
    statements: dict[str, list[ast.AST]] = defaultdict(list)
    imported: dict[str, str] = {}
    for statement in tree.body:
        if isinstance(statement, ast.Import | ast.ImportFrom):
            imported.update(_imports([statement]))
            continue
        if has_settings and isinstance(statement, ast.ClassDef):
            for field in [line for line in statement.body if isinstance(line, ast.AnnAssign)]:
                statements[f"{statement.name}.{ast.unparse(field.target)}"].append(field)
                statement.body.remove(field)
        if not (names := _defined_by(statement)):
            imported.update(_imports([statement]))
        for name in names or [ON_IMPORT]:
            statements[name].append(statement)
    found = {name: Definition("", [target], [], []) for name, target in imported.items()}
    describe = functools.partial(_describe, known={*statements, *imported}, imported=imported)
    return found | {name: describe(nodes) for name, nodes in statements.items()}


def _is_docstring(line: ast.AST) -> bool:
    return isinstance(line, ast.Expr) and isinstance(line.value, ast.Constant)


def _defined_by(statement: ast.stmt) -> list[str]:
    """Return no name if the statement may also change something else, as a registration does."""
    match statement:
        case ast.FunctionDef() | ast.ClassDef():
            registers = any(".register" in ast.unparse(own) for own in statement.decorator_list)
            return [statement.name, *[ON_IMPORT] * registers]
        case ast.AnnAssign(target=ast.Name(id=name)):
            return [name]
        case ast.Assign(targets=targets):
            parts = [node for target in targets for node in ast.walk(target)]
            if not any(isinstance(node, ast.Attribute | ast.Subscript) for node in parts):
                return [node.id for node in parts if isinstance(node, ast.Name)]
    return []


def _imports(statements: Iterable[ast.AST]) -> Iterator[tuple[str, str]]:
    """Yield each name that an import binds, with the dotted name that it stands for."""
    for node in (node for statement in statements for node in ast.walk(statement)):
        if isinstance(node, ast.ImportFrom):
            yield from ((a.asname or a.name, f"{node.module}.{a.name}") for a in node.names)
        elif isinstance(node, ast.Import):
            for alias in node.names:
                first = alias.name.partition(".")[0]
                yield (alias.asname, alias.name) if alias.asname else (first, first)


def _describe(statements: list[ast.AST], known: set[str], imported: dict[str, str]) -> Definition:
    nodes = [node for statement in statements for node in ast.walk(statement)]
    local = dict(_imports(statements))
    inner = {id(node.value) for node in nodes if isinstance(node, ast.Attribute)}
    references = set()
    for first, *rest in filter(None, (_dotted(node) for node in nodes if id(node) not in inner)):
        if first in local:
            references.add(".".join([local[first], *rest]))
        if first in known:
            references.add(".".join([imported.get(first, f".{first}"), *rest]))
    paths = [path for node in nodes if len(path := _path(node)) > 1]
    longest = [p for p in paths if not any(q[: len(p)] == p and q != p for q in paths)]
    # Two imports may swap their names while the statements stay as they are.
    bound = sorted({(n.id, imported.get(n.id, "")) for n in nodes if isinstance(n, ast.Name)})
    digest = xxh3_64_hexdigest(repr([*map(ast.dump, statements), bound]).encode())
    return Definition(digest, sorted(references), longest, sorted({*map(_mention, nodes)}))


def _dotted(node: ast.AST) -> list[str]:
    match node:
        case ast.Name(id=name):
            return [name]
        case ast.Attribute(value, attribute) if start := _dotted(value):
            return [*start, attribute]
    return []


def _mention(node: ast.AST) -> str:
    match node:
        case ast.Attribute(attr=word) | ast.keyword(arg=str(word)) | ast.Constant(str(word)):
            return word if word.isidentifier() else ""
    return ""


def _path(node: ast.AST) -> list[str]:
    match node:
        case ast.Name(id=root) if root in _ROOTS:
            return [root]
        case ast.BinOp(left, ast.Div(), ast.Constant(str(step))) if start := _path(left):
            return [*start, step]
        case ast.BinOp(left, ast.Div(), ast.JoinedStr([ast.Constant(str(text)), *_])):
            return [*start, text.rpartition("/")[0]] if (start := _path(left)) else []
    return []
