"""The two libraries that can open the database. A process uses one only: two would break each other's locks.

Many Pythons' sqlite3 cannot load extensions, so whoever wants sqlite-vec asks for apsw first.
"""

from __future__ import annotations

import os
import sys

from lstack.core import environment

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def prefer_apsw() -> None:
    if "sqlite3" not in sys.modules and environment.has("apsw"):
        import apsw  # noqa: F401


def connect(path: str, wait_ms: int) -> Any:
    if "apsw" in sys.modules:
        import apsw

        db = apsw.Connection(path)
        db.set_busy_timeout(wait_ms)
        return db
    import sqlite3

    return sqlite3.connect(path, timeout=wait_ms / 1000, isolation_level=None)


def error_type() -> type[Exception]:
    error: type[Exception] = sys.modules["apsw" if "apsw" in sys.modules else "sqlite3"].Error
    return error


def load_vec0(db: Any) -> str:
    """Returns why it could not, or nothing. The package is not imported, since that would import numpy too."""
    package = environment.has("sqlite_vec")
    if not package or "apsw" not in sys.modules:
        return "apsw is not installed" if package else "sqlite-vec is not installed"
    try:
        db.enable_load_extension(True)
        db.load_extension(os.path.join(package, "vec0"))
    except error_type() as error:
        return f"sqlite-vec does not load ({error})"
    db.enable_load_extension(False)
    return ""
