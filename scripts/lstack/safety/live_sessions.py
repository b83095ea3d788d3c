"""Which Claude Code session a command from a plain terminal is meant for."""

from __future__ import annotations

import os

from lstack.core import clock
from lstack.core.errors import LstackError
from lstack.core.ospath import WINDOWS
from lstack.store import sessions
from lstack.store.scope import Scope
from lstack.store.sessions import Session

UNSEEN_LIMIT = 12 * clock.HOUR  # for a session whose process we cannot ask after


def running(scope: Scope) -> list[Session]:
    """Newest first. A client is in one session at a time."""
    by_client: dict[object, Session] = {}
    for session in sorted(sessions.recent(scope.store.db), key=lambda one: bool(one.end_reason)):
        by_client.setdefault(session.client_pid or session.id, session)
    return [session for session in by_client.values() if not session.end_reason and _is_alive(session)]


def choose(scope: Scope, prefix: str | None) -> Session:
    everywhere = running(scope)
    found = [one for one in everywhere if (one.id.startswith(prefix) if prefix else one.project == scope.project)]
    if len(found) == 1:
        return found[0]
    if found:
        problem = "several Claude Code sessions fit. Choose one with --session ID"
    elif prefix:
        problem = f"no running Claude Code session has the id {prefix}"
    else:
        problem = (
            "no Claude Code session is running in this project, and a guard belongs to one. Start Claude Code "
            "here first, or set safety_mode in the config for every session"
        )
    raise LstackError("\n".join([f"{problem}.", *(f"  {describe(one)}" for one in found or everywhere)]))


def describe(session: Session) -> str:
    return f"{session.id} in {session.folder}, last active {clock.iso(session.seen_at)[:16]}Z"


def _is_alive(session: Session) -> bool:
    if not session.client_pid or WINDOWS:  # there, signal 0 is Ctrl-C
        return clock.now() - session.seen_at < UNSEEN_LIMIT
    try:
        os.kill(session.client_pid, 0)
    except (OSError, OverflowError):
        return False
    return True
