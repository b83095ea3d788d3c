"""PostToolUse, which follows a success, and PostToolUseFailure: log what the call came to."""

from __future__ import annotations

from lstack.hooks.answer import Answer
from lstack.hooks.payload import Payload
from lstack.safety import loops
from lstack.store.scope import Scope


def record(payload: Payload, scope: Scope, answer: Answer) -> None:
    if scope.config.capture_tools or scope.config.loop_detection:
        outcome = "ok" if answer.event == "PostToolUse" else "interrupted" if payload.is_interrupt else "failed"
        loops.record(scope, loops.ToolCall(payload.tool, payload.tool_input), outcome, payload.error)


STEPS = (record,)
