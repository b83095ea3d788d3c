"""Forgetting a thing together with all that repeats it, so that neither dreaming nor an import brings it back."""

from __future__ import annotations

from lstack.core import files, lock, log, paths
from lstack.core.project import GLOBAL
from lstack.history import segments, workflows
from lstack.history.settings import Settings
from lstack.memory.backing import is_backed
from lstack.store import episodes, erasure, events, graph, memories
from lstack.store.records import ALL_KINDS, CANDIDATE, DECISION, EPISODE, LEARNING, MESSAGE, Memory, Selection
from lstack.store.store import Store

_LOGS = ("sessions", "learn-extract", "safety-events")


def forget(store: Store, doomed: list[Memory]) -> None:
    """With them go the messages that said them, and the decisions taken from those."""
    db = store.db
    with lock.exclusive(f"{paths.database()}.dreaming"):
        segments.process(db, Settings(db))
        db.rows("PRAGMA secure_delete = ON")
        with db.transaction():
            echoes, summaries = [], []
            for session in {memory.session for memory in doomed if memory.session}:
                sources = [
                    one
                    for one in doomed
                    if one.session == session and one.kind in (LEARNING, DECISION, CANDIDATE, MESSAGE)
                ]
                if found := _silence(store, session, sources):
                    echoes += found
                    summaries += memories.in_session(db, session, [EPISODE])
                    episodes.reopen(db, session)
            memories.delete(db, summaries, for_good=False, scrub=False)
            memories.delete(db, [*doomed, *echoes], for_good=True)
            _tidy(store, {memory.project for memory in doomed})


def forget_session(store: Store, project: str, session: str) -> int:
    db = store.db
    with lock.exclusive(f"{paths.database()}.dreaming"):
        db.rows("PRAGMA secure_delete = ON")
        with db.transaction():
            doomed = memories.in_session(db, session, ALL_KINDS)
            erasure.session(db, project, session)
            memories.delete(db, doomed, for_good=True)
            _tidy(store, {project, *(memory.project for memory in doomed)})
    for path in (log.path_of(name) + suffix for name in _LOGS for suffix in ("", ".1")):
        lines = (files.read_bytes(path) or b"").splitlines(keepends=True)
        kept = [line for line in lines if f"session={session} ".encode() not in line]
        if kept != lines:
            files.replace(path, b"".join(kept))
    return len(doomed)


def reset(store: Store, project: str) -> int:
    """It leaves no tombstones, so an export or the transcripts can fill the project again."""
    db = store.db
    with lock.exclusive(f"{paths.database()}.dreaming"):
        db.rows("PRAGMA secure_delete = ON")
        with db.transaction():
            doomed = list(memories.each(db, Selection([project], kinds=ALL_KINDS, history=True)))
            erasure.project(db, project)
            memories.delete(db, doomed, for_good=False)
    return len(doomed)


def _silence(store: Store, session: str, sources: list[Memory]) -> list[Memory]:
    """Blank the events that said these things. Returns the memories that were made from those events."""

    def says(text: str) -> bool:
        return any(one.text in text or (one.kind != MESSAGE and is_backed(one.text, [text])) for one in sources)

    logged = [
        event
        for kind in (events.PROMPT, events.REPLY, events.TOOL, events.RECALL)
        for event in events.latest(store, session, kind, 100_000)
    ]
    silenced = [event for event in logged if event.text and says(event.text)]
    turns = {event.turn for event in silenced if event.kind == events.PROMPT} - {""}
    silenced += [event for event in logged if event.kind == events.REPLY and event.turn in turns]  # it may repeat them
    for event in silenced:
        erasure.event_text(store.db, event.id)
    times = {event.at for event in silenced}
    made = memories.in_session(store.db, session, [MESSAGE, DECISION, CANDIDATE])
    return [one for one in made if (one.kind == MESSAGE and one.created_at in times) or says(one.text)]


def _tidy(store: Store, projects: set[str]) -> None:
    for project in projects - {GLOBAL}:
        workflows.mine(store.db, project)
        memories.delete(store.db, memories.by_ids(store.db, graph.unlinked_entities(store.db, project)), for_good=False)
