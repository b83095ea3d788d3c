"""Each current memory's vector, for each model. Rows of two models never meet in a query.

The float32 vectors are in an ordinary table. sqlite-vec's index over them is derived, a quarter of
their size, and kept by no trigger, so that a Python without the extension can still write.
"""

from __future__ import annotations

from zlib import crc32

from lstack.store.connection import id_list

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from lstack.store.connection import Connection
    from lstack.store.records import Selection

_SHELF = "project || ' ' || kind"  # the index is searched one project and kind at a time
_CHUNK = 2000


def missing(db: Connection, model: str, selection: Selection, *, limit: int = -1, after: int = 0) -> list[int]:
    """Newest first."""
    query = f"""SELECT id FROM memories NOT INDEXED WHERE id > ? AND {selection.sql}
                AND NOT EXISTS (SELECT 1 FROM vectors WHERE model = ? AND memory = memories.id)
                ORDER BY id DESC LIMIT ?"""
    return db.column(query, after, *selection.values, model, limit)


def newest_memory(db: Connection) -> int:
    return int(db.value("SELECT max(id) FROM memories") or 0)


def count(db: Connection, model: str) -> int:
    return int(db.value("SELECT count(*) FROM vectors WHERE model = ?", model))


def add(db: Connection, model: str, vectors: dict[int, bytes]) -> None:
    """A memory that was forgotten or superseded meanwhile gets none."""
    with db.transaction():
        for memory, vector in vectors.items():
            query = "SELECT ?, id, ? FROM memories WHERE id = ? AND superseded_by IS NULL"
            db.rows(f"INSERT OR IGNORE INTO vectors (model, memory, vector) {query}", model, vector, memory)
        catch_up(db, model)


def of(db: Connection, model: str, memories: Iterable[int]) -> dict[int, bytes]:
    return dict(
        db.rows(f"SELECT memory, vector FROM vectors WHERE model = ? AND memory IN ({id_list(memories)})", model)
    )


def in_chunks(db: Connection, model: str, memories: Iterable[int]) -> Iterator[dict[int, bytes]]:
    ordered = sorted(memories)
    return (of(db, model, ordered[start : start + _CHUNK]) for start in range(0, len(ordered), _CHUNK))


def near(db: Connection, model: str, query: bytes, shelves: list[str], limit: int) -> list[int] | None:
    """Roughly the nearest on each shelf, and whatever the index lacks so far. None when there is no index to ask."""
    last = db.meta(_table(model)) if db.has_vec0 else None
    if not last:
        return None
    found = db.column("SELECT memory FROM vectors WHERE id > ? AND +model = ?", last, model)
    nearest = (
        f"SELECT rowid FROM {_table(model)} WHERE shelf = ? AND k = ? AND vector MATCH vec_quantize_int8(?, 'unit')"
    )
    return found + [memory for shelf in shelves for memory in db.column(nearest, shelf, limit, query)]


def catch_up(db: Connection, model: str) -> None:
    size = db.value("SELECT length(vector) / 4 FROM vectors WHERE model = ? LIMIT 1", model)
    table = _table(model)
    if not db.has_vec0 or not (size or db.meta(table)):
        return
    with db.transaction():
        columns = f"shelf TEXT PARTITION KEY, vector int8[{size}] distance_metric=cosine, chunk_size=128"
        db.rows(f"CREATE VIRTUAL TABLE IF NOT EXISTS {table} USING vec0({columns})")
        for memory in db.column("SELECT memory FROM vectors_dropped WHERE model = ?", model):
            db.rows(f"DELETE FROM {table} WHERE rowid = ?", memory)
        db.rows("DELETE FROM vectors_dropped WHERE model = ?", model)
        last = db.meta(table) or 0
        db.rows(
            f"""INSERT INTO {table} (rowid, shelf, vector) SELECT memory, {_SHELF}, vec_quantize_int8(vector, 'unit')
                FROM vectors JOIN memories ON memories.id = memory WHERE vectors.id > ? AND +model = ?""",
            last,
            model,
        )
        db.set_meta(table, max(last, db.value("SELECT max(id) FROM vectors") or 0))


def models(db: Connection) -> list[str]:
    return db.column("SELECT model FROM vectors UNION SELECT model FROM vectors_dropped")


def drop_model(db: Connection, model: str) -> None:
    with db.transaction():
        db.rows("DELETE FROM vectors WHERE model = ?", model)
        if db.has_vec0:
            db.rows(f"DROP TABLE IF EXISTS {_table(model)}")
            db.rows("DELETE FROM vectors_dropped WHERE model = ?", model)
            db.rows("DELETE FROM meta WHERE name = ?", _table(model))


def _table(model: str) -> str:
    return f"vectors_index_{crc32(model.encode()):08x}"
