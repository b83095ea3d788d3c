"""`lstack search`."""

from __future__ import annotations

from lstack.cli import output
from lstack.cli.command import Call, argument, command, flag, limit
from lstack.core import clock
from lstack.core.text import clip
from lstack.memory import presentation, staleness
from lstack.memory.search import search
from lstack.store.records import Memory, Selection

QUERY = argument("query", nargs="+", help="words, or a whole question")
CROSS_PROJECT = flag("--cross-project", help="every project, and trusted rows only")


@command("search", QUERY, CROSS_PROJECT, limit(10))
def search_everything(call: Call) -> None:
    args = call.args
    if call.by_model:
        call.scope.require_on()
    selection = Selection(trusted_only=True) if args.cross_project else Selection(call.projects)
    hits = search(call.scope, " ".join(args.query), selection, args.limit)
    rows = [(m.id, m.kind, m.key, clock.age(m.created_at), described(call, m)) for m in (hit.memory for hit in hits)]
    text = output.table(("id", "kind", "key", "age", "text"), rows, "Nothing matches.")
    call.report([presentation.result(call.scope, hit) for hit in hits], text)


def described(call: Call, memory: Memory) -> str:
    stale = staleness.reason(call.scope, memory)
    return clip(memory.text, 300) + (f" [possibly stale: {stale}]" if stale else "")
