"""Texts that only chance or a format makes alike give no passage, and true copies of them do."""

import random

import pytest

from benchmarks.evaluation.workbench import Workbench
from tests.provenance.test_align import quotes, rewritten
from tests.support import prose
from webstemma import align

MESSAGES = [prose(f"message{n}", 1)[:30] for n in range(6)]
ROWS = {
    "yes or no": lambda rng, n: " ".join(rng.choices(["Yes", "No"], k=8)),
    "mostly yes": lambda rng, n: " ".join(rng.choices(["Yes", "No", "N/A"], [8, 2, 1], k=8)),
    "numbered answers": lambda rng, n: f"Question {n} {' '.join(rng.choices('YN', k=5))}",
    "ratings": lambda rng, n: " ".join(rng.choices("12345", k=8)),
    "log": lambda rng, n: (
        f"2021-03-04 12:{n // 60:02}:{n % 60:02} INFO worker {rng.randint(1, 4)} request "
        f"completed with status {rng.choice([200, 200, 404])} in {rng.randint(1, 999)} ms"
    ),
    "wordy log": lambda rng, n: (
        f"The scheduler of the main service has finished the nightly job {rng.randint(1, 99999)} "
        "and wrote the report to the usual place"
    ),
    "log of messages": lambda rng, n: f"Mar 4 app[{rng.randint(1, 9)}]: {rng.choice(MESSAGES)}",
}


def lines(name, seed, count):
    rng = random.Random(seed)
    return "\n".join(ROWS[name](rng, number) for number in range(count))


@pytest.mark.parametrize("count", [50, 400])
@pytest.mark.parametrize("name", ROWS)
def test_independent_tables_and_logs_share_nothing_but_a_copy_of_one_is_found(name, count):
    for seed in range(3):
        assert quotes(lines(name, seed, count), lines(name, seed + 10, count)) == []
    text = lines(name, 0, count)
    assert align(text, f"{prose(1)} {text}")["kind"].to_list() == ["verbatim"]


@pytest.mark.parametrize("name", ROWS)
def test_an_excerpt_of_a_table_or_log_is_traced_to_its_own_lines(name):
    parent = lines(name, 0, 400)
    excerpt = "\n".join(parent.split("\n")[210:250])
    found = quotes(parent, f"{prose(1)} {excerpt} {prose(2)}")
    assert [(old.split(), similarity) for old, _, similarity in found] == [(excerpt.split(), 1)]


@pytest.mark.parametrize("repeats", [10, 40, 300])
def test_a_verbatim_copy_of_a_litany_is_found_whole(repeats):
    litany = " ".join([prose("litany", 1)] * repeats)[:-1]
    assert quotes(f"{prose(1)} {litany}", f"{prose(2)} {litany}") == [(litany, litany, 1)]


def test_tables_that_are_nearly_all_one_value_share_nothing():
    one, other = (
        " ".join(random.Random(seed).choices(["No", "Yes"], [200, 1], k=2000)) for seed in (1, 2)
    )
    assert quotes(one, other) == []


def test_a_lightly_edited_refrain_is_found_each_time():
    refrain = prose("refrain", 3)[:-1].split()
    edited = " ".join([*refrain[:12], "new", *refrain[13:24], "other", *refrain[25:]])
    child = " ".join(f"{prose(n, 3)} {edited}" for n in range(12))
    assert [new for _, new, _ in quotes(" ".join(refrain), child)] == [edited] * 12


@pytest.mark.parametrize("numbers", [range(1, 41), range(5, 900, 5), range(2020, 1900, -1)])
def test_numbers_that_only_count_are_no_passage(numbers):
    column = " ".join(map(str, numbers))
    assert quotes(f"{prose(1)} {column} {prose(2)}", f"{prose(3)} {column} {prose(4)}") == []


def test_a_copied_column_of_measurements_is_a_passage():
    column = " ".join(map(str, sorted(random.Random(1).sample(range(1000), 40))))
    assert quotes(f"{prose(1)} {column}", f"{prose(2)} {column}") == [(column, column, 1)]


def test_copied_paragraphs_are_cut_free_of_a_table_that_only_looks_alike():
    first, last = prose("first", 4), prose("last", 4)
    parent, child = (f"{first}\n{lines('wordy log', seed, 100)}\n{last}" for seed in (1, 2))
    (_, one, _), (_, other, _) = quotes(parent, child)
    assert one.startswith(first[:-1]) and other.endswith(last[:-1])
    assert len(one) + len(other) < len(child) / 10


def test_a_paragraph_that_the_child_quotes_five_times_is_found_each_time():
    quoted = prose("quoted", 3)[:-1]
    child = " ".join(f"{prose(n, 6)} {quoted}" for n in range(5))
    assert quotes(f"{prose('a')} {quoted}", child) == [(quoted, quoted, 1)] * 5


def test_texts_that_are_loosely_alike_throughout_are_one_passage():
    parent = prose("parent", 100)
    child = rewritten(rewritten(parent), seed=1)
    assert [len(found) > 0.95 * len(child) for _, found, _ in quotes(parent, child)] == [True]


def test_two_bills_from_one_model_share_a_thousand_words(shared_data, tmp_path):
    bills = dict(Workbench(shared_data, tmp_path).documents("bills")["url", "text"].rows())
    found = quotes(bills["http://hi.example/3"], bills["http://ne.example/21"])
    assert sum(len(child.split()) for _, child, _ in found) > 1000
