"""Open the explorer on the whole study in a browser, with queries and a sample to label."""

import argparse
import errno
import logging
import secrets
from pathlib import Path

from webstemma.core.errors import UserError

DEFAULT_PORT = 8765


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError(f"'{text}' is not a port from 0 to 65535")
    return int(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="the study's folder")
    parser.add_argument(
        "--port",
        metavar="N",
        type=_port,
        help=f"default: {DEFAULT_PORT} or, if that is taken, any free port",
    )
    parser.add_argument(
        "--labels",
        metavar="FILE",
        type=Path,
        help="the sheet to label, which may exist (default: DIR/labels/sample-1.csv)",
    )


def execute(options: argparse.Namespace) -> None:
    import socket

    import waitress

    from webstemma.server.access import LOOPBACK
    from webstemma.server.app import create_app
    from webstemma.server.explorer import ServedStudy
    from webstemma.server.label_sheet import LabelSheet

    try:
        listener = socket.create_server(
            (LOOPBACK, DEFAULT_PORT if options.port is None else options.port)
        )
    except OSError as error:
        if options.port is not None or error.errno != errno.EADDRINUSE:
            problem = f"cannot listen on port {options.port or DEFAULT_PORT} ({error.strerror})"
            raise UserError(f"{problem}. Choose another --port") from None
        listener = socket.create_server((LOOPBACK, 0))
    served, token = ServedStudy(options.folder), secrets.token_hex(24)
    sheet = LabelSheet(served.study, options.labels or options.folder / "labels" / "sample-1.csv")
    app, port = create_app(served, sheet, token), listener.getsockname()[1]
    served.warm_up()
    print(
        f"Open http://{LOOPBACK}:{port}/?token={token}\n"
        f"From another machine, first run: ssh -N -L {port}:{LOOPBACK}:{port} THIS_HOST\n"
        "Press Ctrl-C to stop.",
        flush=True,
    )
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # typing may queue a few searches
    waitress.serve(app, sockets=[listener])
