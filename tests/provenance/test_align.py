import random

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.evaluation.pan import given_the_pairs, read_corpus
from tests.support import longest_common_length, prose
from webstemma import align
from webstemma.core.text import diff
from webstemma.core.text.tokens import split_words
from webstemma.core.text.words import words_in
from webstemma.provenance.aligner.boxes import boxes
from webstemma.provenance.aligner.close import close_copies
from webstemma.provenance.aligner.words import word_rows
from webstemma.provenance.edits import Run, word_alignment


def quotes(parent, child, **options):
    return [
        (parent[a:b], child[c:d], s) for a, b, c, d, s, _ in align(parent, child, **options).rows()
    ]


def rewritten(text, seed=0):
    """No six words in a row stay: every third trades places, and every fifth is replaced."""
    sentences = [sentence.split() for sentence in text.split(".")[:-1]]
    for number, words in enumerate(sentences):
        words[1:-1:3], words[2::3] = words[2::3], words[1:-1:3]
        words[3:9:5] = prose(f"{seed} {number}", 1).split()[:2]
    return " ".join(" ".join(words) + "." for words in sentences)


def test_verbatim_copies_have_their_exact_edges_in_characters_as_given():
    rng, source = random.Random(1), prose("source", 60).split()
    parent, child, planted = "😀 é\r\n" + " ".join(source), "\ud83d Ünï", []
    for number, start in enumerate(range(0, 700, 100)):
        size = rng.choice([29, 30, 31, 80])
        run = " ".join(source[start : start + size]).rstrip(".")
        child += f" {prose(number, 1)}\r\n{run.upper()}"
        planted += [(run, run.upper(), 1)] * (size >= 30)
    assert quotes(parent, child) == planted


def test_a_rewritten_passage_is_found_whole_with_the_similarity_of_its_words_in_order():
    old = prose("old", 6)
    new = rewritten(old)
    kept = longest_common_length(words_in(old), words_in(new))
    found = quotes(f"{prose(1)} {old} {prose(2)}", f"{prose(3)} {new} {prose(4)}")
    assert found == [(old[:-1], new[:-1], kept / 72)]


def test_each_passage_is_told_its_kind():
    old = prose("old", 24)
    words = old.split()
    children = {
        "verbatim": old.upper(),
        "edited": " ".join("new" if at % 10 == 5 else word for at, word in enumerate(words)),
        "rewritten": rewritten(old),
        "summary": " ".join(word for at, word in enumerate(words) if at % 14 < 4),
    }
    assert {kind: [kind] for kind in children} == {
        kind: align(old, child)["kind"].to_list() for kind, child in children.items()
    }


@pytest.mark.parametrize(
    ("arguments", "error", "told"),
    [
        ({"parent_text": b"bytes"}, TypeError, "parent_text must be a string, not bytes: decode"),
        ({"child_text": None}, TypeError, "child_text must be a string, not NoneType"),
        ({"min_words": 3}, ValueError, r"^min_words=3: .* 15$"),
        ({"min_words": "many"}, ValueError, r"^min_words='many': .* integer$"),
        ({"min_similarity": 80}, ValueError, r"^min_similarity=80: .* 1$"),
        ({"min_similarity": float("nan")}, ValueError, r"^min_similarity=nan: "),
    ],
)
def test_a_bad_argument_is_named_in_one_line(arguments, error, told):
    with pytest.raises(error, match=told):
        align(**{"parent_text": "one", "child_text": "other"} | arguments)


@pytest.mark.parametrize("least", [0.8, 1])
def test_asking_for_close_copies_leaves_the_close_part_of_a_rewritten_passage(least):
    core, rest = prose("core", 4), prose("rest", 12)
    parent, child = f"{core} {rest}", f"{core} novel {rewritten(rest)}"
    assert [child_side for _, child_side, _ in quotes(parent, child)] == [child[:-1]]
    assert quotes(parent, child, min_similarity=least) == [(core[:-1], core[:-1], 1)]


@pytest.mark.parametrize(
    ("first", "letters", "word_size", "space", "stop"),
    [(0x430, 32, 6, " ", ". "), (0x4E00, 2000, 2, "", "。"), (0xE01, 46, 5, "", " ")],
    ids=["cyrillic", "han", "thai"],
)
def test_other_scripts_tell_rewriting_from_a_shared_vocabulary(
    first, letters, word_size, space, stop
):
    rng = random.Random(2)
    alphabet = [chr(first + number) for number in range(letters)]
    vocabulary = ["".join(rng.choices(alphabet, k=word_size)) for _ in range(400)]

    def text(words):
        return "".join(space.join(words[at : at + 12]) + stop for at in range(0, len(words), 12))

    old, other = rng.choices(vocabulary, k=120), rng.choices(vocabulary, k=120)
    new = old.copy()
    new[2::6], new[3::6] = new[3::6], new[2::6]
    new[5::6] = other[:20]
    ((_, found, similarity),) = quotes(text(old), text(new))
    assert len(found) > 0.85 * len(text(new))
    assert 0.5 < similarity < 0.8
    assert quotes(text(old), text(other)) == []


@pytest.mark.parametrize("text", ["", "…", "one", "a " * 29])
def test_next_to_no_text_gives_an_empty_frame(text):
    for found in (align(text, text), align(text, prose(1)), align(prose(1), text)):
        assert found.is_empty()
        assert found.columns == [
            "parent_start",
            "parent_end",
            "child_start",
            "child_end",
            "similarity",
            "kind",
        ]


@given(st.randoms(use_true_random=True))
def test_passages_of_any_patchwork_are_long_enough_and_never_overlap_in_the_child(rng):
    stock = [prose(number, rng.randint(1, 5)) for number in range(6)]
    stock += map(rewritten, stock.copy())
    parent, child = (" ".join(rng.choices(stock, k=8)) for _ in range(2))
    done = 0
    for start, end, child_start, child_end, similarity, _ in align(parent, child).rows():
        old, new = words_in(parent[start:end]), words_in(child[child_start:child_end])
        assert child_start >= done
        assert len(new) >= 30
        assert 0 < similarity <= 2 * longest_common_length(old, new) / (len(old) + len(new))
        assert (similarity == 1) == (old == new)
        done = child_end


def test_the_held_out_pairs_of_pan_score_above_the_published_winner(shared_data):
    corpus = read_corpus(shared_data / "pan13-train.tar.xz").part(held_out=True)
    scores = corpus.scores(given_the_pairs(corpus))
    assert scores["All"].plagdet > 0.91
    assert scores["Verbatim"].plagdet > 0.985


texts = st.lists(st.sampled_from(["a", "B", "b", "c", " ", ", ", "\n", "中"])).map("".join)


@given(texts, texts)
def test_runs_add_up_to_both_texts_and_keep_all_the_words_that_can_be_kept(parent, child):
    runs = word_alignment(parent, child)
    assert "".join(run.parent for run in runs) == parent
    assert "".join(run.child for run in runs) == child
    kept = [words_in(run.child) for run in runs if run.same]
    assert kept == [words_in(run.parent) for run in runs if run.same]
    assert sum(map(len, kept)) == longest_common_length(words_in(parent), words_in(child))


@pytest.mark.parametrize("most_cells", [0, 100])
def test_a_changed_stretch_is_one_run(monkeypatch, most_cells):
    monkeypatch.setattr(diff, "_MOST_CELLS", most_cells)
    assert word_alignment("The old cat sat.", "the very new cat, sat") == [
        Run(True, "The ", "the "),
        Run(False, "old ", "very new "),
        Run(True, "cat sat.", "cat, sat"),
    ]


def test_a_copy_keeps_within_each_windows_own_limits():
    """The kernels check no bounds, so one that stuck out would have them read past their words."""
    words = word_rows(split_words(pl.Series([prose(1)])))
    windows = boxes(2, child_start=[0, 40], child_end=[120, 80], parent_end=120)
    copies = close_copies(words, words, windows, windows, 30, 1.0)
    assert copies[["window", "child_start", "child_end"]].tolist() == [(0, 0, 120), (1, 40, 80)]
