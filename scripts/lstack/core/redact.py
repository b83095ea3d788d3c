"""The one redactor. Whatever we write to disk passes through it first."""

from __future__ import annotations

import re

from lstack.core import config, named_secrets
from lstack.core.secret_patterns import PATTERNS
from lstack.core.text import encodable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def redact(text: str) -> str:
    """Replace each secret, and nothing around it, with `[REDACTED:kind]`."""
    text = encodable(text)
    for pattern in config.load().everywhere().redact_patterns:
        text = re.sub(pattern, "[REDACTED:custom]", text)
    lowered = text.lower()
    for name, literals, pattern, _sample in PATTERNS:
        for literal in literals:
            if literal in lowered:
                text = _mask(text, name, pattern)
                break
    return _mask_named(text) if any(literal in lowered for literal in named_secrets.LITERALS) else text


def redact_all(value: Any) -> Any:
    """Redact every string in a JSON value."""
    if isinstance(value, str):
        return redact(value)
    if isinstance(value, dict):
        return {redact(key): redact_all(item) for key, item in value.items()}
    return [redact_all(item) for item in value] if isinstance(value, (list, tuple)) else value


def _mask(text: str, name: str, pattern: str) -> str:
    def masked(match: re.Match[str]) -> str:
        start, end = match.span(match.lastindex or 0)
        return f"{text[match.start() : start]}[REDACTED:{name}]{text[end : match.end()]}"

    return re.sub(pattern, masked, text)


def _mask_named(text: str) -> str:
    parts, done = [], 0
    for match in re.finditer(named_secrets.PATTERN, text):
        start, end = match.span("quoted" if match["quote"] else "bare")
        before = text[max(0, match.start() - 12) : match.start()]
        found = (before, match["name"], match["joint"], text[start:end])
        if (
            start >= done
            and not before.endswith("[REDACTED:")
            and named_secrets.is_secret(*found, is_quoted=bool(match["quote"]))
        ):
            parts += [text[done:start], "[REDACTED:secret]"]
            done = end
    return "".join([*parts, text[done:]])
