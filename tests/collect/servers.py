"""Servers on loopback that log what they are asked."""

import itertools
import os
import socket
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from warcio.archiveiterator import ArchiveIterator

from tests.support import need
from webstemma.collect.http import pace

DROP = object()
"""An answer: close the connection halfway through the body."""


class Request(NamedTuple):
    method: str
    target: str
    headers: dict
    at: float
    port: int
    """The client's, which tells its connections apart."""

    @property
    def path(self):
        return urlsplit(self.target).path

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.target).query, keep_blank_values=True))


@contextmanager
def serve(answer, tls=None):
    """`answer(request)` gives HTML, None for a 404, (status, headers, body) or DROP."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self):
            at, port = pace.time.monotonic(), self.client_address[1]
            request = Request(self.command, self.path, dict(self.headers), at, port)
            server.log.append(request)
            reply = answer(request)
            dropped = self.close_connection = reply is DROP
            if not isinstance(reply, tuple):
                reply = (404, {}, "") if reply is None else (200, {}, "half" if dropped else reply)
            status, headers, body = reply
            body = body.encode() if isinstance(body, str) else body
            with suppress(ConnectionError):
                self.send_response(status)
                headers = {"Content-Type": "text/html; charset=utf-8", **headers}
                for header in {**headers, "Content-Length": len(body) + 99 * dropped}.items():
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(body)

        do_POST = do_HEAD = do_GET

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.log = []
        server.url = f"http{'s' if tls else ''}://127.0.0.1:{server.server_port}"
        server.handle_error = lambda *_: None
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def gaps(requests):
    """Rounded, since the test clock adds up its pauses in floating point."""
    return [round(after.at - before.at, 3) for before, after in itertools.pairwise(requests)]


def pages(answers):
    return lambda request: answers.get(request.path)


def targets(server):
    return [request.target for request in server.log]


@contextmanager
def closed_port():
    """The URL of a port that is ours, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


def program(server, name):
    folder = os.environ.get(variable := f"WEBSTEMMA_TEST_{server.upper()}")
    need(folder and Path(folder, name).exists(), f"{variable} is not set: source .ci/servers")
    return Path(folder, name)


@contextmanager
def started(command, folder):
    """A third-party server, whose command ends with its option for the port."""
    with closed_port() as url:
        port = urlsplit(url).port
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    with (folder / "server.log").open("w") as log:
        process = subprocess.Popen(
            [*command, str(port)], cwd=folder, stdout=log, stderr=log, env=environment
        )
    try:
        for _ in range(1200):
            assert process.poll() is None, (folder / "server.log").read_text()
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
            time.sleep(0.1)
        yield url
    finally:
        process.kill()
        process.wait()


def captures(file):
    """(URL, time, status, body) of each response, read by warcio with its digests checked."""
    with file.open("rb") as stream:
        return [
            (
                record.rec_headers["WARC-Target-URI"],
                record.rec_headers["WARC-Date"],
                int(record.http_headers.get_statuscode()),
                record.content_stream().read(),
            )
            for record in ArchiveIterator(stream, check_digests="raise")
            if record.rec_type == "response"
        ]
