"""PostToolUse, which follows a success, and PostToolUseFailure: log what the call came to, and recall a fix."""

from __future__ import annotations

from lstack.history import capture, fixes
from lstack.hooks.answer import Answer
from lstack.hooks.payload import Payload
from lstack.store.scope import Scope


def record(payload: Payload, scope: Scope, answer: Answer) -> None:
    if scope.config.capture_tools or scope.config.loop_detection:
        outcome = "ok" if answer.event == "PostToolUse" else "interrupted" if payload.is_interrupt else "failed"
        signature = capture.tool_call(scope, payload.tool, payload.tool_input, outcome, payload.error)
        if signature and scope.config.recall_fixes:
            answer.context.append(fixes.advice(scope, signature))


STEPS = (record,)
