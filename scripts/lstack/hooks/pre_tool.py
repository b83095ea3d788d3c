"""PreToolUse: the guards. To let a call pass we say nothing, so the user's own permissions still apply."""

from __future__ import annotations

import os

from lstack.core.errors import StoreError
from lstack.hooks.answer import ASK, DENY, Answer
from lstack.hooks.payload import Payload
from lstack.safety import loops
from lstack.store import guards
from lstack.store.guards import Guards
from lstack.store.scope import Scope


def guard(payload: Payload, scope: Scope, answer: Answer) -> None:
    if payload.tool in loops.COMMAND_TOOLS:
        answer.decide(ASK, "lstack could not finish checking this command.")  # stands only if we crash
        from lstack.hooks import command_guard

        command_guard.check(payload.input("command"), scope, _guards(scope, answer), answer)
    elif payload.tool in loops.EDIT_TOOLS:
        _check_freeze(payload.input("file_path") or payload.input("notebook_path"), scope, answer)


def _check_freeze(path: str, scope: Scope, answer: Answer) -> None:
    if boundary := _guards(scope, answer).boundary:
        from lstack.safety import freeze, journal

        if not (freeze.allows(boundary, path, scope.folder) or freeze.is_the_clients_own(path)):
            allowed = freeze.describe(boundary)
            answer.decide(
                DENY, f"lstack: edits are frozen to {allowed}, and {path} is outside. If it must change, tell the user."
            )
            answer.notices.append(f"stopped an edit of {path}. To lift the freeze: ! lstack unfreeze")
            journal.note(scope, DENY, "freeze", path)


def _guards(scope: Scope, answer: Answer) -> Guards:
    try:
        return guards.read(scope.store, scope.session)
    except StoreError as error:
        answer.problems.append(
            f"this session's freeze and mode cannot be read, so only the default mode applies. {error}"
        )
        return Guards()


def check_for_loop(payload: Payload, scope: Scope, answer: Answer) -> None:
    if answer.decision or not scope.config.loop_detection:
        return
    call, history = loops.ToolCall(payload.tool, payload.tool_input), loops.History(scope)
    if (error := history.repeated_failure(call)) is not None:
        from lstack.safety import journal

        advice = "Running it again will not help: find the cause, or change your approach."
        answer.decide(
            DENY, f"lstack: this call has failed the same way {loops.FAILURES} times. {advice} The error:\n{error}"
        )
        loops.record(scope, call, "denied")
        journal.note(scope, DENY, "loop", call.subject)
    elif history.goes_back_and_forth(call):
        from lstack.safety import journal

        answer.context.append(
            "lstack: this undoes your earlier change for the second time. "
            "Neither version has worked; find out why before you switch again."
        )
        loops.record(scope, call, "warned")
        journal.note(scope, "warn", "loop", call.subject)


def recall_notes(payload: Payload, scope: Scope, answer: Answer) -> None:
    if answer.decision or scope.is_off or not scope.config.inject_mid_session:
        return
    from lstack.memory import subjects

    subject = payload.input("command") or payload.input("file_path") or payload.input("notebook_path")
    paths, commands = [subject], []
    if payload.tool in loops.COMMAND_TOOLS:
        from lstack.safety import gate

        calls = [call for call in gate.inspect(scope, subject).reading.calls[:10] if call.name[:1].isalnum()]
        commands = [[call.name, *call.args[:8]] for call in calls]
        paths = [
            os.path.join(call.cwd, word)
            for call in calls
            for word in call.argv[:8]
            if word[:1] != "-" and (word is not call.argv[0] or "/" in word)
        ]
    elif payload.tool not in ("Read", *loops.EDIT_TOOLS):
        return
    answer.context.append(subjects.about(scope, subject, list(filter(None, map(scope.relative, paths))), commands))


def note_scheduled_prompt(payload: Payload, scope: Scope, _answer: Answer) -> None:
    if payload.tool in ("CronCreate", "ScheduleWakeup"):
        from lstack.memory import prompts

        prompts.note_scheduled(scope, payload.input("prompt"))


STEPS = (guard, check_for_loop, recall_notes, note_scheduled_prompt)
