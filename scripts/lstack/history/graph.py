"""Files, tools and concepts, tied to the episodes and decisions that name them. It can all be made again from those."""

from __future__ import annotations

from typing import Any

from lstack.core import clock
from lstack.core.errors import LstackError
from lstack.core.project import GLOBAL
from lstack.history import derived
from lstack.history.subjects import Subject
from lstack.memory import presentation
from lstack.memory.confidence import INFERRED, OBSERVED
from lstack.memory.terms import query_terms, stem
from lstack.store import graph, memories
from lstack.store.connection import Connection
from lstack.store.records import CANDIDATE, DECISION, ENTITY, EPISODE, MESSAGE, SEARCHED, Memory, Selection

FILE, TOOL, CONCEPT = "file", "tool", "concept"
MAX_CONCEPTS = 5
_CURSOR = "graph_last_memory"


def catch_up(db: Connection) -> None:
    for memory in memories.each(db, Selection(kinds=[DECISION, EPISODE], history=True), after=db.meta(_CURSOR) or 0):
        with db.transaction():
            for relation, target in _links(db, memory):
                graph.link(db, memory.id, relation, target, memory.created_at)
            db.set_meta(_CURSOR, memory.id)


def rebuild(db: Connection) -> None:
    with db.transaction():
        graph.unlink(db, memories.ids(db, Selection(kinds=[DECISION, EPISODE], history=True)))
        db.set_meta(_CURSOR, 0)
    catch_up(db)


def around(db: Connection, project: str, reference: str, *, expired: bool) -> dict[str, Any]:
    """A node, by its id or by an entity's name, with its neighbours."""
    visible = Selection([project, GLOBAL], kinds=[*SEARCHED, CANDIDATE], history=True)
    found = memories.by_ids(db, [int(reference[:18])], visible) if reference.isdecimal() else []
    for key in (reference, *(f"{kind}:{reference}" for kind in (FILE, TOOL, CONCEPT))):
        found = found or [one for kind in (ENTITY, DECISION) for one in memories.versions(db, project, kind, key)]
    if not found:
        raise LstackError(
            f"there is no node {reference} in this project. Use an id from memory_search or memory_context."
        )
    edges = graph.neighbours(db, found[0].id, expired=expired) or _implied(db, found[0])
    nodes = {one.id: one for one in memories.by_ids(db, (edge[0] for edge in edges))}
    neighbours = [
        {
            **presentation.brief(nodes[number]),
            "relation": relation,
            "direction": "out" if is_out else "in",
            "valid_from": clock.iso(since),
            "valid_to": until and clock.iso(until),
        }
        for number, relation, is_out, since, until in edges
        if expired or not nodes[number].superseded_by
    ]
    return {"node": presentation.brief(found[0]), "neighbors": neighbours}


def _implied(db: Connection, memory: Memory) -> list[tuple[int, str, bool, int, int | None]]:
    """A passage or a note has no edges of its own, but has a session and may have files."""
    found = [
        ("about", one)
        for file in memory.files
        for one in memories.versions(db, memory.project, ENTITY, f"{FILE}:{file}")
    ]
    if memory.session:
        relation = "part_of" if memory.kind == MESSAGE else "from"
        earlier = [
            one for one in memories.in_session(db, memory.session, [EPISODE]) if one.created_at <= memory.created_at
        ]
        found += [(relation, one) for one in earlier[-1:] if one.id != memory.id]
    return [(one.id, relation, True, memory.created_at, None) for relation, one in found]


def _links(db: Connection, memory: Memory) -> list[tuple[str, int]]:
    facts = memory.metadata or {}
    named: list[tuple[str, str, str]] = []
    others: list[tuple[str, int]] = []
    if memory.kind == EPISODE:
        named += [("changed", FILE, file) for file in memory.files]
        named += [("ran", TOOL, step.partition(" ")[0]) for step in facts.get("steps", ())]
        named += [("mentions", kind, name) for kind, name in facts.get("entities", ())]
        decided = memories.in_session(db, memory.session or "", [DECISION])
        others = [("decided", one.id) for one in decided if memory.created_at <= one.created_at <= facts["until"] + 10]
    else:
        subject, words = Subject(memory.text), {stem(word): word for word in query_terms(memory.text)}
        for relation, stems in (("chose", subject.chosen), ("rejected", subject.rejected), ("about", subject.purpose)):
            named += [(relation, CONCEPT, word) for root, word in words.items() if root in stems][:MAX_CONCEPTS]
        named += [("about", FILE, path) for path in presentation.paths_in(memory.text) if "/" in path]
        earlier = memories.versions(db, memory.project, DECISION, memory.key)
        others = [("supersedes", one.id) for one in earlier if one.superseded_by == memory.id]
    entities = ((relation, _entity(db, memory, kind, name)) for relation, kind, name in dict.fromkeys(named))
    return [*((relation, entity.id) for relation, entity in entities if entity), *others]


def _entity(db: Connection, origin: Memory, kind: str, name: str) -> Memory | None:
    """None for one that was forgotten. A tool's name is too common in prompts to be worth volunteering."""
    key = f"{kind}:{name}"
    if known := memories.versions(db, origin.project, ENTITY, key):
        return known[0]
    fields = {"type": kind, "source": INFERRED if kind == TOOL else OBSERVED, "created_at": origin.created_at}
    entity = derived.make(ENTITY, origin.project, name, identity=(origin.project, key), **fields)
    entity.key = key
    return derived.add(db, entity) if derived.is_new(db, entity) else None
