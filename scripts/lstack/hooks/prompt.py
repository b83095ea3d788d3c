"""UserPromptSubmit: log the prompt, and bring the notes that match it."""

from __future__ import annotations

from lstack.hooks.answer import Answer
from lstack.hooks.payload import Payload
from lstack.memory import prompt_recall, prompts
from lstack.store import sessions
from lstack.store.scope import Scope


def record_and_recall(payload: Payload, scope: Scope, answer: Answer) -> None:
    scope.store.with_vectors = True
    sessions.touch(scope, payload.client_pid)
    origin = prompts.record(scope, payload.prompt)
    if scope.config.inject_on_prompt and origin != prompts.NOTIFICATION:
        answer.context.append(prompt_recall.for_prompt(scope, payload.prompt, payload.received, answer.problems))


STEPS = (record_and_recall,)
