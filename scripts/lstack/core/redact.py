"""The one redactor. Whatever we write to disk passes through it first."""

from __future__ import annotations

import re

from lstack.core import config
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
    return text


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
