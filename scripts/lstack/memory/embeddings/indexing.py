"""Giving each memory its vector. Every batch is committed, so stopping loses at most one."""

from __future__ import annotations

from lstack.memory.embeddings import catalog
from lstack.store import memories, vectors
from lstack.store.records import LEARNING

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from lstack.memory.embeddings.catalog import Embedder, Model
    from lstack.store.connection import Connection
    from lstack.store.records import Memory

BATCH = 128


def text_of(memory: Memory) -> str:
    title = f"{memory.key.replace('-', ' ')}: " if memory.key and memory.kind == LEARNING else ""
    return f"{title}{memory.text} {' '.join(memory.files)}".rstrip()


def embedders() -> list[Model]:
    models = catalog.installed()
    return [models[role] for role in (catalog.FAST, catalog.SEARCH) if role in models]


def compute(db: Connection, embedder: Embedder, ids: list[int]) -> dict[int, bytes]:
    found = memories.by_ids(db, ids)
    return dict(zip((memory.id for memory in found), embedder.embed([text_of(memory) for memory in found])))


def embed(db: Connection, model: Model, device: str, ids: list[int]) -> Iterator[int]:
    """Yields the size of each batch when it is stored."""
    for start in range(0, len(ids), BATCH):
        batch = ids[start : start + BATCH]
        todo = set(batch) - vectors.of(db, model.id, batch).keys()  # another process may be at it too
        if todo:
            vectors.add(db, model.id, compute(db, model.load(device), sorted(todo)))
        yield len(batch)
    vectors.catch_up(db, model.id)


def drop_unused(db: Connection) -> None:
    for model in set(vectors.models(db)) - {one.id for one in embedders()}:
        vectors.drop_model(db, model)
