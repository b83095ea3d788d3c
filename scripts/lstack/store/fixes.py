"""What made a failing command pass, by the signature of its error."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from lstack.store.connection import Connection


def save(db: Connection, row: dict[str, Any]) -> None:
    db.rows(
        "DELETE FROM fixes WHERE project = ? AND signature = ? AND at <= ?", row["project"], row["signature"], row["at"]
    )
    db.insert("fixes", row, "INSERT OR IGNORE")


def find(db: Connection, project: str, signature: str) -> tuple[str, int] | None:
    """The remedy in words, and when it worked."""
    rows = db.rows("SELECT remedy, at FROM fixes WHERE project = ? AND signature = ?", project, signature)
    return rows[0] if rows else None


def count(db: Connection, project: str) -> int:
    return int(db.value("SELECT count(*) FROM fixes WHERE project = ?", project))
