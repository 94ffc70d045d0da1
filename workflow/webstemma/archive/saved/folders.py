"""What the names of folders tell about the files in them: their site, and perhaps their date."""

import functools
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from pathlib import Path

from webstemma.archive.headers import record_date

HOST_FOLDER = re.compile(
    r"(?i)(?:(?:[\w-]+\.)+(?:[^\W\d_]{2,}|xn--[\w-]+)|\d+(?:\.\d+){3}|localhost)(?:[:_+]\d+)?"
)
_WEB_TYPES = r"[sx]?html?|php\d?|aspx?|jsp|pdf|txt|md|rst|py|js|css|svg|png|gif|jpe?g|webp"
ARCHIVE_NAME = re.compile(rf"(?i)\.(?:w?arc|wacz|wet)(?:\.(?!(?:{_WEB_TYPES})\b)\w+){{0,2}}$")
"""Matches crawl.warc.gz.open, but not a site's page such as patches.Arc.html."""
TABLE_NAME = re.compile(r"(?i)\.(?:[ct]sv|jsonl?|ndjson|parquet)(?:\.(?:gz|zstd?|bz2|xz|zip))?$")

_PAGE_NAME = re.compile(r"(?i)\.(?:[sx]?html?|php\d?|aspx?|jsp|cfm|cgi)$|\?|^[^.]*$")
_NOTE_NAME = re.compile(r"(?i)[._]|readme|licen[cs]e|thumbs\.db|desktop\.ini")
"""Starts the names of files that lie beside an export, such as Spark's _SUCCESS."""
_DATE_NAME = re.compile(r"(\d{4})(?:[-_.]?(\d\d)(?:[-_.]?(\d\d)(\d{6})?)?)?")
_DAY_IN_NAME = re.compile(r"(?<!\d)(\d{4})[-_.](\d\d)[-_.](\d\d)()(?!\d)")


def saved_sites(files: Iterable[str], patterns: Sequence[str]) -> dict[str, str]:
    """Map each file that was saved from a site to the folder that is named after its host.

    That folder is the one that a pattern names, or lies below it.
    """
    named = [Path(re.sub(r"[^/]*[*?[].*", "", pattern)).expanduser() for pattern in patterns]
    exact = [Path(pattern).expanduser() for pattern in patterns]  # A name may hold a bracket.
    roots = {str(path.parent if path.is_file() else path) for path in (*named, *exact)}
    below: dict[str, set[str]] = defaultdict(set)
    with_archives, candidates = set[str](), {}
    for file in files:
        parts = file.split("/")
        folders = ["/".join(parts[:end]) for end in range(1, len(parts))]
        start = 0 if "." in roots else next((at for at, f in enumerate(folders) if f in roots), 0)
        hosts = [at for at in range(start, len(folders)) if HOST_FOLDER.fullmatch(parts[at])]
        if ARCHIVE_NAME.search(file):
            with_archives.update(folders[at] for at in hosts)
        elif hosts:
            candidates[file] = [folders[at] for at in hosts]
            for at in hosts:
                below[folders[at]].add(parts[at + 1] + "/" * (at + 1 < len(folders)))

    @functools.cache
    def is_site(folder: str) -> bool:
        """Folders of archives, and of whole mirrors, are often named after a site, too."""
        names, own = below[folder], Path(folder).name.removeprefix("www.")
        if names & {"hts-log.txt", "hts-cache/", f"{own}/", f"www.{own}/"}:
            return False
        if all(name[-1] == "/" and HOST_FOLDER.fullmatch(name[:-1]) for name in names):
            return False
        return folder not in with_archives or "index.html" in names

    found = ((file, next(filter(is_site, folders), None)) for file, folders in candidates.items())
    return _without_exports({file: site for file, site in found if site}, {*map(str, exact)})


def _without_exports(sites: dict[str, str], named: set[str]) -> dict[str, str]:
    """Leave out the tables that are the user's exports. The others are a site's own downloads.

    A table is a download if pages lie beside it, or if it is in a subfolder and is not alone.
    """
    tables = {file for file in sites if TABLE_NAME.search(file)}
    with_files, with_pages = set[str](), set[str]()
    for file, site in sites.items() if tables else ():
        if file not in tables and not _NOTE_NAME.match(name := file.rpartition("/")[2]):
            with_files.add(site)
            with_pages.update([site] if _PAGE_NAME.search(name) else [])

    def is_download(file: str, site: str) -> bool:
        is_deep = file.rpartition("/")[0] != site
        return file not in named and site in (with_files if is_deep else with_pages)

    return {f: site for f, site in sites.items() if f not in tables or is_download(f, site)}


def folder_date(path: str) -> datetime | None:
    """Return the date that one of the two folders above a site or a single page is named after."""
    for folder in Path(path).parents[:2]:
        if found := _DATE_NAME.fullmatch(folder.name) or _DAY_IN_NAME.search(folder.name):
            year, month, day, time = found.groups()
            stamp = f"{year}{month or '01'}{day or '01'}{time or '000000'}"
            if date := record_date(stamp.encode()):
                return date
    return None
