"""Distil a multilingual BERT encoder into one vector for each token of its vocabulary.

Running the encoder on every sentence would take hours for a modest corpus. So it is run once on
each token, as the only word of a sentence, and a sentence's vector is a weighted sum of those.
Two shortcuts make that six times cheaper, and lose little. Only the lower half of the layers is
run. And the markers before and after the token get fixed keys and values, which are their means
over a sample of tokens, so that only the token's own position has to be computed.
"""

import json
from pathlib import Path
from typing import Any, cast

import numpy as np
import onnx
import onnxruntime
from numpy.typing import NDArray
from safetensors import safe_open
from tqdm import tqdm

Floats = NDArray[np.float32]
KeysAndValues = tuple[Floats, Floats]

DIMENSIONS = 384
_WHITENING = 0.4
"""Each principal component is divided by this power of its variance. 0.5 would make all equal."""
_BATCH, _MARKER_SAMPLE, _WHITENING_SAMPLE = 256, 256, 16_384

# Each row is scaled to 8 bits by itself, so that no token's vector depends on its batch.
_DENSE = """
<ir_version: 10, opset_import: ["" : 20]>
dense (float[rows, inputs] x) => (float[rows, outputs] y)
<int64[1] axis = {1}, float most = {127.0}, float one = {1.0}, uint8 zero = {128}> {
    magnitudes = Abs(x)
    largest = ReduceMax(magnitudes, axis)
    row_scales = Div(largest, most)
    scaled = Div(x, row_scales)
    rounded = QuantizeLinear(scaled, one, zero)
    integers = MatMulInteger(rounded, weights, zero)
    floats = Cast<to = 1>(integers)
    by_row = Mul(floats, row_scales)
    product = Mul(by_row, column_scales)
    sums = Add(product, bias)
    y = ACTIVATION(sums)
}
"""
_LARGEST_WEIGHT = 63
"""Weights get 7 bits, since sums of 8-bit products overflow on x86 processors without VNNI."""


class _Dense:
    """A fully connected layer, in integer arithmetic."""

    def __init__(self, weights: Floats, bias: Floats, activation: str = "Identity") -> None:
        scales = np.abs(weights).max(axis=1).clip(1e-12) / _LARGEST_WEIGHT
        rounded = np.rint(weights.T / scales).astype(np.int8)
        model = onnx.parser.parse_model(_DENSE.replace("ACTIVATION", activation))
        for name, array in {"weights": rounded, "column_scales": scales, "bias": bias}.items():
            model.graph.initializer.append(onnx.numpy_helper.from_array(array, name))
        options = onnxruntime.SessionOptions()
        # The layers take turns, so the idle threads of one must not keep a core busy.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(
            model.SerializeToString(), options, providers=["CPUExecutionProvider"]
        )

    def __call__(self, x: Floats) -> Floats:
        y: Floats = self._session.run(None, {"x": x.reshape(-1, x.shape[-1])})[0]
        return y.reshape(*x.shape[:-1], -1)


class Encoder:
    """The lower half of a BERT model, from its `config.json` and `model.safetensors`."""

    def __init__(self, folder: Path) -> None:
        config = json.loads((folder / "config.json").read_bytes())
        self._heads, self._epsilon = config["num_attention_heads"], config["layer_norm_eps"]
        self._file = cast(Any, safe_open(folder / "model.safetensors", "np"))
        self._prefix = "bert." * ("bert.embeddings.LayerNorm.bias" in self._file.keys())  # noqa: SIM118
        self._tokens = self._tensor("embeddings.word_embeddings.weight")
        self._positions = self._tensor("embeddings.position_embeddings.weight")[:3]
        self._positions += self._tensor("embeddings.token_type_embeddings.weight")[0]
        self._first_norm = self._parameters("embeddings.LayerNorm")
        self._layers = [self._layer(n) for n in range(-(-config["num_hidden_layers"] // 2))]

    def __len__(self) -> int:
        return len(self._tokens)

    def _tensor(self, name: str) -> Floats:
        return np.asarray(self._file.get_tensor(self._prefix + name), np.float32)

    def _parameters(self, name: str) -> tuple[Floats, Floats]:
        return self._tensor(f"{name}.weight"), self._tensor(f"{name}.bias")

    def _layer(self, number: int) -> tuple[list[_Dense], list[tuple[Floats, Floats]]]:
        def of(name: str) -> tuple[Floats, Floats]:
            return self._parameters(f"encoder.layer.{number}.{name}")

        projections = (of(f"attention.self.{name}") for name in ("query", "key", "value"))
        weights, biases = zip(*projections, strict=True)
        dense = [
            _Dense(np.concatenate(weights), np.concatenate(biases)),
            _Dense(*of("attention.output.dense")),
            _Dense(*of("intermediate.dense"), "Gelu"),
            _Dense(*of("output.dense")),
        ]
        return dense, [of("attention.output.LayerNorm"), of("output.LayerNorm")]

    def _normalized(self, x: Floats, norm: tuple[Floats, Floats]) -> Floats:
        x -= x.mean(axis=-1, keepdims=True)
        x /= np.sqrt(np.vecdot(x, x) / x.shape[-1] + self._epsilon)[..., None]
        x *= norm[0]
        x += norm[1]
        return x

    def states(
        self, tokens: NDArray[np.int64], markers: list[KeysAndValues] | None = None
    ) -> tuple[Floats, list[KeysAndValues]]:
        """Return the last hidden states of sentences, and each layer's keys and values.

        A row of `tokens` is a token between its two markers or, given `markers`, the token alone.
        """
        x = self._tokens[tokens] + (self._positions[1] if markers else self._positions)
        x, seen = self._normalized(x, self._first_norm), []
        for number, ((project, mix, widen, narrow), norms) in enumerate(self._layers):
            by_head = project(x).reshape(*tokens.shape, 3, self._heads, -1)
            queries, keys, values = np.moveaxis(by_head, 2, 0)
            seen.append((keys, values))
            if markers:
                keys, values = (
                    np.concatenate((own, np.broadcast_to(fixed, (len(x), *fixed.shape))), axis=1)
                    for own, fixed in zip(seen[-1], markers[number], strict=True)
                )
            scores = np.vecdot(queries[:, :, None], keys[:, None]) / keys.shape[-1] ** 0.5
            attention = np.exp(scores - scores.max(axis=2, keepdims=True))
            attention /= attention.sum(axis=2, keepdims=True)
            attended = np.einsum("sqkh,skhd->sqhd", attention, values).reshape(x.shape)
            x = self._normalized(x + mix(attended), norms[0])
            x = self._normalized(x + narrow(widen(x)), norms[1])
        return x, seen

    def markers(self, tokens: NDArray[np.int64], first: int, last: int) -> list[KeysAndValues]:
        """Return each layer's mean keys and values of the two markers around these tokens."""
        sentences = np.column_stack(np.broadcast_arrays(first, tokens, last))
        seen = self.states(sentences)[1]
        return [(keys.mean(axis=0)[::2], values.mean(axis=0)[::2]) for keys, values in seen]


def _spread(count: int, total: int) -> NDArray[np.int64]:
    return np.unique(np.linspace(0, total - 1, count).astype(np.int64))


def distil(folder: Path, first_marker: int, last_marker: int) -> NDArray[np.int8]:
    """Return a vector of length 127 for each token, with the principal components first."""
    encoder = Encoder(folder)
    markers = encoder.markers(_spread(_MARKER_SAMPLE, len(encoder)), first_marker, last_marker)

    def states(tokens: NDArray[np.int64]) -> Floats:
        return encoder.states(tokens[:, None], markers)[0][:, 0]

    def batches(tokens: NDArray[np.int64]) -> list[NDArray[np.int64]]:
        return np.array_split(tokens, -(-len(tokens) // _BATCH))

    sample = np.concatenate([*map(states, batches(_spread(_WHITENING_SAMPLE, len(encoder))))])
    mean = sample.mean(axis=0)
    variances, axes = (own[..., ::-1][..., :DIMENSIONS] for own in np.linalg.eigh(np.cov(sample.T)))
    whitening = (axes / variances.clip(variances[0] / 10**4) ** _WHITENING).astype(np.float32)
    vectors = np.empty((len(encoder), whitening.shape[1]), np.int8)
    with tqdm(desc="Preparing the model, once", total=len(encoder), unit=" tokens") as progress:
        for tokens in batches(np.arange(len(encoder))):
            own = (states(tokens) - mean) @ whitening
            vectors[tokens] = np.rint(127 * own / np.linalg.norm(own, axis=1, keepdims=True))
            progress.update(len(tokens))
    return vectors
