"""`lstack learn`."""

from __future__ import annotations

import sys
from dataclasses import asdict

from lstack.cli import output
from lstack.cli.command import ALL_PROJECTS, DRY_RUN, YES, Call, argument, command, flag, limit, number
from lstack.cli.embedding import embed_all
from lstack.cli.search import CROSS_PROJECT, QUERY, described
from lstack.core import clock, files
from lstack.core.errors import LstackError
from lstack.core.ospath import to_native
from lstack.core.project import GLOBAL
from lstack.core.text import clip, counted
from lstack.history import forgetting
from lstack.memory import confidence, exchange, learnings, notes, observations, presentation, staleness, stats
from lstack.memory.confidence import SOURCES
from lstack.memory.notes import TYPES
from lstack.memory.search import search
from lstack.store import memories, projects
from lstack.store.records import LEARNING, Memory, Selection

WHICH = (
    argument("learning", nargs="?", help="its id or key"),
    argument("--id", help="its id"),
    argument("--key", help="its key"),
)
FILTERS = (
    argument("--type", choices=TYPES, metavar="TYPE", help=", ".join(TYPES)),
    argument("--source", choices=SOURCES, metavar="SOURCE", help=", ".join(SOURCES)),
    argument("--tag", help="only those with this tag"),
    flag("--trusted-only", help="only trusted ones"),
    flag("--global", help="only global ones"),
    CROSS_PROJECT,
)


@command(
    "learn add",
    argument("--type", required=True, help=", ".join(TYPES)),
    argument("--key", required=True, help="a short name: lower-case letters, digits, dots, hyphens, underscores"),
    argument("--insight", required=True, help="what to remember"),
    argument("--source", help=f"{', '.join(SOURCES)} (default observed)"),
    argument("--confidence", metavar="1-10", help="default: by source"),
    argument("--file", dest="files", action="append", metavar="PATH", help="a file that it is about; repeatable"),
    argument("--tag", "--tags", dest="tags", action="append", default=[], help="repeatable, or joined by commas"),
    argument("--branch", help="default: the current one"),
    argument("--commit", help="default: the current one"),
    flag("--global", help="for every project"),
)
def add(call: Call) -> None:
    given = vars(call.args)
    memory = notes.learning({**given, "tags": ",".join(given["tags"])})
    saved = learnings.save(call.scope, memory, by_model=call.by_model, everywhere=given["global"])
    record = {**presentation.record(saved.memory), "remarks": saved.remarks}
    call.report(record, "; ".join([f"Saved {_name(saved.memory)}", *saved.remarks]) + ".")


@command("learn search", QUERY, *FILTERS, limit(10))
def search_learnings(call: Call) -> None:
    hits = search(call.scope, " ".join(call.args.query), _filtered(call), call.args.limit)
    records = [{**_record(call, hit.memory), "score": round(hit.score, 3)} for hit in hits]
    call.report(records, _table(call, [hit.memory for hit in hits], "Nothing matches."))


@command(
    "learn list",
    *FILTERS,
    ALL_PROJECTS,
    flag("--history", help="superseded ones too"),
    argument("--limit", type=number, default=-1, metavar="N", help="at most N rows"),
)
def list_learnings(call: Call) -> None:
    found = memories.select(call.store.db, _filtered(call, history=call.args.history), limit=call.args.limit)
    empty = "No learnings here. Tell Claude Code to remember something, or see `lstack learn add --help`."
    call.report([_record(call, memory) for memory in found], lambda: _table(call, found, empty))


@command("learn show", *WHICH)
def show(call: Call) -> None:
    memory = _chosen(call)
    record = _record(call, memory)
    others = [one for one in learnings.history(call.scope, memory) if one.id != memory.id]
    text = output.fields({name: value for name, value in record.items() if name != "metadata"}) + (
        f"\n\nOther versions:\n{_table(call, others, '')}" if others else ""
    )
    call.report({**record, "history": [presentation.record(one) for one in others]}, text)


@command("learn promote", *WHICH)
def promote(call: Call) -> None:
    memory = learnings.set_trust(call.scope, _chosen(call), trusted=True)
    call.report(presentation.record(memory), f"Promoted {_name(memory)}.")


@command("learn demote", *WHICH)
def demote(call: Call) -> None:
    memory = learnings.set_trust(call.scope, _chosen(call), trusted=False)
    call.report(presentation.record(memory), f"Demoted {_name(memory)}.")


@command("learn forget", *WHICH, YES)
def forget(call: Call) -> None:
    memory = _chosen(call)
    doomed = learnings.with_history(call.scope, learnings.with_unconfirmed(call.scope, memory))
    what = _name(memory) + (f" and {counted(len(doomed) - 1, 'other version')}" if doomed[1:] else "")
    call.confirm(f"Forget {what}?")
    forgetting.forget(call.store, doomed)
    call.report({"deleted": len(doomed), "ids": [one.id for one in doomed]}, f"Forgot {what}.")


@command("learn stats", ALL_PROJECTS)
def count(call: Call) -> None:
    numbers = stats.of_learnings(call.scope, call.projects)
    call.report(numbers, output.fields(numbers))


@command(
    "learn prune",
    argument("--older-than-days", type=number, metavar="N", help="saved N days ago or earlier"),
    argument("--confidence-below", type=number, metavar="N", help="with an effective confidence below N"),
    flag("--superseded", help="history only"),
    flag("--include-trusted", help="current trusted ones too"),
    ALL_PROJECTS,
    DRY_RUN,
    YES,
)
def prune(call: Call) -> None:
    args = call.args
    if args.older_than_days is None and args.confidence_below is None and not args.superseded:
        raise LstackError("say what to prune: --older-than-days, --confidence-below or --superseded.")
    doomed = learnings.prunable(
        call.scope,
        Selection(call.projects, kinds=[LEARNING], history=True),
        days=args.older_than_days,
        below=args.confidence_below,
        superseded=args.superseded,
        trusted_too=args.include_trusted,
    )
    delete(call, doomed, "learning")


@command("learn export", flag("--this-project", help="only this project's and the global ones"))
def export(call: Call) -> None:
    for line in exchange.export(call.scope, call.projects if call.args.this_project else []):
        print(line)


@command(
    "learn import",
    argument("file", help="JSON Lines, or - for standard input"),
    flag("--here", help="copy other projects' rows into this project"),
    flag("--revive", help="bring back rows that were forgotten here"),
    DRY_RUN,
)
def import_learnings(call: Call) -> None:
    args = call.args
    with open(sys.stdin.fileno() if args.file == "-" else to_native(args.file), "rb") as file:
        rows = exchange.parse(call.scope, files.decode(file.read(), args.file), args.file, here=args.here)
    report = exchange.merge(call.scope, rows, by_model=call.by_model, revive=args.revive, dry_run=args.dry_run)
    remarks = {
        "were here already": report.known,
        "were forgotten here (--revive brings them back)": report.forgotten,
        "belong to other projects (--here copies them into this one)": report.in_other_projects,
        "were held to what the model may save, since this ran inside Claude Code": report.restrained,
    }
    added = f"{'Would add' if args.dry_run else 'Added'} {counted(report.added, 'learning')}"
    call.report(asdict(report), "; ".join([added, *(f"{n:,} {what}" for what, n in remarks.items() if n)]) + ".")


@command(
    "learn migrate-observations",
    argument("--type", choices=TYPES, metavar="TYPE", default="operational", help="for those with no type as a tag"),
    ALL_PROJECTS,
    DRY_RUN,
)
def migrate_observations(call: Call) -> None:
    made = observations.migrate(call.store.db, call.projects, call.args.type, dry_run=call.args.dry_run)
    lines = [f"{'Would turn' if call.args.dry_run else 'Turned'} {counted(len(made), 'observation')} into learnings."]
    record = {"migrated": len(made), "keys": [memory.key for memory in made], "dry_run": call.args.dry_run}
    call.report(record, "\n".join([*lines, *(f"  {memory.type} {memory.key}" for memory in made)]))


@command("learn embed-all")
def embed_learnings(call: Call) -> None:
    embed_all(call, Selection(kinds=[LEARNING]))


def delete(call: Call, doomed: list[Memory], noun: str) -> None:
    """The end of every prune."""
    what = counted(len(doomed), noun)
    record = {"deleted": len(doomed), "ids": [memory.id for memory in doomed], "dry_run": call.args.dry_run}
    if call.args.dry_run:
        rows = [(one.id, one.key, clock.age(one.created_at), clip(one.text, 100)) for one in doomed]
        listing = output.table(("id", "key", "age", "text"), rows, "")
        call.report({**record, "deleted": 0}, f"{listing}\nWould delete {what}.".lstrip())
        return
    if doomed:
        call.confirm(f"Delete {what}?")
        memories.delete(call.store.db, doomed, for_good=False)
    call.report(record, f"Deleted {what}.")


def _chosen(call: Call) -> Memory:
    given = [one for one in (call.args.learning, call.args.id, call.args.key) if one]
    if len(given) != 1:
        raise LstackError("name one learning, by its id or key. `lstack learn list` shows them.")
    return learnings.find(call.scope, given[0], is_key=bool(call.args.key))


def _filtered(call: Call, *, history: bool = False) -> Selection:
    args = call.args
    return Selection(
        [GLOBAL] if vars(args)["global"] else [] if args.cross_project else call.projects,
        kinds=[LEARNING],
        trusted_only=args.trusted_only or args.cross_project,
        history=history,
        type=args.type,
        source=args.source,
        tag=args.tag,
    )


def _record(call: Call, memory: Memory) -> dict[str, object]:
    return {**presentation.record(memory), "stale": staleness.reason(call.scope, memory)}


def _name(memory: Memory) -> str:
    standing = f"{memory.source}, {'trusted' if memory.trusted else 'untrusted'}"
    return f"{memory.key} ({f'id {memory.id}, ' if memory.id else ''}{standing})"


def _table(call: Call, found: list[Memory], empty: str) -> str:
    names = projects.names(call.store.db)

    def row(memory: Memory) -> tuple[object, ...]:
        now = confidence.effective(memory)
        return (
            memory.id,
            names.get(memory.project, memory.project),
            memory.type,
            f"{memory.key}{' (superseded)' if memory.superseded_by else ''}",
            now if now == memory.confidence else f"{now} (was {memory.confidence})",
            f"{memory.source}{', trusted' if memory.trusted else ''}",
            described(call, memory),
        )

    return output.table(("id", "project", "type", "key", "conf", "source", "insight"), list(map(row, found)), empty)
