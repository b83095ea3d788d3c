"""SessionEnd. The session's guards stay, since it may be resumed."""

from __future__ import annotations

import os
import sys

from lstack.core import environment, paths
from lstack.hooks.answer import Answer
from lstack.hooks.payload import Payload
from lstack.store import events, sessions
from lstack.store.scope import Scope


def record(payload: Payload, scope: Scope, _answer: Answer) -> None:
    sessions.touch(scope, payload.client_pid, end_reason=payload.reason or "other")
    events.record(scope, events.END, reason=payload.reason)


def catch_up(_payload: Payload, scope: Scope, _answer: Answer) -> None:
    """With no MCP server to dream, a short-lived process does it, holding none of the client's pipes."""
    if scope.config.dream_in_background and not environment.has("mcp"):
        from subprocess import DEVNULL, Popen

        command = [
            sys.executable,
            "-I",
            "-S",
            "-X",
            "utf8",
            os.path.join(paths.PROGRAM, "scripts", "db.py"),
            "dream",
            "--background",
        ]
        Popen(command, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL, cwd=paths.config_dir(), start_new_session=True)


STEPS = (record, catch_up)
