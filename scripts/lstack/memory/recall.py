"""Telling the model what it should know, unasked: the right note, once, or nothing."""

from __future__ import annotations

from lstack.core.project import GLOBAL
from lstack.memory import presentation
from lstack.memory.search import Hit, search
from lstack.store import events, memories
from lstack.store.records import KINDS, Selection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from lstack.store.scope import Scope

MAX_NOTES = 3
NOTE_CHARACTERS = 700
THRESHOLD = 1.12
BACKGROUND_SHARE = 0.25  # of the best score that will not be shown: it tells what chance gives
COMPANION_SHARE = 0.5  # once we speak at all, a runner-up costs little


def injectable(scope: Scope, kinds: Sequence[str] = KINDS) -> Selection:
    """The model's guesses can be searched for, but are never volunteered."""
    elsewhere = scope.config.cross_project_learnings
    return Selection([scope.project, GLOBAL], kinds=kinds, trusted_elsewhere=elsewhere, guesses=False)


def for_prompt(scope: Scope, prompt: str) -> str:
    shown = shown_in_context(scope, scope.session)
    hits = worth_saying(search(scope.store.db, prompt, injectable(scope), MAX_NOTES + 1, asked=False))
    hits = [hit for hit in hits if hit.memory.id not in shown]
    if not hits:
        return ""
    ids = [hit.memory.id for hit in hits]
    text = presentation.block([presentation.line(hit.memory, NOTE_CHARACTERS) for hit in hits])
    events.record(scope, events.RECALL, ids=ids, scores=[round(hit.score, 2) for hit in hits], characters=len(text))
    scope.store.write(memories.count_recalls, {"ids": ids})
    return text


def worth_saying(hits: list[Hit]) -> list[Hit]:
    background = hits[MAX_NOTES].score if len(hits) > MAX_NOTES else 0
    if not hits or hits[0].score - BACKGROUND_SHARE * background < THRESHOLD:
        return []
    return [hit for hit in hits[:MAX_NOTES] if hit.score >= COMPANION_SHARE * hits[0].score]


def shown_in_context(scope: Scope, session: str) -> set[int]:
    """The notes that the model still has before it. Compaction takes them away."""
    shown: set[int] = set()
    for event in events.latest(scope.store, session, events.RECALL, 1000):
        if event.agent == scope.agent:
            shown.update(event.data["ids"])
            if event.data.get("new_context"):
                break
    return shown
