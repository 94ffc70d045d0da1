"""Submit the search forms of a live page, politely, to reach the records behind them."""

import argparse
import logging
from pathlib import Path

from webstemma.core.errors import UserError

_OPTIONS = {
    "delay": ("SECONDS", "between requests (default: 1)"),
    "max-requests": ("N", "over all runs (default: 5000)"),
    "max-bytes": ("SIZE", "over all runs (default: 500MB)"),
    "max-hours": ("HOURS", "for this run (default: 4)"),
    "timeout": ("SECONDS", "that the site may stay silent (default: 30)"),
    "contact": ("TEXT", "a URL or e-mail address at which the site's owner can reach you"),
    "types": ("FILE", "more types of text box, or more values, in YAML"),
    "threshold": ("SHARE", "of distinct pages that makes a template informative (default: 0.2)"),
    "seed": ("N", "of the samples (default: 0)"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("url", metavar="URL", help="the page that has the form")
    parser.add_argument(
        "--out", metavar="DIR", type=Path, required=True, help="give it again to resume"
    )
    parser.add_argument("--follow", action="store_true", help="also fetch what results link to")
    parser.add_argument("--host", action="append", default=[], help="allow this host as well")
    for name, (metavar, text) in _OPTIONS.items():
        parser.add_argument(f"--{name}", metavar=metavar, help=text)


def execute(options: argparse.Namespace) -> None:
    from pydantic import ValidationError

    from webstemma.forms.settings import Surfacing
    from webstemma.forms.surfacing.out_folder import check_folder, record_figures
    from webstemma.forms.surfacing.surface import surface

    given = {
        k: v for k, v in vars(options).items() if k in Surfacing.model_fields and v is not None
    }
    try:
        settings = Surfacing(hosts=(options.url, *options.host), **given)
    except ValidationError as error:
        problem = error.errors()[0]
        option = str(problem["loc"][0]).replace("_", "-")
        message = problem["msg"].removeprefix("Value error, ")
        raise UserError(message if option == "hosts" else f"--{option}: {message}") from None
    check_folder(options.out)
    logging.basicConfig(format="%(message)s")
    logging.getLogger("webstemma").setLevel(logging.INFO)
    found = surface([settings.hosts[0]], options.out, settings)
    if found.failed:
        hint = (
            "Allow it with --host" if "named host" in str(found.stopped) else "Run again to go on"
        )
        raise UserError(f"{found.stopped}. What was fetched is kept in {options.out}. {hint}")

    from webstemma.core.output.exhibits import published
    from webstemma.core.settings import FigureStyle
    from webstemma.core.storage.store import Study
    from webstemma.forms.figures import draw_urls

    forms, _ = found.tables()
    draw_urls(Study(options.out), forms, FigureStyle())
    record_figures(options.out)
    (paper,) = published("surface")["surfaced_forms"]
    cost = (
        "{requests:,} requests, {templates_tested:g} of {templates_possible:,.0f} templates tested"
    )
    for form in forms.drop_nulls("urls").iter_rows(named=True):
        space = f"{form['urls']:,} URLs of {form['cartesian']:,.0f} possible"
        print(f"{form['action']}: {space}, {cost.format_map(form)}")
    if found.stopped:
        print(f"Stopped early: {found.stopped}. Raise it and run again to go on.")
    if found.urls:
        print(f"The paper, for five inputs: {cost.format_map(paper)}")
    elif forms["urls"].is_null().all():
        print("The page has no form that may be submitted.")
    print(f"Wrote {len(found.urls):,} URLs to {options.out / 'urls.txt'}")
