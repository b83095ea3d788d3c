"""Which memories hold a word: FTS5 where this SQLite has it, LIKE where it does not.

The index is derived, and no trigger keeps it, so a Python without FTS5 can write to the same
file. Ids only grow and text never changes, so the index has only to catch up from its last id.
"""

from __future__ import annotations

from lstack.store.connection import id_list

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lstack.store.connection import Connection

_LAST_INDEXED = "keyword_index_last_id"
_CREATE = """CREATE VIRTUAL TABLE IF NOT EXISTS memories_fts USING fts5(
    terms, content = memories, content_rowid = id, columnsize = 0,
    tokenize = 'porter unicode61 remove_diacritics 0')"""


def has_fts5(db: Connection) -> bool:
    return bool(db.value("SELECT sqlite_compileoption_used('ENABLE_FTS5')"))


def catch_up(db: Connection) -> None:
    if not has_fts5(db):
        return
    last = db.meta(_LAST_INDEXED)
    if not last:
        db.rows(_CREATE)
        db.rows("INSERT INTO memories_fts (memories_fts) VALUES ('delete-all')")
    db.rows(
        "INSERT INTO memories_fts (rowid, terms) SELECT id, terms FROM memories WHERE id > ?",
        last or 0,
    )
    db.set_meta(_LAST_INDEXED, max(last or 0, db.value("SELECT max(id) FROM memories") or 0))


def remove(db: Connection, ids: list[int], *, scrub: bool) -> None:
    """Call it while the rows still exist."""
    if not has_fts5(db):
        db.set_meta(_LAST_INDEXED, 0)  # the next writer that can will build the index anew
        return
    catch_up(db)
    db.rows(
        f"""INSERT INTO memories_fts (memories_fts, rowid, terms)
            SELECT 'delete', id, terms FROM memories WHERE id IN ({id_list(ids)})"""
    )
    if scrub:
        db.rows("INSERT INTO memories_fts (memories_fts) VALUES ('optimize')")


def holding_any(db: Connection, phrases: list[str], limit: int) -> list[int]:
    """The newest memories that hold one of the phrases, which are terms joined by spaces."""
    if has_fts5(db) and db.meta(_LAST_INDEXED):
        query = "SELECT rowid FROM memories_fts WHERE memories_fts MATCH ? ORDER BY rowid DESC LIMIT ?"
        return db.column(query, " OR ".join(f'"{phrase}"' for phrase in phrases), limit)
    likes = " OR ".join("' ' || terms || ' ' LIKE ?" for _ in phrases)
    return db.column(
        f"SELECT id FROM memories WHERE {likes} ORDER BY id DESC LIMIT ?", *(f"% {one} %" for one in phrases), limit
    )


class Postings:
    """Looks words up in the index, and with LIKE in whatever rows the index lacks."""

    def __init__(self, db: Connection) -> None:
        self._db = db
        self._indexed = (db.meta(_LAST_INDEXED) or 0) if has_fts5(db) else 0
        self._lags = (db.value("SELECT max(id) FROM memories") or 0) > self._indexed

    def holding(self, word: str, stem: str) -> list[int]:
        """`word` is letters and digits only, so it can be no operator of FTS5 or LIKE."""
        found = []
        if self._indexed:
            found = self._db.ids("SELECT rowid AS id FROM memories_fts WHERE memories_fts MATCH ?", f'"{word}"')
        if self._lags:
            query = "SELECT id FROM memories WHERE id > ? AND ' ' || terms || ' ' LIKE ?"
            found += self._db.ids(query, self._indexed, f"% {stem}%" if len(stem) > 3 else f"% {word} %")
        return found
