"""All the work that hooks have no time for. One process does it at a time, and every step can be done again."""

from __future__ import annotations

from dataclasses import asdict

from lstack.core import clock, lock, paths
from lstack.core.boundary import Boundary
from lstack.history import derived, graph, llm, segments, summaries, workflows
from lstack.history.settings import Settings
from lstack.memory.confidence import INFERRED, OBSERVED
from lstack.memory.embeddings import indexing
from lstack.store import episodes, erasure, events, memories, vectors
from lstack.store.connection import Connection
from lstack.store.episodes import FAILED_FINAL, READY, RETRY_QUEUED, Episode
from lstack.store.records import EPISODE, SEARCHED, Selection

INTERVAL_SECONDS = 60
RETRY_AFTER = (clock.MINUTE, 10 * clock.MINUTE)
RAW_EVENTS = (events.TOOL, events.RECALL, events.GUARD)


def dream(db: Connection, *, now: bool = False, embed: bool = True) -> dict[str, int]:
    """Waits for any other dreamer. With `now`, retries do not wait for their time."""
    with lock.exclusive(f"{paths.database()}.dreaming"):
        settings = Settings(db)
        done = {"events": segments.process(db, settings), "episodes": 0, "failed": 0, "embedded": 0}
        due = episodes.due(db, retry_before=1 << 62 if now else clock.now())
        for episode in due:
            done["episodes" if _process(db, episode, settings) else "failed"] += 1
        graph.catch_up(db)
        for project in {episode.project for episode in due}:
            if settings.of(project).mine_workflows:
                workflows.mine(db, project)
        episodes.expire_events(db, RAW_EVENTS, before=clock.now() - settings.everywhere.tool_event_days * clock.DAY)
    if embed:
        done["embedded"] = embed_what_is_new(db, {})
    return done


def embed_what_is_new(db: Connection, reached: dict[str, int]) -> int:
    """`reached` keeps, for each model, the id up to which all is done."""
    settings, embedded = Settings(db).everywhere, 0
    with lock.exclusive(f"{paths.database()}.embedding"):
        for model in (one for one in indexing.embedders() if settings.semantic_search and not one.problem()):
            newest = vectors.newest_memory(db)
            if ids := vectors.missing(db, model.id, Selection(kinds=SEARCHED), after=reached.get(model.id, 0)):
                embedded += sum(indexing.embed(db, model, settings.model_device, ids))
            reached[model.id] = newest
    return embedded


def _process(db: Connection, episode: Episode, settings: Settings) -> bool:
    """The summary by rule is stored first, and stays if the LLM fails."""
    with Boundary("summarising an episode", unattended=True) as boundary:
        happened = episodes.events_of(db, episode)
        summary = summaries.summarise(happened)
        _store(db, episode, summary, summary.text, None)
        if extracted := llm.extract(db, settings.of(episode.project), happened):
            _store(db, episode, summary, *extracted)
    if not boundary.error:
        episodes.settle(db, episode, READY)
    elif episode.attempts < len(RETRY_AFTER):
        episodes.settle(db, episode, RETRY_QUEUED, boundary.message, clock.now() + RETRY_AFTER[episode.attempts])
    else:
        episodes.settle(db, episode, FAILED_FINAL, boundary.message)
    return not boundary.error


def _store(
    db: Connection, episode: Episode, summary: summaries.Summary, text: str, entities: list[list[str]] | None
) -> None:
    """An episode of talk alone can be searched for, but is not worth volunteering."""
    memory = derived.make(
        EPISODE,
        episode.project,
        text,
        identity=(episode.session, episode.first_at),
        session=episode.session,
        created_at=episode.first_at,
        source=OBSERVED if summary.files or summary.commands else INFERRED,
        confidence=7,
        files=summary.files,
        type="rule" if entities is None else "llm",
        metadata={**asdict(summary), "until": episode.last_at, "entities": entities or []},
    )
    with db.transaction():
        old = memories.by_uid(db, memory.uid)
        if erasure.is_forgotten(db, memory.uid) or not episodes.events_of(db, episode) or (old and old.text == text):
            return
        memories.delete(db, [old] if old else [], for_good=False, scrub=False)
        derived.add(db, memory)
