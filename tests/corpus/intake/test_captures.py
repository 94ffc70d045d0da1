"""Files, filters, piles, coverage, and what a run says of them."""

import os
from pathlib import Path

import polars as pl
import pytest

from tests.archive.forge import URL, column, gzipped, http, ingest, ingest_records, save, warc
from tests.support import build_corpus, table, webstemma
from webstemma.archive.sources import MOST_BATCHES, Span, find_files, plan_batches
from webstemma.config.load import load_config
from webstemma.core.dates import FOREVER, date_bounds
from webstemma.core.errors import UserError
from webstemma.core.storage.store import Study
from webstemma.corpus.intake.captures import write_captures
from webstemma.corpus.intake.parse import parse_batch
from webstemma.corpus.language import languages
from webstemma.corpus.schemas import CAPTURES, LEDGER, PAYLOADS
from webstemma.corpus.settings import EARLIEST, Identity, Period
from webstemma.corpus.tables import write_tables
from webstemma.wiring.plan import Plan

ENGLISH = "the library keeps a copy of every page that it finds, so that people can read them later"
SPANISH = (
    "la biblioteca guarda una copia de todas las páginas que encuentra en la red, para que los "
    "lectores del futuro puedan saber cómo vivíamos y qué cosas nos importaban en aquellos años"
)
PAGES = {
    "http://www.a.test/": ("2019-12-31T23:59:59Z", ENGLISH),
    "http://blog.a.test/post?id=1": ("2020-01-01T00:00:00Z", SPANISH),
    "http://nota.test/": ("2020-06-30T23:00:00Z", "<html lang=de>Hallo"),
    "http://bücher.test/": ("2022-07-01T00:00:00Z", "123"),
}
RECORDS = [warc(http(text), url, date=date) for url, (date, text) in PAGES.items()]


def configured(folder, text):
    return load_config([Path(save(folder, text.encode(), name="config/config.yaml"))])


@pytest.mark.parametrize(
    ("filters", "kept", "outcome"),
    [
        ({"hosts": "https://A.test/"}, [0], "filtered_host"),
        ({"domains": ["*.a.test", "BÜCHER.test"]}, [0, 1, 3], "filtered_host"),
        ({"domains": ".test", "exclude_hosts": "a.test"}, [1, 2, 3], "filtered_host"),
        ({"exclude_domains": "a.test"}, [2, 3], "filtered_host"),
        ({"urls": r"[.t]a\.test", "exclude_urls": r"\?id="}, [0, 2], "filtered_url"),
        ({"since": 2020, "until": "2020/6"}, [1, 2], "filtered_date"),
        ({"since": "1 Jan 2020", "until": "30.6.2020"}, [1, 2], "filtered_date"),
        ({"languages": ["ES", "de-AT"]}, [1, 2], "filtered_language"),
        ({"languages": ["en", "unknown"]}, [0, 3], "filtered_language"),
    ],
    ids=str,
)
def test_filters(filters, kept, outcome, tmp_path):
    study = ingest_records(tmp_path, RECORDS, whole=False, **filters)
    expected = {url: "document" if n in kept else outcome for n, url in enumerate(PAGES)}
    assert column(study, "outcome") == expected
    assert sum(file is not None for file in column(study, "payload_file").values()) == len(kept)
    assert len(study.scan(PAYLOADS).collect()) == (4 if "languages" in filters else len(kept))


def test_the_text_overrules_only_a_declared_english():
    cases = [("en", SPANISH, "es"), ("gl", SPANISH, "gl"), ("pt_BR", "", "pt"), (None, "", None)]
    quote = " see the notes and read the manual with care "
    russian = "Эта страница рассказывает о том, как установить программу и начать работу с ней. "
    cases += [(None, quote, "en"), ("de", quote, "de"), ("en", None, "en")]
    cases += [("en", russian * 4 + quote + russian * 4, "ru")]
    dutch = "dit is een korte tekst over het weer van vandaag en de regen die morgen komt, "
    dutch += "want wij willen graag weten of het buiten droog blijft voor onze lange wandeling"
    cases += [(None, dutch, "nl"), (None, "int main void return argv argc " * 9, None)]
    refrain = "Der Hund ist nicht im Haus, und die Katze ist auch nicht mit ihm auf dem Hof. "
    cases += [(None, refrain * 20, "de")]
    declared, texts, expected = map(pl.Series, zip(*cases, strict=True))
    assert languages(declared, texts).to_list() == expected.to_list()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("filters: {since: 01/02/2020}", "filters.since: .* Write 2020-01-02 or 2020-02-01"),
        ("filters: {since: last year}", "is not a date"),
        ("filters: {since: 2021, until: 2020}", "'since' is later"),
        ("filters: {urls: '*.pdf'}", "not a regular expression"),
        ("filters: {hosts: a.test/blog}", "not one host name"),
        ("filters: {languages: English}", "not a language code"),
        ("largest_page: 20", "largest_page"),
        ("pile: {files: a}", "say how to split it"),
        ("pile: {files: a, by: month, periods: 2020}", "as in 2021-03"),
        ("pile: {files: a, by: year}", "both 'snapshots' and 'pile'"),
    ],
)
def test_bad_settings_are_explained(text, message, tmp_path):
    with pytest.raises(UserError, match=message):
        configured(tmp_path, "snapshots: {a: a}\n" + text)


@pytest.mark.parametrize(
    ("split", "expected"),
    [
        ("by: Year", {"2019": 1, "2020": 2, "2022": 1}),
        ("by: month", {"2019-12": 1, "2020-01": 1, "2020-06": 1, "2022-07": 1}),
        ("by: year, periods: [2022, 2020]", {"2020": 2, "2022": 1}),
        ("at: [2021, 2020-06-30]", {"before-2020-06-30": 2, "2020-06-30": 1, "2021": 1}),
    ],
)
def test_a_pile_is_read_once_and_split(split, expected, tmp_path):
    file = save(tmp_path, *RECORDS)
    config = (plan := Plan(configured(tmp_path, f"pile: {{files: '{file}', {split}}}"))).config
    [(batch, spans)] = plan.spans.items()
    parse_batch(study := Study(tmp_path / "results"), batch, spans)
    for name in config.names:
        write_captures(study, name, [batch], period=plan.period(name))
    ledger = study.scan(LEDGER, *config.names).collect()
    assert ledger.filter(outcome="document")["snapshot", "records"].rows() == list(expected.items())
    assert ledger["records"].sum() == len(RECORDS)


def test_a_period_that_the_sample_missed_stops_the_study(tmp_path):
    pile = configured(tmp_path, f"pile: {{files: '{save(tmp_path, *RECORDS)}', by: year}}").pile
    study = ingest_records(tmp_path, RECORDS, whole=False)
    batches = list(plan_batches([Span(str(tmp_path / "1.warc"))]))
    with pytest.raises(UserError, match="also has 1 pages from 2022-07"):
        write_captures(study, "2020", batches, period=pile.period("2020", ["2019", "2020"]))


def test_snapshots_without_pages_or_out_of_order_stop_the_study(tmp_path):
    with pytest.raises(UserError, match="snapshot 1 holds no web page: skipped 1: HTTP error 1"):
        ingest_records(tmp_path, [warc(http(status=404))])
    with pytest.raises(UserError, match=r"no web page: passed over .*1\.warc \(empty file\)"):
        ingest(tmp_path, {"1": [Path(save(tmp_path, name="crawl/1.warc")).parent]})
    with pytest.raises(UserError, match=r"snapshot 2 \(captured around 2019-12-31 .* after 1"):
        ingest_records(tmp_path, RECORDS[3:], RECORDS[:1])


def test_a_file_named_twice_counts_once(tmp_path):
    file = save(tmp_path, *RECORDS, name="crawl/a")
    (tmp_path / "crawl/circle").symlink_to(tmp_path / "crawl")
    (tmp_path / "crawl/soft").symlink_to(file)
    os.link(file, tmp_path / "crawl/hard")
    assert find_files([file, f"{tmp_path}/crawl", f"{tmp_path}/c*/a"], "a") == [file]


def test_batches_are_few_and_cover_every_byte_once(tmp_path):
    files = [save(tmp_path, name=str(n)) for n in range(50)]
    for number, file in enumerate(files):
        os.truncate(file, number**3 * 1000)
    batches = plan_batches([*map(Span, files)], batch_bytes=10**5).values()
    assert 100 < len(batches) < 2 * MOST_BATCHES
    for file in files:
        _, starts, ends, *_ = zip(*(s for b in batches for s in b if s.path == file), strict=True)
        assert [*starts, None] == [0, *ends]


def test_the_batch_size_changes_no_capture(shared_data, tmp_path):
    files = {"s": [shared_data / "archives/pywb-iana-2014.warc.gz"]}
    whole, cut = (
        ingest(tmp_path / str(size), files, size, whole=False).scan(CAPTURES).drop("^payload_.*$")
        for size in (10**8, 10**5)
    )
    assert whole.collect().rows() == cut.collect().rows()


def test_coverage_tells_gone_from_not_crawled(tmp_path):
    old = {f"{URL}{n}": "page" for n in range(6)}
    new = dict(zip(old, ["page", (301, "/0"), 404, 410, 503], strict=False)) | {URL + "n": "new"}
    study = build_corpus(tmp_path, {"a": old, "b": new, "c": {"http://b.test/": "page"}})
    write_tables(study, list("abc"), [("a", "b"), ("b", "c")], Identity(), synthetic=False)
    coverage = pl.read_csv(study.results / "tables/coverage.csv")
    assert coverage["shared_sites", "alive", "gone", "failing", "not_crawled", "enough"].rows() == [
        (1, 2, 2, 1, 1, True),
        (0, 0, 0, 0, 2, False),
    ]
    lines = (study.results / "intake.txt").read_text().splitlines()
    assert lines[1] == "b: kept 2 pages of 6 records; skipped 4: redirect 1, HTTP error 3."
    assert lines[3].startswith("Warning: b and c overlap too little to tell which pages are new.")
    assert len(lines) == 4


def test_a_run_on_a_pile(tmp_path):
    save(tmp_path, *map(gzipped, RECORDS[:3]), name="crawls/a.bin")
    save(tmp_path, b"Some notes", name="crawls/notes.txt")
    configured(tmp_path, "pile: {files: crawls, by: year}\nfilters: {exclude_hosts: nota.test}")
    done = webstemma("run", tmp_path, "intake")
    line = "2019: kept 1 page of 1 record; passed over crawls/notes.txt (not an archive).\n2020: "
    assert (done.stdout + done.stderr).count(line) == 1
    assert table(tmp_path, "captures")["snapshot", "outcome"].rows() == [
        ("2019", "document"),
        ("2020", "document"),
        ("2020", "filtered_host"),
    ]


@pytest.mark.parametrize("batch_bytes", [10**6, 5000])
@pytest.mark.parametrize("request_first", [True, False])
def test_the_answer_to_a_post_is_not_its_urls_page(request_first, batch_bytes, tmp_path):
    records = []
    for n, method in enumerate(["GET", "POST", "GET", "POST", "HEAD"]):
        date = f"2020-01-01T00:00:0{n // 4}Z"
        answer = warc(http(method * (n + 1)), date=date, Record_ID=f"<urn:{n}>")
        link = {} if request_first else {"Concurrent_To": f"<urn:{n}>"}
        block = f"{method} / HTTP/1.1\r\n\r\n{'x' * 5000}".encode()
        request = warc(block, kind="request", date=date, **link)
        records += [request, answer] if request_first else [answer, request]
    study = ingest_records(tmp_path, records, whole=False, batch_bytes=batch_bytes)
    captures = study.scan(CAPTURES).sort("offset").collect()
    assert (captures["outcome"] == "not_get").to_list() == [False, True, False, True, True]
    assert captures["address"].to_list() == [URL, None, URL, None, None]
    assert (captures["outcome"] == "document").sum() == 1


def test_a_url_pattern_cannot_hang_the_parse(tmp_path):
    urls = ["http://example/" + "a" * 200 + "!", "http://example/a/b", "http://example/<é>"]
    records = [warc(http("<p>x"), url) for url in urls]
    study = ingest_records(tmp_path, records, exclude_urls=[r"example/(\w+/?)+$", r"\<\w{,2}\>\Z"])
    assert [column(study, "outcome")[url] for url in urls] == ["document", *["filtered_url"] * 2]
    with pytest.raises(UserError, match="looks ahead, behind or back"):
        configured(tmp_path, "snapshots: {a: b}\nfilters: {urls: ['/(?!en)']}")


def test_filtered_captures_are_spread_over_the_shards(tmp_path):
    old = [warc(http("old"), f"{URL}{n}", date="2010-01-01T00:00:00Z") for n in range(90)]
    cut = {"shard_count": 3}
    study = ingest_records(tmp_path, [warc(http("new")), *old], whole=False, cut=cut, since="2019")
    assert max(map(len, study.chunks(CAPTURES, "1"))) < 50


def test_the_pages_that_a_pile_missed_are_counted_over_all_shards(tmp_path):
    study, years = Study(tmp_path / "results", shard_count=3), ["2020", "2021", "2022"]
    for year in years:
        file = save(tmp_path, warc(http(year), date=f"{year}-01-01T00:00:00Z"), name=year)
        parse_batch(study, year, [Span(file)])
    start, end = date_bounds("2020")
    period = Period(
        start=start, end=end, answers_from=EARLIEST, answers_to=FOREVER, may_miss_pages=False
    )
    with pytest.raises(UserError, match="2 pages from 2021-01, 2022-01"):
        write_captures(study, "2020", years, period=period)
