"""The command line. Each command's module loads its heavy imports only when it runs."""

import argparse
import atexit
import gc
import importlib
import io
import os
import sys

from webstemma.core.errors import UserError

COMMANDS = (
    "init",
    "run",
    "clean",
    "serve",
    "trace",
    "compare",
    "sample",
    "query",
    "graph",
    "surface",
)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        prog="webstemma", description="Who copied whom in web archives.", allow_abbrev=False
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name in COMMANDS:
        module = importlib.import_module(f"{__name__}.{name}")
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        command.set_defaults(execute=module.execute)
        module.add_arguments(command)
    options = parser.parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.encoding.lower() != "utf-8":
        sys.stdout.reconfigure(errors="backslashreplace")  # a locale may lack a page's letters
    # Imports make many objects and no garbage, and the end of the process frees them all.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    try:
        options.execute(options)
        sys.stdout.flush()
    except BrokenPipeError:  # as in `webstemma ... | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (UserError, OSError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
