"""Learnings as JSON Lines: `learn export` and `learn import`."""

from __future__ import annotations

import hashlib
import json
import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from lstack.core import clock
from lstack.core.errors import LstackError
from lstack.core.ospath import has_drive
from lstack.core.project import GLOBAL, PROVISIONAL, Checkout
from lstack.memory import learnings, notes, presentation, staleness
from lstack.memory.notes import InvalidNoteError
from lstack.store import memories
from lstack.store.records import LEARNING, Memory, Selection
from lstack.store.scope import Scope

MAX_PROBLEMS = 10


@dataclass
class ImportReport:
    added: int = 0
    known: int = 0
    forgotten: int = 0
    in_other_projects: int = 0
    restrained: int = 0


def export(scope: Scope, projects: list[str]) -> Iterator[str]:
    for memory in memories.each(scope.store.db, Selection(projects, kinds=[LEARNING], history=True)):
        yield json.dumps(presentation.record(memory))  # ASCII survives any shell's redirect


def parse(scope: Scope, text: str, name: str, *, here: bool) -> list[Memory]:
    """Every row, or an error that names the bad ones."""
    reader = _RowReader(scope, here)
    rows, problems = [], []
    for number, line in enumerate(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1):
        try:
            if line.strip("\ufeff \t"):
                rows.append(reader.read(line.lstrip("\ufeff")))
        except InvalidNoteError as error:
            problems.append(f"{name}, line {number}: {error}")
    if problems:
        more = [f"... and {len(problems) - MAX_PROBLEMS} more."] if len(problems) > MAX_PROBLEMS else []
        raise LstackError("\n".join([*problems[:MAX_PROBLEMS], *more, "Nothing was imported."]))
    return rows


def merge(scope: Scope, rows: list[Memory], *, by_model: bool, revive: bool, dry_run: bool) -> ImportReport:
    db, report, new = scope.store.db, ImportReport(), []
    with db.transaction():
        known, forgotten = memories.known_uids(db), memories.forgotten_uids(db)
        for memory in rows:
            if memory.uid in known:
                report.known += 1
            elif memory.uid in forgotten and not revive:
                report.forgotten += 1
            else:
                known.add(memory.uid)
                new.append(memory)
                report.restrained += bool(by_model and learnings.restrain(scope, memory))
                report.in_other_projects += memory.project not in (scope.project, GLOBAL)
        if not dry_run:
            memories.unforget(db, forgotten.intersection(memory.uid for memory in new))
            memories.merge(db, [memory.to_row() for memory in new])
    report.added = len(new)
    return report


class _RowReader:
    def __init__(self, scope: Scope, here: bool) -> None:
        self._here = here
        self._root = scope.checkout.root
        self._projects = {"": scope.project, GLOBAL: GLOBAL}
        self._now = clock.now()
        self._repeats: Counter[tuple[object, ...]] = Counter()

    def read(self, line: str) -> Memory:
        row = _object(line)
        memory = notes.learning({**row, "commit": row.get("commit") or row.get("commit_sha")})
        named = notes.optional_text("project", row.get("project")) or ""
        is_adopted = self._here and named not in (GLOBAL, self._projects[""])
        memory.project = self._project("" if is_adopted else named)
        memory.session = notes.optional_text("session_id", row.get("session_id"))
        memory.trusted = _boolean(row.get("trusted"), default=memory.trusted)
        written = _moment("created_at", row.get("created_at"))
        # Rows of one key and one time follow each other in the file's order.
        memory.created_at = min(written or self._now, self._now) + self._repeat(memory.project, memory.key, written)
        memory.updated_at = min(_moment("updated_at", row.get("updated_at")) or memory.created_at, self._now)
        uid = notes.optional_text("uid", row.get("uid"))
        content = (memory.project, memory.key, memory.type, memory.text, written)
        memory.uid = uid if uid and not is_adopted else _digest(*content, self._repeat(*content))
        if not (uid or written) and memory.project == self._projects[""]:  # written now, about the files as they are
            staleness.sketch(memory, self._root)
        return memory

    def _repeat(self, *identity: object) -> int:
        self._repeats[identity] += 1
        return self._repeats[identity] - 1

    def _project(self, named: str) -> str:
        if named not in self._projects:
            self._projects[named] = _project_id(named)
        return self._projects[named]


def _project_id(named: str) -> str:
    if named.startswith(("named:", "git:", *PROVISIONAL)):
        return named
    if not (named.startswith("/") or has_drive(named)):
        raise InvalidNoteError(
            f'project {named!r} is neither "global", a project id nor an absolute path. '
            "Leave it out, or pass --here, to mean the current project."
        )
    if not os.path.isdir(named):
        return f"path:{named}"  # a checkout that appears there later takes these rows over
    checkout = Checkout(named)
    return checkout.declared_id() or checkout.first_commit_id() or checkout.path_id


def _object(line: str) -> dict[str, Any]:
    try:
        row = json.loads(line)
    except json.JSONDecodeError as error:
        raise InvalidNoteError(
            f"not valid JSON ({error.msg}, column {error.colno}). Put one object on each line."
        ) from None
    except (RecursionError, ValueError):
        raise InvalidNoteError("the JSON is nested too deeply or holds a huge number.") from None
    if not isinstance(row, dict):
        raise InvalidNoteError("not a JSON object. Put one object, {...}, on each line.")
    return {name.strip().lower(): value for name, value in row.items()}


def _boolean(value: object, *, default: bool) -> bool:
    if value is not None and value not in (True, False):
        raise InvalidNoteError(f"trusted must be true or false, not {notes.shown(value)}.")
    return default if value is None else bool(value)


def _moment(name: str, value: object) -> int | None:
    if not value:
        return None
    try:
        return clock.parse(str(value))
    except (ValueError, OverflowError):
        raise InvalidNoteError(f"{name} {notes.shown(value)} is not a time like 2026-03-02T09:15:00Z.") from None


def _digest(*content: object) -> str:
    """A uid for a row that has none, the same at every import."""
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:32]
