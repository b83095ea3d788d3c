"""Memories that lstack makes by itself. Its origin gives each its uid, so making it twice adds nothing."""

from __future__ import annotations

import hashlib
import json

from lstack.memory import notes
from lstack.store import erasure, memories
from lstack.store.records import Memory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lstack.store.connection import Connection


def uid_of(kind: str, identity: tuple[object, ...]) -> str:
    return hashlib.sha256(json.dumps([kind, *identity]).encode()).hexdigest()[:32]


def make(kind: str, project: str, text: str, *, identity: tuple[object, ...], **fields: object) -> Memory:
    """`text` must be redacted already, as all that comes from the event log is."""
    memory = Memory.new(kind=kind, project=project, text=text, uid=uid_of(kind, identity), **fields)
    notes.index(memory)
    return memory


def is_new(db: Connection, memory: Memory) -> bool:
    return not (erasure.is_forgotten(db, memory.uid) or memories.by_uid(db, memory.uid))


def add(db: Connection, memory: Memory) -> Memory:
    memories.merge(db, [memory.to_row()])
    return memories.by_uid(db, memory.uid) or memory
