"""A shell command before it runs: the gate's verdict, the user's exception, and a snapshot."""

from __future__ import annotations

from lstack.core.errors import StoreError
from lstack.hooks.answer import Answer
from lstack.safety import gate, modes
from lstack.safety.gate import Inspection, Verdict
from lstack.safety.modes import CONFIRM, DENY, PASS
from lstack.safety.rules.rule import ASK, Rule
from lstack.safety.undo.stakes import Stakes
from lstack.store import guards
from lstack.store.guards import Guards
from lstack.store.scope import Scope


def check(command: str, scope: Scope, armed: Guards, answer: Answer) -> None:
    inspection = gate.inspect(scope, command)
    verdict = inspection.verdict(armed)
    is_allowed = verdict.decision != PASS and not verdict.is_hard and _use_allowance(scope, command)
    if is_allowed:
        verdict = Verdict(PASS)
    is_saving = scope.config.undo_snapshots and verdict.decision != DENY and not inspection.reading.unfinished
    stakes = Stakes(inspection.reading.calls if is_saving else [], inspection.site)
    if gap := _snapshot(inspection, stakes):
        may_ask = verdict.decision == PASS and stakes.are_sweeping and inspection.mode(armed) != modes.OFF
        if may_ask and not (is_allowed or gate.is_overridden() or _use_allowance(scope, command)):
            verdict = Verdict(CONFIRM, Rule("no-snapshot", ASK, "", f"undo could not restore it ({gap})"), verdict.call)
        else:
            answer.notices.append(f"undo cannot restore all that this command deletes: {gap}")
    answer.decide(None if verdict.decision == PASS else verdict.decision, verdict.reason())
    if verdict.rule and verdict.decision != PASS:
        from lstack.safety import journal

        digest = gate.digest(command)
        if verdict.decision == DENY:
            remedy = (
                "No setting lifts this block."
                if verdict.is_hard
                else f"To allow it once: ! lstack safety allow-once {digest}"
            )
            answer.notices.append(f"stopped a command: {verdict.rule.reason}. {remedy}")
        journal.note(scope, verdict.decision, verdict.rule.name, command, hash=digest)


def _use_allowance(scope: Scope, command: str) -> bool:
    try:
        is_used = guards.use_allowance(scope.store.db, scope.session, gate.digest(command))
    except StoreError as error:  # an exception that cannot be struck off could be used twice
        scope.store.failure = error
        return False
    if is_used:
        from lstack.safety import journal

        journal.note(scope, "allowed-once", "-", command)
    return is_used


def _snapshot(inspection: Inspection, stakes: Stakes) -> str:
    if not (stakes.by_root or stakes.unplaced):
        return ""
    from lstack.safety.undo.protect import protect

    return protect(inspection.scope, inspection.command, stakes)
