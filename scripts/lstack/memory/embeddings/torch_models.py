"""Any model that sentence-transformers can run. It takes seconds to import, so no hook comes here."""

from __future__ import annotations

import os
from typing import Any

os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")

import sentence_transformers

from lstack.memory.embeddings.catalog import COLBERT, CROSS_ENCODER

# Brings a mean MaxSim, whose useful range is a few tenths, to the scale of a cross-encoder's logit.
_MAXSIM_TO_LOGIT = 40


def load(folder: str, kind: str, device: str) -> Any:
    """With "auto" it takes CUDA or Metal where there is one."""
    options: dict[str, Any] = {"device": None if device == "auto" else device, "local_files_only": True}
    wrapper = {CROSS_ENCODER: _CrossEncoder, COLBERT: _Colbert}.get(kind, _Embedder)
    return wrapper(folder, options)


class _Embedder:
    def __init__(self, folder: str, options: dict[str, Any]) -> None:
        self._model = sentence_transformers.SentenceTransformer(folder, **options)

    def embed(self, texts: list[str], *, is_query: bool = False) -> list[bytes]:
        encode: Any = self._model.encode_query if is_query else self._model.encode_document
        vectors = encode(texts, normalize_embeddings=True, show_progress_bar=False)
        return [vector.astype("float32").tobytes() for vector in vectors]


class _CrossEncoder:
    def __init__(self, folder: str, options: dict[str, Any]) -> None:
        self._model = sentence_transformers.CrossEncoder(folder, **options)

    def rerank(self, query: str, texts: list[str]) -> list[float]:
        pairs = [(query, text) for text in texts]
        return list(
            map(float, self._model.predict(pairs, activation_fn=lambda logits: logits, show_progress_bar=False))
        )


class _Colbert:
    """Late interaction: each token of the query takes its best match among the text's tokens."""

    def __init__(self, folder: str, options: dict[str, Any]) -> None:
        self._model = sentence_transformers.MultiVectorEncoder(folder, similarity_fn_name="meanmaxsim", **options)

    def rerank(self, query: str, texts: list[str]) -> list[float]:
        queries = self._model.encode_query([query], show_progress_bar=False)
        documents = self._model.encode_document(texts, show_progress_bar=False)
        return [_MAXSIM_TO_LOGIT * float(score) for score in self._model.similarity(queries, documents)[0]]
