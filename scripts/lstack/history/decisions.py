"""Decisions: found in what the user typed, and retired by later ones on the same subject.

Those on one subject share a key, so they have one current row and a history, as learnings do.
"""

from __future__ import annotations

from lstack.core import clock
from lstack.core.project import GLOBAL
from lstack.history import statements
from lstack.memory import presentation
from lstack.memory.confidence import INFERRED, USER_STATED
from lstack.store import memories
from lstack.store.records import CANDIDATE, DECISION, Memory, Selection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from lstack.store.connection import Connection

COMPARED = 300  # current decisions, newest first


def save(
    db: Connection, project: str, session: str, at: int, found: list[statements.Statement], *, by_user: bool
) -> list[Memory]:
    """Returns those that are new. The hook and dreaming may both bring the same prompt."""
    from lstack.history import derived
    from lstack.memory import instructions

    saved = []
    with db.transaction():
        for position, statement in enumerate(one for one in found if not instructions.objection(one.text)):
            memory = derived.make(
                DECISION if by_user else CANDIDATE,
                project,
                statement.text,
                identity=(session, at, statement.text),
                session=session,
                created_at=at + position,
                type=statement.kind,
                source=USER_STATED if by_user else INFERRED,
                trusted=by_user,
                confidence=statement.confidence if by_user else 3,
                metadata={"rationale": statement.rationale},
            )
            if derived.is_new(db, memory):
                memory.key = f"d-{memory.uid[:6]}"
                if by_user:
                    _place(db, memory)
                saved.append(derived.add(db, memory))
    return saved


def _place(db: Connection, memory: Memory) -> None:
    """Give it the key of the decision that it replaces, or note those that it may."""
    from lstack.history.subjects import REPLACES, Subject
    from lstack.memory.terms import split, stem

    subject, rivals = Subject(memory.text), {}
    for other in memories.select(db, Selection([memory.project], kinds=[DECISION]), limit=COMPARED):
        if subject.may_concern({stem(word) for word in split(other.text)}):
            theirs = Subject(other.text)
            is_later = memory.created_at >= other.created_at
            if relation := subject.relation_to(theirs) if is_later else theirs.relation_to(subject):
                rivals[other] = relation
    replaced = [other for other, relation in rivals.items() if relation == REPLACES]
    if len(replaced) == 1:
        memory.key = replaced[0].key
        del rivals[replaced[0]]
    memory.metadata = {**(memory.metadata or {}), "conflicts": [other.uid for other in rivals]}


def timeline(
    db: Connection, project: str, *, history: bool, candidates: bool = False, limit: int = -1
) -> list[dict[str, Any]]:
    """Newest first. A conflict lasts while both sides are current."""
    found = memories.select(
        db, Selection([project, GLOBAL], kinds=[CANDIDATE if candidates else DECISION], history=True)
    )
    by_id, current = {one.id: one for one in found}, {one.uid: one for one in found if not one.superseded_by}
    pairs = {
        (one.id, current[uid].id)
        for one in current.values()
        for uid in (one.metadata or {}).get("conflicts", ())
        if uid in current
    }
    return [
        {
            **presentation.brief(one),
            "rationale": (one.metadata or {}).get("rationale"),
            "confidence": one.confidence,
            "status": CANDIDATE if candidates else "superseded" if one.superseded_by else "active",
            "valid_from": clock.iso(one.created_at),
            "valid_to": clock.iso(by_id[one.superseded_by].created_at) if one.superseded_by else None,
            "superseded_by": one.superseded_by,
            "conflicts_with": sorted(a + b - one.id for a, b in pairs if one.id in (a, b)),
        }
        for one in found
        if history or not one.superseded_by
    ][: limit if limit >= 0 else None]
