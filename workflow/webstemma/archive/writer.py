"""Write WARC records."""

import io
import uuid
from collections.abc import Iterable, Mapping
from datetime import datetime
from http import HTTPStatus
from typing import BinaryIO, NamedTuple

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from webstemma.archive.content import NOT_FETCHED

_SAME_PAYLOAD = "http://netpreserve.org/warc/1.1/revisit/identical-payload-digest"
_REASONS = {status.value: status.phrase for status in HTTPStatus}


class Original(NamedTuple):
    """The record that holds the body which a revisit repeats."""

    record_id: str
    url: str
    at: datetime
    digest: str


def record_id(date: str, url: str) -> str:
    return f"<{uuid.uuid5(uuid.NAMESPACE_URL, f'{date} {url}').urn}>"


def write_response(
    stream: BinaryIO,
    url: str,
    at: datetime,
    body: bytes,
    status: int = 200,
    headers: Iterable[tuple[str, str]] = (("Content-Type", "text/html; charset=utf-8"),),
    warc_headers: Mapping[str, str] | None = None,
) -> None:
    """Append one gzipped record. The same response always gives the same bytes."""
    _write(stream, "response", url, at, body, _http(status, headers), warc_headers or {})


def write_revisit(
    stream: BinaryIO,
    url: str,
    at: datetime,
    headers: Iterable[tuple[str, str]],
    original: Original,
) -> None:
    """Append a record that has a page's HTTP headers, and refers to another for its body."""
    fields = {
        "WARC-Profile": _SAME_PAYLOAD,
        "WARC-Refers-To": original.record_id,
        "WARC-Refers-To-Target-URI": original.url,
        "WARC-Refers-To-Date": _date(original.at),
        "WARC-Payload-Digest": original.digest,
        "WARC-Truncated": "length",  # WARC 1.1, 6.7.2, asks for this where the body is left out
    }
    _write(stream, "revisit", url, at, b"", _http(200, headers), fields)


def write_not_fetched(stream: BinaryIO, url: str, at: datetime, reason: str) -> None:
    """A note that an archive lists a page at this time, and why its content is missing."""
    block = NOT_FETCHED + f" {' '.join(reason.split())}\r\n".encode()
    _write(stream, "metadata", url, at, block, None, {"Content-Type": "application/warc-fields"})


def _date(at: datetime) -> str:
    return at.strftime("%Y-%m-%dT%H:%M:%S.%fZ" if at.microsecond else "%Y-%m-%dT%H:%M:%SZ")


def _http(status: int, headers: Iterable[tuple[str, str]]) -> StatusAndHeaders:
    status_line = f"{status} {_REASONS.get(status, 'Unknown')}"
    return StatusAndHeaders(status_line, list(headers), protocol="HTTP/1.1")


def _write(
    stream: BinaryIO,
    kind: str,
    url: str,
    at: datetime,
    body: bytes,
    http: StatusAndHeaders | None,
    fields: Mapping[str, str],
) -> None:
    writer = WARCWriter(stream, gzip=True, warc_version="1.1")
    record = writer.create_warc_record(
        url,
        kind,
        payload=io.BytesIO(body),
        length=len(body),
        warc_content_type=fields.get("Content-Type", ""),
        http_headers=http,
        warc_headers_dict={
            "WARC-Date": _date(at),
            "WARC-Record-ID": record_id(_date(at), url if kind == "response" else f"{url} {kind}"),
            **fields,
        },
    )
    writer.write_record(record)
