"""Telling the model what it should know, unasked: the right note, once, or nothing."""

from __future__ import annotations

from lstack.core.project import GLOBAL
from lstack.core.text import clip
from lstack.memory import presentation, staleness
from lstack.store import events, graph, memories
from lstack.store.records import DECISION, ENTITY, EPISODE, INJECTED, Selection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from lstack.store.records import Memory
    from lstack.store.scope import Scope

NOTE_CHARACTERS = 700
CORE_DECISIONS = 3
AT_START, ON_PROMPT, ON_TOOL = "start", "prompt", "tool"


def injectable(scope: Scope, kinds: Sequence[str] = INJECTED) -> Selection:
    """The model's guesses can be searched for, but are never volunteered."""
    elsewhere = scope.config.cross_project_learnings
    return Selection([scope.project, GLOBAL], kinds=kinds, trusted_elsewhere=elsewhere, guesses=False)


def top(scope: Scope, kind: str, order: str, limit: int) -> list[Memory]:
    """The first of this project's, and the first of the global ones. Asked apart, each comes straight from an index."""
    apart = [Selection([project], kinds=[kind], guesses=False) for project in (scope.project, GLOBAL)]
    selections = [injectable(scope, [kind])] if scope.config.cross_project_learnings else apart
    return [memory for selection in selections for memory in memories.select(scope.store.db, selection, order, limit)]


def core_decisions(scope: Scope) -> list[Memory]:
    """The most confident current ones, which every context should know."""
    if not scope.config.inject_decisions:
        return []
    selection = Selection([scope.project], kinds=[DECISION])
    return _with_conflicts(scope, memories.select(scope.store.db, selection, memories.STRONGEST, CORE_DECISIONS))


def worth_telling(scope: Scope, notes: list[Memory], shown: set[int]) -> list[Memory]:
    """The model knows its own session's episodes, and an entity is only as telling as its neighbours."""
    kept = [one for one in notes if one.id not in shown and not (one.kind == EPISODE and one.session == scope.session)]
    told = shown | {one.id for one in notes}
    for entity in (one for one in kept if one.kind == ENTITY):
        ids = [edge[0] for edge in graph.neighbours(scope.store.db, entity.id) if edge[0] not in told]
        around = [
            clip(one.text, 200)
            for one in memories.by_ids(scope.store.db, ids, injectable(scope))
            if one.session != scope.session
        ]
        entity.text = f"{entity.text}, named in: {' | '.join(around[-2:])}" if around else ""
    return _with_conflicts(
        scope, [one for one in kept if one.text and (one.kind != DECISION or scope.config.inject_decisions)]
    )


def _with_conflicts(scope: Scope, notes: list[Memory]) -> list[Memory]:
    for note in (note for note in notes if note.kind == DECISION):
        rivals = (memories.by_uid(scope.store.db, uid) for uid in (note.metadata or {}).get("conflicts", ()))
        if any(rival and not rival.superseded_by for rival in rivals):
            note.metadata = {"is_contested": True}
    return notes


def block(scope: Scope, notes: list[Memory]) -> str:
    return presentation.block([presentation.line(one, NOTE_CHARACTERS, staleness.reason(scope, one)) for one in notes])


def tell(scope: Scope, trigger: str, subject: str, notes: list[Memory], **details: object) -> str:
    """The block for the model. `lstack why` reads what this logs."""
    text, ids = block(scope, notes), [memory.id for memory in notes]
    events.record(
        scope, events.RECALL, subject, limit=200, trigger=trigger, ids=ids, bytes=len(text.encode()), **details
    )
    if ids:
        scope.store.write(memories.count_recalls, {"ids": ids})
    return text


def in_context(scope: Scope, session: str) -> list[events.Event]:
    """This agent's recalls since its context began, newest first. Compaction takes the notes away."""
    own = [event for event in events.latest(scope.store, session, events.RECALL, 1000) if event.agent == scope.agent]
    return own[: next((number + 1 for number, event in enumerate(own) if event.data["trigger"] == AT_START), None)]


def shown(recalls: list[events.Event]) -> set[int]:
    return {number for event in recalls for number in (*event.data["ids"], *event.data.get("inherited", ()))}
