"""Runs one hook event. Each step fails by itself, and the exit status is always 0."""

from __future__ import annotations

import os
import sys

from lstack.core import config, log
from lstack.core.boundary import Boundary
from lstack.core.errors import StoreBusyError
from lstack.hooks.answer import Answer
from lstack.hooks.payload import JunkInputError, Payload
from lstack.store.scope import Scope
from lstack.store.store import Store

# Each module has STEPS: functions of (payload, scope, answer), run in order.
MODULES = {
    "SessionStart": "session_start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "pre_tool",
    "PostToolUse": "post_tool",
    "PostToolUseFailure": "post_tool",
    "Stop": "stop",
    "SessionEnd": "session_end",
}


def handle(event: str) -> None:
    answer = Answer(event)
    with Boundary(f"the {event} hook", unattended=True) as boundary:
        if event in MODULES:
            _run(event, Payload(sys.stdin.buffer.read()), answer)
    if boundary.message and not isinstance(boundary.error, JunkInputError):
        answer.notices.append(boundary.message)
    output = answer.render()
    log.debug(f"{event} answers {output or 'nothing'}")
    print(output, end="", flush=True)


def _run(event: str, payload: Payload, answer: Answer) -> None:
    problems = answer.problems
    with Store(hurried=True) as store:
        launch_folder = os.environ.get("CLAUDE_PROJECT_DIR") or payload.cwd
        scope = Scope(
            store,
            payload.cwd,
            launch_folder=launch_folder,
            session=payload.session,
            agent=payload.agent,
            turn=payload.turn,
        )
        for step in __import__(f"lstack.hooks.{MODULES[event]}", fromlist=["STEPS"]).STEPS:
            with Boundary(f"the {event} hook", unattended=True) as boundary:
                step(payload, scope, answer)
            if boundary.message and not isinstance(boundary.error, StoreBusyError):
                problems.append(boundary.message)
    if store.failure and not isinstance(store.failure, StoreBusyError):
        problems.append(str(store.failure))
    if problems := [*store.notices, *problems, *config.load().problems]:
        from lstack.hooks import once

        answer.notices += once.untold(payload.session, problems)
