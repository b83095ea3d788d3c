"""The one search, over every kind of memory."""

from __future__ import annotations

from lstack.core.text import clip_middle
from lstack.memory import confidence
from lstack.memory.keywords import KeywordQuery
from lstack.store import memories

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lstack.store.connection import Connection
    from lstack.store.records import Memory, Selection

MAX_QUERY = 4000
MIN_CANDIDATES = 12


class Hit:
    def __init__(self, memory: Memory, score: float) -> None:
        self.memory = memory
        self.score = score


def search(db: Connection, text: str, selection: Selection, limit: int, *, asked: bool = True) -> list[Hit]:
    """The best matches first. `asked` is false when the text is a prompt and not a query."""
    query = KeywordQuery(db, clip_middle(text, MAX_QUERY), set(memories.ids(db, selection)), search_all=asked)
    candidates = memories.by_ids(db, query.candidates(max(3 * limit, MIN_CANDIDATES)))
    hits = [Hit(memory, query.score(memory) * confidence.rank_factor(memory)) for memory in candidates]
    return sorted(hits, key=lambda hit: (hit.score, hit.memory.created_at), reverse=True)[:limit]
