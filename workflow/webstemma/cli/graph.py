"""Find the SCCs, the bow-tie and the PageRank of any directed graph, even beyond memory."""

import argparse
import logging
from pathlib import Path

from webstemma.core.errors import UserError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "edges",
        metavar="EDGES",
        type=Path,
        help="Parquet with src and dst, or text with an arc a line; integer ids or URLs",
    )
    parser.add_argument(
        "--out", metavar="DIR", type=Path, required=True, help="where nodes.parquet is written"
    )
    parser.add_argument(
        "--nodes", metavar="N", type=int, help="the ids are 0 to N-1, even those without arcs"
    )
    parser.add_argument("--memory", metavar="SIZE", help="the most to use (default: 8GB)")


def _bytes(size: str) -> int:
    from pydantic import ByteSize, TypeAdapter, ValidationError

    try:
        return int(TypeAdapter(ByteSize).validate_python(size))
    except ValidationError:
        raise UserError(f"--memory {size} is not a size. Write it as in 2GB or 500MB") from None


def execute(options: argparse.Namespace) -> None:
    from webstemma.core.storage.store import Study
    from webstemma.graph.standalone import NODES, solve

    if options.nodes is not None and options.nodes < 0:
        raise UserError(f"--nodes {options.nodes} is negative. Give the number of nodes")
    memory = Study.memory if options.memory is None else _bytes(options.memory)
    logging.basicConfig(format="%(message)s")
    logging.getLogger("webstemma").setLevel(logging.INFO)
    print(solve(options.edges, options.out, options.nodes, memory))
    print(f"Wrote {options.out / NODES}")
