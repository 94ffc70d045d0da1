"""Read a sitemap in any format that sitemaps.org allows: XML, an index, RSS, Atom or plain text."""

import io
import re
from dataclasses import dataclass, field
from xml.parsers import expat

from warcio.bufferedreaders import BufferedReader

from webstemma.collect.journal import Response
from webstemma.core.text.charsets import decoded
from webstemma.core.urls import resolve

LARGEST_SITEMAP = 50 * 2**20
"""The limit of the Sitemaps protocol, in bytes after decompression."""
DEEPEST_NESTING = 1000

_ENTRIES = {
    "urlset": "url",
    "sitemapindex": "sitemap",
    "rss": "item",
    "RDF": "item",
    "feed": "entry",
}
"""For the root element of each format, the element that describes one URL."""
_COMMENT_OR_ROOT = re.compile(
    rf"(?s)<!--.*?(?:-->|\Z)|<(?:[\w.-]+:)?({'|'.join(_ENTRIES)})(?=[\s/>])"
)
_DECLARED_ENCODING = re.compile(rb"""\s*<\?xml[^>]*encoding=["']([\w-]+)""")
_CDATA_OR_BARE_AMPERSAND = re.compile(
    r"(?s)(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!(?:amp|lt|gt|apos|quot|#[0-9]+|#x[0-9a-fA-F]+);)"
)
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|&#0*(?:[0-8]|1[124-9]);")


@dataclass
class Sitemap:
    urls: list[str] = field(default_factory=list)
    is_index: bool = False
    """Whether the URLs are those of further sitemaps."""
    is_recognised: bool = True
    """False for other content, such as the HTML page that some sites send for every address."""
    fault: str = ""
    """Why the file could not be read to its end. The URLs before that point are kept."""


def read_sitemap(response: Response) -> Sitemap:
    # A .gz file has no Content-Encoding. This reader passes on unchanged what is not gzip.
    packed = io.BytesIO(response.content(LARGEST_SITEMAP + 1))
    content = BufferedReader(packed, decomp_type="gzip").read(LARGEST_SITEMAP + 1)
    declared = _DECLARED_ENCODING.match(content)
    # A declaration that can be read as ASCII is wrong if it says UTF-16.
    label = declared[1].decode() if declared and b"-16" not in declared[1] else None
    text = decoded(content, label or response.charset)
    if root := next((found for found in _COMMENT_OR_ROOT.finditer(text) if found[1]), None):
        # Starting at the root skips a server's warnings, and any DTD with entities to expand.
        sitemap = _XmlReader(root[1], response.url).read(text[root.start() :])
    elif text.lstrip().startswith("<"):
        sitemap = Sitemap(is_recognised=False)
    else:
        urls = list(filter(None, map(resolve, text.splitlines())))
        sitemap = Sitemap(urls, is_recognised=bool(urls) or not text.strip())
    if response.truncated or len(content) > LARGEST_SITEMAP:
        sitemap.fault = "it is over 50 MB"
    return sitemap


@dataclass
class _Element:
    prefix: str
    name: str
    attributes: dict[str, str]
    base: str
    text: list[str] = field(default_factory=list)


class _XmlReader:
    """Streams the XML, since the tree of a full sitemap would take many times its size."""

    def __init__(self, root: str, url: str) -> None:
        self._entry_name, self._url = _ENTRIES[root], url
        self._sitemap = Sitemap(is_index=root == "sitemapindex")
        self._open: list[_Element] = []
        self._links: list[str] = []
        self._permalinks: list[str] = []
        self._has_ended = False

    def read(self, xml: str) -> Sitemap:
        # Many sites forget to escape `&` in URLs, at which an XML parser would give up.
        xml = _CDATA_OR_BARE_AMPERSAND.sub(lambda found: found[1] or "&amp;", xml)
        parser = expat.ParserCreate()
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = lambda text: self._open[-1].text.append(text)
        try:
            parser.Parse(_CONTROL_CHARACTER.sub("", xml), True)
        except expat.ExpatError as error:
            if not self._has_ended:  # what a server appends after the root does no harm
                self._sitemap.urls += self._links
                self._sitemap.fault = f"its XML is broken: {str(error).partition(':')[0]}"
        return self._sitemap

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if len(self._open) == DEEPEST_NESTING:
            raise expat.ExpatError("nested too deeply")
        prefix, _, name = tag.rpartition(":")
        base = self._open[-1].base if self._open else self._url
        if "xml:base" in attributes:
            base = resolve(attributes["xml:base"], base) or base
        self._open.append(_Element(prefix, name, attributes, base))

    def _end(self, _tag: str) -> None:
        element = self._open.pop()
        if not self._open:
            self._has_ended = True
        elif element.name == self._entry_name:
            self._sitemap.urls += self._links or self._permalinks
            self._links, self._permalinks = [], []
        # A child with another prefix belongs to an extension, as image:loc does.
        elif (self._open[-1].prefix, self._open[-1].name) == (element.prefix, self._entry_name):
            self._note_url(element)

    def _note_url(self, element: _Element) -> None:
        attributes, text = element.attributes, "".join(element.text).strip()
        if element.name == "guid" and attributes.get("isPermaLink", "true") == "true":
            self._permalinks += filter(None, [resolve(text)])
        # Atom's other relations name attachments, comments and editing interfaces.
        elif element.name in ("loc", "link") and attributes.get("rel", "alternate") == "alternate":
            target = attributes.get("href", text)
            self._links += filter(None, [target and resolve(target, element.base)])
