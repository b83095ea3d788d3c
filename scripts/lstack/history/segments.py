"""The first pass over new events: into episodes, searchable passages, and decisions."""

from __future__ import annotations

import re
import time

from lstack.core import clock
from lstack.history import decisions, derived, statements
from lstack.history.settings import Settings
from lstack.memory import markers, prompts
from lstack.memory.confidence import INFERRED, OBSERVED
from lstack.store import episodes, events, memories
from lstack.store.connection import Connection
from lstack.store.events import Event
from lstack.store.records import MESSAGE, Memory

IDLE_GAP = 5 * clock.MINUTE
BATCH = 100
PASSAGE = 700  # characters: about what the models read at once


def process(db: Connection, settings: Settings) -> int:
    """Returns the number of events. Each batch commits with the cursor, so a kill loses and doubles nothing."""
    total = 0
    while episodes.unassigned(db, 1):
        with db.transaction():
            batch, passages = episodes.unassigned(db, BATCH), []
            for project, session, event in sorted(
                batch, key=lambda row: row[1]
            ):  # a session's passages get ids in a row
                _assign(db, project, session, event)
                passages += _passages(project, session, event)
                if event.text and settings.of(project).detect_decisions:
                    _decide(db, project, session, event)
            memories.merge(
                db, [one.to_row() for one in {one.uid: one for one in passages}.values() if derived.is_new(db, one)]
            )
            db.set_meta(
                episodes.CURSOR, max((event.id for _, _, event in batch), default=db.meta(episodes.CURSOR) or 0)
            )
        total += len(batch)
    episodes.close_idle(db, since=clock.now() - IDLE_GAP)
    return total


def is_typed(event: Event) -> bool:
    return event.kind == events.PROMPT and event.data.get("origin") == prompts.USER


def without_markers(reply: str) -> str:
    return re.sub(rf"(?s){re.escape(markers.OPEN)}.*?(?:{re.escape(markers.CLOSE)}|\Z)", "", reply).strip()


def _assign(db: Connection, project: str, session: str, event: Event) -> None:
    episode = episodes.open_in(db, session)
    if episode and (event.kind == events.END or episode.project != project or event.at - episode.last_at >= IDLE_GAP):
        episodes.close(db, episode)
        episode = None
    if event.text:
        episodes.extend(db, episode or episodes.begin(db, project, session, event.at), event)


def _decide(db: Connection, project: str, session: str, event: Event) -> None:
    if is_typed(event):
        decisions.save(db, project, session, event.at, statements.stated(event.text), by_user=True)
    elif event.kind == events.REPLY:
        decisions.save(db, project, session, event.at, statements.proposed(without_markers(event.text)), by_user=False)


def _passages(project: str, session: str, event: Event) -> list[Memory]:
    if not (is_typed(event) or event.kind == events.REPLY):
        return []
    role, source = ("user", OBSERVED) if is_typed(event) else ("assistant", INFERRED)
    day = time.gmtime(event.at // 1000)
    date = f"{day.tm_mday} {time.strftime('%B', day).lower()} {day.tm_year}"
    found = []
    for text in _pieces(without_markers(event.text)):
        fields = {
            "session": session,
            "created_at": event.at,
            "type": role,
            "source": source,
            "metadata": {"event": event.id},
        }
        found.append(derived.make(MESSAGE, project, text, identity=(session, event.at, text), **fields))
        found[-1].terms += f" {date}"
    return found


def _pieces(text: str) -> list[str]:
    """Cut at the ends of paragraphs or sentences where it can be."""
    pieces = []
    while len(text) > PASSAGE:
        cuts = (text.rfind(mark, PASSAGE // 3, PASSAGE) for mark in ("\n\n", ". ", "\n", " "))
        cut = next((position + 1 for position in cuts if position > 0), PASSAGE)
        pieces.append(text[:cut].strip())
        text = text[cut:]
    return list(filter(None, [*pieces, text.strip()]))
