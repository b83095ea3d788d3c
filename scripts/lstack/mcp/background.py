"""Work that hooks have no time for, done while the server waits for calls."""

from __future__ import annotations

import os
import threading
import time

from lstack.core import config, lock, paths
from lstack.core.boundary import Boundary
from lstack.memory.embeddings import catalog, indexing
from lstack.store import spool, vectors
from lstack.store.records import Selection
from lstack.store.store import Store

POLL_SECONDS = 3
RETRY_SECONDS = 60


def start() -> None:
    threading.Thread(target=_watch, daemon=True).start()


def _watch() -> None:
    """An idle store costs a few stat calls."""
    seen = None
    reached: dict[str, int] = {}
    while True:
        if (state := _state()) != seen:
            with Boundary("embedding in the background", unattended=True) as boundary:
                _embed_what_is_new(reached)
            seen = None if boundary.error else state
        time.sleep(POLL_SECONDS if seen else RETRY_SECONDS)


def _state() -> list[object]:
    watched = (paths.database(), f"{paths.database()}-wal", spool.folder(), catalog.path())
    return [os.path.exists(path) and os.path.getmtime(path) for path in watched]


def _embed_what_is_new(reached: dict[str, int]) -> None:
    """`reached` has, for each model, the id up to which all is done."""
    settings = config.ConfigFile(paths.config_file()).everywhere()
    if not (settings.semantic_search and settings.embed_in_background):
        return
    with lock.exclusive(f"{paths.database()}.embedding"), Store(with_vectors=True) as store:
        for model in (one for one in indexing.embedders() if not one.problem()):
            newest = vectors.newest_memory(store.db)
            if ids := vectors.missing(store.db, model.id, Selection(), after=reached.get(model.id, 0)):
                sum(indexing.embed(store.db, model, settings.model_device, ids))
            reached[model.id] = newest
