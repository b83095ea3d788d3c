"""What the store holds, in numbers."""

from __future__ import annotations

import os
from typing import Any

from lstack.core.errors import ModelError
from lstack.core.project import GLOBAL
from lstack.memory import meaning
from lstack.memory.embeddings import catalog
from lstack.store import events, keyword_index, memories, spool, vectors
from lstack.store.connection import Connection
from lstack.store.records import LEARNING, OBSERVATION, Selection
from lstack.store.scope import Scope


def overview(scope: Scope) -> dict[str, Any]:
    db = scope.store.db
    here = memories.tally(db, Selection([scope.project, GLOBAL]), "kind")
    everywhere = memories.tally(db, Selection(), "kind")
    method, reason = _search_method(scope)
    return {
        "project": scope.project,
        "project_name": scope.checkout.name,
        "learnings": here.get(LEARNING, 0),
        "observations": here.get(OBSERVATION, 0),
        "all_projects": {
            "projects": len(memories.tally(db, Selection(), "project").keys() - {GLOBAL}),
            "learnings": everywhere.get(LEARNING, 0),
            "observations": everywhere.get(OBSERVATION, 0),
            "events": events.count(db),
        },
        "search": method,
        "search_reason": reason,
        "database": db.path,
        "database_bytes": os.path.getsize(db.path),
        "spooled_writes": len(spool.waiting()),
    }


def of_learnings(scope: Scope, projects: list[str]) -> dict[str, Any]:
    db, current = scope.store.db, Selection(projects, kinds=[LEARNING])
    by_type = memories.tally(db, current, "type")
    total = sum(by_type.values())
    return {
        "total": total,
        "trusted": memories.tally(db, current, "trusted").get(1, 0),
        "global": memories.tally(db, current, "project").get(GLOBAL, 0),
        "superseded": len(memories.ids(db, Selection(projects, kinds=[LEARNING], history=True))) - total,
        "by_type": by_type,
        "by_source": memories.tally(db, current, "source"),
    }


def of_models(db: Connection) -> list[dict[str, Any]]:
    return [
        {
            "role": role,
            **{name: getattr(model, name) for name in ("name", "id", "kind", "backend", "folder")},
            "vectors": None if role == catalog.RERANKER else vectors.count(db, model.id),
            "missing": None if role == catalog.RERANKER else len(vectors.missing(db, model.id, Selection())),
            "problem": model.problem() or None,
        }
        for role, model in catalog.installed().items()
    ]


def _search_method(scope: Scope) -> tuple[str, str]:
    """The best of sqlite-vec, numpy, fts5 and like that works here, and why it is no better."""
    db = scope.store.db
    try:
        if model := meaning.model_for(scope.config, in_hook=False):
            model.load(scope.config.model_device).embed(["a test"])
            return ("sqlite-vec", f"keywords and {model.name}") if db.has_vec0 else ("numpy", db.why_no_vec0)
        reason = "this is the minimal level." if scope.config.semantic_search else "semantic_search is false."
    except ModelError as error:
        reason = str(error)
    return ("fts5", reason) if keyword_index.has_fts5(db) else ("like", f"{reason} This SQLite has no FTS5.")
