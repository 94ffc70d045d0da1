"""Start a study of crawls (--snapshot) or of dated documents (--documents), or else the demo."""

import argparse
import json
import os
import re
import shlex
import shutil
from datetime import date
from pathlib import Path

from webstemma.core.errors import UserError
from webstemma.core.paths import CHECKOUT, RESOURCES

COLLECTION = "collection"
"""The name of the only snapshot of a study that `--documents` starts."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="the study's folder")
    parser.add_argument(
        "--snapshot",
        metavar="NAME=PATH",
        action="append",
        default=[],
        help="a folder, file or glob of archives; repeat it, oldest first",
    )
    parser.add_argument(
        "--documents",
        metavar="PATH",
        action="append",
        default=[],
        help="in place of snapshots: a table of dated documents (url, date, text), or a folder of "
        "them; may be repeated",
    )
    parser.add_argument(
        "--by",
        metavar="COLUMN",
        action="append",
        default=[],
        help="a column of those tables, such as state, by which to break down the results",
    )
    parser.add_argument(
        "--reference",
        metavar="NAME=PATH",
        action="append",
        default=[],
        help="documents that count only as sources, such as model bills; may be repeated",
    )
    parser.add_argument(
        "--site",
        action="append",
        default=[],
        help="a site to collect, or several with commas; without --years, it is crawled",
    )
    parser.add_argument("--years", help="pull the sites from an archive, as in 2016,2020,2024")
    parser.add_argument("--archive", help="wayback (the default), commoncrawl, or a CDX server")


def execute(options: argparse.Namespace) -> None:
    from webstemma.config.load import CONFIG_FILE

    file = options.folder / CONFIG_FILE
    if file.exists():
        raise UserError(f"{file} exists already. Edit it, or choose another folder")
    text = (CHECKOUT / CONFIG_FILE).read_text(encoding="utf-8")
    if options.documents and (options.snapshot or options.site):
        raise UserError("--documents is the whole study. Leave out --snapshot and --site")
    snapshots, collected = (
        _sources("--snapshot", options.snapshot, options.folder),
        _collected(options),
    )
    if options.documents:
        paths = [_relative(path, "--documents", options.folder) for path in options.documents]
        snapshots = {COLLECTION: paths if len(paths) > 1 else paths[0]}
    if both := snapshots.keys() & collected.keys():
        raise UserError(f"'{min(both)}' names two snapshots. Rename the one given with --snapshot")
    if snapshots := snapshots | collected:
        if all(name.isdecimal() for name in snapshots) and options.years:
            snapshots = dict(sorted(snapshots.items()))
        lines = (f"  {_yaml(name)}: {_yaml(source)}\n" for name, source in snapshots.items())
        section = "snapshots:  # oldest first; paths are relative to the study folder\n"
        # All that is particular to the demo comes before the first line of dashes.
        text = section + "".join(lines) + _more_keys(options) + "\n" + text[text.index("# ---") :]
    elif options.by or options.reference:
        raise UserError("--by and --reference need something to study. Add --documents PATH")
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8")
    if not (snakefile := options.folder / "Snakefile").exists():
        shutil.copyfile(RESOURCES / "study" / "Snakefile", snakefile)
    print(f"Wrote {file}. Next: webstemma run {shlex.quote(str(options.folder))}")


def _more_keys(options: argparse.Namespace) -> str:
    text = ""
    if references := _sources("--reference", options.reference, options.folder):
        lines = (f"  {_yaml(name)}: {_yaml(source)}\n" for name, source in references.items())
        text += "\nreferences:  # these count only as sources\n" + "".join(lines)
    if columns := [name.strip() for given in options.by for name in given.split(",")]:
        text += f"\nbreakdown: {_yaml(columns)}\n"
    elif options.documents:
        text += "\n# breakdown: [state, party]  # columns by which to give the shares and flows\n"
    return text


def _sources(option: str, given: list[str], folder: Path) -> dict[str, object]:
    from webstemma.core.settings import check_name

    paths: dict[str, list[str]] = {}
    for argument in given:
        name, _, path = argument.partition("=")
        if not path:
            advice = ". For one table of dated documents, use --documents" * (
                option == "--snapshot"
            )
            raise UserError(f"{option} {argument}: write NAME=PATH, as in 2019=crawls/2019{advice}")
        try:
            check_name(name)
        except ValueError as error:
            raise UserError(f"{option} {argument}: {error}") from None
        paths.setdefault(name, []).append(_relative(path, f"{option} {name}", folder))
    return {name: found if len(found) > 1 else found[0] for name, found in paths.items()}


def _relative(path: str, owner: str, folder: Path) -> str:
    """A path is typed relative to the current folder, but read relative to the study."""
    from webstemma.archive.sources import find_files

    find_files([path], owner)
    is_absolute = Path(path).expanduser().is_absolute()
    return path if is_absolute else os.path.relpath(path, folder.resolve())


def _collected(options: argparse.Namespace) -> dict[str, object]:
    from webstemma.collect.settings import web_address

    sites = [site for given in options.site for site in re.split(r"[,\s]+", given) if site]
    if (options.years and not sites) or (options.archive and not options.years):
        raise UserError("give both --site and --years, as in --site example.org --years 2016,2020")
    try:
        addresses = [web_address(site.removeprefix("*.").rstrip("*")) for site in sites]
    except ValueError as error:
        raise UserError(f"--site: {error}") from None
    if not options.years:
        return {date.today().isoformat(): {"crawl": addresses}} if sites else {}
    years = sorted(set(re.findall(r"[^,;\s]+", options.years)))
    for year in years:
        if not (year.isdecimal() and 1991 <= int(year) <= date.today().year):
            raise UserError(f"--years: '{year}' is no year of the web. Write 2016,2020,2024")
    patterns = [
        site if "*" in site else address.partition("//")[2] + "*"
        for site, address in zip(sites, addresses, strict=True)
    ]
    return {year: {"index": patterns, "archive": options.archive or "wayback"} for year in years}


def _yaml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_yaml(item)}" for key, item in value.items()) + "}"
    plain = isinstance(value, str) and re.fullmatch(r"(?!null$)[\w./][\w./-]*", value, re.I)
    return str(value) if plain else json.dumps(value, ensure_ascii=False)
