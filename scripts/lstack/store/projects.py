"""Which project a checkout belongs to. The answer is kept, so git is asked only once."""

from __future__ import annotations

import os

from lstack.core import paths
from lstack.core.errors import StoreError
from lstack.core.project import PROVISIONAL, Checkout
from lstack.store.migrations import PROJECT_TABLES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from lstack.store.connection import Connection
    from lstack.store.store import Store


def resolve(store: Store, checkout: Checkout) -> str:
    birth, remote, declared = checkout.birth(), checkout.remote(), checkout.declared_id()
    try:
        known = store.db.rows("SELECT project, path, remote FROM checkouts WHERE birth = ?", birth)
    except StoreError:  # git alone must do; the caller meets the error when it reads or writes
        return declared or checkout.first_commit_id() or _provisional(checkout, remote)
    if known and known[0][1:] == (checkout.path, remote) and _still_holds(known[0][0], declared, checkout):
        return str(known[0][0])
    project = declared or checkout.first_commit_id() or _by_kinship(store.db, checkout, birth, remote)
    row = {"birth": birth, "path": checkout.path, "name": checkout.name, "remote": remote, "project": project}
    store.write(register, row)
    return project


def _still_holds(project: str, declared: str | None, checkout: Checkout) -> bool:
    if declared or project.startswith("named:"):
        return project == declared
    repo = checkout.repo
    return not (repo and project.startswith(PROVISIONAL) and not repo.is_shallow() and repo.head()[1])


def _by_kinship(db: Connection, checkout: Checkout, birth: str, remote: str) -> str:
    """Without the first commit: the id that this repo, or a full clone of its remote, has here."""
    kin = db.value(
        """SELECT project FROM checkouts WHERE project LIKE 'git:%'
           AND (birth = ?1 OR (?2 != '' AND ?2 IN (remote, path))) ORDER BY birth = ?1 DESC""",
        birth,
        remote,
    )
    return str(kin or _provisional(checkout, remote))


def _provisional(checkout: Checkout, remote: str) -> str:
    return f"remote:{remote}" if remote else checkout.path_id


def register(db: Connection, row: dict[str, Any]) -> None:
    """Record a checkout, and bring along what was stored under its earlier ids."""
    earlier = {f"path:{row['path']}"}
    if row["remote"]:
        earlier.add(f"remote:{row['remote']}")
    previous = db.value("SELECT project FROM checkouts WHERE birth = ?", row["birth"])
    sharers = db.value("SELECT count(*) FROM checkouts WHERE project = ?", previous)
    if previous and (sharers == 1 or previous.startswith(PROVISIONAL)):
        earlier.add(previous)
    for old in earlier - {row["project"]}:
        if _is_used(db, old):
            _move(db, old, row["project"])
    db.rows("DELETE FROM checkouts WHERE path = ?", row["path"])
    db.insert("checkouts", row, "REPLACE")


def _is_used(db: Connection, project: str) -> bool:
    tables = ("checkouts", "sessions", "memories")
    return any(db.value(f"SELECT 1 FROM {table} WHERE project = ? LIMIT 1", project) for table in tables)


def _move(db: Connection, old: str, new: str) -> None:
    from lstack.store import memories

    keys = db.rows("SELECT DISTINCT kind, key FROM memories WHERE project = ? AND key IS NOT NULL", old)
    for table in PROJECT_TABLES:
        db.rows(f"UPDATE OR REPLACE {table} SET project = ? WHERE project = ?", new, old)
    for kind, key in keys:
        memories.relink(db, new, kind, key)


def enclosing_folder(db: Connection, folder: str) -> str | None:
    """The nearest folder above this one that is a project although it is no repo."""
    known = set(db.column("SELECT path FROM checkouts WHERE birth LIKE 'path:%'"))
    home = os.path.realpath(paths.home())
    while folder not in (home, os.path.dirname(folder)):
        if folder in known:
            return folder
        folder = os.path.dirname(folder)
    return None


def roots(db: Connection) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for project, path in db.rows("SELECT project, path FROM checkouts"):
        found.setdefault(project, []).append(path)
    return found


def names(db: Connection) -> dict[str, str]:
    return dict(db.rows("SELECT project, name FROM checkouts"))
