"""What the CLI and the MCP tools tell about history."""

from __future__ import annotations

from typing import Any

from lstack.core.project import GLOBAL
from lstack.history import llm
from lstack.memory import presentation
from lstack.memory.search import search
from lstack.store import episodes, fixes, graph, memories, spool
from lstack.store.records import (
    ALL_KINDS,
    DECISION,
    ENTITY,
    EPISODE,
    LEARNING,
    OBSERVATION,
    WORKFLOW,
    Memory,
    Selection,
)
from lstack.store.scope import Scope

MAX_RECENT = 20
_BUNDLE = {
    "decisions": DECISION,
    "summaries": EPISODE,
    "entities": ENTITY,
    "learnings": LEARNING,
    "workflows": WORKFLOW,
}
_PER_KIND = 4


def status(scope: Scope) -> dict[str, Any]:
    db, project = scope.store.db, scope.project
    by_kind = memories.tally(db, Selection([project], kinds=ALL_KINDS), "kind")
    by_state = episodes.counts(db, project)
    return {
        "project": project,
        "storage": db.path,
        "off": scope.is_off,
        "episodes": {"total": sum(by_state.values()), **by_state},
        "artifacts": {
            "summaries": by_kind.get(EPISODE, 0),
            "extractions": memories.tally(db, Selection([project], kinds=[EPISODE]), "type").get("llm", 0),
            **{
                "entities" if kind == ENTITY else f"{kind}s": by_kind.get(kind, 0)
                for kind in ALL_KINDS
                if kind != EPISODE
            },
            "edges": graph.count(db, project),
            "fixes": fixes.count(db, project),
        },
        "has_unprocessed_events": bool(episodes.unassigned(db, 1) or spool.waiting()),
        "last_error": episodes.last_error(db, project),
        "llm": {
            "provider": None if llm.obstacle(scope.config) else llm.provider(),
            "off_because": llm.obstacle(scope.config),
            "tokens_today": llm.spent_today(db),
            "daily_cap": scope.config.llm_daily_tokens,
        },
    }


def context(scope: Scope, query: str) -> dict[str, list[dict[str, Any]]]:
    selection = Selection([scope.project, GLOBAL], kinds=[*_BUNDLE.values(), OBSERVATION])
    found = [hit.memory for hit in search(scope, query, selection, 30)]
    groups = {
        name: [one for one in found if one.kind == kind or (kind, one.kind) == (LEARNING, OBSERVATION)][:_PER_KIND]
        for name, kind in _BUNDLE.items()
    }
    bundle = {name: [presentation.brief(one) for one in group] for name, group in groups.items()}
    return {**bundle, "tasks": [task for episode in groups["summaries"] for task in _tasks(episode)]}


def recent(scope: Scope) -> list[dict[str, Any]]:
    newest = memories.select(scope.store.db, Selection([scope.project], kinds=[EPISODE, DECISION]), limit=MAX_RECENT)
    return [item for one in newest for item in (presentation.brief(one), *_tasks(one))][:MAX_RECENT]


def _tasks(episode: Memory) -> list[dict[str, Any]]:
    """A task goes by its episode's id."""
    return [
        {**presentation.brief(episode), "kind": "task", "text": task}
        for task in (episode.metadata or {}).get("tasks", ())
    ]
