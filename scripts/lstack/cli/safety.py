"""`lstack safety`, `freeze`, `unfreeze` and `guard`."""

from __future__ import annotations

import os
from typing import Any

from lstack.cli import output
from lstack.cli.command import Call, argument, command, flag
from lstack.core import clock, log, paths
from lstack.core.config import SAFETY_MODES
from lstack.core.errors import LstackError
from lstack.core.ospath import to_native
from lstack.safety import freeze, gate, journal, live_sessions, modes
from lstack.setup import settings
from lstack.store import events, guards, sessions
from lstack.store.guards import Guards
from lstack.store.scope import Scope

SESSION = argument("--session", metavar="ID", help="a running session, by the start of its id")
PATHS = (
    argument("paths", nargs="*", metavar="PATH", help="a folder or file that may be edited"),
    argument("--allow", action="append", default=[], metavar="PATH", help="the same; repeatable"),
)


def set_mode(call: Call) -> None:
    scope, mode = _armable(call), call.name.split()[1]
    guards.set_mode(scope.store.db, scope.session, mode)
    _report_change(call, scope)


for _mode in SAFETY_MODES:
    command(f"safety {_mode}", SESSION)(set_mode)


@command("freeze", *PATHS, flag("--show", help="show the boundary, and change nothing"), SESSION)
def set_freeze(call: Call) -> None:
    if call.args.show:
        status(call)
        return
    boundary, scope = _boundary(call), _armable(call)
    guards.set_boundary(scope.store.db, scope.session, boundary)
    _report_change(call, scope)


@command("unfreeze", SESSION)
def unfreeze(call: Call) -> None:
    scope = _in_session(call)
    guards.set_boundary(scope.store.db, scope.session, [])
    _report_change(call, scope)


@command(
    "guard",
    *PATHS,
    flag("--strict", help="deny risky commands, where careful asks"),
    flag("--clear", help="lift the freeze, and go back to the default mode"),
    SESSION,
)
def guard(call: Call) -> None:
    boundary = [] if call.args.clear else _boundary(call)
    scope = _in_session(call) if call.args.clear else _armable(call)
    is_strict = call.args.strict or _status(scope)["mode"] == modes.STRICT  # guarding never loosens the mode
    with scope.store.db.transaction():
        guards.set_boundary(scope.store.db, scope.session, boundary)
        guards.set_mode(
            scope.store.db, scope.session, None if call.args.clear else modes.STRICT if is_strict else modes.CAREFUL
        )
    _report_change(call, scope)


@command("safety status", SESSION)
def status(call: Call) -> None:
    record = _status(_in_session_if_any(call))
    call.report(record, output.fields(record))


@command("safety allow-once", argument("hash", help="from the denial, or from `lstack safety explain`"), SESSION)
def allow_once(call: Call) -> None:
    digest = call.args.hash.lower()
    if len(digest) != len(gate.digest("")) or digest.strip("0123456789abcdef"):
        raise LstackError(f"{digest} is no command's hash. `lstack safety explain 'COMMAND'` shows one.")
    if not (call.session or call.args.session):
        stopped_in = (one.id for one in live_sessions.running(call.scope) if digest in _stopped(call.scope, one.id))
        call.args.session = next(stopped_in, None)
    scope = _in_session(call)
    guards.allow_once(scope.store.db, scope.session, digest)
    journal.note(scope, "set", "allow-once", digest)
    text = f"Session {scope.session} may run that command once, unless it is a hard block."
    call.report({"session": scope.session, "hash": digest}, text)


@command(
    "safety explain",
    argument("command", help="a shell command, in quotes; it is not run"),
    argument("--mode", choices=SAFETY_MODES, help="default: the session's"),
    SESSION,
)
def explain(call: Call) -> None:
    scope = _in_session_if_any(call) if call.session or call.args.session else call.scope
    armed = guards.read(scope.store, scope.session) if scope.session else Guards()
    armed.mode = call.args.mode or armed.mode
    inspection = gate.Inspection(scope, call.args.command)
    verdict = inspection.verdict(armed)
    rule = verdict.rule
    record = {
        "verdict": verdict.decision,
        "mode": inspection.mode(armed),
        **{name: getattr(rule, part, None) for name, part in _RULE_FIELDS.items()},
        "hash": gate.digest(call.args.command),
    }
    call.report(record, output.fields(record))


_RULE_FIELDS = {"rule": "name", "level": "level", "reason": "reason", "safer": "safer"}


def _in_session(call: Call) -> Scope:
    scope = call.scope
    if (call.args.session and call.args.session != call.session) or not call.session:
        scope.session = live_sessions.choose(scope, call.args.session).id
    return scope


def _in_session_if_any(call: Call) -> Scope:
    scope = call.scope
    is_any = (
        call.session or call.args.session or any(one.project == scope.project for one in live_sessions.running(scope))
    )
    return _in_session(call) if is_any else scope


def _armable(call: Call) -> Scope:
    scope = _in_session(call)
    if obstacle := _obstacle(scope):
        raise LstackError(f"nothing would enforce this, so it is not set: {obstacle}")
    if not sessions.launch_folder(scope.store, scope.session):
        scope.store.notices.append("no hook has reported this session yet. If it began before the install, restart it.")
    return scope


def _obstacle(scope: Scope) -> str | None:
    launch_folder = sessions.launch_folder(scope.store, scope.session)
    return settings.obstacle_to_hook("PreToolUse", launch_folder or scope.checkout.root)


def _boundary(call: Call) -> list[dict[str, str]]:
    given = [*call.args.paths, *call.args.allow]
    if not given or not all(given):
        raise LstackError(f"name what may be edited, as in `lstack {call.name} src/auth`.")
    if glob := next((path for path in given if "*" in path), None):
        raise LstackError(f"{glob} is a glob. Name folders or files: a folder covers all that lies under it.")
    return [freeze.entry(os.path.expanduser(path), os.path.abspath(call.scope.folder)) for path in given]


def _stopped(scope: Scope, session: str) -> list[object]:
    return [event.data.get("hash") for event in events.latest(scope.store, session, events.GUARD, 100)]


def _status(scope: Scope) -> dict[str, Any]:
    armed = guards.read(scope.store, scope.session) if scope.session else Guards()
    actions = [event.data["action"] for event in events.latest(scope.store, scope.session, events.GUARD, 1000)]
    return {
        "session": scope.session or None,
        "mode": armed.mode or scope.config.safety_mode,
        "mode_set_at": clock.iso(armed.mode_at) if armed.mode else None,
        "frozen": bool(armed.boundary),
        "allowed_paths": [one["path"] for one in armed.boundary],
        "frozen_at": clock.iso(armed.frozen_at) if armed.boundary else None,
        "allowed_once": guards.allowances(scope.store.db, scope.session),
        "blocked": actions.count("deny"),
        "warned": actions.count("ask") + actions.count("warn"),
        "not_enforced": _obstacle(scope),
        "state": paths.database(),
        "log": log.path_of("safety-events"),
    }


def _report_change(call: Call, scope: Scope) -> None:
    record = _status(scope)
    allowed = (
        path if os.path.exists(to_native(path)) else f"{path} (does not exist yet)" for path in record["allowed_paths"]
    )
    edits = f"frozen to {', '.join(allowed)}" if record["frozen"] else "not frozen"
    state = f"Mode: {record['mode']} ({modes.MEANINGS[record['mode']]}). Edits: {edits}."
    journal.note(scope, "set", call.name.replace(" ", "-"), state)
    call.report(record, f"Session {scope.session}\n{state}")
