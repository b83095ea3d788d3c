"""UserPromptSubmit: log the prompt, keep its decisions, and bring the notes that match it."""

from __future__ import annotations

from lstack.core.errors import StoreBusyError
from lstack.core.text import clip
from lstack.history import statements
from lstack.hooks.answer import Answer
from lstack.hooks.payload import Payload
from lstack.memory import prompt_recall, prompts
from lstack.store import events, memories, sessions
from lstack.store.scope import Scope


def record_and_recall(payload: Payload, scope: Scope, answer: Answer) -> None:
    scope.store.with_vectors = True
    sessions.touch(scope, payload.client_pid)
    origin, at = prompts.record(scope, payload.prompt)
    if scope.is_off or origin == prompts.NOTIFICATION:
        return
    decided = _decide(payload.prompt, at, scope, answer) if origin == prompts.USER else []
    answer.context.append(prompt_recall.for_prompt(scope, payload.prompt, payload.received, answer.problems, decided))


def _decide(prompt: str, at: int, scope: Scope, answer: Answer) -> list[int]:
    """At once, so that the very next conversation knows. Under a lock it is left to dreaming."""
    is_wanted = scope.config.detect_decisions and scope.config.capture_prompts and not scope.store.failure
    found = statements.stated(events.stored_form(prompt)) if is_wanted else []
    if not found:
        return []
    from lstack.history import decisions

    try:
        saved = decisions.save(scope.store.db, scope.project, scope.session, at, found, by_user=True)
    except StoreBusyError as error:
        scope.store.failure = error
        return []
    for one in saved:
        earlier = memories.versions(scope.store.db, one.project, one.kind, one.key)[1:2]
        replacing = "".join(f', in place of "{clip(other.text, 60)}"' for other in earlier)
        answer.notices.append(
            f'noted "{clip(one.text, 80)}" as a decision{replacing}. If that is wrong: lstack forget {one.id}'
        )
    return [one.id for one in saved]


STEPS = (record_and_recall,)
