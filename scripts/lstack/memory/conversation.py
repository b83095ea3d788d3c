"""Ranking passages of past conversations. One alone says little: its neighbours and its session tell the rest."""

from __future__ import annotations

import math
from collections import defaultdict

from lstack.store import memories
from lstack.store.records import MESSAGE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lstack.memory.keywords import KeywordQuery
    from lstack.memory.search import Hit
    from lstack.store.connection import Connection

NEIGHBOURS = {-1: 0.5, 1: 0.5, -2: 0.25, 2: 0.25}  # how much a word counts when only that passage has it
# In keywords, on top of what the passage has already.
OWN_WEIGHT, NEIGHBOUR_WEIGHT, SESSION_WEIGHT, LENGTH_WEIGHT = 0.7, 1.7, 2.5, 0.3
RUNNER_UP_SHARE = 0.3  # a second good passage in the session bears the first out
SATURATION = 1.0


def rescore(db: Connection, words: KeywordQuery, hits: list[Hit], unit: float) -> None:
    """`unit` is what one keyword is worth in these scores. No passage gains, so none overtakes a note by this."""
    passages = [hit for hit in hits if hit.memory.kind == MESSAGE]
    sessions: dict[str, set[int]] = defaultdict(set)
    for session in {hit.memory.session or "" for hit in passages}:
        sessions[session].update(memories.ids_in_session(db, session, MESSAGE))
    coverage = {session: _coverage(words, members, sessions) for session, members in sessions.items()}
    lowest = min(hit.score for hit in passages)
    runner_up = {
        session: sorted([lowest, *(hit.score for hit in passages if (hit.memory.session or "") == session)])[-2]
        for session in sessions
    }
    gains = []
    for hit in passages:
        number, session = hit.memory.id, hit.memory.session or ""
        nearby = sum(
            term.weight
            * max(
                (
                    share
                    for step, share in NEIGHBOURS.items()
                    if number + step in term.notes and number + step in sessions[session]
                ),
                default=0,
            )
            for term in words.terms
            if number not in term.notes
        )
        own = OWN_WEIGHT * hit.keywords + LENGTH_WEIGHT * math.log(len(hit.memory.text))
        around = NEIGHBOUR_WEIGHT * nearby + SESSION_WEIGHT * coverage[session]
        gains.append(unit * (own + around) + RUNNER_UP_SHARE * runner_up[session])
    for hit, gain in zip(passages, gains):
        hit.score += gain - max(gains)


def _coverage(words: KeywordQuery, members: set[int], sessions: dict[str, set[int]]) -> float:
    """BM25 with the session as the document, among the sessions in the running."""
    score = 0.0
    for term in words.terms:
        if count := len(term.notes & members):
            holders = sum(not term.notes.isdisjoint(others) for others in sessions.values())
            score += (
                math.log((len(sessions) + 1) / (holders + 0.5))
                / math.log(len(sessions) + 2)
                * count
                / (count + SATURATION)
            )
    return score
