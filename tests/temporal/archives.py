"""Archives whose captures a test dates itself, and the one that the paper describes."""

import contextlib
from datetime import UTC, datetime
from pathlib import Path

from webstemma import Archive
from webstemma.archive.sources import Span
from webstemma.archive.writer import write_response
from webstemma.core.storage.store import Study
from webstemma.corpus.intake.captures import write_captures
from webstemma.corpus.intake.parse import parse_batch
from webstemma.corpus.settings import Identity
from webstemma.temporal.model.build import write_model
from webstemma.temporal.model.texts import write_texts


def time(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


def capture(folder, captures):
    """A study with one snapshot, `all`, of (time, URL, HTML or error status)."""
    folder.mkdir(parents=True, exist_ok=True)
    study = Study(folder / "results")
    with contextlib.chdir(folder):
        with Path("crawl.warc.gz").open("wb") as stream:
            for at, url, page in captures:
                body, status = (page.encode(), 200) if isinstance(page, str) else (b"", page)
                write_response(stream, url, time(at), body, status)
        parse_batch(study, "all", [Span("crawl.warc.gz")])
    write_captures(study, "all", ["all"])
    return study


def model(study, snapshots=("all",), urls="canonical"):
    for place, name in enumerate(snapshots):
        write_texts(study, name, list(snapshots[:place]))
    write_model(study, list(snapshots), Identity(urls=urls))
    return Archive(study.results.parent)


def build(folder, captures):
    return model(capture(folder, captures))


def boxes(*texts):
    return "".join(f"<div>{text}</div>" for text in texts)


def ask(archive, query, *columns):
    rows = archive.query(query).collect()
    return rows[columns[0]].to_list() if len(columns) == 1 else rows.select(columns).rows()


NEWS = "http://news.example/"
T1, T2, T3 = "2010-01-10", "2010-08-20", "2011-01-10"


def story(path, headline, text, image=None):
    picture = f'<img src="{image}">' if image else ""
    return f'{picture}<h2><a href="{path}">{headline}</a></h2><p>{text}</p>'


def front_page(pink, green):
    blue = '<img src="logo.png"><a href="#">News</a> <a href="/mobile">Mobile</a>'
    return f"<title>News</title><div>{blue}</div><table><tr><td>{pink}<td>{green}</table>"


_AGEING = ("/ageing", "Woody Allen on ageing", "He would not recommend it.")
FIGURE_4 = [
    (
        T1,
        NEWS,
        front_page(
            story("/guns", "Why gun laws will stay", "Obama speaks to America.", "obama.jpg"),
            story("/niger", "French hostages in Niger", "Two are held.", "niger.jpg"),
        ),
    ),
    (
        T2,
        NEWS,
        front_page(
            story("/iran", "A push for sanctions", "Sarkozy and Obama agree.", "talks.jpg"),
            story(*_AGEING),
        ),
    ),
    (
        T3,
        NEWS,
        front_page(
            story("/bruni", "Carla Bruni in a film", "Woody Allen casts Mme Sarkozy.", "carla.jpg"),
            story(*_AGEING, "woody.jpg"),
        ),
    ),
]

_QUAKE, _AID = "An earthquake strikes Haiti.", "Aid reaches Haïti after the earthquake."
PAPER = [
    *FIGURE_4,
    ("2010-01-10T00:05", f"{NEWS}guns", "<p>The Senate will not vote."),
    ("2010-01-10T00:06", f"{NEWS}niger", 404),
    ("2010-01-10T00:07", f"{NEWS}mobile", '<a href="/guns">Senate</a> <a href="/">Home</a>'),
    ("2010-06-01", f"{NEWS}guns", 410),
    ("2010-08-10", f"{NEWS}iran", "<p>Talks begin."),
    ("2010-12-01", f"{NEWS}iran", "<p>Talks end."),
    ("2009-12-01", "http://journal.example.fr/", boxes("Haiti prepares its carnival.")),
    ("2010-01-13", "http://journal.example.fr/", boxes(_QUAKE, "Weather")),
    ("2010-02-10", "http://journal.example.fr/", boxes(_AID, _QUAKE, "Weather")),
    ("2010-04-01", "http://journal.example.fr/", boxes("Haiti votes.", "An earthquake in Chile.")),
    ("2010-01-20", "http://radio.example.fr/", boxes(_QUAKE, "Haiti earthquake: how to give.")),
    ("2010-02-15", "http://radio.example.fr/", 404),
    ("2010-01-14", "http://daily.example.com/", boxes("The Haiti earthquake in pictures.")),
]
