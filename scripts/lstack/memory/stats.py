"""What the store holds, in numbers."""

from __future__ import annotations

import os
from typing import Any

from lstack.core.project import GLOBAL
from lstack.store import events, keyword_index, memories, spool
from lstack.store.records import LEARNING, OBSERVATION, Selection
from lstack.store.scope import Scope


def overview(scope: Scope) -> dict[str, Any]:
    db = scope.store.db
    here = memories.tally(db, Selection([scope.project, GLOBAL]), "kind")
    everywhere = memories.tally(db, Selection(), "kind")
    has_fts5 = keyword_index.has_fts5(db)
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
        "search": "fts5" if has_fts5 else "like",
        "search_reason": "keyword index" if has_fts5 else "this Python's SQLite has no FTS5",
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
