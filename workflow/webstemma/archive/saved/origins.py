"""The URL, the time and the status of a saved file, from its tool's notes or else from its path."""

import functools
import os
import re
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from webstemma.archive.headers import record_date
from webstemma.archive.saved.folders import folder_date
from webstemma.archive.saved.httrack import LOG_FILES, Log
from webstemma.archive.saved.marks import Head, Mark, escaped, read_head
from webstemma.core.urls import resolve, site_named

_LEFT_BY_TOOLS = re.compile(r"^\.|\.(?:orig|tmp|readme|delayed)$|^(?:Thumbs\.db|desktop\.ini)$")
_ASSETS = re.compile(
    r"(?i)(.+)[_.-](?:files|dateien|fichiers|archivos|arquivos|ficheiros|file|bestanden|filer"
    r"|pliki|tiedostot|soubory|elemei|dosyalar)"
)
"""The folder in which a browser puts a page's images and frames, named in its own language."""
_ADDED_EXTENSION = re.compile(r"(?i)(\?.*?|\.(?:php\d?|aspx?|jsp|cfm|cgi))(?:/index)?\.html$")
_ABSOLUTE_LINK = re.compile(rb"""(?i)<a\s[^<>]*?\bhref=["']?(?:(https?://[^/"'\s<>]+)|[/.])""")
_REMEMBERED = 100_000


class Origin(NamedTuple):
    url: str
    time: datetime | None = None
    """When it was saved, if the tool has noted that."""
    status: int = 200
    mime: str | None = None
    tool: str | None = None
    """The tool whose note gives the URL. None if the URL comes from the file's path."""
    doubtful_extension: bool = False
    """Whether the .html at the URL's end may have been added by `wget -E`."""


class SavedFiles:
    """Finds the origins of files, and remembers the logs and folders that it has read for that.

    `site` is always the folder above a file that is named after its host, if there is one.
    """

    def __init__(self) -> None:
        self.origin = functools.lru_cache(_REMEMBERED)(self._origin)
        self._log = functools.lru_cache(8)(Log)
        self._folder = functools.lru_cache(1024)(_Folder)

    def estimated_time(self, file: str, site: str | None) -> datetime:
        """Estimate when a file was saved. Its own time comes last, since copying may reset that."""
        if time := folder_date(site or file) or self._log(_project(file, site)).launched:
            return time
        return datetime.fromtimestamp(int(Path(file).stat().st_mtime), UTC)

    def _origin(self, file: str, site: str | None) -> Origin | None:
        """Return None for a file that is no capture of a URL, such as a tool's own."""
        folder, name = os.path.split(file)
        if _LEFT_BY_TOOLS.search(name) or self._is_asset(folder, site):
            return None
        head, project = read_head(file, is_loose=not site), _project(file, site)
        mark = self._trusted_mark(head, file, site) if site else _loose_mark(head, file)
        if entry := self._log(project).entry(file[len(project) :].lstrip("/")):
            # An update logs 304 for a file that it keeps, and a resumed download logs 206.
            status = entry.status if entry.status >= 400 else 200
            time = mark.time if mark and mark.tool == "httrack" else None
            return Origin(escaped(entry.url), time, status, entry.mime, "httrack")
        if mark:
            return Origin(mark.url.partition("#")[0], mark.time, tool=mark.tool)
        return self._from_path(head, file, site) if site else None

    def _is_asset(self, folder: str, site: str | None) -> bool:
        """A mirror may hold a folder of that name too, but there it is a part of the site."""
        above, name = os.path.split(folder)
        if not (found := _ASSETS.fullmatch(name)) or (site and self._folder(site).is_mirror):
            return False
        return found[1] in self._folder(above).saved_whole

    def _trusted_mark(self, head: Head, file: str, site: str) -> Mark | None:
        """Many a live page keeps the note of the page whose design it was made from."""
        if not (head.marks or head.declared):
            return None
        host, is_mirror = _host(site), self._folder(site).is_mirror
        has_assets = Path(file).stem in self._folder(os.path.split(file)[0]).saved_whole
        for mark in head.marks:
            if mark.tool == "httrack" and mark.url.split("/")[2].lower() == host.lower():
                return mark
        for mark in head.marks:
            signs = (site_named(mark.url) == site_named(host)) + (not is_mirror)
            if mark.tool != "httrack" and signs + (has_assets or mark.tool != "browser") >= 2:
                return mark
        return _declared(head, file) if has_assets and not is_mirror else None

    def _from_path(self, head: Head, file: str, site: str) -> Origin:
        first, slash, rest = (path := file[len(site) + 1 :]).partition("/")
        # wayback-machine-downloader gives each capture time a folder.
        time = record_date(first.encode()) if slash and re.fullmatch(r"\d{14}", first) else None
        path = re.sub(r"@(?=[\w-]+=)", "?", f"/{rest if time else path}")  # Windows allows no "?".
        path = re.sub(r"(\.html?)\.\d+$", r"\1", path)  # wget numbers a file that it gets again.
        path = re.sub(r"/index\.html(?=\?|$)", "/", _ADDED_EXTENSION.sub(r"\1", path))
        path = quote(os.fsencode(re.sub("%(?![0-9A-Fa-f]{2})", "%25", path)), "/?&=%:@+,;!$'()*")
        origin = Origin(f"http://{_host(site)}{path}", time or head.served_at)
        if time or not path.endswith(".html"):
            return origin
        has_extension = self._has_extension(head, file, origin.url)
        url = origin.url.removesuffix(".html") if has_extension is False else origin.url
        return origin._replace(url=url, doubtful_extension=has_extension is None)

    def _has_extension(self, head: Head, file: str, url: str) -> bool | None:
        """Say whether the URL of about.html really ends in .html, or None if nothing shows it."""
        folder, name = os.path.split(file)
        names, stem = self._folder(folder).names, name.removesuffix(".html")
        # `wget -K` names its backup after the URL, whatever it calls the file.
        if f"{name}.orig" in names or f"{stem}.orig" in names:
            return f"{name}.orig" in names
        # A page may name another spelling of itself as canonical, so this is no proof of .html.
        own = (site_named(url), url.split("/", 3)[3].removesuffix(".html"))
        for declared in filter(None, (resolve(written, url) for written in head.declared)):
            if (site_named(declared), declared.split("/", 3)[3].removesuffix("/")) == own:
                return None if stem in names and stem not in self._folder(folder).folders else False
        return None


def consulted_paths(sites: dict[str, str | None]) -> set[str]:
    """Return the files, and all folders and logs that their origins and times may depend on."""
    paths = {*sites}
    for folder, site in {(os.path.split(file)[0], site) for file, site in sites.items()}:
        paths.update(own or "." for own in (folder, os.path.split(folder)[0], site or folder))
        project = _project(f"{folder}/" if folder else "", site)
        paths.update(str(Path(project, log)) for log in LOG_FILES)
    return paths


class _Folder:
    def __init__(self, path: str) -> None:
        entries = list(os.scandir(path or "."))
        self.names = {entry.name for entry in entries}
        self.folders = {entry.name for entry in entries if entry.is_dir()}
        assets = {name: found[1] for name in self.folders if (found := _ASSETS.fullmatch(name))}
        self.saved_whole = {
            stem for stem in assets.values() if self.names & {f"{stem}.html", f"{stem}.htm"}
        }
        """The pages, without their extensions, that a browser saved with a folder of assets."""
        self.is_mirror = "index.html" in self.names or len(self.folders) > len(assets)
        """Whether this is a crawler's work, and not a collection of single pages."""


def _project(file: str, site: str | None) -> str:
    """Return the folder in which HTTrack would keep its log."""
    return os.path.split(site or os.path.split(file)[0])[0]


def _host(site: str) -> str:
    return re.sub(r"[_+](\d+)$", r":\1", site.rpartition("/")[2])


def _loose_mark(head: Head, file: str) -> Mark | None:
    """The first note is that of the tool which saved the page last."""
    return head.marks[0] if head.marks else _declared(head, file)


def _declared(head: Head, file: str) -> Mark | None:
    """Firefox notes no URL, so take the one that the page declares, unless there is cause to doubt.

    A reprint often declares its original's URL, and must not be taken for that original.
    """
    urls = [url for url in head.declared if re.match("https?://", url)]
    if len(sites := {*map(site_named, urls)}) != 1:
        return None
    with Path(file).open("rb") as stream:
        links = Counter(_ABSOLUTE_LINK.findall(stream.read(1 << 22)))
    # A page that was saved whole has only absolute links, and its menus lead to its own site.
    if links and b"" not in links:
        linked = Counter[str | None]()
        for start, count in links.items():
            linked[site_named(start.decode(errors="replace"))] += count
        if 2 * linked[sites.pop()] < max(linked.values()) and max(linked.values()) > 2:
            return None
    return Mark("browser", urls[0])
