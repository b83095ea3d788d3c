"""Saving, trusting and deleting learnings."""

from __future__ import annotations

import os

from lstack.core import clock
from lstack.core.errors import LstackError, StoreError
from lstack.core.project import GLOBAL
from lstack.core.redact import redact
from lstack.memory import confidence, notes, prompts, staleness
from lstack.memory.confidence import DEFAULT_CONFIDENCE, OBSERVED, USER_STATED
from lstack.store import memories
from lstack.store.records import LEARNING, Memory, Selection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lstack.store.scope import Scope

UNCONFIRMED = ".unconfirmed"


class Saved:
    """The outcome of a save. `remarks` say where it differs from what was asked for."""

    def __init__(self, memory: Memory, remarks: list[str]) -> None:
        self.memory = memory
        self.remarks = remarks


def save(scope: Scope, memory: Memory, *, by_model: bool, everywhere: bool = False) -> Saved:
    """Store a new learning, superseding the one that has its key."""
    scope.require_on()
    memory.project = GLOBAL if everywhere else scope.project
    _stamp(scope, memory)
    remarks = restrain(scope, memory) if by_model else []
    if by_model and (current := _current(scope, memory)) and _adds_nothing(memory, current):
        return Saved(current, ["known already"])
    if memory.trusted:
        _absorb_unconfirmed(scope, memory)
    if scope.store.write(memories.save, memory.to_row()):
        return Saved(memories.by_uid(scope.store.db, memory.uid) or memory, remarks)
    return Saved(memory, [*remarks, "the store is not available, so it waits in the spool"])


def restrain(scope: Scope, memory: Memory) -> list[str]:
    """Hold a learning of the model's to what the model may do. Returns what that changed."""
    remarks = _doubt(scope, memory)
    if memory.trusted:
        return remarks
    if memory.project == GLOBAL:
        remarks.append("kept in this project: only what the user stated becomes global")
        memory.project = scope.project
    current = _current(scope, memory)
    if current and current.trusted and current.text != memory.text:
        memory.key = f"{current.key}{UNCONFIRMED}"
        remarks.append(f"the trusted {current.key} stays, until `lstack learn promote {memory.key}` replaces it")
    return remarks


def _doubt(scope: Scope, memory: Memory) -> list[str]:
    """Take the trust from a learning of the model's, unless the user's own prompt backs it."""
    if not memory.trusted and memory.source != USER_STATED:
        return []
    from lstack.memory.backing import is_backed

    if is_backed(memory.text, prompts.typed_in(scope.store, scope.session)):
        return []
    memory.trusted = False
    if memory.source == USER_STATED:
        memory.metadata = {**(memory.metadata or {}), "claimed_source": USER_STATED}
        memory.source, memory.confidence = OBSERVED, min(memory.confidence, DEFAULT_CONFIDENCE[OBSERVED])
    return ["stored untrusted: nothing that the user typed in this session says so"]


def find(scope: Scope, reference: str, *, is_key: bool = False) -> Memory:
    """A learning by its id, or by its key in this project or among the global ones."""
    db = scope.store.db
    found = memories.by_ids(db, [int(reference[:18])]) if reference.isdecimal() and not is_key else []
    for project in (scope.project, GLOBAL):
        found = found or memories.versions(db, project, LEARNING, reference)
    if not found:
        raise LstackError(f"there is no learning {reference} here. `lstack learn list` shows ids and keys.")
    if found[0].kind != LEARNING:
        raise LstackError(f"{reference} is no learning; its kind is {found[0].kind}. See `lstack memory --help`.")
    return found[0]


def history(scope: Scope, memory: Memory) -> list[Memory]:
    return memories.versions(scope.store.db, memory.project, memory.kind, memory.key) or [memory]


def set_trust(scope: Scope, memory: Memory, trusted: bool) -> Memory:
    db = scope.store.db
    if memory.superseded_by:
        raise LstackError(f"learning {memory.id} is history. The current one is {history(scope, memory)[0].id}.")
    with db.transaction():
        memories.set_trust(db, memory, trusted)
        if trusted and memory.key and memory.key.endswith(UNCONFIRMED):
            memory.key = memory.key.removesuffix(UNCONFIRMED)
            _absorb_unconfirmed(scope, memory)
    return memories.by_ids(db, [memory.id])[0]


def with_history(scope: Scope, chosen: list[Memory]) -> list[Memory]:
    """What goes when these go: a current row takes its history along, lest an old one revive."""
    rows = (row for memory in chosen for row in ([memory] if memory.superseded_by else history(scope, memory)))
    return list({row.id: row for row in rows}.values())


def with_unconfirmed(scope: Scope, memory: Memory) -> list[Memory]:
    twins = memories.versions(scope.store.db, memory.project, LEARNING, f"{memory.key}{UNCONFIRMED}")
    return [memory] if memory.superseded_by else [memory, *twins[:1]]


def prunable(
    scope: Scope, selection: Selection, *, days: int | None, below: int | None, superseded: bool, trusted_too: bool
) -> list[Memory]:
    """The rows that meet every condition given."""

    def is_prunable(memory: Memory) -> bool:
        return (
            (days is None or memory.created_at <= clock.now() - days * clock.DAY)
            and (below is None or confidence.effective(memory) < below)
            and (bool(memory.superseded_by) or not (superseded or (memory.trusted and not trusted_too)))
        )

    return with_history(scope, list(filter(is_prunable, memories.each(scope.store.db, selection))))


def _stamp(scope: Scope, memory: Memory) -> None:
    memory.session = scope.session or None
    memory.files = [_from_root(scope, file) for file in memory.files]
    notes.index(memory)
    staleness.sketch(memory, scope.checkout.root)
    if repo := scope.checkout.repo:
        branch, commit = repo.head()
        memory.branch = memory.branch or (branch and redact(branch))
        memory.commit_sha = memory.commit_sha or commit


def _from_root(scope: Scope, file: str) -> str:
    """Someone in a subfolder names a file from there."""
    root, from_here = scope.checkout.root, os.path.join(scope.folder, file)
    if os.path.exists(from_here) and not os.path.exists(os.path.join(root, file)):
        file = os.path.realpath(from_here)
    return file.removeprefix(root + os.sep).replace(os.sep, "/")


def _current(scope: Scope, memory: Memory) -> Memory | None:
    try:
        return next(iter(memories.versions(scope.store.db, memory.project, LEARNING, memory.key)), None)
    except StoreError:  # the save goes to the spool
        return None


def _adds_nothing(new: Memory, current: Memory) -> bool:
    """Said again in a later session, an untrusted note is fresh evidence and starts its decay anew."""
    return new.text == current.text and (current.trusted or (not new.trusted and new.session == current.session))


def _absorb_unconfirmed(scope: Scope, memory: Memory) -> None:
    row = {"project": memory.project, "kind": LEARNING, "key": memory.key, "old": f"{memory.key}{UNCONFIRMED}"}
    scope.store.write(memories.rename_key, row)
