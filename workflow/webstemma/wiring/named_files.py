"""The files that the config names are checked before a run touches any result."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from webstemma.core.errors import UserError
from webstemma.core.jobs.execute import load_function, typed_arguments


@dataclass(frozen=True)
class NamedFile:
    key: str
    """The config key that names it."""
    paths: list[str]
    reader: str | None = None
    """A function that raises a `UserError` if the files' content is of no use."""
    arguments: Mapping[str, Any] = field(default_factory=dict)

    def check(self, closely: bool) -> None:
        """Reading takes time, so the content is checked only `closely`, when a job will need it."""
        for path in self.paths:
            if not Path(path).is_file():
                problem = "is a folder, not a file" if Path(path).is_dir() else "does not exist"
                hint = "Paths are relative to the study's folder"
                raise UserError(f"{self.key}: cannot read {path}, which {problem}. {hint}")
            if not os.access(path, os.R_OK):
                raise UserError(f"{self.key}: cannot read {path}. Check its permissions")
        if closely and self.reader:
            reader = load_function(self.reader)
            reader(**typed_arguments(reader, self.arguments))
