"""Fetch a model and prepare it, once for all studies. This module loads no library of the extra."""

import hashlib
import importlib.util
import json
import re
import sys
from pathlib import Path
from typing import Any

import platformdirs

from webstemma.core.errors import UserError
from webstemma.core.storage.files import drafted, link_or_copy, write_whole
from webstemma.core.storage.locks import lock

TOKENIZER_FILE, VECTORS_FILE, DESCRIPTION_FILE = "tokenizer.json", "vectors.npy", "model.json"
PREPARED_FILES = (TOKENIZER_FILE, VECTORS_FILE, DESCRIPTION_FILE)
"""The description is written last, so a folder that has it is complete."""

_CONFIG_FILE, _WEIGHTS_FILE = "config.json", "model.safetensors"
_SOURCE_FILES = (_CONFIG_FILE, TOKENIZER_FILE, _WEIGHTS_FILE)
_RECIPE = 1
"""Raise this when `distillation` comes to give other vectors, so that they are made again."""
_LIBRARIES = (
    "faiss",
    "huggingface_hub",
    "onnx",
    "onnxruntime",
    "safetensors",
    "tokenizers",
    "tqdm",
)


def require_extra() -> None:
    if missing := [name for name in _LIBRARIES if not importlib.util.find_spec(name)]:
        raise UserError(
            f"finding translations needs {', '.join(missing)}. "
            "Install them with: pip install 'webstemma[translations]'"
        )


def description(folder: Path) -> dict[str, Any]:
    """Return a prepared model's `name` and the `sha256` of its weights, or nothing."""
    if not all((folder / name).is_file() for name in PREPARED_FILES):
        return {}
    try:
        return dict(json.loads((folder / DESCRIPTION_FILE).read_bytes()))
    except ValueError:
        return {}


def files_in(folder: Path) -> list[Path]:
    """Return the files of a prepared model. In a dry run there may be none yet."""
    return [folder / name for name in PREPARED_FILES] if description(folder) else []


def _key(model: str) -> str:
    """Identify a model on the hub by its name, and a folder by its files' sizes and times."""
    folder, stamps = Path(model).expanduser(), []
    if folder.is_dir():
        names = PREPARED_FILES if description(folder) else _SOURCE_FILES
        if missing := [name for name in names if not (folder / name).is_file()]:
            raise UserError(
                f"translations: the folder {model} has no {missing[0]}. "
                f"A model needs {', '.join(_SOURCE_FILES)}"
            )
        stamps = [((s := (folder / name).stat()).st_size, s.st_mtime_ns) for name in names]
    elif not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", model):
        raise UserError(
            f"translations: {model} is neither a folder nor a model on the Hugging Face hub, "
            "such as sentence-transformers/LaBSE. In a config, paths start at the study"
        )
    return hashlib.sha256(repr((_RECIPE, stamps or model)).encode()).hexdigest()[:16]


def _download(model: str, file: str) -> Path:
    import huggingface_hub

    try:
        return Path(huggingface_hub.hf_hub_download(model, file))
    except Exception as error:  # The client raises those of its HTTP library too.
        cause = str(error).strip().partition("\n")[0].partition(". ")[0]
        raise UserError(
            f"translations: there is no folder {model}, and its {file} cannot be fetched from "
            f"the Hugging Face hub ({cause}). Check the name and the network. Or download "
            f"{', '.join(_SOURCE_FILES)} elsewhere, and give their folder as the model"
        ) from None


def _check_architecture(model: str, config_file: Path) -> None:
    try:
        config = dict(json.loads(config_file.read_bytes()))
    except (TypeError, ValueError):
        config = {}
    if (config.get("model_type"), config.get("hidden_act")) != ("bert", "gelu"):
        raise UserError(
            f"translations: the {_CONFIG_FILE} of {model} is not that of a BERT encoder. "
            "Name a multilingual one, such as sentence-transformers/LaBSE"
        )


def _prepare(model: str, target: Path) -> None:
    import numpy as np
    from safetensors import SafetensorError
    from tokenizers import Tokenizer

    from webstemma.provenance.translations.distillation import distil

    if (source := Path(model).expanduser()).is_dir():
        name = source.resolve().name
    else:
        print(f"Fetching {model} from the Hugging Face hub, once.", file=sys.stderr)
        name, source = model, _download(model, _CONFIG_FILE).parent
    _check_architecture(model, source / _CONFIG_FILE)
    for file in _SOURCE_FILES:
        if not (source / file).is_file():
            _download(model, file)
    try:
        tokenizer = Tokenizer.from_file(source / TOKENIZER_FILE).compile()
        first, last = tokenizer.encode("", padding=None).ids
        vectors = distil(source, first, last)
    except (KeyError, SafetensorError, ValueError) as error:
        raise UserError(
            f"translations: cannot read the model in {source} ({error}). "
            "If its download was cut off, delete it and fetch it again"
        ) from None
    with drafted(target / VECTORS_FILE) as draft, draft.open("wb") as stream:
        np.save(stream, vectors)
    write_whole(target / TOKENIZER_FILE, (source / TOKENIZER_FILE).read_bytes())
    with (source / _WEIGHTS_FILE).open("rb") as weights:
        checksum = hashlib.file_digest(weights, "sha256").hexdigest()
    write_whole(target / DESCRIPTION_FILE, json.dumps({"name": name, "sha256": checksum}))


def prepared(model: str) -> Path:
    """Return the folder of a model's token vectors. The first call fetches and distils the model.

    `model` is a name on the Hugging Face hub, a folder with such a model, or a prepared folder.
    """
    require_extra()
    if description(given := Path(model).expanduser()):
        return given
    folder = platformdirs.user_cache_path("webstemma") / "models" / _key(model)
    if not description(folder):
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with (folder / "lock").open("w") as file:
                lock(file)
                if not description(folder):
                    _prepare(model, folder)
        except OSError as error:
            raise UserError(
                f"cannot prepare the model in {folder}: {error}. "
                "Set XDG_CACHE_HOME to a folder with 1 GB free"
            ) from None
    return folder


def install(model: str, target: Path, fetch: bool = True) -> None:
    """Put the prepared model in a study. One that has it already needs no cache and no network."""
    require_extra()
    key, stamp = _key(model), target / "key"
    if description(target) and stamp.is_file() and stamp.read_text("ascii") == key:
        return
    if not fetch:
        print(f"A real run would first fetch and prepare the model {model}.", file=sys.stderr)
        return
    source = prepared(model)
    stamp.unlink(missing_ok=True)
    for name in PREPARED_FILES if source.resolve() != target.resolve() else ():
        with drafted(target / name) as draft:
            draft.unlink(missing_ok=True)
            link_or_copy(source / name, draft)
    write_whole(stamp, key)
