"""A small study on disk, for tests that run the real workflow."""

import polars as pl

from tests.support import page, prose, webstemma, write_warc

RELATIONS = "results/data/relations/2020+2021"
HEADLINE = "results/tables/headline.csv"

YEARS = [2020, 2021]
MORE = "query_logs: {2020: log.csv}\nqueries: {pages: 'search \"start\"'}\n"
LOG = "query,count,url\nstart,{},https://a.example/2020\n"


def crawl(folder, year):
    """Each year adds an original, and a page on another site that copies last year's."""
    pages = {}
    for born in range(2020, year + 1):
        pages[f"https://a.example/{born}"] = page(prose(born), extra='<a href="/2020">Start</a>')
        if born > 2020:
            pages[f"https://b.example/{born}"] = page(prose(born - 1), prose(f"own {born}"))
    return write_warc(folder / "my crawls" / f"{year}.warc.gz", pages, year)


def configure(folder, years, more=""):
    for year in years:
        if not (folder / "my crawls" / f"{year}.warc.gz").exists():
            crawl(folder, year)
    listed = "".join(f"  {year}: my crawls/{year}.warc.gz\n" for year in years)
    (folder / "config").mkdir(exist_ok=True)
    (folder / "config/config.yaml").write_text(f"snapshots:\n{listed}{more}")
    return folder


def with_every_stage(folder):
    (configure(folder, YEARS, MORE) / "log.csv").write_text(LOG.format(7))
    return folder


def jobs_of_run(folder, *arguments):
    """The jobs that a run starts, by their logs."""

    def logs():
        root = folder / "results/logs"
        return {str(f.relative_to(root)): f.stat().st_mtime_ns for f in root.rglob("*.log")}

    before = logs()
    webstemma("run", folder, *arguments)
    return sorted(name.removesuffix(".log") for name, _ in logs().items() - before.items())


def results(folder):
    """What a reader would find: the rows of each part, and the bytes of each table or figure."""
    root, found = folder / "results", {}
    for part in filter(lambda part: any(part.iterdir()), root.glob("data/*/*")):
        rows = pl.read_parquet(part / "*.parquet").rows()
        found[str(part.relative_to(root))] = sorted(map(str, rows))
    for file in (*root.glob("tables/**/[!.]*.*"), *root.glob("figures/**/[!.]*.*")):
        if file.is_file():
            found[str(file.relative_to(root))] = file.read_bytes()
    return found
