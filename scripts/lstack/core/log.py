"""Plain-text logs in logs/: one redacted line for each entry."""

from __future__ import annotations

import os
import sys

from lstack.core import clock, files, paths
from lstack.core.redact import redact
from lstack.core.text import clip, one_line

MAX_ENTRY = 2000
ROTATE_AT_BYTES = 2_000_000


def path_of(name: str) -> str:
    return paths.inside("logs", f"{name}.log")


def debug(message: str) -> None:
    if os.environ.get("LSTACK_LOG"):
        print(f"lstack: {clock.iso(clock.now())} {clip(one_line(redact(message)), MAX_ENTRY)}", file=sys.stderr)


def write(name: str, *entries: str) -> None:
    """Never raises: a log that cannot be written must not stop the work that it describes."""
    for entry in entries:
        debug(f"{name}: {entry}")
    path, now = path_of(name), clock.iso(clock.now())
    lines = "".join(f"{now} {clip(one_line(redact(entry)), MAX_ENTRY)}\n" for entry in entries)
    try:
        files.append(path, lines)
        if os.path.getsize(path) > ROTATE_AT_BYTES:
            os.replace(path, f"{path}.1")
    except OSError as error:
        print(f"lstack: cannot write {path}: {error.strerror}", file=sys.stderr)
