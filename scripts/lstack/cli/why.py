"""`lstack why`: what the model was told, and what it was nearly told."""

from __future__ import annotations

from typing import Any

from lstack.cli import output
from lstack.cli.command import Call, argument, command, limit
from lstack.core import clock
from lstack.core.text import clip, counted, one_line
from lstack.memory import prompt_recall, recall, staleness
from lstack.store import events, memories, sessions

BYTES_PER_TOKEN = 4
_PATIENCE_SECONDS = 600


@command(
    "why",
    argument("prompt", nargs="*", help="a prompt to try; nothing is logged"),
    argument("--session", metavar="ID", help="default: this one, or the project's latest"),
    limit(5),
)
def why(call: Call) -> None:
    if call.args.prompt:
        record = _dry_run(call, " ".join(call.args.prompt))
        call.report(record, _described(record))
        return
    session = (
        call.args.session or call.session or sessions.latest_in_project(call.store.db, call.scope.project, since=0)
    )
    recalls = events.latest(call.store, session or "", events.RECALL, call.args.limit)[::-1]
    records = [
        {"at": clock.iso(event.at), "session": session, **_record(call, event.text, event.data)} for event in recalls
    ]
    call.report(
        records,
        "\n\n".join(map(_described, records)) or f"Nothing has been recalled in session {session}."
        if session
        else "No session has run here.",
    )


def _dry_run(call: Call, prompt: str) -> dict[str, Any]:
    lookup = prompt_recall.Lookup(call.scope, prompt)
    lookup.run(_PATIENCE_SECONDS)
    call.store.notices += filter(None, [lookup.problem])
    notes = recall.worth_telling(call.scope, [hit.memory for hit in lookup.judgement.chosen], set())
    size = len(recall.block(call.scope, notes).encode())
    data = {"trigger": recall.ON_PROMPT, "ids": [one.id for one in notes], "bytes": size}
    return _record(call, prompt, {**data, **prompt_recall.details(lookup.judgement)})


def _record(call: Call, subject: str, data: dict[str, Any]) -> dict[str, Any]:
    scores = {number: values for number, *values in data.get("scores", ())}
    order = list(dict.fromkeys([*scores, *data["ids"]]))
    notes = [
        {
            "id": memory.id,
            "key": memory.key,
            "source": memory.source,
            "outcome": "injected"
            if memory.id in data["ids"]
            else "in context"
            if memory.id in data["chosen"]
            else "missed",
            **dict(zip(("score", "keywords", "cosine"), scores.get(memory.id, [None] * 3))),
            "stale": staleness.reason(call.scope, memory),
            "text": memory.text,
        }
        for memory in sorted(memories.by_ids(call.store.db, order), key=lambda memory: order.index(memory.id))
    ]
    facts = {name: data.get(name) for name in ("trigger", "by", "strength")}
    return {
        **facts,
        "subject": subject,
        "late": data.get("late", False),
        "tokens": data["bytes"] // BYTES_PER_TOKEN,
        "notes": notes,
    }


def _described(record: dict[str, Any]) -> str:
    heading = " ".join(
        filter(None, [record.get("at", "")[11:19], record["trigger"], clip(one_line(record["subject"]), 80)])
    )
    facts = [f"about {counted(record['tokens'], 'token')}" if record["tokens"] else "nothing injected"]
    if record["by"]:
        facts.append(f"by {record['by']}, strength {record['strength']} (1 is enough)")
    if record["late"]:
        facts.append("cut short by the deadline")
    columns = ("outcome", "id", "key", "source", "score", "keywords", "cosine", "stale")
    table = output.table(
        (*columns, "text"), [[*map(note.get, columns), clip(note["text"], 60)] for note in record["notes"]], ""
    )
    return f"{heading}\n{'; '.join(facts)}\n{table}".rstrip()
