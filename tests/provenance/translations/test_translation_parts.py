"""The model, the sentences and the neighbours, each against an independent answer."""

import json

import numpy as np
import polars as pl
import pytest
from safetensors.numpy import save_file
from scipy.special import erf, softmax
from tokenizers import Tokenizer, models, processors

from webstemma.core.errors import UserError
from webstemma.provenance.settings import ProvenanceKeys
from webstemma.provenance.translations import model as models_on_disk
from webstemma.provenance.translations import neighbours
from webstemma.provenance.translations.distillation import Encoder
from webstemma.provenance.translations.sentences import sentence_spans
from webstemma.provenance.translations.side_by_side import side_by_side

WIDTH, HEADS, TOKENS = 32, 4, 60


def write_bert(folder):
    rng, weights = np.random.default_rng(1), {}
    shapes = {"embeddings.LayerNorm": (WIDTH,)}
    for name, rows in (("word", TOKENS), ("position", 8), ("token_type", 2)):
        weights[f"embeddings.{name}_embeddings.weight"] = rng.normal(size=(rows, WIDTH))
    for layer in (f"encoder.layer.{n}." for n in range(4)):
        for name in ("self.query", "self.key", "self.value", "output.dense"):
            shapes[f"{layer}attention.{name}"] = (WIDTH, WIDTH)
        shapes |= {f"{layer}{name}output.LayerNorm": (WIDTH,) for name in ("attention.", "")}
        shapes |= {f"{layer}intermediate.dense": (64, WIDTH), f"{layer}output.dense": (WIDTH, 64)}
    for name, shape in shapes.items():
        weights[f"{name}.weight"] = rng.normal(len(shape) == 1, 0.2, shape)
        weights[f"{name}.bias"] = rng.normal(0, 0.2, shape[0])
    folder.mkdir()
    save_file({k: v.astype(np.float32) for k, v in weights.items()}, folder / "model.safetensors")
    config = {"model_type": "bert", "hidden_act": "gelu", "layer_norm_eps": 1e-12}
    config |= {"num_attention_heads": HEADS, "num_hidden_layers": 4}
    (folder / "config.json").write_text(json.dumps(config))
    tokenizer = Tokenizer(models.WordPiece({"[UNK]": 0, "[CLS]": 1, "[SEP]": 2}))
    tokenizer.post_processor = processors.TemplateProcessing(
        [{"ids": [1]}, {"seq": "A"}, {"ids": [2]}]
    )
    tokenizer.save(str(folder / "tokenizer.json"))
    return weights


def reference_states(weights, tokens):
    """Two layers of BERT as Devlin et al. define it, in floats and one head at a time."""

    def dense(name, x):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(name, x):
        x = (x - x.mean(1, keepdims=True)) / x.std(1, keepdims=True)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    rows = {"word": tokens, "position": [0, 1, 2], "token_type": [0, 0, 0]}
    x = norm("embeddings", sum(weights[f"embeddings.{k}_embeddings.weight"][rows[k]] for k in rows))
    for layer in ("encoder.layer.0.", "encoder.layer.1."):
        names = (f"{layer}attention.self.{name}" for name in ("query", "key", "value"))
        heads = zip(*(np.hsplit(dense(name, x), HEADS) for name in names), strict=True)
        seen = np.hstack([softmax(q @ k.T / (WIDTH / HEADS) ** 0.5, 1) @ v for q, k, v in heads])
        x = norm(f"{layer}attention.output", x + dense(f"{layer}attention.output.dense", seen))
        wide = dense(f"{layer}intermediate.dense", x)
        wide *= (1 + erf(wide / 2**0.5)) / 2
        x = norm(f"{layer}output", x + dense(f"{layer}output.dense", wide))
    return x


def test_the_encoder_agrees_with_a_plain_forward_pass(tmp_path):
    weights, tokens = write_bert(tmp_path / "bert"), np.arange(3, 9)
    encoder, expected = Encoder(tmp_path / "bert"), reference_states(weights, [1, 7, 2])
    assert encoder.states(np.array([[1, 7, 2]]))[0][0] == pytest.approx(expected, abs=0.1)
    # With the markers of this very token, the shortcut is exact, whatever else is in the batch.
    markers = encoder.markers(np.array([7]), 1, 2)
    together = encoder.states(tokens[:, None], markers)[0][4, 0]
    assert together == pytest.approx(expected[1], abs=0.1)
    assert together == pytest.approx(encoder.states(np.array([[7]]), markers)[0][0, 0], abs=1e-5)


def test_a_model_is_prepared_once_and_again_if_it_changes(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    weights = write_bert(source := tmp_path / "bert")
    for study in ("one", "other"):
        models_on_disk.install(str(source), tmp_path / study)
        assert ("Preparing" in capsys.readouterr().err) == (study == "one")
    vectors = np.load(tmp_path / "other" / "vectors.npy").astype(float)
    assert np.linalg.norm(vectors, axis=1) == pytest.approx([127] * TOKENS, abs=2)
    before = models_on_disk.description(tmp_path / "one")
    save_file({k: 2 * v for k, v in weights.items()}, source / "model.safetensors")
    models_on_disk.install(str(source), tmp_path / "one")
    assert models_on_disk.description(tmp_path / "one")["sha256"] != before["sha256"]
    assert models_on_disk.description(tmp_path / "other") == before


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("model.safetensors", None, "has no model.safetensors"),
        ("model.safetensors", "cut off", "cannot read the model"),
        ("tokenizer.json", "{", "cannot read the model"),
        ("config.json", '{"model_type": "gpt2"}', "not that of a BERT encoder"),
    ],
)
def test_a_bad_model_is_explained(tmp_path, monkeypatch, file, content, message):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    write_bert(source := tmp_path / "bert")
    (source / file).write_text(content) if content else (source / file).unlink()
    with pytest.raises(UserError, match=message):
        models_on_disk.prepared(str(source))


def test_a_missing_model_or_extra_is_explained(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(UserError, match=r"cannot be fetched.*give their folder"):
        models_on_disk.prepared("nobody/nothing")
    with pytest.raises(UserError, match="neither a folder nor"):
        models_on_disk.prepared("../no/such/folder")
    monkeypatch.setattr("importlib.util.find_spec", lambda name: name != "faiss")
    with pytest.raises(UserError, match=r"needs faiss.*webstemma\[translations\]"):
        models_on_disk.install("any/model", tmp_path)


def test_the_setting_is_a_switch_or_names_a_model():
    def model(given):
        return (settings := ProvenanceKeys(translations=given).translations) and settings.model

    assert [*map(model, (False, None, "no", {"model": "a/b"}))] == [None, None, None, "a/b"]
    assert model(True) == model("Yes") == "sentence-transformers/LaBSE"
    with pytest.raises(ValueError, match="give true or false"):
        model("French")


@pytest.mark.parametrize(
    "sentences",
    [
        ["Use a tool, e.g. this one, “at once.” ", "It is\nwrapped here.\n", "A heading\n", "End"],
        ["这是第一个句子，它不太长。", "这是第二个句子，也不太长！"],
        ["यह पहला वाक्य है। ", "क्या यह दूसरा वाक्य है?"],
        ["ภาษาไทย" * 5 + " " + "ภาษาไทย" * 5 + " ", "ภาษาไทย"],
        ["word " * 60 + "pause; ", "word " * 60],
    ],
)
def test_sentences_end_where_a_reader_would_end_them(sentences):
    text = "".join(sentences)
    assert [text[a:b] for a, b, _ in sentence_spans(text)] == [own.strip() for own in sentences]


def test_a_sentence_that_was_split_stands_beside_both_halves():
    rows = [
        ("It rained all day. ", "Es regnete den ganzen Tag. "),
        (
            "We stayed at home and read, because nobody had thought of bringing a coat along. ",
            "Wir blieben zu Hause und lasen viel. Niemand hatte nämlich an einen Mantel gedacht. ",
        ),
        ("Then the sun came.", "Dann kam die Sonne."),
    ]
    assert side_by_side(*map("".join, zip(*rows, strict=True))) == rows


@pytest.mark.parametrize("cells", [1, 8])
def test_neighbours_are_those_of_brute_force(tmp_path, cells):
    rng = np.random.default_rng(2)
    vectors = np.tile(rng.normal(0, 7, (100, 256)), (3, 1)) + rng.normal(0, 4, (300, 256))
    windows = pl.DataFrame(
        {"vector": vectors.astype(np.int8), "language": rng.choice(["de", "en", "fr"], 300)}
    ).with_columns(id=pl.int_range(pl.len()))
    space, indexes = neighbours.train_space(windows, cells, cells), [tmp_path / "a", tmp_path / "b"]
    for half, folder in zip(windows.iter_slices(150), indexes, strict=True):
        neighbours.write_index(half, space, folder)
    whitened, languages = space.vectors(windows), windows["language"].to_numpy()
    cosines = whitened @ whitened.T / 127**2 * (languages[:, None] != languages)
    is_near = (cosines >= 0.26) & (cosines >= cosines.max(1, keepdims=True) - 0.1)
    found = neighbours.nearest(windows, space, indexes)[0].filter(pl.col("cosine") >= 0.26)
    assert sorted(found["child", "parent"].rows()) == [*map(tuple, np.argwhere(is_near))]
    assert len(found) > 200


def test_a_faint_neighbour_counts_among_few_windows(tmp_path):
    vectors = np.zeros((2, 256), np.int8)
    vectors[:, :2] = [[127, 0], [28, 124]]  # Their cosine is 0.22.
    windows = pl.DataFrame({"vector": vectors, "language": ["en", "ko"], "id": [0, 1]})
    neighbours.write_index(windows[0], space := neighbours.train_space(windows), tmp_path / "a")
    (found,) = neighbours.nearest(windows[1], space, [tmp_path / "a"])
    assert found["child", "parent"].rows() == [(1, 0)]
    assert found["cosine"].item() < 0.26
