"""Where a memory came from decides how far it is believed, and how fast that fades."""

from __future__ import annotations

from lstack.core import clock
from lstack.store.records import MESSAGE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lstack.store.records import Memory

USER_STATED, OBSERVED, INFERRED, CROSS_MODEL = "user-stated", "observed", "inferred", "cross-model"
DEFAULT_CONFIDENCE = {OBSERVED: 8, USER_STATED: 10, INFERRED: 5, CROSS_MODEL: 8}
SOURCES = tuple(DEFAULT_CONFIDENCE)


def days_per_point(memory: Memory) -> int | None:
    if memory.trusted and memory.source in (USER_STATED, CROSS_MODEL):
        return None
    return 60 if memory.source == CROSS_MODEL else 30


def effective(memory: Memory) -> int:
    period = days_per_point(memory)
    days = max(0, clock.now() - memory.created_at) // clock.DAY
    return max(0, memory.confidence - days // period) if period else memory.confidence


def rank_factor(memory: Memory) -> float:
    """1 for a fresh observed note. Enough to order near-equal matches, not to bury a clear one."""
    if memory.kind == MESSAGE:  # what was said stays said
        return 0.9
    return 0.8 + 0.025 * effective(memory) + 0.05 * memory.trusted
