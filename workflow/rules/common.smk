# What all rules share: the checked config, the paths of tables and exhibits, and how jobs are called.

import re
from pathlib import Path

from webstemma.config.load import load_study_config
from webstemma.core.output.exhibits import catalogue, exhibits
from webstemma.core.schemas import WHOLE, pair_name
from webstemma.corpus.schemas import DOCUMENT_KEYS
from webstemma.wiring.calls import Caller, Implied, command, only, plain_errors
from webstemma.wiring.named_files import NamedFile
from webstemma.wiring.plan import Plan
from webstemma.wiring.snakemake_internals import Workflow
from webstemma.wiring.steps import CutJob

WORKFLOW = Workflow(workflow)
RESULTS = WORKFLOW.prefixed("results")
REFERENCE_RESULTS = "results/references"

IS_VARIANT = isinstance(config.get("variant"), Plan)  # see checking.smk

with plain_errors():
    if IS_VARIANT:
        PLAN = config["variant"]
    else:
        checked = load_study_config(
            WORKFLOW.config_files, WORKFLOW.config_overrides, config, WORKFLOW.in_module
        )
        PLAN = Plan(checked, RESULTS.removesuffix("results"))
STUDY = PLAN.config
REFERENCES = list(STUDY.references)
config["custom"] = STUDY.custom

JOB, LIVE_JOB = command(), command(live=True)


def one_of(names):
    return "|".join(map(re.escape, names)) or "$^"


wildcard_constraints:
    results=one_of(["results", REFERENCE_RESULTS]),
    snapshot=one_of([*STUDY.names, *STUDY.references]),
    old=one_of(STUDY.names),
    new=one_of(STUDY.names),
    batch=r"\w+",
    shard=r"\d+",


def call(function, redo=None, **arguments):
    """The library's function that does a rule's job, with its arguments; see `Caller`."""
    return Caller(function, arguments, RESULTS, redo)


CUT_JOBS = []


def steps_of(rule, weight=1):
    """An input of a rule whose function has steps. In a large study, steps.smk gives each a rule."""
    CUT_JOBS.append(CutJob(rule, PLAN, weight))
    return CUT_JOBS[-1]


def part(table, results="results"):
    """The part of a table that a job writes."""
    return directory(table.path(results=results))


def parts(table, names=None):
    """The paths of some parts of a table; by default, of all that the study has."""
    if names is None:
        names = {"snapshot": STUDY.names, "pair": STUDY.pairs, "study": []}[table.by] or [WHOLE]
    names = [pair_name(*n) if isinstance(n, tuple) else n for n in names]
    return [table.path(n, REFERENCE_RESULTS if n in STUDY.references else "results") for n in names]


def earlier(wildcards):
    return [] if wildcards.snapshot in STUDY.references else STUDY.up_to(wildcards.snapshot)[:-1]


def base_of(wildcards):
    """The snapshot from whose results a job may start; see `corpus.difference`."""
    return [None, *earlier(wildcards)][-1]


def from_base(*tables):
    """The base's parts of these tables, and what a job needs to tell the difference."""

    def paths(wildcards):
        if (base := base_of(wildcards)) is None:
            return []
        both = parts(DOCUMENT_KEYS, [base, wildcards.snapshot])
        return both + [table.path(base) for table in tables]

    return paths


def of_references(*tables):
    return [path for table in tables for path in parts(table, REFERENCES)]


def later(wildcards):
    return PLAN.later_tables(wildcards.snapshot)


def of_other_sources(*tables):
    """The parts of the references, and of later snapshots that may hold earlier documents."""
    return lambda w: [path for table in tables for path in parts(table, [*REFERENCES, *later(w)])]


def implied(paths, last=0):
    """See `Implied`. In a module Snakemake is told of all paths, so that each gets its `prefix`."""
    return Implied(paths, last) if RESULTS == "results" else paths


def by_name(paths, *tables):
    """For `**`: each table's `paths(table)`, under the table's name."""
    return {table.name: paths(table) for table in tables}


def outside(paths):
    """Files that the config names, which a module's `prefix` must leave where they are.

    Snakemake cannot name a file with a brace, a line break or bytes that are not UTF-8. A job's
    `spans` still cover it.
    """
    unnameable = re.compile(r"[{}\n\udc80-\udcff]")
    named = (path for path in paths if path and not unnameable.search(str(path)))
    return [local(str(Path(path).expanduser())) for path in named]


NAMED_FILES = config["named_files"] if IS_VARIANT else []


def named_files(key, paths, reader=None, **arguments):
    """The files of a config key. Before any job that needs them, a run calls their `reader`."""
    paths = [path for path in ([paths] if isinstance(paths, str | Path) else paths or []) if path]
    if expanded := [str(Path(path).expanduser()) for path in paths]:
        NAMED_FILES.append(NamedFile(key, expanded, reader, arguments))
    return outside(expanded)


def results_of(stages):
    return [getattr(rules, stage).input for stage in stages]


def without_figures(inputs):
    paths = (path for own in inputs for path in own)
    return [path for path in paths if callable(path) or "results/figures/" not in path]


def captioned(exhibit, suffix):
    """The path of a table or figure, marked for `snakemake --report`."""
    path = f"results/{exhibit.kind}/{exhibit.name}.{suffix}"
    if IS_VARIANT:
        return path
    return report(
        path,
        caption=str(exhibit.caption_file(Path(".snakemake/captions").absolute())),
        category=catalogue()[exhibit.stage]["title"],
        subcategory=exhibit.kind.capitalize(),
        labels={"title": exhibit.title, "format": suffix},
    )


def table_files(section):
    """The tables for people that a section of a `captions.yaml` lists."""
    tables = [exhibit for exhibit in exhibits(section).values() if exhibit.kind == "tables"]
    shown = [captioned(table, suffix) for table in tables for suffix in ("csv", "tex")]
    return shown + [f"results/work/tables/{table.name}.parquet" for table in tables]


def figure_files(section):
    figures = [exhibit for exhibit in exhibits(section).values() if exhibit.kind == "figures"]
    return [captioned(figure, suffix) for figure in figures for suffix in STUDY.figures.formats]


def memory(base_mb=2500, per_archive_mb=12, weight=1):
    """A job's memory grows with the archives behind it and doubles on a retry, up to the config's."""

    def estimate(wildcards, attempt):
        first = base_mb + per_archive_mb * PLAN.archive_mb(dict(wildcards.items()), weight)
        return min(STUDY.memory // 10**6, int(first) << (attempt - 1))

    return estimate


def runtime(weight=1):
    """A job's minutes. The slowest jobs get through an archive at several MB a second."""

    def estimate(wildcards, attempt):
        return int(15 + PLAN.archive_mb(dict(wildcards.items()), weight) / 60) << (attempt - 1)

    return estimate


RESOURCES = {"mem_mb": memory(), "runtime": runtime()}


def by_size(wildcards):
    """A job's threads. On one machine, each snapshot and one further job get equal shares of cores."""
    shared = WORKFLOW.is_main_process and WORKFLOW.is_local
    most = (WORKFLOW.cores or 8) // (len(STUDY.names) + 1) if shared else 8
    return max(1, min(8, most, 1 + int(PLAN.archive_mb(dict(wildcards.items()))) // 50))


def early(rank):
    """A priority, so that no core idles at the end: long chains first, then large snapshots."""
    return lambda wildcards: rank + 1 - 1 / (1 + PLAN.archive_mb(dict(wildcards.items())))
