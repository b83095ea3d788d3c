"""What `memory embed-all` and `learn embed-all` share."""

from __future__ import annotations

import os

from lstack.cli import output
from lstack.cli.command import Call
from lstack.core.errors import LstackError
from lstack.core.text import counted
from lstack.memory import meaning
from lstack.memory.embeddings import indexing
from lstack.store import vectors
from lstack.store.records import Selection


def embed_all(call: Call, selection: Selection) -> None:
    db, settings = call.store.db, call.scope.config
    if not meaning.model_for(settings, in_hook=False):
        fix = (
            "Run `lstack install` for the default level."
            if settings.semantic_search
            else "Set semantic_search to true."
        )
        raise LstackError(f"semantic search is off, so there is nothing to embed with. {fix}")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", str(os.cpu_count()))  # someone is waiting, so use every core
    embedded = 0
    for model in indexing.embedders():
        ids = vectors.missing(db, model.id, selection)
        with output.progress(model.name.rpartition("/")[2], len(ids)) as advance:
            for done in indexing.embed(db, model, settings.model_device, ids):
                advance(done)
        embedded += len(ids)
    call.report({"embedded": embedded}, f"Made {counted(embedded, 'vector')}.")
