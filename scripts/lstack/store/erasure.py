"""Erasing a session, a project or a passage from every table that can hold it."""

from __future__ import annotations

from lstack.core import clock
from lstack.store.migrations import PROJECT_TABLES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lstack.store.connection import Connection


def sessions_like(db: Connection, prefix: str) -> list[str]:
    known = "SELECT id FROM sessions UNION SELECT session FROM memories UNION SELECT session FROM events"
    found = db.column(f"SELECT id FROM ({known}) WHERE substr(id, 1, length(?1)) = ?1", prefix)
    return [prefix] if prefix in found else found


def session(db: Connection, project: str, name: str) -> None:
    """All but its memories and its guards. Tombstones keep its transcript, and any fork of it, from being imported."""
    turns = (
        "SELECT DISTINCT 'turn:' || turn, project, at FROM events WHERE session = ? AND kind = 'prompt' AND turn != ''"
    )
    db.rows(f"REPLACE INTO forgotten {turns}", name)
    for table in ("events", "episodes", "fixes"):
        db.rows(f"DELETE FROM {table} WHERE session = ?", name)
    db.insert("forgotten", {"uid": f"session:{name}", "project": project, "at": clock.now()}, "REPLACE")


def is_forgotten(db: Connection, uid: str) -> bool:
    return bool(db.value("SELECT 1 FROM forgotten WHERE uid = ?", uid))


def event_text(db: Connection, event: int) -> None:
    db.rows("UPDATE events SET text = '' WHERE id = ?", event)


def project(db: Connection, name: str) -> None:
    """All but its memories and sessions. A prompt with no text marks a private turn, and stays."""
    db.rows("DELETE FROM events WHERE project = ? AND (kind != 'prompt' OR text != '')", name)
    for table in set(PROJECT_TABLES) - {"memories", "events", "checkouts", "sessions", "forgotten"}:
        db.rows(f"DELETE FROM {table} WHERE project = ?", name)
