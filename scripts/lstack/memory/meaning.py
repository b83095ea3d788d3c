"""How near a note's meaning is to a query's: the half of the search that needs a model."""

from __future__ import annotations

import heapq
from contextlib import suppress
from itertools import chain

from lstack.core import environment
from lstack.core.errors import ModelError, StoreBusyError
from lstack.memory.embeddings import catalog, indexing
from lstack.memory.embeddings.catalog import FAST, SEARCH, Model
from lstack.store import vectors

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from lstack.core.config import Config
    from lstack.store.connection import Connection
    from lstack.store.records import Selection

SCAN_UP_TO = 300  # notes; below this the index saves nothing
RECENT = 200  # how far back to look for notes that the background work has not reached yet


def model_for(config: Config, *, in_hook: bool) -> Model | None:
    """None where search is by keyword alone on purpose. Raises when it should not be."""
    if not (config.semantic_search and environment.has("numpy")):
        return None
    models = catalog.installed()
    model = models.get(FAST) if in_hook else models.get(SEARCH) or models.get(FAST)
    if not model:
        raise ModelError("no model is installed. Run `lstack model install`, or set semantic_search to false.")
    return model


def is_english_script(text: str) -> bool:
    """The small English models find all texts of another script alike."""
    letters = [character for character in text if character.isalpha()]
    return sum(character < "\u0250" for character in letters) >= 0.7 * len(letters)


class MeaningQuery:
    def __init__(self, db: Connection, model: Model, device: str, text: str) -> None:
        self._db = db
        self.model = model
        self._embedder = model.load(device)
        self._fresh: dict[int, bytes] = {}
        self.vector: bytes = self._embedder.embed([text], is_query=True)[0]

    def embed_newest(self, selection: Selection, limit: int) -> None:
        """So that a note is found by its meaning from the moment it is saved."""
        after = vectors.newest_memory(self._db) - RECENT
        if ids := vectors.missing(self._db, self.model.id, selection, limit=limit, after=after):
            self._fresh = indexing.compute(self._db, self._embedder, ids)
            with suppress(StoreBusyError):  # they serve this query, and are made again for the next
                vectors.add(self._db, self.model.id, self._fresh)

    def candidates(self, selection: Selection, visible: set[int], limit: int) -> list[int]:
        near = None
        if selection.shelves and len(visible) > SCAN_UP_TO:
            near = vectors.near(self._db, self.model.id, self.vector, selection.shelves, 2 * limit)
        cosines = self.cosines(visible if near is None else visible.intersection([*near, *self._fresh]))
        return heapq.nlargest(limit, visible.intersection(cosines), key=cosines.__getitem__)

    def cosines(self, ids: Iterable[int]) -> dict[int, float]:
        """Of those that have a vector."""
        from lstack.memory.embeddings.bert import cosines

        found: dict[int, float] = {}
        for chunk in chain([self._fresh], vectors.in_chunks(self._db, self.model.id, ids)):
            found.update(zip(chunk, cosines(list(chunk.values()), self.vector)))
        return found
