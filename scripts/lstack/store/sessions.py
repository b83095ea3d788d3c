"""Claude Code's sessions, and the client process that ties one to the next across /clear."""

from __future__ import annotations

from lstack.core import clock
from lstack.core.errors import StoreError
from lstack.core.text import encodable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from lstack.store.connection import Connection
    from lstack.store.scope import Scope
    from lstack.store.store import Store


def touch(scope: Scope, client_pid: int | None) -> None:
    where = {"project": scope.project, "folder": encodable(scope.launch_folder or scope.folder)}
    scope.store.write(upsert, {"id": scope.session, **where, "pid": client_pid, "at": clock.now()})


def upsert(db: Connection, row: dict[str, Any]) -> None:
    db.rows(
        """INSERT INTO sessions (id, project, folder, client_pid, started_at, seen_at) VALUES (?1, ?2, ?3, ?4, ?5, ?5)
           ON CONFLICT (id) DO UPDATE
           SET project = ?2, folder = ?3, client_pid = coalesce(?4, client_pid), seen_at = ?5""",
        *(row[name] for name in ("id", "project", "folder", "pid", "at")),
    )


def launch_folder(store: Store, session: str) -> str | None:
    """The Bash tool is not told where its session began."""
    try:
        folder: str | None = store.db.value("SELECT folder FROM sessions WHERE id = ?", session)
    except StoreError:
        return None
    return folder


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
