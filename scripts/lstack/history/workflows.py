"""Sequences of commands that recur across episodes."""

from __future__ import annotations

from collections import Counter
from itertools import groupby

from lstack.history import derived
from lstack.store import memories
from lstack.store.connection import Connection
from lstack.store.records import EPISODE, WORKFLOW, Selection

MIN_EPISODES = 3
LENGTHS = range(2, 7)
LOOK_BACK = 500
MAX_WORKFLOWS = 20


def mine(db: Connection, project: str) -> None:
    seen: Counter[tuple[str, ...]] = Counter()
    for episode in memories.select(db, Selection([project], kinds=[EPISODE]), limit=LOOK_BACK):
        steps = [step for step, _ in groupby((episode.metadata or {}).get("steps", ()))]
        runs = {tuple(steps[start : start + length]) for length in LENGTHS for start in range(len(steps) - length + 1)}
        seen.update(run for run in runs if len(set(run)) == len(run))
    common = {" → ".join(run): count for run, count in seen.items() if count >= MIN_EPISODES}
    whole = [
        run
        for run, count in common.items()
        if not any(run in other != run and common[other] >= count for other in common)
    ]
    texts = [f"Usual sequence: {run}" for run in sorted(whole, key=lambda run: (-common[run], run))[:MAX_WORKFLOWS]]
    with db.transaction():
        known = memories.select(db, Selection([project], kinds=[WORKFLOW]))
        memories.delete(db, [one for one in known if one.text not in texts], for_good=False, scrub=False)
        for text in set(texts) - {one.text for one in known}:
            if derived.is_new(db, workflow := derived.make(WORKFLOW, project, text, identity=(project, text))):
                derived.add(db, workflow)
