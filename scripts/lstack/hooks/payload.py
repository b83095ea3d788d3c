"""A hook's input, typed once at the edge. A missing or wrong-typed field reads as empty."""

from __future__ import annotations

import json
import os
import time

from lstack.core.errors import LstackError
from lstack.core.text import encodable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class JunkInputError(LstackError):
    pass


class Payload:
    def __init__(self, data: bytes) -> None:
        self.received = time.monotonic() - time.process_time()  # about when this process began
        try:
            fields = json.loads(data.decode("utf-8-sig", "replace"))
        except (ValueError, RecursionError) as error:
            raise JunkInputError(f"stdin is not JSON ({len(data)} bytes): {error}") from None
        if not isinstance(fields, dict):
            raise JunkInputError(f"stdin is a JSON {type(fields).__name__}, not an object")
        self._fields: dict[str, Any] = fields
        self.session = self._text("session_id")
        self.agent = self._text("agent_id")
        self.turn = self._text("prompt_id")
        self.cwd = self._text("cwd") or os.environ.get("CLAUDE_PROJECT_DIR") or os.curdir
        self.transcript_path = self._text("transcript_path")
        self.source = self._text("source")
        self.reason = self._text("reason")
        self.error = self._text("error")
        self.is_interrupt = fields.get("is_interrupt") is True
        self.prompt = self._text("prompt")
        self.reply = self._text("last_assistant_message")
        self.tool = self._text("tool_name")
        tool_input = fields.get("tool_input")
        self.tool_input: dict[str, Any] = tool_input if isinstance(tool_input, dict) else {}
        pid = os.environ.get("CLAUDE_PID", "")
        self.client_pid = int(pid[:18]) if pid.isdecimal() else None

    def input(self, name: str) -> str:
        return _as_text(self.tool_input.get(name))

    def _text(self, name: str) -> str:
        return _as_text(self._fields.get(name))


def _as_text(value: object) -> str:
    return encodable(value) if isinstance(value, str) else ""
