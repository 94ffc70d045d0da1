"""The code behind a job: the definitions, shipped files and libraries that its function reaches.

A definition that the function never reaches cannot change its result, and so is not counted. Nor is
a setting that none of the reached code mentions.
"""

import functools
import sys
import unicodedata
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

import yaml
from xxhash import xxh3_64_hexdigest

from webstemma.core.paths import PACKAGE, RESOURCES
from webstemma.wiring.definitions import ON_IMPORT, Definition, definitions

_ROOTS = {"PACKAGE": PACKAGE, "RESOURCES": RESOURCES}

_PLUMBING = {
    *("numpy", "numba", "llvmlite", "polars", "polars_hash", "pyarrow", "xxhash"),
    *("brotli", "deflate", "isal", "zstandard"),
    *("httpx", "platformdirs", "psutil", "pydantic", "pydantic_core", "yaml"),
}
"""These compute exactly what they are told to, so upgrading them remakes nothing."""

_RANDOM_NUMBERS = "numpy.random"
"""An exception, since NumPy does not promise the same numbers from a seed in another version."""

_DISTRIBUTIONS = {
    "Stemmer": "pystemmer",
    "PIL": "pillow",
    "faiss": "faiss-cpu",
    "mpl_toolkits": "matplotlib",
    _RANDOM_NUMBERS: "numpy",
}
"""The libraries that are not installed under the name by which they are imported."""

_SUFFIX_LIST = "tldextract/.tld_set_snapshot"

_Name = tuple[Path, str]


class Code(NamedTuple):
    digest: str
    libraries: dict[str, str]
    """The version of each that can change the result."""


@functools.cache
def code_of(function: str, *also: Path) -> Code:
    """`function` is named as in `corpus.links:write_links`. The files `also` count whole."""
    waiting = [*_named(f"webstemma.{function.replace(':', '.')}")]
    waiting += [(file, name) for file in also if file.suffix == ".py" for name in _names(file)]
    reached, mentions, libraries = set[_Name](), set[str](), set[str]()
    files, settings = {file for file in also if file.suffix != ".py"}, set[_Name]()
    while waiting:
        if (name := waiting.pop()) not in reached:
            reached.add(name)
            names, own_files, own_libraries, fields = _needs(*name)
            waiting += names
            files.update(own_files)
            libraries.update(own_libraries)
            settings.update(fields)
            mentions.update(_names(name[0])[name[1]].mentions)
        if not waiting:
            waiting = [own for own in settings - reached if own[1].partition(".")[2] in mentions]
    digests = [f"{file.name} {name} {_names(file)[name].digest}" for file, name in reached]
    digests += [f"{file.name} {_file_digest(file)}" for file in files]
    versions = {name: version for name in sorted(libraries) if (version := _version(name))}
    return Code(xxh3_64_hexdigest("\n".join(sorted(digests)).encode()), versions)


_names = functools.cache(definitions)


@functools.cache
def _needs(file: Path, name: str) -> tuple[list[_Name], list[Path], list[str], list[_Name]]:
    """Return the definitions, shipped files and libraries that one names, and its own fields."""
    own: Definition = _names(file)[name]
    names, libraries = [*_in_file(file, ON_IMPORT)], []
    for reference in own.references:
        first, _, rest = reference.partition(".")
        if first == "webstemma":
            names += _named(reference)
        elif reference.startswith(_RANDOM_NUMBERS):
            libraries.append(_RANDOM_NUMBERS)
        elif first:
            libraries.append(first)
        else:
            names += _in_file(file, rest.partition(".")[0])
    paths = (_ROOTS[root].joinpath(*steps) for root, *steps in own.paths)
    files = [each for path in paths for each in (path, *path.rglob("[!.]*")) if each.is_file()]
    fields = [(file, other) for other in _names(file) if other.startswith(f"{name}.")]
    return names, files, libraries, fields


def _in_file(file: Path, name: str) -> Iterator[_Name]:
    if name in _names(file):
        yield file, name


@functools.cache
def _named(reference: str) -> list[_Name]:
    """Return the definition behind a dotted name or, if it names a module, all of those in it."""
    _, *steps = reference.split(".")
    for end in range(len(steps), -1, -1):
        stem = PACKAGE.joinpath(*steps[:end])
        for file in (stem.with_name(f"{stem.name}.py"), stem / "__init__.py"):
            if _is_module(file):
                if steps[end:] and steps[end] in _names(file):
                    return [(file, steps[end])]
                return [(file, name) for name in _names(file)]
    return []


_is_module = functools.cache(Path.is_file)


@functools.cache
def _file_digest(file: Path) -> str:
    content = file.read_bytes()
    if file.suffix == ".yaml":  # Its comments do not count.
        content = repr(yaml.load(content, yaml.CBaseLoader)).encode()
    return xxh3_64_hexdigest(content)


@functools.cache
def _version(library: str) -> str | None:
    if library == "unicodedata":
        return unicodedata.unidata_version
    if library in _PLUMBING or library in sys.stdlib_module_names:
        return None
    try:
        installed = metadata.distribution(_DISTRIBUTIONS.get(library, library))
    except metadata.PackageNotFoundError:
        return "not installed"
    if library == "tldextract":  # Linux distributions replace its copy of the Public Suffix List.
        return f"{installed.version} {_file_digest(Path(str(installed.locate_file(_SUFFIX_LIST))))}"
    return installed.version
