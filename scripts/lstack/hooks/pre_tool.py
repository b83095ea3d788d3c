"""PreToolUse."""

from __future__ import annotations

from lstack.hooks.answer import Answer
from lstack.hooks.payload import Payload
from lstack.store.scope import Scope


def note_scheduled_prompt(payload: Payload, scope: Scope, _answer: Answer) -> None:
    if payload.tool in ("CronCreate", "ScheduleWakeup"):
        from lstack.memory import prompts

        prompts.note_scheduled(scope, payload.input("prompt"))


STEPS = (note_scheduled_prompt,)
