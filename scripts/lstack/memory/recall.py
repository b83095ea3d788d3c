"""Telling the model what it should know, unasked: the right note, once, or nothing."""

from __future__ import annotations

from lstack.core.project import GLOBAL
from lstack.memory import presentation, staleness
from lstack.store import events, memories
from lstack.store.records import KINDS, Selection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from lstack.store.records import Memory
    from lstack.store.scope import Scope

NOTE_CHARACTERS = 700
AT_START, ON_PROMPT, ON_TOOL = "start", "prompt", "tool"


def injectable(scope: Scope, kinds: Sequence[str] = KINDS) -> Selection:
    """The model's guesses can be searched for, but are never volunteered."""
    elsewhere = scope.config.cross_project_learnings
    return Selection([scope.project, GLOBAL], kinds=kinds, trusted_elsewhere=elsewhere, guesses=False)


def top(scope: Scope, kind: str, order: str, limit: int) -> list[Memory]:
    """The first of this project's, and the first of the global ones. Asked apart, each comes straight from an index."""
    apart = [Selection([project], kinds=[kind], guesses=False) for project in (scope.project, GLOBAL)]
    selections = [injectable(scope, [kind])] if scope.config.cross_project_learnings else apart
    return [memory for selection in selections for memory in memories.select(scope.store.db, selection, order, limit)]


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
