"""`lstack brain`."""

from __future__ import annotations

from lstack.cli import output
from lstack.cli.command import Call, command, flag
from lstack.history import decisions


@command(
    "brain decisions list",
    flag("--history", help="superseded ones too"),
    flag("--candidates", help="what the model proposed instead"),
)
def list_decisions(call: Call) -> None:
    records = decisions.timeline(
        call.store.db, call.scope.project, history=call.args.history, candidates=call.args.candidates
    )
    rows = [
        (
            one["id"],
            one["status"],
            one["type"],
            one["confidence"],
            one["valid_from"][:10],
            one["conflicts_with"] or None,
            one["text"],
        )
        for one in records
    ]
    empty = "No decisions here. They are taken from what you tell Claude Code."
    call.report(records, output.table(("id", "status", "type", "conf", "since", "conflicts", "decision"), rows, empty))
