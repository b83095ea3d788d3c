"""Dreaming, while the server waits for calls."""

from __future__ import annotations

import os
import threading
import time

from lstack.core import config, paths
from lstack.core.boundary import Boundary
from lstack.history import dreaming
from lstack.memory.embeddings import catalog
from lstack.store import spool
from lstack.store.store import Store

POLL_SECONDS = 3


def start() -> None:
    threading.Thread(target=_watch, daemon=True).start()


def _watch() -> None:
    """Between dreams, a new note is embedded as soon as the store has changed. An idle one costs a few stat calls."""
    seen, next_dream = None, 0.0
    reached: dict[str, int] = {}
    while True:
        is_time, state = time.monotonic() >= next_dream, _state()
        with Boundary("dreaming", unattended=True) as boundary:
            if is_time or state != seen:
                _work(is_time, reached)
        seen, next_dream = state, time.monotonic() + dreaming.INTERVAL_SECONDS if is_time else next_dream
        time.sleep(dreaming.INTERVAL_SECONDS if boundary.error else POLL_SECONDS)


def _state() -> list[object]:
    watched = (paths.database(), f"{paths.database()}-wal", spool.folder(), catalog.path())
    return [os.path.exists(path) and os.path.getmtime(path) for path in watched]


def _work(is_time: bool, reached: dict[str, int]) -> None:
    settings = config.ConfigFile(paths.config_file()).everywhere()
    with Store(with_vectors=True) as store:
        if is_time and settings.dream_in_background:
            dreaming.dream(store.db, embed=False)
        if settings.embed_in_background:
            dreaming.embed_what_is_new(store.db, reached)
