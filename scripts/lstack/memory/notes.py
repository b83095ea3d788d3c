"""Making a note from what a user, the model or a file gave us: checked, redacted and indexed."""

from __future__ import annotations

from lstack.core.errors import LstackError
from lstack.core.redact import redact, redact_all
from lstack.core.text import clip, suggestion
from lstack.memory import instructions, presentation
from lstack.memory.confidence import DEFAULT_CONFIDENCE, OBSERVED, SOURCES, USER_STATED
from lstack.memory.subjects import path_term
from lstack.memory.terms import index_terms, query_terms
from lstack.store.records import DECISION, LEARNING, OBSERVATION, Memory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

TYPES = ("pattern", "pitfall", "preference", "architecture", "tool", "operational", "investigation")
MAX_KEY = 120
MAX_TEXT = 4000
MAX_ITEMS = 50
MAX_ITEM = 500
_KEY_CHARACTERS = frozenset("abcdefghijklmnopqrstuvwxyz0123456789._-")


class InvalidNoteError(LstackError):
    pass


def learning(fields: Mapping[str, Any]) -> Memory:
    """A learning that belongs to no project yet. It needs `type`, `key` and `insight`."""
    source = _choice("source", fields.get("source") or OBSERVED, SOURCES)
    return _indexed(
        kind=LEARNING,
        type=_choice("type", fields.get("type"), TYPES),
        key=_key(fields.get("key")),
        text=_text("insight", fields.get("insight")),
        source=source,
        confidence=_confidence(fields.get("confidence"), source),
        trusted=source == USER_STATED,
        tags=_items("tags", fields.get("tags")),
        files=_items("files", fields.get("files")),
        branch=optional_text("branch", fields.get("branch")),
        commit_sha=optional_text("commit", fields.get("commit")),
        metadata=_metadata(fields.get("metadata")),
    )


def observation(content: object, tags: object = None) -> Memory:
    return _indexed(kind=OBSERVATION, text=_text("content", content), tags=_items("tags", tags))


def key_for(text: str, distinct: str = "") -> str:
    """A key for a text that came without one."""
    from zlib import crc32

    words = [word[:20] for word in query_terms(redact(text)) if word.isascii()][:4]
    return "-".join([*words, f"{crc32((distinct or text).encode(errors='replace')):08x}"[:6]])


def optional_text(name: str, value: object) -> str | None:
    if value is None or value == "":
        return None
    if not isinstance(value, str) or len(value) > MAX_ITEM:
        raise InvalidNoteError(f"{name} must be text of at most {MAX_ITEM} characters, not {shown(value)}.")
    return redact(value)


def shown(value: object) -> str:
    return clip(redact(repr(value)), 60)


def index(memory: Memory) -> None:
    """Set its terms. A path that the text names counts among the files that it is about."""
    tags = [tag for tag in memory.tags if not tag.startswith("lstack-")]
    is_note = memory.kind in (LEARNING, OBSERVATION, DECISION)
    about = [*memory.files, *presentation.paths_in(memory.text)] if is_note else []
    text = index_terms(" ".join([memory.key or "", memory.text, *memory.files, *tags]))
    memory.terms = " ".join([text, *map(path_term, dict.fromkeys(about))])


def _indexed(**fields: Any) -> Memory:
    memory = Memory.new(**fields)
    index(memory)
    return memory


def _choice(name: str, value: object, choices: tuple[str, ...]) -> str:
    allowed = f"Use one of: {', '.join(choices)}."
    if not value:
        raise InvalidNoteError(f"{name} is missing. {allowed}")
    word = str(value).strip().lower()
    if word not in choices:
        raise InvalidNoteError(f"{shown(value)} is not a {name}.{suggestion(word, list(choices))} {allowed}")
    return word


def _key(key: object) -> str:
    if not key:
        raise InvalidNoteError("key is missing. Give a short name, such as auth-token-expiry.")
    if not isinstance(key, str) or not _KEY_CHARACTERS.issuperset(key) or not key[0].isalnum() or ".." in key:
        raise InvalidNoteError(
            f"key {shown(key)} is unsafe. Start with a letter or digit, and use only "
            "lower-case letters, digits, single dots, hyphens and underscores."
        )
    if len(key) > MAX_KEY:
        raise InvalidNoteError(f"key has {len(key)} characters. Shorten it to {MAX_KEY}.")
    if redact(key) != key:
        raise InvalidNoteError("key looks like a secret. Name the subject instead.")
    return key


def _text(name: str, text: object) -> str:
    if not isinstance(text, str) or not text.strip():
        raise InvalidNoteError(f"{name} is missing or is not text. Say in a sentence what should be remembered.")
    text = redact(text.strip())
    if len(text) > MAX_TEXT:
        raise InvalidNoteError(f"{name} has {len(text):,} characters. Shorten it to {MAX_TEXT:,}, or split it.")
    if reason := instructions.objection(text):
        raise InvalidNoteError(f"{name} is instruction-like: {reason}. State a fact about the project instead.")
    return text


def _confidence(value: object, source: str) -> int:
    if value is None or value == "":
        return DEFAULT_CONFIDENCE[source]
    digits = str(value).strip().removesuffix(".0")
    if digits not in map(str, range(1, 11)):
        raise InvalidNoteError(f"confidence must be a whole number from 1 to 10, not {shown(value)}.")
    return int(digits)


def _items(name: str, value: object) -> list[str]:
    items = value.split(",") if isinstance(value, str) else value or []
    if not isinstance(items, (list, tuple)) or len(items) > MAX_ITEMS:
        raise InvalidNoteError(f"{name} must be a list of at most {MAX_ITEMS} strings, not {shown(value)}.")
    texts = ((optional_text(f"each of {name}", item) or "").strip() for item in items)
    return list(dict.fromkeys(filter(None, texts)))


def _metadata(value: object) -> dict[str, Any] | None:
    if value and not isinstance(value, dict):
        raise InvalidNoteError(f"metadata must be an object, not {shown(value)}.")
    return redact_all(value) if value else None
