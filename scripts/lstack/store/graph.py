"""The graph's edges. Its nodes are memories, so any id that a search gives is a node."""

from __future__ import annotations

from lstack.store.connection import id_list
from lstack.store.records import ENTITY

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lstack.store.connection import Connection


def link(db: Connection, source: int, relation: str, target: int, since: int) -> None:
    db.insert(
        "edges", {"source": source, "relation": relation, "target": target, "valid_from": since}, "INSERT OR IGNORE"
    )


def neighbours(
    db: Connection, node: int, *, expired: bool = False, limit: int = 30
) -> list[tuple[int, str, bool, int, int | None]]:
    """(id, relation, whether it points away, valid from, valid to), newest first.

    An edge ends when its source is superseded, so that time is read from the source and cannot go stale.
    """
    return db.rows(
        """SELECT CASE edges.source WHEN ?1 THEN target ELSE edges.source END,
                  relation, edges.source = ?1, valid_from, later.created_at
           FROM edges JOIN memories AS origin ON origin.id = edges.source
           LEFT JOIN memories AS later ON later.id = origin.superseded_by
           WHERE (edges.source = ?1 OR target = ?1) AND (?2 OR later.id IS NULL) ORDER BY valid_from DESC LIMIT ?3""",
        node,
        expired,
        limit,
    )


def unlinked_entities(db: Connection, project: str) -> list[int]:
    query = (
        "SELECT id FROM memories WHERE project = ? AND kind = ? AND NOT EXISTS (SELECT 1 FROM edges WHERE target = id)"
    )
    return db.column(query, project, ENTITY)


def unlink(db: Connection, sources: list[int]) -> None:
    db.rows(f"DELETE FROM edges WHERE source IN ({id_list(sources)})")


def count(db: Connection, project: str) -> int:
    return int(db.value("SELECT count(*) FROM edges JOIN memories ON id = edges.source WHERE project = ?", project))
