"""The store as its users see it: opened on first use, and never losing a write."""

from __future__ import annotations

from lstack.core import paths
from lstack.core.errors import StoreBusyError, StoreError
from lstack.store import drivers, schema, spool

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from lstack.store.connection import Connection

HURRIED_WAIT_MS = 250
PATIENT_WAIT_MS = 3000
HURRIED_DRAIN = 200


class Store:
    """A hurried store, a hook's, waits for the lock once and briefly, and spools after any failure."""

    def __init__(self, *, hurried: bool = False, with_vectors: bool = False, wait_ms: int | None = None) -> None:
        self.with_vectors = with_vectors
        self._wait_ms = (HURRIED_WAIT_MS if hurried else PATIENT_WAIT_MS) if wait_ms is None else wait_ms
        self.hurried = hurried
        self.notices: list[str] = []
        self.failure: StoreError | None = None
        self._db: Connection | None = None

    def __enter__(self) -> Store:
        return self

    def __exit__(self, *_exception: object) -> None:
        if self._db:
            self._db.close()
            self._db = None

    @property
    def db(self) -> Connection:
        return self.open()

    def open(self) -> Connection:
        if self._db is None:
            if self.failure:
                raise self.failure
            if self.with_vectors:
                drivers.prefer_apsw()
            try:
                self._db = schema.connect(paths.database(), self._wait_ms, self.notices)
                if spool.waiting():
                    spool.drain(self._db, HURRIED_DRAIN if self.hurried else None)
            except StoreError as error:
                self.failure = error
                if self._db is None:  # a reader goes on when only the drain failed
                    raise
        return self._db

    def write(self, write: spool.Write, row: dict[str, Any]) -> bool:
        """Apply a write, or spool it. Returns whether it is in the database already."""
        try:
            db = self.db
            if self.failure:
                raise self.failure
            with db.transaction():
                write(db, row)
        except StoreError as error:
            self.failure = error
            if not (self.hurried or isinstance(error, StoreBusyError)):
                raise
            spool.put(write, row)
            return False
        return True
