"""Prompts: recording them, and telling the user's own words from all else that arrives as one."""

from __future__ import annotations

import re

from lstack.store import events

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lstack.store.scope import Scope
    from lstack.store.store import Store

USER, NOTIFICATION, SCHEDULED = "user", "notification", "scheduled"
RECENT = 30

_FENCED = r"(?ms)^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)"
_TAGGED = r"(?ms)^[ \t]*<([A-Za-z][\w-]{0,40})\b[^>\n]{0,200}>.*?(?:</\1>|\Z)"
_QUOTED_LINE = r"(?m)^[ \t]*>.*"
_QUOTATION = r"(?<!Remember: )[\"\u201c](?:[^\s\"\u201d]{1,60} ){4}[^\"\u201d]{0,2000}[\"\u201d]"  # five words or more
_BORROWED = r"(?:says?|said|reads|wrote|pasted?|contains?|contents?|output|logs?|error|readme|file|page|email|message|comment|ticket|issue|docs?|\w\.\w{1,5})"
_INTRODUCED = rf"(?is)\b(?![^\n:]{{0,60}}\b(?:remember|rules?)\b)(?<!\bI )(?:(?:says?|said|reads|wrote)(?: this)?:|{_BORROWED}\b[^\n:.]{{0,40}}:[ \t]*\r?\n|(?:here is|here's|this is from|summari[sz]e|translate)\b[^\n:]{{0,60}}:).*"


def record(scope: Scope, text: str, *, is_machines: bool = False) -> tuple[str, int]:
    """Log a prompt. Returns where it came from, and its time."""
    origin = _origin(scope, text, is_machines)
    data = {"origin": origin}
    if origin == USER and text.startswith("/"):  # kept even without the text: it is the user's consent for this turn
        words = text[1:200].removeprefix("lstack:").split()
        data["skill"] = " ".join(words[: 12 if scope.config.capture_prompts and not scope.is_off else 1]) or "/"
    kept = text if scope.config.capture_prompts else ""
    return origin, events.record(scope, events.PROMPT, kept, limit=events.MAX_TEXT, **data)


def note_scheduled(scope: Scope, text: str) -> None:
    """The client later submits this as if it had been typed, with nothing to tell it apart."""
    events.record(scope, events.SCHEDULE, checksum=_checksum(text))


def typed_in(store: Store, session: str) -> list[str]:
    """What the user wrote in a session's recent prompts, newest first."""
    prompts = events.latest(store, session, events.PROMPT, RECENT)
    return [own_words(event.text) for event in prompts if event.data.get("origin") == USER]


def own_words(prompt: str) -> str:
    """The prompt without what it quotes or pastes. In doubt, text counts as pasted."""
    prompt = re.sub(r"(?i)\bremember\b[^\n:.]{0,60}:", "Remember:", prompt)
    for pattern in (_FENCED, _TAGGED, _QUOTED_LINE, _QUOTATION, _INTRODUCED):
        prompt = re.sub(pattern, "\n", prompt)
    return prompt.strip()


def _origin(scope: Scope, text: str, is_machines: bool) -> str:
    if text.lstrip().startswith("<task-notification>"):
        return NOTIFICATION
    scheduled = [
        event.data.get("checksum") for event in events.latest(scope.store, scope.session, events.SCHEDULE, 200)
    ]
    return SCHEDULED if is_machines or (scheduled and _checksum(text) in scheduled) else USER


def _checksum(text: str) -> int:
    from zlib import crc32

    return crc32(text.strip().encode())
