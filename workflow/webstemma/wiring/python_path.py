"""Snakemake starts Python for a cluster job or a `run:` rule without quoting its path."""

import atexit
import os
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

import platformdirs
from xxhash import xxh3_64_hexdigest

from webstemma.core.errors import UserError


def unquoted_python(is_local: bool) -> str:
    """Return a path that starts this Python, and that the shell takes as one word."""
    if (quoted := shlex.quote(sys.executable)) == sys.executable:
        return quoted
    # A cluster's nodes do not share /tmp.
    folders = [Path(".snakemake").absolute(), platformdirs.user_cache_path("webstemma")]
    if is_local:
        folders = [Path(tempfile.mkdtemp("", "webstemma-", "/tmp")), *folders]
        atexit.register(shutil.rmtree, folders[0], ignore_errors=True)
    for folder in folders:
        script = folder / f"python-{xxh3_64_hexdigest(quoted.encode())}"
        if shlex.quote(str(script)) == str(script):
            if not script.exists():
                folder.mkdir(parents=True, exist_ok=True)
                script.write_text(f'#!/bin/sh\nexec {quoted} "$@"\n')
                script.chmod(0o755)
            if os.access(script, os.X_OK):  # /tmp may be mounted so that nothing in it runs.
                return str(script)
    raise UserError(
        f"a cluster job cannot start {quoted}, since that path has a space or a special "
        "character. Install webstemma, or keep the study, under a plain path"
    )
