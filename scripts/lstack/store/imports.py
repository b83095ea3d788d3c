"""How far each transcript has been read, and what must not be read from one again."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lstack.store.connection import Connection


def offset(db: Connection, project: str, file: str) -> int:
    return int(db.value("SELECT offset FROM imported WHERE project = ? AND name = ?", project, file) or 0)


def set_offset(db: Connection, project: str, file: str, position: int) -> None:
    db.insert("imported", {"project": project, "name": file, "offset": position}, "REPLACE")


def claim_record(db: Connection, project: str, uuid: str) -> bool:
    """False when it was imported before, as from the session that this one was forked from."""
    db.insert("imported", {"project": project, "name": uuid, "offset": 0}, "INSERT OR IGNORE")
    return bool(db.value("SELECT changes()"))


def seen_turns(db: Connection) -> set[str]:
    """Those that were logged or forgotten, under whichever session: a fork repeats its parent's."""
    logged = "SELECT turn FROM events WHERE kind = 'prompt' AND turn != ''"
    return set(db.column(f"{logged} UNION SELECT substr(uid, 6) FROM forgotten WHERE uid LIKE 'turn:%'"))
