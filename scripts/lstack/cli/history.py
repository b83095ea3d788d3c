"""The commands for history as a whole: status, dream, import, forget, reset, off and on."""

from __future__ import annotations

import sys
from dataclasses import asdict

from lstack.cli import output
from lstack.cli.command import YES, Call, argument, command, flag, number
from lstack.core import privacy
from lstack.core.errors import LstackError
from lstack.core.text import clip, counted
from lstack.history import dreaming, forgetting, graph, reports
from lstack.history.transcripts import Importer
from lstack.memory import learnings
from lstack.safety import live_sessions
from lstack.store import erasure, memories
from lstack.store.records import DECISION

SWITCHED = (
    argument("--session", nargs="?", const="", metavar="ID", help="a session: this one, or the one running here"),
    flag("--project", help="this project, in every session"),
)


@command("status")
def status(call: Call) -> None:
    record = reports.status(call.scope)
    spending = record["llm"]
    state = spending["provider"] or f"off ({spending['off_because']})"
    call.report(
        record,
        output.fields(
            {**record, "llm": f"{state}; {spending['tokens_today']:,} of {spending['daily_cap']:,} tokens today"}
        ),
    )


@command(
    "dream",
    flag("--rebuild", help="also make the graph anew"),
    flag("--background", help="leave retries until their time"),
)
def dream(call: Call) -> None:
    done = dreaming.dream(call.store.db, now=not call.args.background)
    if call.args.rebuild:
        graph.rebuild(call.store.db)
    call.report(done, output.fields(done))


@command("import transcripts")
def import_transcripts(call: Call) -> None:
    if call.scope.is_off:
        raise LstackError("lstack is off here, so nothing is imported. `lstack on` switches it on.")
    importer = Importer(call.scope)
    unread = importer.unread()
    with output.progress("bytes read", sum(unread.values())) as advance:
        for path in unread:
            importer.read(path, advance)
    dreaming.dream(call.store.db, embed=False)
    call.report(asdict(importer.report), output.fields(asdict(importer.report)))


@command(
    "forget",
    argument("id", nargs="?", type=number, help="any memory, as `lstack search` shows it"),
    argument(
        "--session", nargs="?", const="", metavar="ID", help="all of a session: this one, or by the start of its id"
    ),
    YES,
)
def forget(call: Call) -> None:
    if (call.args.id is None) == (call.args.session is None):
        raise LstackError("name one thing to forget: an id from `lstack search`, or --session ID.")
    if call.args.id is None:
        prefix = call.args.session or call.session or live_sessions.choose(call.scope, None).id
        is_whole_id = len(prefix) == 36  # of a session that has not been imported yet
        found = erasure.sessions_like(call.store.db, prefix) or ([prefix] if is_whole_id else [])
        if len(found) != 1:
            raise LstackError(
                f"{counted(len(found), 'session')} match {prefix}. `lstack search --json` shows session ids."
            )
        call.confirm(f"Forget everything from session {found[0]}?")
        deleted = forgetting.forget_session(call.store, call.scope.project, found[0])
        call.report({"session": found[0], "deleted": deleted}, f"Forgot session {found[0]}.")
        return
    chosen = memories.by_ids(call.store.db, [call.args.id])
    if not chosen:
        raise LstackError(f"there is no memory {call.args.id}. `lstack search` shows ids.")
    call.confirm(f"Forget the {chosen[0].kind} “{clip(chosen[0].text, 80)}”?")
    # A wrong decision gives way to the one that it replaced.
    doomed = chosen if chosen[0].kind == DECISION else learnings.with_history(call.scope, chosen)
    forgetting.forget(call.store, doomed)
    call.report({"deleted": len(doomed), "ids": [one.id for one in doomed]}, f"Forgot {chosen[0].kind} {call.args.id}.")


@command("reset", flag("--force", "--yes", "-y", help="do not ask"))
def reset(call: Call) -> None:
    call.args.yes, name = call.args.force, call.scope.checkout.name
    if not (call.args.force or (sys.stdin.isatty() and sys.stderr.isatty())):
        raise LstackError(f"this deletes all that is remembered about {name}. Pass --force to go ahead.")
    call.confirm(f"Delete all that is remembered about {name}?")
    deleted = forgetting.reset(call.store, call.scope.project)
    call.report(
        {"project": call.scope.project, "deleted": deleted}, f"Reset {name}. Other projects and global notes stay."
    )


@command("off", *SWITCHED)
@command("on", *SWITCHED)
def switch(call: Call) -> None:
    """Inside Claude Code it is about the session, and in a terminal about the project, unless told otherwise."""
    scope, is_off = call.scope, call.name == "off"
    if call.args.project or (call.args.session is None and not call.session):
        what, names = f"the project {scope.checkout.name}", [scope.project, scope.checkout.path]
    else:
        is_own = call.session and call.args.session in (None, "", call.session)
        scope.session = call.session if is_own else live_sessions.choose(scope, call.args.session).id
        what, names = f"session {scope.session}", [scope.session]
    for name in names:
        privacy.set_off(name, is_off)
    effect = (
        "No text is kept or recalled; the guards stay."
        if is_off
        else "It is still off here by another switch." * scope.is_off
    )
    call.report({"off": scope.is_off, "scope": what}, f"lstack is {call.name} for {what}. {effect}".strip())


@command("hook", argument("event", help="such as UserPromptSubmit; the payload comes on stdin"))
def hook(call: Call) -> None:
    from lstack.hooks.dispatch import handle

    handle(call.args.event)
