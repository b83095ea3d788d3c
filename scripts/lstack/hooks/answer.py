"""The one place that writes a hook's answer."""

from __future__ import annotations

import json

from lstack.core.text import clip

MAX_CONTEXT = 10_000  # past this the client gives the model only a preview


class Answer:
    """`context` reaches the model, and `notices` reach the user. Add the most important first."""

    def __init__(self, event: str) -> None:
        self.event = event
        self.context: list[str] = []
        self.notices: list[str] = []

    def render(self) -> str:
        answer: dict[str, object] = {}
        if context := self._fitting_context():
            answer["hookSpecificOutput"] = {"hookEventName": self.event, "additionalContext": context}
        if self.notices:
            answer["systemMessage"] = clip("\n".join(f"lstack: {notice}" for notice in self.notices), 2000)
        return json.dumps(answer) if answer else ""

    def _fitting_context(self) -> str:
        """Whole parts only, since half a block would stay open. The client counts UTF-16 units."""
        kept = ""
        for part in filter(None, self.context):
            longer = f"{kept}\n{part}".lstrip()
            if len(longer.encode("utf-16-le", "replace")) // 2 <= MAX_CONTEXT:
                kept = longer
        return kept
