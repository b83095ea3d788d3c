"""A connection to the database that speaks our errors."""

from __future__ import annotations

import json
import os
from contextlib import contextmanager
from functools import cached_property

from lstack.core import files
from lstack.core.errors import StoreBusyError, StoreError
from lstack.store import drivers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any


class Connection:
    def __init__(self, path: str, wait_ms: int) -> None:
        self.path = path
        try:
            if not os.path.exists(path):
                os.close(files.open_private(path, os.O_RDWR))  # SQLite would let others read it
        except OSError as error:
            raise _explained(path, error) from error
        try:
            self._db = drivers.connect(path, wait_ms)
        except drivers.error_type() as error:
            raise _explained(path, error) from error

    @cached_property
    def why_no_vec0(self) -> str:
        return drivers.load_vec0(self._db)

    @property
    def has_vec0(self) -> bool:
        return not self.why_no_vec0

    def rows(self, sql: str, *values: object) -> list[tuple[Any, ...]]:
        """Run any statement."""
        try:
            return list(self._db.execute(sql, values))
        except drivers.error_type() as error:
            raise _explained(self.path, error) from error

    def column(self, sql: str, *values: object) -> list[Any]:
        return [row[0] for row in self.rows(sql, *values)]

    def value(self, sql: str, *values: object) -> Any:
        rows = self.rows(sql, *values)
        return rows[0][0] if rows else None

    def ids(self, query: str, *values: object) -> list[int]:
        """The `id` column of a query. One joined string is several times cheaper than many rows."""
        joined = self.value(f"SELECT group_concat(id) FROM ({query})", *values)
        return json.loads(f"[{joined or ''}]")  # type: ignore[no-any-return]

    def insert(self, table: str, row: dict[str, Any], verb: str = "INSERT") -> None:
        self.rows(f"{verb} INTO {table} ({', '.join(row)}) VALUES ({marks(row)})", *row.values())

    def meta(self, name: str) -> Any:
        return self.value("SELECT value FROM meta WHERE name = ?", name)

    def set_meta(self, name: str, value: int | str) -> None:
        self.insert("meta", {"name": name, "value": value}, "REPLACE")

    @property
    def in_transaction(self) -> bool:
        return bool(self._db.in_transaction)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing. It takes the write lock at once, and may be nested."""
        nested = self.in_transaction
        self.rows("SAVEPOINT step" if nested else "BEGIN IMMEDIATE")
        try:
            yield
            self.rows("RELEASE step" if nested else "COMMIT")
        except BaseException:
            if self.in_transaction:  # after some errors SQLite has rolled back by itself
                for statement in ("ROLLBACK TO step", "RELEASE step") if nested else ("ROLLBACK",):
                    self.rows(statement)
            raise

    def close(self) -> None:
        self._db.close()


def marks(values: Iterable[object]) -> str:
    return ", ".join("?" for _ in values)


def id_list(ids: Iterable[int]) -> str:
    """Ids written into the statement, since older SQLites bind at most 999 values."""
    return ", ".join(str(int(number)) for number in ids)


def _explained(path: str, error: Exception) -> StoreError:
    cause = str(error)
    if "locked" in cause or "busy" in cause:
        return StoreBusyError(f"{path} is locked by another process. Try again when it has finished.")
    if "malformed" in cause or "not a database" in cause:
        fix = "Put a backup in its place, or move it aside to start with an empty memory."
        return StoreError(f"{path} is damaged ({cause}). {fix}")
    return StoreError(f"{path} cannot be used ({cause}). Check its permissions and the free disk space.")
