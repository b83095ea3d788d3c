"""What a new context starts with: the state of git, the most useful learnings, recent observations."""

from __future__ import annotations

from lstack.core import clock, git
from lstack.core.redact import redact
from lstack.core.text import clip, counted
from lstack.memory import confidence, presentation, recall, staleness
from lstack.store import events, memories
from lstack.store.records import LEARNING, OBSERVATION

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lstack.store.records import Memory
    from lstack.store.scope import Scope

BUDGET = 1900  # in UTF-8 bytes, of which about four make a token in any script
MAX_LEARNINGS = 5
MAX_OBSERVATIONS = 3
MIN_CONFIDENCE = 3
POOL = 25
_TYPE_WORTH = {"preference": 2, "pitfall": 1, "architecture": 1, "operational": 1, "investigation": -1}


class GitState:
    def __init__(self, scope: Scope) -> None:
        repo = scope.checkout.repo
        self.changed: list[str] = []
        self.line = ""
        if not (repo and scope.config.inject_git_context):
            return
        status = git.run(repo.root, "status", "--porcelain", "--no-renames", timeout=1)
        commits = git.run(repo.root, "log", "-3", "--no-show-signature", "--format=%h %s", timeout=1) or ""
        self.changed = [line[3:].strip('"') for line in (status or "").splitlines()]
        parts = [f"on {repo.head()[0] or 'a detached HEAD'}"]
        if self.changed:
            parts.append(f"{counted(len(self.changed), 'changed file')} ({', '.join(self.changed[:3])})")
        parts += [clip(commit, 70) for commit in redact(commits).splitlines()]
        self.line = presentation.inert(clip(redact(f"git: {'; '.join(parts)}"), 360))


def brief(scope: Scope, state: GitState, shown: set[int]) -> str:
    """`shown` are the notes that a resumed or forked conversation holds already."""
    lines = [state.line] if state.line else []
    room = BUDGET - _size(presentation.block([state.line]))
    learnings, observations = _choose(scope, state) if scope.config.inject_on_session_start else ([], [])
    learnings = [memory for memory in (*recall.core_decisions(scope), *learnings) if memory.id not in shown]
    ids = []
    for position, memory in enumerate([*learnings, *(one for one in observations if one.id not in shown)]):
        if line := _fitted(memory, staleness.reason(scope, memory), room // max(1, len(learnings) - position)):
            lines.append(line)
            ids.append(memory.id)
            room -= _size(line) + 1
    text = presentation.block(lines)
    events.record(
        scope, events.RECALL, trigger=recall.AT_START, ids=ids, inherited=list(shown), bytes=len(text.encode())
    )
    return text


def _choose(scope: Scope, state: GitState) -> tuple[list[Memory], list[Memory]]:
    orders = (memories.NEWEST, memories.STRONGEST, memories.MOST_RECALLED)
    pool = {memory.id: memory for order in orders for memory in recall.top(scope, LEARNING, order, POOL)}
    believed = [memory for memory in pool.values() if confidence.effective(memory) >= MIN_CONFIDENCE]
    ranked = sorted(believed, key=lambda memory: (_worth(memory, state), memory.created_at), reverse=True)
    # What was just learned keeps a place, however strong the rest: the user expects it to be known.
    newest = max(believed, key=lambda memory: memory.created_at, default=None)
    if newest and newest in ranked[MAX_LEARNINGS:] and clock.now() - newest.created_at < 3 * clock.DAY:
        ranked.insert(MAX_LEARNINGS - 1, newest)
    recent = sorted(recall.top(scope, OBSERVATION, memories.NEWEST, MAX_OBSERVATIONS), key=lambda one: -one.created_at)
    return ranked[:MAX_LEARNINGS], [
        one for one in recent[:MAX_OBSERVATIONS] if confidence.effective(one) >= MIN_CONFIDENCE
    ]


def _worth(memory: Memory, state: GitState) -> int:
    return (
        confidence.effective(memory)
        + 3 * memory.trusted
        + _TYPE_WORTH.get(memory.type or "", 0)
        + min(3, memory.recalls.bit_length())
        + 3 * any(file in state.changed for file in memory.files)
    )


def _fitted(memory: Memory, stale: str | None, room: int) -> str:
    """The longest form of the note that fits, or nothing when too little of it would."""
    lines = (presentation.line(memory, limit, stale) for limit in (500, 350, 260, 200, 160, 120, 80, 50))
    return next((line for line in lines if _size(line) <= room), "")


def _size(text: str) -> int:
    return len(text.encode())
