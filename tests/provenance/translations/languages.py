"""Made-up languages, and a tiny model in which a word lies near its translations."""

import json
import random

import numpy as np
from tokenizers import Tokenizer, models, pre_tokenizers

from tests.support import page

ALPHABETS = {"eu": "aeiouklmnpst", "el": "αεικλμνπστ", "ka": "აბგდევზთიკ"}
CONCEPTS = 1500


def _vocabulary(letters):
    rng, words = random.Random(letters), {}
    while len(words) < CONCEPTS:
        words["".join(rng.choices(letters, k=rng.randint(4, 8)))] = None
    return list(words)


WORDS = {language: _vocabulary(letters) for language, letters in ALPHABETS.items()}


def write_model(folder, dimensions=128):
    folder.mkdir(parents=True, exist_ok=True)
    tokens = ["[UNK]", *(word for words in WORDS.values() for word in words)]
    tokenizer = Tokenizer(models.WordPiece({token: n for n, token in enumerate(tokens)}))
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.save(str(folder / "tokenizer.json"))
    rng = np.random.default_rng(0)
    meanings = rng.normal(size=(CONCEPTS, dimensions))
    vectors = np.concatenate([meanings[:1], *[meanings] * len(WORDS)])
    vectors += 0.7 * rng.normal(size=vectors.shape)
    vectors *= 127 / np.linalg.norm(vectors, axis=1, keepdims=True)
    np.save(folder / "vectors.npy", np.rint(vectors).astype(np.int8))
    (folder / "model.json").write_text(json.dumps({"name": "tiny", "sha256": "f00d"}))
    return folder


def paragraph(seed, language, sentences=5, shuffled=False):
    """The same seed says the same in each language. `shuffled` mixes its words into other ones."""
    rng = random.Random(seed)
    lengths = [rng.randint(8, 16) for _ in range(sentences)]
    concepts = rng.sample(range(CONCEPTS), sum(lengths))
    if shuffled:
        rng.shuffle(concepts)
    words = (WORDS[language][concept] for concept in concepts)
    # A sentence opens with a number, since a small letter would continue the one before.
    return " ".join(f"1 {' '.join(next(words) for _ in range(n))}." for n in lengths)


def written(language, *seeds, extra="", **options):
    html = page(*(paragraph(seed, language, **options) for seed in seeds), extra=extra)
    return html.replace("<title>", f'<html lang="{language}"><title>')
