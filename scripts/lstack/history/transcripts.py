"""Reading Claude Code's own transcripts into the event log, as the hooks would have logged them."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from lstack.core import clock, paths, privacy
from lstack.core.text import encodable
from lstack.history import capture
from lstack.memory import prompts
from lstack.store import erasure, events, imports
from lstack.store.scope import Scope

MAX_LINE = 20 << 20
RECORDS_PER_COMMIT = 300
_NOT_TYPED = ("<local-command", "<command-", "<bash-", "[Request interrupted", "<system-reminder>")


@dataclass
class Report:
    transcripts: int = 0
    prompts: int = 0
    replies: int = 0
    tool_calls: int = 0
    known_turns: int = 0  # captured by hooks, imported before, private or forgotten
    other_projects: int = 0
    unreadable_lines: int = 0


class Importer:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.report = Report()
        self.seen_turns = imports.seen_turns(scope.store.db)
        self._is_ours: dict[str, bool] = {}

    def unread(self) -> dict[Path, int]:
        """Each of this project's transcripts with the bytes left to read, oldest first."""
        found = sorted(
            filter(self._may_be_ours, Path(paths.inside("projects")).glob("*/*.jsonl")), key=os.path.getmtime
        )
        left = {
            path: path.stat().st_size - imports.offset(self.scope.store.db, self.scope.project, str(path))
            for path in found
        }
        return {path: size for path, size in left.items() if size > 0}

    def read(self, path: Path, advance: Callable[[int], None]) -> None:
        """It commits between turns, with its place in the file, so it can be stopped and resumed."""
        db, project = self.scope.store.db, self.scope.project
        position = imports.offset(db, project, str(path))
        conversation = _Conversation(self, path.stem)
        lines = self._records(path, position)
        waiting = next(lines, None)
        while waiting:
            start, count = position, 0
            with db.transaction():
                while waiting and not (count >= RECORDS_PER_COMMIT and _prompt_of(waiting[0]) is not None):
                    record, position = waiting
                    conversation.add(record)
                    waiting, count = next(lines, None), count + 1
                conversation.flush()
                imports.set_offset(db, project, str(path), position)
            advance(position - start)
        self.report.transcripts += 1

    def is_ours(self, cwd: object) -> bool:
        if not isinstance(cwd, str) or not cwd or "\0" in cwd:
            return False
        if cwd not in self._is_ours:
            there = Scope(self.scope.store, cwd)
            root = self.scope.checkout.root
            is_below = (
                not there.checkout.repo
                and (there.checkout.root + os.sep).startswith(root + os.sep)
                and root != paths.home()
            )
            self._is_ours[cwd] = is_below or bool(there.checkout.repo and there.project == self.scope.project)
        return self._is_ours[cwd]

    def _may_be_ours(self, path: Path) -> bool:
        """A folder's name only hints: it loses all punctuation, and a clone or a worktree has another."""
        if path.parent.name.startswith(re.sub(r"[^A-Za-z0-9]", "-", self.scope.checkout.main_root)):
            return True
        return any(self.is_ours(record.get("cwd")) for record, _ in islice(self._records(path, 0, counts=False), 40))

    def _records(self, path: Path, position: int, *, counts: bool = True) -> Iterator[tuple[dict[str, Any], int]]:
        """Each line, empty if it is of no use, and the position after it. One that is still being written is left."""
        with path.open("rb") as file:
            file.seek(position)
            while line := file.readline(MAX_LINE):
                while len(line) == MAX_LINE and not line.endswith(b"\n"):
                    line = file.readline(MAX_LINE)  # too long to be a prompt; its tail fails to parse below
                try:
                    record = json.loads(line.decode("utf-8-sig", "replace")) if line.strip() else {}
                except (ValueError, RecursionError):
                    self.report.unreadable_lines += counts
                    if not line.endswith(b"\n"):
                        return
                    record = {}
                is_talk = isinstance(record, dict) and record.get("type") in ("user", "assistant")
                yield record if is_talk and isinstance(record.get("message"), dict) else {}, file.tell()


class _Conversation:
    def __init__(self, importer: Importer, session: str) -> None:
        self._importer, self._report = importer, importer.report
        self._scope = Scope(importer.scope.store, importer.scope.checkout.root, session=session)
        self._calls: dict[str, tuple[str, dict[str, Any]]] = {}
        self._reply: tuple[object, str, int] | None = None  # its message's id, its text, its time
        live = [
            event
            for event in events.latest(self._scope.store, session, events.PROMPT, 100_000)
            if not event.data.get("imported")
        ]
        self._live_texts = {event.text for event in live}
        self._live_since = min((event.at for event in live), default=1 << 62) - 5000
        self._is_barred = erasure.is_forgotten(self._scope.store.db, f"session:{session}") or privacy.is_off(session)
        self._is_barred |= "" in self._live_texts  # a hook saw a prompt, and was told not to keep it
        self._skips = self._is_barred or bool(live)

    def add(self, record: dict[str, Any]) -> None:
        if not record or record.get("isSidechain"):
            return
        if not self._importer.is_ours(record.get("cwd")):
            self._report.other_projects += 1
            return
        try:
            at = min(clock.parse(str(record.get("timestamp"))), clock.now())
        except (ValueError, OverflowError):
            self._report.unreadable_lines += 1
            return
        if (prompt := _prompt_of(record)) is not None:
            self.flush()
            self._prompt(record, prompt, at)
        elif not self._skips:
            self._scope.imported_at = at
            for block in _blocks(record):
                self._block(record, block, at)

    def flush(self) -> None:
        """Text that no tool call followed was a final reply."""
        if self._reply:
            _, text, self._scope.imported_at = self._reply
            capture.reply(self._scope, text)
            self._report.replies += 1
        self._reply = None

    def _prompt(self, record: dict[str, Any], text: str, at: int) -> None:
        scope, uuid = self._scope, record.get("uuid")
        scope.turn, scope.imported_at = encodable(str(record.get("promptId") or "")), at
        was_captured = (
            scope.turn in self._importer.seen_turns
            or at >= self._live_since
            or events.stored_form(text) in self._live_texts
        )
        self._skips = (
            self._is_barred
            or was_captured
            or bool(uuid and not imports.claim_record(scope.store.db, scope.project, encodable(str(uuid))))
        )
        if self._skips:
            self._report.known_turns += 1
        else:
            prompts.record(scope, text, is_machines=record.get("turnOrigin", "human") not in ("human", "sdk"))
            self._report.prompts += 1

    def _block(self, record: dict[str, Any], block: dict[str, Any], at: int) -> None:
        kind, message = block.get("type"), record["message"].get("id")
        if kind == "text" and record["type"] == "assistant":
            if self._reply and self._reply[0] != message:
                self.flush()
            self._reply = message, _text([block]), at
        elif kind == "tool_use" and isinstance(block.get("input"), dict):
            self._reply = None
            self._calls[str(block.get("id"))] = encodable(str(block.get("name"))), block["input"]
        elif kind == "tool_result" and (call := self._calls.pop(str(block.get("tool_use_id")), None)):
            error = _text(block.get("content")) if block.get("is_error") else ""
            capture.tool_call(self._scope, *call, "failed" if block.get("is_error") else "ok", error)
            self._report.tool_calls += 1


def _prompt_of(record: dict[str, Any]) -> str | None:
    if (
        record.get("type") != "user"
        or record.get("isMeta")
        or record.get("isCompactSummary")
        or record.get("isSidechain")
    ):
        return None
    text = _text(record["message"].get("content"))
    is_result = any(block.get("type") == "tool_result" for block in _blocks(record))
    return None if is_result or not text or text.startswith(_NOT_TYPED) else text


def _blocks(record: dict[str, Any]) -> list[dict[str, Any]]:
    content = record["message"].get("content")
    blocks = (
        [{"type": "text", "text": content}]
        if isinstance(content, str)
        else content
        if isinstance(content, list)
        else []
    )
    return [block for block in blocks if isinstance(block, dict)]


def _text(content: object) -> str:
    if isinstance(content, list):
        content = "\n".join(
            str(block.get("text", "")) for block in content if isinstance(block, dict) and block.get("type") == "text"
        )
    return encodable(content).strip() if isinstance(content, str) else ""
