"""The one event log: what happened in each session, redacted and clamped."""

from __future__ import annotations

import json

from lstack.core.errors import StoreError
from lstack.core.redact import redact, redact_all
from lstack.core.text import clip_middle
from lstack.store import spool

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from lstack.store.connection import Connection
    from lstack.store.scope import Scope
    from lstack.store.store import Store

START = "start"  # data: source
END = "end"  # data: reason
PROMPT = "prompt"  # data: origin, and the skill that the user typed
REPLY = "reply"  # the model's last message of a turn
TOOL = "tool"  # data: see `safety.loops.record`
GUARD = "guard"  # data: action, rule
SCHEDULE = "schedule"  # data: the checksum of a prompt that the model set up for later
RECALL = "recall"  # data: ids, and what else `memory.recall` notes

MAX_TEXT = 8000
_AFTER_ALL_STORED = 1 << 62
COLUMNS = ("at", "agent", "turn", "kind", "text", "data")


class Event:
    def __init__(self, id: int, at: int, agent: str, turn: str, kind: str, text: str, data: str) -> None:
        self.id = id  # gives the order, whatever the clock did
        self.at = at
        self.agent = agent
        self.turn = turn
        self.kind = kind
        self.text = text
        self.data: dict[str, Any] = json.loads(data)


def stored_form(text: str, limit: int = MAX_TEXT) -> str:
    """Redacted well beyond what is kept, since half a secret matches no pattern."""
    return clip_middle(redact(clip_middle(text, limit + 64_000)), limit)


def record(scope: Scope, kind: str, text: str = "", *, limit: int = MAX_TEXT, **data: object) -> int:
    """Returns its time. Where lstack is off, what guards need is logged, and no text."""
    at = scope.now()
    if scope.is_off:
        text, data = "", {name: value for name, value in data.items() if name != "error"}
    if scope.imported_at:
        data["imported"] = True
    row = {
        "at": at,
        "project": scope.project,
        "session": scope.session,
        "agent": scope.agent,
        "turn": scope.turn,
        "kind": kind,
        "text": stored_form(text, limit),
        "data": json.dumps(redact_all(data), ensure_ascii=False, separators=(",", ":")),
    }
    scope.store.write(insert, row)
    return at


def insert(db: Connection, row: dict[str, Any]) -> None:
    db.insert("events", row)


def latest(store: Store, session: str, kind: str, limit: int) -> list[Event]:
    """A session's newest events of one kind, newest first, with those that wait in the spool."""
    query = f"SELECT id, {', '.join(COLUMNS)} FROM events WHERE session = ? AND kind = ? ORDER BY id DESC LIMIT ?"
    try:
        rows = store.db.rows(query, session, kind, limit)
    except StoreError as error:
        store.failure, rows = error, []
    if store.failure:
        rows = [
            (_AFTER_ALL_STORED + position, *(row[name] for name in COLUMNS))
            for position, row in enumerate(spool.peek(insert))
            if (row["session"], row["kind"]) == (session, kind)
        ][::-1] + rows
    return [Event(*row) for row in rows[:limit]]


def count(db: Connection) -> int:
    return int(db.value("SELECT count(*) FROM events"))
