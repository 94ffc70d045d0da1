"""The whole study on many hosts of one page."""

from collections.abc import Iterator

from benchmarks.harness import Bench, Row, busy, print_profile, webstemma, write_config
from benchmarks.series import Pages, write_series
from benchmarks.web import text


def one_page_hosts(count: int) -> Pages:
    def page(host: int) -> bytes:
        link = f'<a href="https://host{host * 7 % count}.example/">Next</a>'
        return f"<html lang=en><title>{host}</title><p>{' '.join(text(4, host))}</p>{link}".encode()

    return {f"https://host{host}.example/": page(host) for host in range(count)}


def run(bench: Bench) -> Iterator[Row]:
    hosts = 5000 * bench.times
    files = write_series(bench.fresh("series"), one_page_hosts(hosts), 2)
    write_config(study := bench.fresh("hosts"), snapshots=files, memory="1GB")
    cost, name = webstemma("run", study), f"2 snapshots of {hosts:,} one-page hosts"
    print_profile(study)
    yield Row("`run`, all stages, `memory: 1GB`", name, cost, "its jobs' CPU time", busy(study))
