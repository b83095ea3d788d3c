"""Which models are installed, for what, and where their files lie. Reading it downloads nothing."""

from __future__ import annotations

import json
import os
from functools import cache

from lstack.core import environment, files, paths
from lstack.core.errors import LstackError, ModelError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Protocol

    class Embedder(Protocol):
        def embed(self, texts: list[str], *, is_query: bool = False) -> list[bytes]: ...

    class Reranker(Protocol):
        def rerank(self, query: str, texts: list[str]) -> list[float]: ...


FAST = "fast"  # embeds for hooks, and for search unless that has its own
SEARCH = "search"  # embeds for the CLI and MCP
RERANKER = "reranker"  # reorders their best results
ROLES = (FAST, SEARCH, RERANKER)
EMBEDDING, CROSS_ENCODER, COLBERT = "embedding", "cross-encoder", "colbert"
NUMPY, TORCH = "numpy", "sentence-transformers"

DEFAULT = "sentence-transformers/all-MiniLM-L6-v2"
ALIASES = {
    "default": DEFAULT,
    "reranker": "cross-encoder/ms-marco-MiniLM-L6-v2",
    "colbert": "lightonai/GTE-ModernColBERT-v1",
}


class Model:
    """`id` goes with each vector. It comes from the weights, so a folder with new ones is a new model."""

    def __init__(self, name: str, id: str, folder: str, kind: str, backend: str, sizes: dict[str, int]) -> None:
        self.name = name
        self.id = id
        self.folder = folder
        self.kind = kind
        self.backend = backend
        self.sizes = sizes

    def problem(self) -> str:
        """Why it cannot be used, as far as a look at its files tells."""
        if not environment.has("numpy" if self.backend == NUMPY else "sentence_transformers"):
            level = "" if self.backend == NUMPY else " --full"
            return f"{self.name} needs libraries that are missing. Run `lstack install{level}`."
        return self.damage()

    def damage(self) -> str:
        for name, size in self.sizes.items():
            path = os.path.join(self.folder, name)
            if not os.path.isfile(path):
                return self.broken(f"{path} is missing")
            if os.path.getsize(path) != size:
                return self.broken(f"{path} has {os.path.getsize(path):,} bytes, and should have {size:,}")
        return ""

    def broken(self, cause: object) -> str:
        return f"the model {self.name} cannot be used: {cause}. Run `lstack model install {self.name}`."

    def load(self, device: str) -> Any:
        """An Embedder or a Reranker, by its kind."""
        if problem := self.problem():
            raise ModelError(problem)
        try:
            return _loaded(self.id, self.folder, self.kind, self.backend, device)
        except (OSError, ValueError, KeyError, RuntimeError, AssertionError, ImportError, LstackError) as error:
            raise ModelError(self.broken(f"{type(error).__name__}: {error}".partition("\n")[0].rstrip("."))) from error


@cache
def _loaded(_id: str, folder: str, kind: str, backend: str, device: str) -> Any:
    if backend == NUMPY:
        from lstack.memory.embeddings.bert import Bert

        return Bert(folder)
    from lstack.memory.embeddings import torch_models

    return torch_models.load(folder, kind, device)


def path() -> str:
    return paths.inside("lstack", "models.json")


def installed() -> dict[str, Model]:
    try:
        return {role: Model(**fields) for role, fields in files.read_object(path()).items() if role in ROLES}
    except (LstackError, TypeError):  # as good as none: `lstack model install` writes it anew
        return {}


def save(models: dict[str, Model]) -> None:
    files.replace(path(), json.dumps({role: vars(model) for role, model in models.items()}, indent=2).encode())
