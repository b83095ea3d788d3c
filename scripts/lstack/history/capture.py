"""What goes into the event log about a tool call or a reply. Hooks and imported transcripts both come through here."""

from __future__ import annotations

from lstack.history import fixes
from lstack.safety import loops
from lstack.store import events

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from lstack.store.scope import Scope


def tool_call(scope: Scope, tool: str, tool_input: dict[str, Any], outcome: str, error: str = "") -> str:
    """Returns the error's signature, if it has one."""
    call, more = loops.ToolCall(tool, tool_input), {}
    is_command = tool in loops.COMMAND_TOOLS and scope.config.capture_tools and not scope.is_off
    signature = fixes.signature(error) if is_command and outcome == "failed" else ""
    if signature:
        more["signature"] = signature
    elif is_command and outcome == "ok" and scope.config.recall_fixes:
        fixes.note_success(scope, call)
    if not is_command and call.subject.startswith(("/", scope.checkout.root)):
        call.subject = scope.relative(call.subject) or call.subject
    loops.record(scope, call, outcome, error, **more)
    return signature


def reply(scope: Scope, text: str) -> None:
    if text and scope.config.capture_replies:
        events.record(scope, events.REPLY, text)
