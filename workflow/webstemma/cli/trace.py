"""Print a page's ancestors and descendants, or a text's origin and the pages that have it."""

import argparse
import json
import os
import shutil
from pathlib import Path

from webstemma.core.output.wording import json_safe


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="the study's folder")
    parser.add_argument(
        "url", metavar="URL", nargs="?", help="the page; https:// and www. may be left out"
    )
    parser.add_argument("--text", help="a sentence or more, in place of a URL")
    parser.add_argument(
        "--all", action="store_true", help="every relative and every passage, in full"
    )
    parser.add_argument(
        "--format", choices=["text", "json"], default="text", help="json leaves nothing out"
    )


def execute(options: argparse.Namespace) -> None:
    from webstemma.api.trace import trace
    from webstemma.core.storage.store import Study
    from webstemma.provenance.trace.terminal import Printer

    as_json = options.format == "json"
    url, text = (
        typed and os.fsencode(typed).decode(errors="replace")
        for typed in (options.url, options.text)
    )
    found = trace(Study(options.folder / "results"), url, text, options.all or as_json)
    if as_json:
        print(json_safe(json.dumps(found, ensure_ascii=False, indent=1)))
    else:
        print(Printer(options.all, min(100, shutil.get_terminal_size().columns))(found))
