"""The job behind a study's `surface:` section, and its tables."""

import logging
import re

import polars as pl

from webstemma.collect.http.client import authority
from webstemma.collect.jobs import network_turn
from webstemma.collect.record import COLLECTED
from webstemma.core.output.exhibits import published
from webstemma.core.output.tables import TableWriter, beside_paper
from webstemma.core.storage.store import Study
from webstemma.core.urls import resolve
from webstemma.forms.purpose import SURFACEABLE
from webstemma.forms.schemas import FORMS
from webstemma.forms.settings import Surfacing
from webstemma.forms.surfacing.surface import surface

log = logging.getLogger(__name__)

MOST_PAGES = 20


def start_pages(study: Study, snapshot: str, named: list[str]) -> list[str]:
    """Return a host's pages that the config names, and those on which the snapshot saw its
    forms."""
    forms = study.scan(FORMS, snapshot).filter(pl.col("class") == SURFACEABLE)
    seen = map(resolve, forms.sort("pages", "url", descending=[True, False]).collect()["url"])
    own = list(dict.fromkeys(url for url in seen if url and authority(url) == authority(named[0])))
    if len(own) > MOST_PAGES:
        log.info("Of %d archived pages with forms, the first %d are used.", len(own), MOST_PAGES)
    # For a bare host the scheme is only a guess, so archived pages replace it.
    pages = [url for url in named if not own or url != f"https://{authority(url)}/"]
    return list(dict.fromkeys(pages + own[:MOST_PAGES]))


def surface_hosts(study: Study, newest: str, settings: Surfacing) -> None:
    forms, templates, hosts = [], [], []
    for host in dict.fromkeys(map(authority, settings.hosts)):
        pages = start_pages(study, newest, [u for u in settings.hosts if authority(u) == host])
        with network_turn():
            found = surface(
                pages, COLLECTED / "_surfaced" / re.sub(r"[^\w.-]", "_", host), settings
            )
        log.info("%s: %d URLs. %s", host, len(found.urls), found.stopped or "")
        own_forms, own_templates = found.tables()
        forms.append(own_forms)
        templates.append(own_templates)
        status = "failed" if found.failed else "limited" if found.stopped else "complete"
        hosts.append((host, status, found.requests, len(found.urls), found.stopped or ""))
    writer, paper = TableWriter(study, "surface", synthetic=False), published("surface")
    columns = ["host", "status", "requests", "urls", "detail"]
    writer.write("surfaced_hosts", pl.DataFrame(hosts, columns, orient="row"))
    writer.write("surfaced_forms", beside_paper(pl.concat(forms), paper["surfaced_forms"]))
    writer.write("surfaced_templates", pl.concat(templates))
