"""Episodes: stretches of one session's events, and how far each has been processed."""

from __future__ import annotations

from lstack.store.events import COLUMNS, END, PROMPT, REPLY, TOOL, Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lstack.store.connection import Connection

PENDING, READY, RETRY_QUEUED, FAILED_FINAL = STATES = ("Pending", "Ready", "RetryQueued", "FailedFinal")
CURSOR = "episodes_last_event"
_FIELDS = "id, project, session, first_at, last_at, attempts"


class Episode:
    def __init__(self, id: int, project: str, session: str, first_at: int, last_at: int, attempts: int) -> None:
        self.id = id
        self.project = project
        self.session = session
        self.first_at = first_at
        self.last_at = last_at
        self.attempts = attempts


def unassigned(db: Connection, limit: int) -> list[tuple[str, str, Event]]:
    """The next events past the cursor, each with its project and session."""
    query = f"""SELECT project, session, id, {", ".join(COLUMNS)} FROM events
                WHERE id > ? AND +kind IN (?, ?, ?, ?) ORDER BY id LIMIT ?"""
    return [
        (row[0], row[1], Event(*row[2:]))
        for row in db.rows(query, db.meta(CURSOR) or 0, PROMPT, TOOL, REPLY, END, limit)
    ]


def open_in(db: Connection, session: str) -> Episode | None:
    rows = db.rows(f"SELECT {_FIELDS} FROM episodes WHERE session = ? AND NOT is_closed", session)
    return Episode(*rows[0]) if rows else None


def begin(db: Connection, project: str, session: str, at: int) -> Episode:
    db.insert("episodes", {"project": project, "session": session, "first_at": at, "last_at": at, "state": PENDING})
    return Episode(db.value("SELECT last_insert_rowid()"), project, session, at, at, 0)


def extend(db: Connection, episode: Episode, event: Event) -> None:
    db.rows("UPDATE events SET episode = ? WHERE id = ?", episode.id, event.id)
    db.rows("UPDATE episodes SET last_at = max(last_at, ?) WHERE id = ?", event.at, episode.id)


def close(db: Connection, episode: Episode) -> None:
    db.rows("UPDATE episodes SET is_closed = 1 WHERE id = ?", episode.id)


def close_idle(db: Connection, since: int) -> None:
    db.rows("UPDATE episodes SET is_closed = 1 WHERE state = ? AND NOT is_closed AND last_at < ?", PENDING, since)


def due(db: Connection, retry_before: int) -> list[Episode]:
    query = f"SELECT {_FIELDS} FROM episodes WHERE state IN (?, ?) AND is_closed AND retry_at <= ? ORDER BY id"
    return [Episode(*row) for row in db.rows(query, PENDING, RETRY_QUEUED, retry_before)]


def events_of(db: Connection, episode: Episode) -> list[Event]:
    return [
        Event(*row)
        for row in db.rows(f"SELECT id, {', '.join(COLUMNS)} FROM events WHERE episode = ? ORDER BY id", episode.id)
    ]


def settle(db: Connection, episode: Episode, state: str, error: str | None = None, retry_at: int = 0) -> None:
    query = "UPDATE episodes SET state = ?, error = ?, retry_at = ?, attempts = attempts + ? WHERE id = ?"
    db.rows(query, state, error, retry_at, error is not None, episode.id)


def reopen(db: Connection, session: str) -> None:
    """Have a session's summaries made again."""
    db.rows("UPDATE episodes SET state = ?, attempts = 0, retry_at = 0 WHERE session = ?", PENDING, session)


def counts(db: Connection, project: str) -> dict[str, int]:
    return {
        **dict.fromkeys(STATES, 0),
        **dict(db.rows("SELECT state, count(*) FROM episodes WHERE project = ? GROUP BY 1", project)),
    }


def last_error(db: Connection, project: str) -> str | None:
    error: str | None = db.value(
        "SELECT error FROM episodes WHERE project = ? AND error NOT NULL ORDER BY id DESC LIMIT 1", project
    )
    return error


def expire_events(db: Connection, kinds: tuple[str, ...], before: int) -> None:
    """Ids follow the order of logging, so the scan starts where the last one stopped."""
    start, cursor = db.meta("events_expired_to") or 0, db.meta(CURSOR) or 0
    waiting = "SELECT id FROM episodes WHERE state IN (?, ?)"
    kept = db.value(
        f"SELECT min(id) FROM events WHERE id > ? AND (at >= ? OR episode IN ({waiting}))",
        start,
        before,
        PENDING,
        RETRY_QUEUED,
    )
    end = min(cursor, kept - 1 if kept else cursor)
    if end > start:
        with db.transaction():
            for kind in kinds:
                db.rows("DELETE FROM events WHERE id > ? AND id <= ? AND +kind = ?", start, end, kind)
            db.set_meta("events_expired_to", end)
