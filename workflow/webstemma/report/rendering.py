"""The templates, with the script and the styles that go into every page."""

import base64
import hashlib
import re
from pathlib import Path

import jinja2
from markupsafe import Markup, escape

from webstemma.core.output.wording import count, listing
from webstemma.core.paths import PACKAGE


def _joined(folder: Path) -> Markup:
    """Join our own scripts or styles. Nothing else goes into a page unescaped."""
    files = sorted(folder.rglob("*.*"))
    return Markup("\n".join(file.read_text(encoding="utf-8") for file in files))


def _with_code(text: str) -> Markup:
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


def template_environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(PACKAGE / "report" / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    script = _joined(PACKAGE / "report" / "scripts")
    environment.filters["with_code"] = _with_code
    environment.globals.update(
        count=count,
        listing=listing,
        styles=_joined(PACKAGE / "report" / "styles"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return environment
