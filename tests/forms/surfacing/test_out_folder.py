"""`surface --out` replaces only what it wrote."""

import gzip
import shutil
from argparse import ArgumentParser

import pytest

from tests.collect.servers import serve
from tests.forms import deep_sites
from webstemma.cli import surface
from webstemma.core.errors import UserError

WARC = b"WARC/1.1\r\nWARC-Type: warcinfo\r\nWARC-Record-ID: <urn:uuid:1>\r\n\r\n"
THEIRS = {
    "urls.txt": b"https://example.org/my-list\n",
    "forms.csv": b"form,notes\n",
    "templates.csv": "my templates".encode("utf-16"),
    "captures.warc.gz": gzip.compress(WARC),
    "lookups.gz": b"not even gzip",
    "figures/surfaced_urls.png": b"\x89PNG",
}


def run(server, folder):
    surface.add_arguments(parser := ArgumentParser())
    options = [server.url, f"--out={folder}", "--delay=0", "--max-requests=30"]
    surface.execute(parser.parse_args(options))


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.fixture(scope="module")
def earlier(tmp_path_factory):
    with serve(deep_sites.menus()) as server:
        run(server, folder := tmp_path_factory.mktemp("ours"))
        yield server, folder


def test_a_rerun_keeps_other_files(earlier):
    server, folder = earlier
    (folder / "notes.txt").write_text("mine")
    before = contents(folder)
    run(server, folder)
    assert contents(folder)[folder / "notes.txt"] == b"mine"
    assert contents(folder)[folder / "urls.txt"] == before[folder / "urls.txt"] != b""


@pytest.mark.parametrize("name", THEIRS)
@pytest.mark.parametrize("beside_ours", [False, True])
def test_another_file_of_the_same_name_stops_the_run(earlier, tmp_path, name, beside_ours):
    server, ours = earlier
    if beside_ours:
        shutil.copytree(ours, tmp_path, dirs_exist_ok=True)
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_bytes(THEIRS[name])
    before, requests = contents(tmp_path), len(server.log)
    with pytest.raises(UserError, match=f"{name} is not as this command wrote it"):
        run(server, tmp_path)
    assert (contents(tmp_path), len(server.log)) == (before, requests)
