"""A BERT encoder in numpy, over weights that are mapped and not read. The only module that imports numpy.

sentence-transformers takes seconds to import; this embeds a prompt in a fresh process within a hook's time.
"""

from __future__ import annotations

import json
import math
import mmap
import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # starting threads costs more than they save on one text

import numpy as np

from lstack.core import files
from lstack.core.errors import ModelError
from lstack.memory.embeddings.wordpiece import WordPiece

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

    Array = np.ndarray[Any, Any]

BATCH_TOKENS = 1024  # small enough for the activations to stay in the processor's cache
_LONGEST_PAIR = 160


class Bert:
    """Raises ValueError or KeyError for files that are cut short or do not fit each other."""

    def __init__(self, folder: str) -> None:
        config, tokenizer, sentence = (
            files.read_object(os.path.join(folder, f"{name}.json"))
            for name in ("config", "tokenizer_config", "sentence_bert_config")
        )
        with open(os.path.join(folder, "vocab.txt"), encoding="utf-8") as vocabulary:
            self._tokenizer = WordPiece(vocabulary.read(), lower_case=tokenizer.get("do_lower_case", True))
        self._weights = _mapped(os.path.join(folder, "model.safetensors"))
        self._layers, self._heads = config["num_hidden_layers"], config["num_attention_heads"]
        self._epsilon = config["layer_norm_eps"]
        self._longest = sentence.get("max_seq_length", config["max_position_embeddings"])
        shape = self._weights["embeddings.word_embeddings.weight"].shape
        if f"encoder.layer.{self._layers - 1}.output.LayerNorm.weight" not in self._weights or shape[1] % self._heads:
            raise ValueError("its config does not fit its weights")
        if shape != (len(self._tokenizer.ids), config["hidden_size"]):
            raise ValueError(f"its weights have the shape {shape}, which its config and vocabulary do not")

    def embed(self, texts: Sequence[str], *, is_query: bool = False) -> list[bytes]:
        """Unit vectors of float32: the mean over each text's tokens."""
        start, end = self._tokenizer.start, self._tokenizer.end
        sequences = [[start, *self._tokenizer.encode(text, self._longest - 2), end] for text in texts]
        means = {number: states.mean(axis=0) for number, states in self._states(sequences)}
        norms = {number: np.linalg.norm(mean) for number, mean in means.items()}
        if not all(0 < norm < math.inf for norm in norms.values()):
            raise ModelError("the model's weights are damaged. Run `lstack model install`.")
        return [(means[number] / norms[number]).tobytes() for number in range(len(texts))]

    def rerank(self, query: str, texts: Sequence[str]) -> list[float]:
        """A cross-encoder's logit for each text."""
        start, end = self._tokenizer.start, self._tokenizer.end
        first = [start, *self._tokenizer.encode(query, _LONGEST_PAIR // 2), end]
        sequences = [[*first, *self._tokenizer.encode(text, _LONGEST_PAIR - len(first) - 1), end] for text in texts]
        logits = {
            number: float(self._linear(np.tanh(self._linear(states[0], "pooler.dense")), "classifier")[0])
            for number, states in self._states(sequences, second_from=len(first))
        }
        return [logits[number] for number in range(len(texts))]

    def _states(self, sequences: list[list[int]], second_from: int = 1 << 30) -> Iterator[tuple[int, Array]]:
        """Each sequence's number and last hidden states. Texts lie end to end in a batch, so none is padded."""
        batch: list[int] = []
        order = sorted(range(len(sequences)), key=lambda number: len(sequences[number]))
        for number in order:
            batch.append(number)
            if number == order[-1] or len(batch) * len(sequences[number]) >= BATCH_TOKENS:
                yield from zip(batch, self._forward([sequences[one] for one in batch], second_from))
                batch = []

    def _forward(self, sequences: list[list[int]], second_from: int) -> list[Array]:
        lengths = [len(sequence) for sequence in sequences]
        positions = np.concatenate([np.arange(length) for length in lengths])
        x = self._weights["embeddings.word_embeddings.weight"][np.concatenate(sequences)]
        x += self._weights["embeddings.position_embeddings.weight"][positions]
        x += self._weights["embeddings.token_type_embeddings.weight"][(positions >= second_from).astype(int)]
        x = self._normalised(x, "embeddings.LayerNorm")
        for number in range(self._layers):
            layer = f"encoder.layer.{number}"
            x += self._linear(self._attention(x, f"{layer}.attention.self", lengths), f"{layer}.attention.output.dense")
            x = self._normalised(x, f"{layer}.attention.output.LayerNorm")
            x += self._linear(_gelu(self._linear(x, f"{layer}.intermediate.dense")), f"{layer}.output.dense")
            x = self._normalised(x, f"{layer}.output.LayerNorm")
        return np.split(x, np.cumsum(lengths)[:-1])

    def _attention(self, x: Array, name: str, lengths: list[int]) -> Array:
        projections = [self._linear(x, f"{name}.{part}") for part in ("query", "key", "value")]
        mixed, start = np.empty_like(x), 0
        for length in sorted(set(lengths)):  # texts of one length are attended to together
            count = lengths.count(length)
            rows = slice(start, start + count * length)
            query, key, value = (
                one[rows].reshape(count, length, self._heads, -1).swapaxes(1, 2) for one in projections
            )
            scores = query @ key.swapaxes(2, 3)
            scores *= 1 / math.sqrt(query.shape[-1])
            scores -= scores.max(axis=-1, keepdims=True)
            np.exp(scores, out=scores)
            mixed[rows] = (
                (scores @ value / scores.sum(axis=-1, keepdims=True)).swapaxes(1, 2).reshape(count * length, -1)
            )
            start = rows.stop
        return mixed

    def _linear(self, x: Array, name: str) -> Array:
        y: Array = x @ self._weights[f"{name}.weight"].T
        y += self._weights[f"{name}.bias"]
        return y

    def _normalised(self, x: Array, name: str) -> Array:
        x -= x.mean(axis=-1, keepdims=True)
        x /= np.sqrt((x * x).mean(axis=-1, keepdims=True) + self._epsilon)
        x *= self._weights[f"{name}.weight"]
        x += self._weights[f"{name}.bias"]
        return x


def cosines(vectors: Sequence[bytes], query: bytes) -> list[float]:
    """Of unit vectors."""
    matrix = np.frombuffer(b"".join(vectors), np.float32).reshape(len(vectors), len(query) // 4)
    return (matrix @ np.frombuffer(query, np.float32)).tolist()  # type: ignore[no-any-return]


def _gelu(x: Array) -> Array:
    """numpy has no erf. This tanh form is within 0.0005 of it."""
    y: Array = x * x
    y *= 0.044715 * math.sqrt(2 / math.pi)
    y += math.sqrt(2 / math.pi)
    y *= x
    np.tanh(y, out=y)
    y += 1
    y *= x
    y *= 0.5
    return y


def _mapped(path: str) -> dict[str, Array]:
    """A safetensors file is the length of its header, the header in JSON, and the tensors."""
    with open(path, "rb") as file:
        data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    start = 8 + int.from_bytes(data[:8], "little")
    tensors = {}
    for name, facts in json.loads(data[8:start]).items():
        if facts.get("dtype") == "F32":
            tensor = np.frombuffer(data, np.float32, math.prod(facts["shape"]), start + facts["data_offsets"][0])
            # numpy hands only aligned arrays to BLAS, and older files do not align theirs.
            tensors[name.removeprefix("bert.")] = (tensor.copy() if start % 4 else tensor).reshape(facts["shape"])
    return tensors
