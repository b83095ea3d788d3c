"""Writes that could not reach the database wait here, one file each, and are applied once."""

from __future__ import annotations

import json
import os
import time

from lstack.core import files, paths
from lstack.core.errors import StoreError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from lstack.store.connection import Connection

    Write = Callable[[Connection, dict[str, Any]], None]

_PACKAGE = "lstack.store."


def folder() -> str:
    return paths.inside("memory", "spool")


def waiting() -> list[str]:
    """Oldest first."""
    return [name for name in files.names_in(folder()) if name.endswith(".json")]


def put(write: Write, row: dict[str, Any]) -> None:
    name = f"{time.time_ns():020}-{os.urandom(4).hex()}.json"
    files.replace(os.path.join(folder(), name), json.dumps({"write": _name_of(write), "row": row}).encode())


def peek(write: Write, limit: int = 500) -> list[dict[str, Any]]:
    """The newest rows that wait for this write, for readers that cannot wait for the lock."""
    entries = (_read(name) for name in waiting()[-limit:])
    return [entry["row"] for entry in entries if entry.get("write") == _name_of(write)]


def drain(db: Connection, limit: int | None) -> None:
    """Apply what waits. An entry's name is committed with its effect, so a crash doubles nothing."""
    with db.transaction():
        names = waiting()
        applied = set(db.column("SELECT name FROM spool_applied"))
        for name in applied.difference(names):
            db.rows("DELETE FROM spool_applied WHERE name = ?", name)
        batch = names[:limit]
        for name in batch:
            if name not in applied:
                _apply(db, name)
    for name in batch:
        files.remove(os.path.join(folder(), name))


def _apply(db: Connection, name: str) -> None:
    entry = _read(name)
    try:
        module, _, function = entry["write"].partition(".")
        write = getattr(__import__(_PACKAGE + module, fromlist=[function]), function)
        with db.transaction():
            write(db, entry["row"])
    except (KeyError, TypeError, AttributeError, ImportError, StoreError) as error:
        if isinstance(error, StoreError) and not _is_the_rows_fault(error):
            raise
        from lstack.core import log

        path = os.path.join(folder(), name)
        os.replace(path, f"{path}.bad")
        log.write("lstack-errors", f"spool: kept {name} as {name}.bad, since it cannot be applied: {error!r}")
    else:
        db.insert("spool_applied", {"name": name})


def _is_the_rows_fault(error: StoreError) -> bool:
    return any(sign in str(error) for sign in ("constraint", "column", "binding"))


def _read(name: str) -> dict[str, Any]:
    try:
        entry = json.loads(files.read_bytes(os.path.join(folder(), name)) or b"{}")
    except ValueError:
        return {}
    return entry if isinstance(entry, dict) else {}


def _name_of(write: Write) -> str:
    """The function's name is stored, so a spooled write keeps its name from release to release."""
    return f"{write.__module__.removeprefix(_PACKAGE)}.{write.__name__}"
