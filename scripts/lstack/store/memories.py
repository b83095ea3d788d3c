"""Reading and writing memories."""

from __future__ import annotations

from lstack.core import clock
from lstack.store import keyword_index
from lstack.store.connection import id_list, marks
from lstack.store.records import COLUMNS, Memory, Selection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence
    from typing import Any

    from lstack.store.connection import Connection

NEWEST = "created_at DESC, id DESC"
STRONGEST = "trusted DESC, confidence DESC, created_at DESC"
MOST_RECALLED = "recalls DESC"
_SELECT = f"SELECT {', '.join(COLUMNS)} FROM memories"


def select(db: Connection, selection: Selection, order: str = NEWEST, limit: int = -1) -> list[Memory]:
    used = " AND recalls > 0" if order == MOST_RECALLED else ""
    return _where(db, f"{selection.sql}{used} ORDER BY {order} LIMIT ?", *selection.values, limit)


def each(db: Connection, selection: Selection, *, after: int = 0) -> Iterator[Memory]:
    """All of a selection in the order of storing, with few in memory at a time."""
    all_ids = sorted(
        db.ids(f"SELECT id FROM memories NOT INDEXED WHERE id > ? AND {selection.sql}", after, *selection.values)
    )
    for start in range(0, len(all_ids), 1000):
        yield from by_ids(db, all_ids[start : start + 1000])


def ids(db: Connection, selection: Selection) -> list[int]:
    return db.ids(f"SELECT id FROM memories WHERE {selection.sql}", *selection.values)


def by_ids(db: Connection, wanted: Iterable[int], selection: Selection | None = None) -> list[Memory]:
    condition, values = (selection.sql, selection.values) if selection else ("1", [])
    query = f"{_SELECT} NOT INDEXED WHERE id IN ({id_list(wanted)}) AND {condition} ORDER BY id"
    return [Memory.from_row(row) for row in db.rows(query, *values)]


def in_session(db: Connection, session: str, kinds: Sequence[str]) -> list[Memory]:
    return _where(db, f"session = ? AND kind IN ({marks(kinds)}) ORDER BY created_at, id", session, *kinds)


def ids_in_session(db: Connection, session: str, kind: str) -> list[int]:
    return db.ids("SELECT id FROM memories WHERE session = ? AND kind = ?", session, kind)


def by_uid(db: Connection, uid: str) -> Memory | None:
    return next(iter(_where(db, "uid = ?", uid)), None)


def versions(db: Connection, project: str, kind: str, key: str | None) -> list[Memory]:
    """Every row of a key, the current one first."""
    return _where(db, "project = ? AND key = ? AND +kind = ? ORDER BY created_at DESC, uid DESC", project, key, kind)


def tally(db: Connection, selection: Selection, column: str) -> dict[Any, int]:
    return dict(db.rows(f"SELECT {column}, count(*) FROM memories WHERE {selection.sql} GROUP BY 1", *selection.values))


def _where(db: Connection, condition: str, *values: object) -> list[Memory]:
    return [Memory.from_row(row) for row in db.rows(f"{_SELECT} WHERE {condition}", *values)]


def save(db: Connection, row: dict[str, Any]) -> None:
    """Store a row as its key's current one, even when the clock has been set back."""
    query = "SELECT max(+created_at) FROM memories WHERE project = ? AND key = ?"
    latest = db.value(query, row["project"], row["key"]) or 0
    merge(db, [{**row, "created_at": max(row["created_at"], latest + 1)}])


def merge(db: Connection, rows: Sequence[dict[str, Any]]) -> None:
    """Store rows that bring their own dates. The dates decide which one of a key is current."""
    for row in rows:
        db.insert("memories", row)
    for project, kind, key in {(row["project"], row["kind"], row["key"]) for row in rows if row["key"]}:
        relink(db, project, kind, key)
    keyword_index.catch_up(db)


def relink(db: Connection, project: str, kind: str, key: str) -> None:
    """Point each row of a key at the next. Any two stores with the same rows agree on the order."""
    query = (
        "SELECT id, superseded_by FROM memories WHERE project = ? AND key = ? AND +kind = ? ORDER BY created_at, uid"
    )
    chain = db.rows(query, project, key, kind)
    for (number, linked), (following, _) in zip(chain, [*chain[1:], (None, None)]):
        if linked != following:
            db.rows("UPDATE memories SET superseded_by = ? WHERE id = ?", following, number)


def rename_key(db: Connection, row: dict[str, Any]) -> None:
    """Fold the rows of the key `old` into the history of `key`."""
    project, kind, key = row["project"], row["kind"], row["key"]
    db.rows("UPDATE memories SET key = ? WHERE project = ? AND key = ? AND +kind = ?", key, project, row["old"], kind)
    relink(db, project, kind, key)


def set_trust(db: Connection, memory: Memory, trusted: bool) -> None:
    db.rows("UPDATE memories SET trusted = ?, updated_at = ? WHERE id = ?", trusted, clock.now(), memory.id)


def count_recalls(db: Connection, row: dict[str, Any]) -> None:
    db.rows(f"UPDATE memories SET recalls = recalls + 1 WHERE id IN ({id_list(row['ids'])})")


def delete(db: Connection, doomed: Sequence[Memory], *, for_good: bool, scrub: bool = True) -> None:
    """Erase rows from the file. `for_good` leaves their uids, so that no import brings them back.

    `scrub` also rewrites the keyword index, where the words would linger.
    """
    from lstack.store import vectors

    if not doomed:
        return
    db.rows("PRAGMA secure_delete = ON")
    with db.transaction():
        keyword_index.remove(db, [memory.id for memory in doomed], scrub=scrub)
        db.rows(f"DELETE FROM memories WHERE id IN ({id_list(memory.id for memory in doomed)})")
        for project, kind, key in {(m.project, m.kind, m.key) for m in doomed if m.key}:
            relink(db, project, kind, key)
        for model in vectors.models(db) if scrub else ():
            vectors.catch_up(db, model)
        for memory in doomed if for_good else ():
            db.insert("forgotten", {"uid": memory.uid, "project": memory.project, "at": clock.now()}, "REPLACE")


def known_uids(db: Connection) -> set[str]:
    return set(db.column("SELECT uid FROM memories"))


def forgotten_uids(db: Connection) -> set[str]:
    return set(db.column("SELECT uid FROM forgotten"))


def unforget(db: Connection, uids: Iterable[str]) -> None:
    for uid in uids:
        db.rows("DELETE FROM forgotten WHERE uid = ?", uid)
