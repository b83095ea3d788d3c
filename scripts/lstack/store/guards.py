"""Each session's safety mode, freeze and one-time exceptions."""

from __future__ import annotations

import json

from lstack.core import clock
from lstack.store import spool

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from lstack.store.connection import Connection
    from lstack.store.store import Store


class Guards:
    """`mode` is None when the config's applies. `boundary` is empty when edits are not frozen."""

    def __init__(self, mode: str | None = None, mode_at: int = 0, boundary: str = "[]", frozen_at: int = 0) -> None:
        self.mode = mode
        self.mode_at = mode_at
        self.boundary: list[dict[str, str]] = json.loads(boundary)
        self.frozen_at = frozen_at


def read(store: Store, session: str) -> Guards:
    rows = store.db.rows("SELECT mode, mode_at, boundary, frozen_at FROM guards WHERE session = ?", session)
    if not rows and store.failure:  # a /clear under a lock: the copy is still in the spool
        for row in spool.peek(inherit):
            if row["session"] == session != row["parent"]:
                return read(store, row["parent"])
    return Guards(*rows[0]) if rows else Guards()


def set_mode(db: Connection, session: str, mode: str | None) -> None:
    _update(db, session, "mode = ?, mode_at = ?", mode, clock.now())


def set_boundary(db: Connection, session: str, boundary: list[dict[str, str]]) -> None:
    _update(db, session, "boundary = ?, frozen_at = ?", json.dumps(boundary), clock.now())


def _update(db: Connection, session: str, assignments: str, *values: object) -> None:
    """Never spooled: a guard is reported as armed only once a hook can read it."""
    with db.transaction():
        db.insert("guards", {"session": session}, "INSERT OR IGNORE")
        db.rows(f"UPDATE guards SET {assignments} WHERE session = ?", *values, session)


def inherit(db: Connection, row: dict[str, Any]) -> None:
    query = "INSERT OR IGNORE INTO guards SELECT ?, mode, mode_at, boundary, frozen_at FROM guards WHERE session = ?"
    db.rows(query, row["session"], row["parent"])


def any_in_project(db: Connection, project: str) -> bool:
    query = (
        "SELECT 1 FROM guards JOIN sessions ON id = session WHERE project = ? AND (mode NOT NULL OR boundary != '[]')"
    )
    return bool(db.value(query, project))


def allow_once(db: Connection, session: str, digest: str) -> None:
    db.insert("allowances", {"session": session, "digest": digest}, "REPLACE")


def allowances(db: Connection, session: str) -> list[str]:
    return db.column("SELECT digest FROM allowances WHERE session = ?", session)


def use_allowance(db: Connection, session: str, digest: str) -> bool:
    if digest not in allowances(db, session):
        return False
    db.rows("DELETE FROM allowances WHERE session = ? AND digest = ?", session, digest)
    return bool(db.value("SELECT changes()"))
