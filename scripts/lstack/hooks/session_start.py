"""SessionStart: a new conversation, or an old one after a resume, a fork, /clear or compaction."""

from __future__ import annotations

import os

from lstack.core import files, paths, privacy
from lstack.core.ospath import shell_quote, to_native, to_shell
from lstack.hooks.answer import Answer
from lstack.hooks.payload import Payload
from lstack.memory import briefing, recall
from lstack.store import events, guards, sessions
from lstack.store.scope import Scope


def put_lstack_on_path(_payload: Payload, _scope: Scope, _answer: Answer) -> None:
    """The client sources this file before each of the model's Bash commands."""
    if path := to_native(os.environ.get("CLAUDE_ENV_FILE", "")):
        line = f'export PATH="$PATH":{shell_quote(to_shell(paths.inside("bin")))}\n'
        if line.encode() not in (files.read_bytes(path) or b""):
            files.append(path, line)


def inherit(payload: Payload, scope: Scope, answer: Answer) -> None:
    """/clear and /branch give a new id to what the user thinks of as the same session."""
    if payload.source not in ("clear", "fork"):
        return
    if parent := sessions.predecessor(scope, payload.client_pid):
        if privacy.is_off(parent):
            privacy.set_off(scope.session, True)
        scope.store.write(guards.inherit, {"session": scope.session, "parent": parent})
        for scheduled in events.latest(scope.store, parent, events.SCHEDULE, 50):
            events.record(scope, events.SCHEDULE, checksum=scheduled.data.get("checksum"))
    elif guards.any_in_project(scope.store.db, scope.project):
        answer.notices.append("it is not known which session this one came from, so it starts with no freeze or mode")


def brief(payload: Payload, scope: Scope, answer: Answer) -> None:
    if scope.is_off:
        answer.notices.append("off here: no text is kept or recalled, and the guards stay")
        return
    shown: set[int] = set()
    if payload.source == "resume":
        shown = recall.shown(recall.in_context(scope, scope.session))
    elif payload.source == "fork" and (parent := sessions.predecessor(scope, payload.client_pid)):
        shown = recall.shown(recall.in_context(scope, parent))
    answer.context.append(briefing.brief(scope, briefing.GitState(scope), shown))


def record(payload: Payload, scope: Scope, _answer: Answer) -> None:
    sessions.touch(scope, payload.client_pid)
    events.record(scope, events.START, source=payload.source)


STEPS = (put_lstack_on_path, inherit, brief, record)
