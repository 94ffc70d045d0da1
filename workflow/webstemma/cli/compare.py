"""Print the passages that two text, HTML or PDF files share, with the edits marked."""

import argparse
import os
import shutil
from pathlib import Path

from webstemma.core.errors import UserError
from webstemma.core.storage.files import refuse_foreign, write_whole


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "parent", metavar="A", type=Path, help="the source, if you know which it is"
    )
    parser.add_argument("child", metavar="B", type=Path, help="the file that may have copied it")
    parser.add_argument("--html", metavar="FILE", type=Path, help="also write them side by side")
    parser.add_argument(
        "--translations", action="store_true", help="also find translations; fetches a model once"
    )
    parser.add_argument(
        "--model", metavar="NAME", help="do so with this model on the Hugging Face hub, or folder"
    )
    for option, kind, meaning in (
        ("--min-words", int, "the length of the shortest passage; 30 unless given"),
        ("--min-similarity", float, "0.8 for close copies only, 1 for verbatim ones"),
    ):
        parser.add_argument(option, metavar="N", type=kind, default=argparse.SUPPRESS, help=meaning)


def execute(options: argparse.Namespace) -> None:
    from pydantic import ValidationError

    from webstemma.core.output.masking import masked
    from webstemma.corpus.html.one_file import read_content
    from webstemma.provenance.comparison import SIGNATURE, Document, compare
    from webstemma.provenance.settings import PassageSettings

    given = {key: value for key, value in vars(options).items() if key.startswith("min_")}
    try:
        settings = PassageSettings(**given)
    except ValidationError as error:
        fault = error.errors()[0]
        raise UserError(f"--{str(fault['loc'][0]).replace('_', '-')}: {fault['msg']}") from None
    if page := options.html:
        refuse_foreign(page, lambda file: file.read_text("utf-8").startswith(SIGNATURE), "--html")
    files = options.parent, options.child
    above = os.path.commonpath([file.absolute().parent for file in files])
    names = [Path(os.path.relpath(file, above)) if file.is_absolute() else file for file in files]
    # A file name that is not valid UTF-8 must be repaired before it can be printed.
    parent, child = (
        Document(bytes(name).decode(errors="replace"), masked(read_content(file), keep_length=True))
        for name, file in zip(names, files, strict=True)
    )
    comparison = compare(
        parent, child, settings, translations := options.model or options.translations
    )
    if page:
        write_whole(page, comparison.html())
    print(*comparison.lines(min(100, shutil.get_terminal_size().columns)), sep="\n")
    if not translations and comparison.differ_in_language:
        print("A and B are in different languages. To look for translations, add --translations.")
