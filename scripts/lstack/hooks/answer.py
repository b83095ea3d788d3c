"""The one place that writes a hook's answer."""

from __future__ import annotations

import json

from lstack.core.text import clip

ASK, DENY = "ask", "deny"
MAX_CONTEXT = 10_000  # past this the client gives the model only a preview


class Answer:
    """`context` reaches the model, most important first. `notices` reach the user, and `problems` do so once."""

    def __init__(self, event: str) -> None:
        self.event = event
        self.context: list[str] = []
        self.notices: list[str] = []
        self.problems: list[str] = []
        self.decision: str | None = None
        self._reason = ""

    def decide(self, decision: str | None, reason: str) -> None:
        """There is no "allow": it would skip the user's own permission prompt."""
        assert decision in (None, ASK, DENY)
        self.decision, self._reason = decision, reason

    def render(self) -> str:
        answer: dict[str, object] = {}
        if self.decision:  # context never comes with a decision
            decision = {"permissionDecision": self.decision, "permissionDecisionReason": self._reason}
            answer["hookSpecificOutput"] = {"hookEventName": self.event, **decision}
        elif context := self._fitting_context():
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
