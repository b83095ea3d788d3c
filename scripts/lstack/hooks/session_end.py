"""SessionEnd. The session's guards stay, since it may be resumed."""

from __future__ import annotations

from lstack.hooks.answer import Answer
from lstack.hooks.payload import Payload
from lstack.store import events, sessions
from lstack.store.scope import Scope


def record(payload: Payload, scope: Scope, _answer: Answer) -> None:
    sessions.touch(scope, payload.client_pid, end_reason=payload.reason or "other")
    events.record(scope, events.END, reason=payload.reason)


STEPS = (record,)
