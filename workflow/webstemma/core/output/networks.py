"""Write a network as GEXF and GraphML, for Gephi, igraph and the like."""

import io
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl
from isal import igzip

from webstemma.core.storage.files import drafted

FORMATS = ("gexf", "graphml")

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>'
_ESCAPES = {
    # XML has no way to write these characters, so they appear as in a URL.
    **{chr(code): f"%{code:02X}" for code in (*range(0x20), 0xFFFE, 0xFFFF)},
    **{character: f"&#{ord(character)};" for character in "\t\n\r"},
    "&": "&amp;",
    "<": "&lt;",
    ">": "&gt;",
    '"': "&quot;",
}

Lines = Iterator[str | pl.LazyFrame]
"""Single lines, and frames with a line in each row."""


def write_network(folder: Path, name: str, nodes: pl.LazyFrame, arcs: pl.LazyFrame) -> None:
    """Nodes have a `name` and may have a `label`. Arcs have a `source`, a `target` and a `weight`.

    Any other columns become attributes. The rows are streamed, whereas a graph library would hold
    an object for every arc.
    """
    for suffix, document in _documents(nodes, arcs, 0).items():
        with drafted(folder / f"{name}.{suffix}") as draft, draft.open("wb") as stream:
            for lines in document:
                stream.writelines(_encoded(lines))


def write_piece(folder: Path, nodes: pl.LazyFrame, arcs: pl.LazyFrame, arcs_before: int) -> None:
    """Write some nodes and arcs of a large network into a folder, for `join_pieces`."""
    for suffix, document in _documents(nodes, arcs, arcs_before).items():
        for place, lines in enumerate(document):
            kind = "shared" if isinstance(lines, str) else "own"
            with (folder / f"{suffix}.{place:04}.{kind}").open("wb") as stream:
                stream.writelines(igzip.compress(text, 1, mtime=0) for text in _encoded(lines))


def join_pieces(folder: Path, name: str, pieces: Sequence[Path]) -> None:
    """Write the network with the suffix `.gz`. Gzip files end to end are one gzip file."""
    for suffix in FORMATS:
        with drafted(folder / f"{name}.{suffix}.gz") as draft, draft.open("wb") as stream:
            for section in sorted(pieces[0].glob(f"{suffix}.*")):
                for piece in pieces[:1] if section.suffix == ".shared" else pieces:
                    with (piece / section.name).open("rb") as own:
                        shutil.copyfileobj(own, stream)


def _documents(nodes: pl.LazyFrame, arcs: pl.LazyFrame, arcs_before: int) -> dict[str, Lines]:
    return dict(zip(FORMATS, (_gexf(nodes, arcs, arcs_before), _graphml(nodes, arcs)), strict=True))


def _encoded(lines: str | pl.LazyFrame) -> Iterator[bytes]:
    if isinstance(lines, str):
        yield f"{lines}\n".encode()
        return
    for batch in lines.collect_batches():
        batch.write_csv(text := io.BytesIO(), include_header=False, quote_style="never")
        yield text.getvalue()


def _text(column: str) -> pl.Expr:
    return pl.col(column).map_batches(_escaped, pl.String, is_elementwise=True)


def _escaped(values: pl.Series) -> pl.Series:
    texts = values.cast(pl.String)
    is_plain = values.dtype.is_numeric() or values.dtype == pl.Boolean
    return texts if is_plain else texts.str.replace_many(_ESCAPES)


def _attributes(rows: pl.LazyFrame, *others: str) -> dict[str, str]:
    """Return the type of each column but the `others`. Both formats name the types alike."""

    def kind(dtype: pl.DataType) -> str:
        if dtype.is_numeric():
            return "long" if dtype.is_integer() else "double"
        return "boolean" if dtype == pl.Boolean else "string"

    return {name: kind(dtype) for name, dtype in rows.drop(others).collect_schema().items()}


def _values(attributes: dict[str, str], form: str) -> pl.Expr:
    """Fill the form with each attribute's name and value. A null has no element."""
    filled = (pl.format(form, pl.lit(name), _text(name)) for name in attributes)
    return pl.concat_str(pl.lit(""), *filled, ignore_nulls=True)


def _ends() -> pl.Expr:
    return pl.format('source="{}" target="{}"', _text("source"), _text("target"))


def _gexf(nodes: pl.LazyFrame, arcs: pl.LazyFrame, arcs_before: int) -> Lines:
    label = "label" if "label" in nodes.collect_schema() else "name"
    of_nodes = _attributes(nodes, *{"name", label})
    of_arcs = _attributes(arcs, "source", "target", "weight")

    def values(attributes: dict[str, str]) -> pl.Expr:
        inner = _values(attributes, '<attvalue for="{}" value="{}"/>')
        return pl.format("<attvalues>{}</attvalues>", inner) if attributes else inner

    yield _DECLARATION
    yield '<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2">'
    yield '<graph defaultedgetype="directed">'
    for element, attributes in (("node", of_nodes), ("edge", of_arcs)):
        yield f'<attributes class="{element}">'
        for name, kind in attributes.items():
            yield f'<attribute id="{name}" title="{name}" type="{kind}"/>'
        yield "</attributes>"
    yield "<nodes>"
    node = '<node id="{}" label="{}">{}</node>'
    yield nodes.select(pl.format(node, _text("name"), _text(label), values(of_nodes)))
    yield "</nodes><edges>"
    edge = pl.format(
        '<edge id="{}" {} weight="{}">{}</edge>', "_id", _ends(), "weight", values(of_arcs)
    )
    yield arcs.with_row_index("_id", arcs_before).select(edge)
    yield "</edges></graph></gexf>"


def _graphml(nodes: pl.LazyFrame, arcs: pl.LazyFrame) -> Lines:
    of_nodes, of_arcs = _attributes(nodes), _attributes(arcs, "source", "target")
    data = '<data key="{}">{}</data>'
    yield _DECLARATION
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
    for element, attributes in (("node", of_nodes), ("edge", of_arcs)):
        for name, kind in attributes.items():
            yield f'<key id="{name}" for="{element}" attr.name="{name}" attr.type="{kind}"/>'
    yield '<graph edgedefault="directed">'
    yield nodes.select(pl.format('<node id="{}">{}</node>', _text("name"), _values(of_nodes, data)))
    yield arcs.select(pl.format("<edge {}>{}</edge>", _ends(), _values(of_arcs, data)))
    yield "</graph></graphml>"
