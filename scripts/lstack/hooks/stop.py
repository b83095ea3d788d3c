"""Stop, which follows every reply: log it, and store the learnings that it marks."""

from __future__ import annotations

import sys

from lstack.core import log
from lstack.history import capture
from lstack.hooks.answer import Answer
from lstack.hooks.payload import Payload
from lstack.memory import markers
from lstack.store.scope import Scope


def log_start(payload: Payload, _scope: Scope, _answer: Answer) -> None:
    where = f"cwd={payload.cwd} transcript={payload.transcript_path or '-'}"
    log.write("sessions", f"stop session={payload.session} {where} python={sys.version.split()[0]} tests=not-run")


def record_reply(payload: Payload, scope: Scope, _answer: Answer) -> None:
    capture.reply(scope, payload.reply)


def store_markers(payload: Payload, scope: Scope, answer: Answer) -> None:
    blocks = [] if scope.is_off else markers.parse(payload.reply)
    stored: list[str] = []
    for number, block in enumerate(blocks, 1):
        outcome = _store(scope, block, stored, answer)
        log.write("learn-extract", f"session={payload.session} block={number} {outcome}")
    summary = f"markers={len(blocks)} stored={len(stored)} keys={','.join(stored) or '-'}"
    log.write("sessions", f"learnings session={payload.session} {summary}")
    if len(stored) < len(blocks) and scope.config.learning_extract_markers:
        answer.notices.append(f"not every learning was stored; {log.path_of('learn-extract')} says why")


def _store(scope: Scope, block: markers.Block, stored: list[str], answer: Answer) -> str:
    """Save one block and add its key to `stored`. Returns what happened, for the log."""
    from lstack.memory import learnings, notes

    if not scope.config.learning_extract_markers:
        return "skipped: learning_extract_markers is false"
    if block.problem:
        return f"rejected: {block.problem}"
    try:
        memory = notes.learning({**block.fields, "tags": f"{markers.TAG},{block.fields.get('tags', '')}"})
    except notes.InvalidNoteError as error:
        return f"rejected: {error} (key: {notes.shown(block.fields.get('key'))})"
    if len(stored) >= scope.config.learning_max_markers:
        return f"rejected: {memory.key} is past the limit of {len(stored)} in one reply (learning_max_markers)"
    saved = learnings.save(scope, memory, by_model=True, everywhere=block.fields.get("scope", "").lower() == "global")
    memory = saved.memory
    stored.append(memory.key or "")
    answer.notices.append("; ".join([f"remembered {memory.key}", *saved.remarks]))
    details = f"id={memory.id or '-'} source={memory.source} trusted={memory.trusted}"
    return "; ".join([f"stored {memory.type}/{memory.key} {details}", *saved.remarks])


def embed_now(payload: Payload, scope: Scope, _answer: Answer) -> None:
    if markers.OPEN in payload.reply and not scope.config.learning_stop_no_embed:
        from lstack.memory import meaning, recall
        from lstack.memory.embeddings import indexing
        from lstack.store import vectors

        if model := meaning.model_for(scope.config, in_hook=True):
            newest = vectors.missing(
                scope.store.db, model.id, recall.injectable(scope), limit=scope.config.learning_max_markers
            )
            sum(indexing.embed(scope.store.db, model, "cpu", newest))


STEPS = (log_start, record_reply, store_markers, embed_now)
