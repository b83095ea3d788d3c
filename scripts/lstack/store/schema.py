"""Opening the file: finding out whose it is, and bringing its schema up to date."""

from __future__ import annotations

import os
from contextlib import closing

from lstack.core import clock
from lstack.core.errors import StoreError
from lstack.store.connection import Connection
from lstack.store.migrations import APPLICATION_ID, MIGRATIONS

CURRENT, BEHIND, CLASSIC = "current", "behind", "classic"


def connect(path: str, wait_ms: int, notices: list[str]) -> Connection:
    """A connection to an up-to-date store. What the user should hear is added to `notices`."""
    db = Connection(path, wait_ms)
    try:
        if inspect(db) != CURRENT:
            db.close()
            _prepare(path, wait_ms, notices)
            db = Connection(path, wait_ms)
        db.rows("PRAGMA synchronous = NORMAL")
    except BaseException:
        db.close()
        raise
    return db


def check(path: str) -> None:
    """Raise if a file is there that `connect` would refuse."""
    if os.path.exists(path):
        with closing(Connection(path, 3000)) as db:
            inspect(db)


def inspect(db: Connection) -> str:
    """Only reads. Raises for a file that this version must not write to."""
    if db.value("PRAGMA application_id") == APPLICATION_ID:
        applied = set(db.column("SELECT name FROM migrations"))
        if applied - set(MIGRATIONS) or db.value("PRAGMA user_version") > len(MIGRATIONS):
            raise StoreError(f"{db.path} was written by a newer lstack and is left untouched. Upgrade lstack.")
        return CURRENT if len(applied) == len(MIGRATIONS) else BEHIND
    tables = db.column("SELECT name FROM sqlite_master WHERE type = 'table'")
    if not tables:
        return BEHIND
    if "observations" in tables or "learnings" in tables:
        return CLASSIC
    raise StoreError(f"{db.path} is another program's database and is left untouched. Move it elsewhere.")


def _prepare(path: str, wait_ms: int, notices: list[str]) -> None:
    from lstack.core import lock

    # SQLite's own locks cover neither a rename nor the switch to WAL.
    with lock.exclusive(f"{path}.lock"):
        with closing(Connection(path, wait_ms)) as db:
            is_classic = inspect(db) == CLASSIC
        if is_classic:
            notices.append(f"A classic lstack database lay at {path}. It is set aside, whole, as {_set_aside(path)}.")
        with closing(Connection(path, wait_ms)) as db:
            _migrate(db)


def _set_aside(path: str) -> str:
    name = f"lstack-classic-{clock.file_stamp()}-{os.urandom(2).hex()}.db"
    aside = os.path.join(os.path.dirname(path), name)
    for suffix in ("", "-wal", "-shm", "-journal"):
        if os.path.exists(path + suffix):
            os.rename(path + suffix, aside + suffix)
    return aside


def _migrate(db: Connection) -> None:
    os.chmod(db.path, 0o600)
    db.rows("PRAGMA journal_mode = WAL")
    for version, (name, statements) in enumerate(MIGRATIONS.items(), 1):
        with db.transaction():
            db.rows("CREATE TABLE IF NOT EXISTS migrations (name TEXT PRIMARY KEY, applied_at INTEGER NOT NULL)")
            if not db.value("SELECT 1 FROM migrations WHERE name = ?", name):
                for statement in statements:
                    db.rows(statement)
                db.insert("migrations", {"name": name, "applied_at": clock.now()})
                db.rows(f"PRAGMA user_version = {version}")
