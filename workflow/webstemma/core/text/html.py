"""From the bytes of a page to its tree."""

import turbohtml
from turbohtml import Document

from webstemma.core.text.charsets import stray_share


def parse_html(body: bytes, charset: str | None) -> Document:
    try:
        document = turbohtml.parse(
            body,
            encoding=charset,
            detect_encoding=True,
            positions=False,
            allow_declarative_shadow_roots=False,
        )
    except LookupError:  # the standard says to ignore an unknown label
        return parse_html(body, None)
    guessed = document.encoding_confidence == "tentative" and document.encoding != "UTF-8"
    # A stray byte must not garble all the rest of a page that declares no charset.
    is_utf8 = guessed and not body.isascii() and stray_share(body) < 0.25
    return parse_html(body, "utf-8") if is_utf8 else document
