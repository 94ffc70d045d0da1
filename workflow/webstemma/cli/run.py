"""Run a study, or some targets of it. Other options go to Snakemake."""

import argparse
import json
import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from webstemma.cli.progress import FOLDER_VARIABLE
from webstemma.core.errors import UserError
from webstemma.core.paths import CHECKOUT, SNAKEFILE

PROFILES = CHECKOUT / "workflow" / "profiles"
PLUGINS = Path(__file__).parent / "plugins"

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_SECONDS_TO_CANCEL = 120


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="the study's folder")
    parser.add_argument(
        "rest",
        metavar="TARGET ... [OPTION ...]",
        nargs=argparse.REMAINDER,
        help="what to make (default: all that the config has inputs for), and Snakemake's options",
    )


def execute(options: argparse.Namespace) -> None:
    folder: Path = options.folder
    if not folder.is_dir():
        raise UserError(f"{folder} is not a folder. Start a study with: webstemma init DIR")
    # A --logger among the user's options comes later, and so takes the place of ours.
    command = [sys.executable, "-m", "snakemake", "--logger", "webstemma"]
    command += snakemake_arguments(folder, options.rest)
    path = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), str(PLUGINS)]))
    folders = json.dumps([str(folder), str(folder.absolute())])
    for number in _STOP_SIGNALS:
        if (
            number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN
        ):  # nohup ignores it.
            signal.signal(number, _stop)
    with subprocess.Popen(
        command, env=os.environ | {"PYTHONPATH": path, FOLDER_VARIABLE: folders}
    ) as snakemake:
        try:
            sys.exit(snakemake.wait())
        except _Stop as stop:
            _cancel(snakemake)
            sys.exit(128 + stop.args[0])


class _Stop(Exception):
    pass


def _stop(number: int, _: object) -> None:
    for other in _STOP_SIGNALS:
        signal.signal(other, signal.SIG_IGN)
    raise _Stop(number)


def _cancel(snakemake: subprocess.Popen[bytes]) -> None:
    """Interrupted, Snakemake cancels its jobs on a cluster, but waits for those on this machine."""
    import psutil

    jobs = []
    with suppress(psutil.Error):
        jobs = psutil.Process(snakemake.pid).children(recursive=True)
    snakemake.send_signal(signal.SIGINT)
    with suppress(subprocess.TimeoutExpired):
        snakemake.wait(1)  # It must see the interrupt first, or it reports the jobs as failed.
    for job in jobs:
        with suppress(psutil.Error):
            job.terminate()
    try:
        snakemake.wait(_SECONDS_TO_CANCEL)
    except subprocess.TimeoutExpired:
        snakemake.kill()


def snakemake_arguments(folder: Path, given: list[str]) -> list[str]:
    """`--profile NAME` means a shipped profile, if there is one of that name."""
    arguments = [
        part for item in given for part in (item.split("=", 1) if "--profile=" in item else [item])
    ]
    if "--profile" not in arguments:
        arguments = ["--profile", "workstation", *arguments]
    for place, argument in enumerate(arguments[:-1]):
        if argument == "--profile" and (PROFILES / arguments[place + 1]).is_dir():
            arguments[place + 1] = str(PROFILES / arguments[place + 1])
    own = folder / "Snakefile"
    fixed = ["--snakefile", str(own if own.is_file() else SNAKEFILE), "--directory", str(folder)]
    return [*fixed, "--nolock", *arguments]
