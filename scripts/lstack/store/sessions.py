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


CLEAR_WINDOW_MS = 10_000


class Session:
    def __init__(
        self, id: str, project: str, folder: str, client_pid: int | None, seen_at: int, end_reason: str | None
    ) -> None:
        self.id = id
        self.project = project
        self.folder = folder
        self.client_pid = client_pid
        self.seen_at = seen_at
        self.end_reason = end_reason


def touch(scope: Scope, client_pid: int | None, end_reason: str | None = None) -> None:
    where = {"project": scope.project, "folder": _folder(scope)}
    scope.store.write(upsert, {"id": scope.session, **where, "pid": client_pid, "at": clock.now(), "end": end_reason})


def upsert(db: Connection, row: dict[str, Any]) -> None:
    db.rows(
        """INSERT INTO sessions (id, project, folder, client_pid, started_at, seen_at, end_reason)
           VALUES (?1, ?2, ?3, ?4, ?5, ?5, ?6)
           ON CONFLICT (id) DO UPDATE
           SET project = ?2, folder = ?3, client_pid = coalesce(?4, client_pid), seen_at = ?5, end_reason = ?6""",
        *(row[name] for name in ("id", "project", "folder", "pid", "at", "end")),
    )


def recent(db: Connection, limit: int = 500) -> list[Session]:
    query = "SELECT id, project, folder, client_pid, seen_at, end_reason FROM sessions ORDER BY seen_at DESC LIMIT ?"
    return [Session(*row) for row in db.rows(query, limit)]


def predecessor(scope: Scope, client_pid: int | None) -> str | None:
    """The session that a /clear or a /branch has just left. With no pid: the only one just cleared here."""
    db = scope.store.db
    if client_pid:
        query = "SELECT id FROM sessions WHERE client_pid = ? AND id != ? ORDER BY seen_at DESC LIMIT 1"
        found = db.column(query, client_pid, scope.session)
    else:
        query = "SELECT id FROM sessions WHERE project = ? AND seen_at > ? AND folder = ? AND end_reason = 'clear'"
        found = db.column(query, scope.project, clock.now() - CLEAR_WINDOW_MS, _folder(scope))
    return str(found[0]) if len(found) == 1 else None


def _folder(scope: Scope) -> str:
    return encodable(scope.launch_folder or scope.folder)


def launch_folder(store: Store, session: str) -> str | None:
    """The Bash tool is not told where its session began."""
    try:
        folder: str | None = store.db.value("SELECT folder FROM sessions WHERE id = ?", session)
    except StoreError:
        return None
    return folder


def successor(db: Connection, session: str) -> str:
    """The session that this one's client is in now."""
    query = """SELECT id FROM sessions WHERE client_pid = (SELECT client_pid FROM sessions WHERE id = ?)
               ORDER BY end_reason IS NULL DESC, seen_at DESC LIMIT 1"""
    return str(db.value(query, session) or session)


def latest_in_project(db: Connection, project: str, since: int) -> str | None:
    query = "SELECT id FROM sessions WHERE project = ? AND seen_at >= ? ORDER BY seen_at DESC LIMIT 1"
    session: str | None = db.value(query, project, since)
    return session
