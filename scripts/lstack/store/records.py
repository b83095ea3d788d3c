"""A memory of any kind, and a selection of memories."""

from __future__ import annotations

import json
import os

from lstack.core import clock
from lstack.store.connection import marks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

LEARNING, OBSERVATION, DECISION = "learning", "observation", "decision"
EPISODE = "episode"  # its summary
MESSAGE = "message"  # a passage of a prompt or a reply
ENTITY, WORKFLOW = "entity", "workflow"
CANDIDATE = "candidate"  # what the model merely proposed

INJECTED = (LEARNING, OBSERVATION, DECISION, EPISODE, ENTITY)
SEARCHED = (*INJECTED, MESSAGE, WORKFLOW)
ALL_KINDS = (*SEARCHED, CANDIDATE)


class Memory:
    """A row of `memories`. Its text never changes: a new row with the same key replaces it."""

    id: int = 0  # short, for people to type; valid in this store only
    uid: str = ""  # the same in every store
    kind: str = LEARNING
    project: str = ""
    key: str | None = None
    type: str | None = None
    source: str = "observed"
    confidence: int = 8
    trusted: bool = False
    superseded_by: int | None = None
    recalls: int = 0
    created_at: int = 0
    updated_at: int = 0
    session: str | None = None
    branch: str | None = None
    commit_sha: str | None = None
    text: str = ""
    tags: Sequence[str] = ()
    files: Sequence[str] = ()
    metadata: dict[str, Any] | None = None
    terms: str = ""  # its words as the index wants them

    def __init__(self, **fields: Any) -> None:
        vars(self).update(fields)

    @classmethod
    def new(cls, **fields: Any) -> Memory:
        now = clock.now()
        return cls(**{"uid": os.urandom(16).hex(), "created_at": now, "updated_at": now, **fields})

    @classmethod
    def from_row(cls, row: Sequence[Any]) -> Memory:
        fields = dict(zip(COLUMNS, row))
        fields.update({name: json.loads(fields[name]) for name in _JSON_COLUMNS}, trusted=bool(fields["trusted"]))
        return cls(**fields)

    def to_row(self) -> dict[str, Any]:
        row = {name: getattr(self, name) for name in COLUMNS if name not in ("id", "superseded_by")}
        return {**row, **{name: json.dumps(row[name], ensure_ascii=False) for name in _JSON_COLUMNS}}


COLUMNS = tuple(Memory.__annotations__)
_JSON_COLUMNS = ("tags", "files", "metadata")


class Selection:
    """Which memories a reader may see. With no `projects` it is all of them."""

    def __init__(
        self,
        projects: Sequence[str] = (),
        *,
        kinds: Sequence[str] = SEARCHED,
        trusted_elsewhere: bool = False,
        trusted_only: bool = False,
        guesses: bool = True,
        history: bool = False,
        type: str | None = None,
        source: str | None = None,
        tag: str | None = None,
    ) -> None:
        terms = [f"kind IN ({marks(kinds)})"]
        self.values: list[object] = [*kinds]
        if projects:
            terms.append(f"(project IN ({marks(projects)}){' OR trusted' if trusted_elsewhere else ''})")
            self.values += projects
        if trusted_only:
            terms.append("trusted")
        if not guesses:
            terms.append("(trusted OR source != 'inferred')")
        if not history:
            terms.append("superseded_by IS NULL")
        quoted_tag = tag and json.dumps(tag, ensure_ascii=False)
        for term, value in (("type = ?", type), ("source = ?", source), ("instr(tags, ?)", quoted_tag)):
            if value:
                terms.append(term)
                self.values.append(value)
        self.sql = " AND ".join(terms)
        is_whole_shelves = not (trusted_elsewhere or trusted_only or type or source or tag)
        self.shelves = [f"{project} {kind}" for project in projects for kind in kinds] if is_whole_shelves else []
