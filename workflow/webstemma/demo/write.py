"""Write the demo as real WARC files, with its truth beside them."""

import io
from datetime import UTC, datetime, timedelta
from itertools import count

from webstemma.archive.writer import write_response
from webstemma.core.storage.files import write_whole
from webstemma.core.storage.store import Study
from webstemma.demo.render import render
from webstemma.demo.side_pages import side_pages
from webstemma.demo.truth import planted_components, planted_passages, planted_relations
from webstemma.demo.web import grow_web


def write_demo(study: Study) -> None:
    folder = study.results / "demo"
    web = grow_web()
    for number, (snapshot, sides) in enumerate(zip(web, side_pages(web), strict=True), start=1):
        start = datetime(snapshot.year, 3, 1, tzinfo=UTC)
        clock = map(start.__add__, (timedelta(seconds=second) for second in count()))
        stream = io.BytesIO()
        for url, html in render(snapshot, sides):
            write_response(stream, url, next(clock), html.encode())
        for url, target in snapshot.redirects.items():
            write_response(stream, url, next(clock), b"", 301, [("Location", target)])
        for url in snapshot.gone:
            write_response(stream, url, next(clock), b"<h1>Not found</h1>", 404)
        write_whole(folder / f"synthetic-{number}.warc.gz", stream.getvalue())
    write_whole(folder / "planted_relations.csv", planted_relations(web).write_csv())
    write_whole(folder / "planted_components.csv", planted_components(web).write_csv())
    write_whole(folder / "planted_passages.csv", planted_passages(web).write_csv())
