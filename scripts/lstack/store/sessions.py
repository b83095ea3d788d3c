"""Claude Code's sessions, and the client process that ties one to the next across /clear."""

from __future__ import annotations

from lstack.core import clock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from lstack.store.connection import Connection
    from lstack.store.scope import Scope


def touch(scope: Scope, client_pid: int | None) -> None:
    scope.store.write(upsert, {"id": scope.session, "project": scope.project, "pid": client_pid, "at": clock.now()})


def upsert(db: Connection, row: dict[str, Any]) -> None:
    db.rows(
        """INSERT INTO sessions (id, project, client_pid, started_at, seen_at) VALUES (?1, ?2, ?3, ?4, ?4)
           ON CONFLICT (id) DO UPDATE SET project = ?2, client_pid = coalesce(?3, client_pid), seen_at = ?4""",
        *(row[name] for name in ("id", "project", "pid", "at")),
    )


def latest_of_client(db: Connection, client_pid: int | None) -> str | None:
    session: str | None = db.value("SELECT id FROM sessions WHERE client_pid = ? ORDER BY seen_at DESC", client_pid)
    return session


def successor(db: Connection, session: str) -> str:
    """The session that this one's client is in now."""
    return latest_of_client(db, db.value("SELECT client_pid FROM sessions WHERE id = ?", session)) or session


def latest_in_project(db: Connection, project: str, since: int) -> str | None:
    query = "SELECT id FROM sessions WHERE project = ? AND seen_at >= ? ORDER BY seen_at DESC LIMIT 1"
    session: str | None = db.value(query, project, since)
    return session
