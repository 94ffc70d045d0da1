"""The site graphs as GEXF and GraphML, for Gephi, igraph and the like."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

import polars as pl

from webstemma.core.schemas import pair_name
from webstemma.core.storage.store import Study
from webstemma.genealogy.schemas import COUNTED, RELATIONS
from webstemma.graph import statistics
from webstemma.graph.schemas import SITE_LINKS

_ATTRIBUTES = {"pages": "long", "pagerank": "double", "region": "string", "scc": "string"}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def _allowed(value: object) -> str:
    """Percent-encode the characters that XML has no way to write."""
    return _NOT_IN_XML.sub(lambda found: f"%{ord(found[0]):02X}", str(value))


def _quoted(value: object) -> str:
    return quoteattr(_allowed(value))


def _edges(arcs: pl.DataFrame) -> Iterator[tuple[str, int]]:
    for source, target, weight in arcs.select("source", "target", "weight").iter_rows():
        yield f"source={_quoted(source)} target={_quoted(target)}", weight


def _gexf(sites: pl.DataFrame, arcs: pl.DataFrame) -> Iterator[str]:
    yield '<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2">'
    yield '<graph defaultedgetype="directed"><attributes class="node">'
    for name, kind in _ATTRIBUTES.items():
        yield f'<attribute id="{name}" title="{name}" type="{kind}"/>'
    yield "</attributes><nodes>"
    for site in sites.iter_rows(named=True):
        name = _quoted(site["site"])
        values = "".join(f'<attvalue for="{a}" value={_quoted(site[a])}/>' for a in _ATTRIBUTES)
        yield f"<node id={name} label={name}><attvalues>{values}</attvalues></node>"
    yield "</nodes><edges>"
    for number, (ends, weight) in enumerate(_edges(arcs)):
        yield f'<edge id="{number}" {ends} weight="{weight}"/>'
    yield "</edges></graph></gexf>"


def _graphml(sites: pl.DataFrame, arcs: pl.DataFrame) -> Iterator[str]:
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
    attributes = {"name": "string", **_ATTRIBUTES}
    for name, kind in attributes.items():
        yield f'<key id="{name}" for="node" attr.name="{name}" attr.type="{kind}"/>'
    yield '<key id="weight" for="edge" attr.name="weight" attr.type="long"/>'
    yield '<graph edgedefault="directed">'
    for site in sites.rename({"site": "name"}).iter_rows(named=True):
        values = "".join(f'<data key="{a}">{escape(_allowed(site[a]))}</data>' for a in attributes)
        yield f"<node id={_quoted(site['name'])}>{values}</node>"
    for ends, weight in _edges(arcs):
        yield f'<edge {ends}><data key="weight">{weight}</data></edge>'
    yield "</graph></graphml>"


def write_graph(folder: Path, name: str, sites: pl.DataFrame, arcs: pl.DataFrame) -> None:
    """Write both formats line by line, as a graph library would hold an object for every arc."""
    arcs = arcs.sort("source", "target")
    for suffix, lines in (("gexf", _gexf), ("graphml", _graphml)):
        with (folder / f"{name}.{suffix}").open("w", encoding="utf-8") as stream:
            stream.write('<?xml version="1.0" encoding="UTF-8"?>\n')
            stream.writelines(f"{line}\n" for line in lines(sites, arcs))


def write_site_graphs(study: Study, snapshots: list[str]) -> None:
    sites = {snapshot: statistics.sites(study, snapshot) for snapshot in snapshots}
    with study.replacing(study.results / "graphs") as folder:
        for snapshot in snapshots:
            arcs = study.scan(SITE_LINKS, snapshot).drop("snapshot").collect()
            write_graph(folder, f"site_links_{snapshot}", sites[snapshot], arcs)
        for old, new in itertools.pairwise(snapshots):
            arcs = (
                study.scan(RELATIONS, pair_name(old, new))
                .filter(COUNTED, scope="inter")
                .group_by(source="child_site", target="parent_site")
                .agg(weight=pl.len())
                .drop_nulls()
                .collect()
            )
            # A site that is gone by the new snapshot appears as it last was.
            both = pl.concat([sites[new], sites[old]]).unique("site", keep="first").sort("site")
            write_graph(folder, f"site_copies_{pair_name(old, new)}", both, arcs)
