"""Observations: plain notes with no key, type or history."""

from __future__ import annotations

from lstack.core import clock
from lstack.memory import notes
from lstack.store import memories
from lstack.store.records import OBSERVATION, Memory, Selection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lstack.store.connection import Connection
    from lstack.store.scope import Scope


def save(scope: Scope, content: str, tags: object = None) -> Memory:
    scope.require_on()
    memory = notes.observation(content, tags)
    memory.project, memory.session = scope.project, scope.session or None
    is_stored = scope.store.write(memories.save, memory.to_row())
    return (is_stored and memories.by_uid(scope.store.db, memory.uid)) or memory


def older_than(db: Connection, projects: list[str], days: int) -> list[Memory]:
    cutoff = clock.now() - days * clock.DAY
    return [one for one in memories.each(db, Selection(projects, kinds=[OBSERVATION])) if one.created_at <= cutoff]


def migrate(db: Connection, projects: list[str], type: str, *, dry_run: bool) -> list[Memory]:
    """Turn observations into untrusted learnings of the same age. Each is then stored once, as a learning."""
    with db.transaction():
        old = list(memories.each(db, Selection(projects, kinds=[OBSERVATION])))
        new = [_as_learning(one, type) for one in old]
        if not dry_run:
            memories.merge(db, [one.to_row() for one in new])
            memories.delete(db, old, for_good=True)
    return new


def _as_learning(old: Memory, default_type: str) -> Memory:
    type = next((tag for tag in old.tags if tag in notes.TYPES), default_type)
    new = notes.learning({"type": type, "key": notes.key_for(old.text, old.uid), "insight": old.text, "tags": old.tags})
    new.project, new.session, new.created_at = old.project, old.session, old.created_at
    return new
