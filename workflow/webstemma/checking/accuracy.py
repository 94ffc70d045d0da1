"""The recall and precision of a study, by the true pairs or groups that it names."""

import textwrap
from collections.abc import Iterator
from dataclasses import asdict, dataclass

import polars as pl

from webstemma.checking.schemas import ACCURACY_SUMMARY
from webstemma.checking.truth import true_groups, true_pairs
from webstemma.core.output.exhibits import exhibits
from webstemma.core.output.sharing import Redactor
from webstemma.core.output.tables import TableWriter
from webstemma.core.output.wording import count, printable
from webstemma.core.storage.files import write_whole
from webstemma.core.storage.store import Study
from webstemma.core.urls import page_key
from webstemma.provenance.schemas import DIRECTED, DOCUMENT_GROUPS, DOCUMENT_PAIRS, PASSAGES

_ENDS = ["child", "parent"]


@dataclass(frozen=True)
class Score:
    """Counts of pairs of documents."""

    true: int
    found: int
    """The pairs that the study found, among those that the known answers can judge."""
    right: int
    wrong_way: int | None = None
    """The right ones that were given a direction, and the opposite of the true one."""

    @property
    def recall(self) -> float | None:
        return self.right / self.true if self.true else None

    @property
    def precision(self) -> float | None:
        return self.right / self.found if self.found else None

    @property
    def f1(self) -> float | None:
        return 2 * self.right / (self.true + self.found) if self.true + self.found else None


def score_pairs(truth: pl.DataFrame, found: pl.DataFrame) -> Score:
    """Score pairs of a `child` and a `parent` either way round. `found` says which are `directed`.

    The truth is taken to have all sources of the children that it names, and of no others.
    """
    true = {*truth.drop_nulls()[_ENDS].rows()}
    named, links = {*truth["child"]}, {*map(frozenset, true)}
    rows = found[*_ENDS, "directed"].rows()
    judged = {frozenset(row[:2]) for row in rows if row[0] in named or frozenset(row[:2]) in links}
    backwards = {(parent, child) for child, parent, is_directed in rows if is_directed} & true
    wrong_way = {pair for pair in backwards if pair[::-1] not in true}
    return Score(len(links), len(judged), len(judged & links), len(wrong_way))


def score_sources(truth: pl.DataFrame, found: pl.DataFrame) -> Score:
    """Score one `parent` for each `child`. Any of a child's true parents is right."""
    true = truth.drop_nulls()
    judged = found.join(truth, on="child", how="semi")
    return Score(true["child"].n_unique(), len(judged), len(judged.join(true, _ENDS, "semi")))


def score_groups(truth: pl.DataFrame, found: pl.DataFrame) -> Score:
    """Score the pairs within each `group`, among the `document`s that the truth has."""
    both = truth.join(found, on="document", suffix="_found")

    def pairs(rows: pl.DataFrame, *keys: str) -> int:
        sizes = rows.group_by(keys).len()["len"].cast(pl.Int64)
        return int((sizes * (sizes - 1) // 2).sum())

    right = pairs(both, "group", "group_found")
    return Score(pairs(truth, "group"), pairs(both, "group_found"), right)


def top_pairs(pairs: pl.DataFrame) -> pl.DataFrame:
    """Return each `child`'s row of `document_pairs` with the highest `child_share`."""
    order = pairs.sort(-pl.col("child_share"), -pl.col("parent_share"), "parent", "child")
    return order.unique("child", keep="first", maintain_order=True)


def _of_children(pairs: pl.LazyFrame, truth: pl.DataFrame, *columns: str) -> pl.DataFrame:
    """Return the pairs of different pages that have one of the truth's children on either side."""
    ends = {end: page_key(pl.col(f"{end}_url")) for end in _ENDS}
    is_named = pl.any_horizontal(pl.col(_ENDS).is_in(truth["child"].implode()))
    return (
        pairs.select(*columns, **ends, directed=DIRECTED)
        .filter(is_named, pl.col("child") != pl.col("parent"))
        .unique()
        .collect(engine="streaming")
    )


def _pair_scores(study: Study, truth: pl.DataFrame) -> Iterator[tuple[str, Score]]:
    pairs = _of_children(study.scan(DOCUMENT_PAIRS), truth, "child_share", "parent_share")
    yield "top_pair", score_sources(truth, top_pairs(pairs))
    yield "document_pairs", score_pairs(truth, pairs)
    yield "passages", score_pairs(truth, _of_children(study.scan(PASSAGES), truth))


def _found_groups(study: Study, truth: pl.DataFrame, snapshots: list[str]) -> pl.DataFrame:
    """A page that has changed is judged by its last version."""
    groups = study.scan(DOCUMENT_GROUPS).with_columns(document=page_key(pl.col("url")))
    named = groups.join(truth.lazy(), on="document", how="semi").collect(engine="streaming")
    place = pl.col("snapshot").replace_strict(snapshots, range(len(snapshots)), default=-1)
    return named.sort(place, "url").unique("document", keep="last").select("document", "group")


def accuracy_table(scores: dict[str, Score]) -> pl.DataFrame:
    rates = ("recall", "precision", "f1")
    rows = [
        {"found_in": name, **asdict(score)} | {rate: getattr(score, rate) for rate in rates}
        for name, score in scores.items()
    ]
    counts = dict.fromkeys(["true", "found", "right", "wrong_way"], pl.Int64)
    table = pl.DataFrame(rows, {"found_in": pl.String} | counts | dict.fromkeys(rates, pl.Float64))
    return table.with_columns(pl.col("recall", "precision") * 100)


def summary(table: pl.DataFrame, left_out: pl.DataFrame) -> str:
    """Say what the two tables for people hold."""
    names = exhibits("truth")["accuracy"].labels["found_in"]

    def percent(value: float | None) -> str:
        return "unknown" if value is None else f"{value:.0f}%"

    sentences = [
        f"{names[row['found_in']]}: recall {percent(row['recall'])} of "
        f"{count(row['true'], 'true pair')}, precision {percent(row['precision'])}."
        for row in table.to_dicts()
    ]
    if len(left_out):
        lacking, (file, line, name, _) = left_out["document"].n_unique(), left_out.row(0)
        sentences.append(
            f"{count(lacking, 'named document')} could not be found in the study, such as {name} "
            f"({file}, line {line}), so {count(left_out.n_unique(['file', 'line']), 'row')} "
            "did not count."
        )
    return " ".join(["Scored against the known answers.", *sentences])


def write_tables(
    study: Study, snapshots: list[str], pairs: str | None, groups: str | None, synthetic: bool
) -> None:
    """`pairs` and `groups` name the files of the truth."""
    documents, scores, unused = study.scan(DOCUMENT_GROUPS), dict[str, Score](), []
    if pairs:
        truth = true_pairs(pairs, documents)
        scores |= _pair_scores(study, truth.rows)
        unused.append(truth.left_out)
    if groups:
        truth = true_groups(groups, documents)
        found = _found_groups(study, truth.rows, snapshots)
        scores["document_groups"] = score_groups(truth.rows, found)
        unused.append(truth.left_out)
    table, left_out = accuracy_table(scores), pl.concat(unused)
    writer = TableWriter(study, "truth", synthetic)
    writer.write("accuracy", table)
    writer.write("truth_left_out", left_out.cast({"line": pl.String}))
    said = printable(summary(table, Redactor(study.results)(left_out)))
    write_whole(study.results / ACCURACY_SUMMARY, f"{textwrap.fill(said, 100)}\n")
