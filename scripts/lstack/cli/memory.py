"""`lstack memory`."""

from __future__ import annotations

from lstack.cli import output
from lstack.cli.command import ALL_PROJECTS, DRY_RUN, YES, Call, argument, command, number
from lstack.cli.embedding import embed_all
from lstack.cli.learn import delete
from lstack.core.errors import LstackError
from lstack.history import forgetting
from lstack.memory import observations, presentation, stats
from lstack.store import memories
from lstack.store.records import OBSERVATION, Selection


@command(
    "memory add",
    argument("content", help="what to remember"),
    argument("--tag", "--tags", dest="tags", action="append", default=[], help="repeatable, or joined by commas"),
)
def add(call: Call) -> None:
    memory = observations.save(call.scope, call.args.content, ",".join(call.args.tags))
    text = f"Saved observation {memory.id}." if memory.id else "Saved. The store is locked, so it waits in the spool."
    call.report(presentation.record(memory), text)


@command("memory forget", argument("id", type=number, help="as `lstack search` shows it"), YES)
def forget(call: Call) -> None:
    doomed = [one for one in memories.by_ids(call.store.db, [call.args.id]) if one.kind == OBSERVATION]
    if not doomed:
        raise LstackError(f"there is no observation {call.args.id}. `lstack search` shows ids and kinds.")
    call.confirm(f"Forget observation {call.args.id}?")
    forgetting.forget(call.store, doomed)
    call.report({"deleted": 1, "ids": [call.args.id]}, f"Forgot observation {call.args.id}.")


@command("memory embed-all")
def embed_everything(call: Call) -> None:
    embed_all(call, Selection())


@command("memory stats")
def show_stats(call: Call) -> None:
    numbers = stats.overview(call.scope)
    call.report(numbers, output.fields(numbers))


@command(
    "memory prune",
    argument("--days", type=number, default=90, metavar="N", help="saved N days ago or earlier (default 90)"),
    ALL_PROJECTS,
    DRY_RUN,
    YES,
)
def prune(call: Call) -> None:
    delete(call, observations.older_than(call.store.db, call.projects, call.args.days), "observation")
