"""The labelled data, and the studies of it that the sets share."""

import json
import lzma
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from benchmarks.harness import python, write_config
from webstemma.core.storage.store import Study


@dataclass(frozen=True)
class Workbench:
    data: Path
    """The folder of the labelled data."""
    cache: Path
    """Inputs and studies stay here between runs. A study redoes what changed code has outdated."""
    cores: str = "all"
    _made: set[tuple[str, str]] = field(default_factory=set)

    def truth(self, path: str) -> pl.DataFrame:
        """Read a TSV file of the labelled data."""
        return pl.read_csv(self.data / path, separator="\t", quote_char=None)

    def documents(self, name: str, file: str = "documents") -> pl.DataFrame:
        """Read the dated documents of a set under `documents/`."""
        return pl.read_ndjson(lzma.decompress(self._packed(name, file).read_bytes()))

    def input_file(self, name: str, content: bytes) -> Path:
        """Keep a study's input in the cache. An unchanged file is left alone, and stays parsed."""
        file = self.cache / "inputs" / name
        if not file.exists() or file.read_bytes() != content:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)
        return file

    def study(
        self, name: str, snapshots: Mapping[str, Path | list[Path]], *targets: str, **config: object
    ) -> Study:
        """Bring the targets of a study up to date. Sets that give the same name share the study."""
        folder, sources = self.cache / name, json.loads(json.dumps(snapshots, default=str))
        config = {"snapshots": sources, **config}
        wanted = {(name + json.dumps(config), target) for target in targets}
        if not wanted <= self._made:
            write_config(folder, **config)
            python("-m", "webstemma", "run", folder, *targets, "--cores", self.cores)
            self._made.update(wanted)
        return Study(folder / "results")

    def crawl_study(self, name: str, *targets: str) -> Study:
        """Study a corpus such as `sites`, which has a folder or an archive for each year."""
        years = sorted((self.data / name).glob("[12]*"))
        return self.study(name, {path.name[:4]: path for path in years}, *targets)

    def document_study(self, name: str, *targets: str, file: str = "documents") -> Study:
        """Study a set under `documents/` as one snapshot, called `all`, with default settings."""
        content = lzma.decompress(self._packed(name, file).read_bytes())
        table = self.input_file(f"{name}-{file}.jsonl", content)
        return self.study(f"{name}-{file}", {"all": table}, *targets)

    def _packed(self, name: str, file: str) -> Path:
        return self.data / "documents" / name / f"{file}.jsonl.xz"
