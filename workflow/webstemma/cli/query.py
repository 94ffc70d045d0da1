"""Ask a study's archive what its pages said, and when."""

import argparse
import sys
from pathlib import Path

EXAMPLES = """examples:
  search vulnerab* | count by year
  search log4j | sort by score desc | limit 10
  search "sarkozy AND allen" inblock
  changes "gun laws"
  passages | where category = 'reuse' | group sum(words) by parent_owner, child_owner
  wayback "http://example.org/" at 2010-08-19 nearest
  diff "http://example.org/" from 2010 to 2012
  blocks | during 2010 | contains "haiti" | expand month | count distinct text by valid_from

docs/queries.md teaches the rest."""


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"'{text}' is not a number of rows")
    return int(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog, parser.formatter_class = EXAMPLES, argparse.RawDescriptionHelpFormatter
    parser.add_argument("folder", metavar="DIR", type=Path, help="the study's folder")
    parser.add_argument("query", metavar="QUERY", help="a source, then stages after bars")
    parser.add_argument("--format", choices=["table", "csv", "jsonl"], default="table")
    parser.add_argument(
        "--rows",
        metavar="N",
        type=_count,
        help="the most to print (default: 50 in a table, or all)",
    )


def execute(options: argparse.Namespace) -> None:
    from webstemma.temporal.query.archive import Archive
    from webstemma.temporal.query.language import run_query
    from webstemma.temporal.query.output import write_result
    from webstemma.temporal.query.relation import explained

    with explained():
        result = run_query(Archive(options.folder), options.query)
        write_result(result, options.format, sys.stdout.buffer, options.rows)
