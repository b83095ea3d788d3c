"""Whether the files that a note is about are still what they were when it was written."""

from __future__ import annotations

import os
from zlib import crc32

from lstack.store.records import LEARNING

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lstack.store.records import Memory
    from lstack.store.scope import Scope

SKETCHES = "file_sketches"  # in a note's metadata: for each file, its count of lines and a sample of their checksums
SAMPLE = 16
MAX_FILES = 5
MAX_BYTES = 300_000
SAME_ENOUGH = 0.4


def sketch(memory: Memory, root: str) -> None:
    sketches = {
        name: [len(lines), *sorted(lines)[:SAMPLE]]
        for name in memory.files[:MAX_FILES]
        if (lines := _lines(root, name))
    }
    if sketches:
        memory.metadata = {SKETCHES: sketches, **(memory.metadata or {})}


def reason(scope: Scope, memory: Memory) -> str | None:
    """Only for this project's notes: another's files are not here to look at."""
    if not memory.files or memory.kind != LEARNING or memory.project != scope.project:
        return None
    root, sketches = scope.checkout.root, (memory.metadata or {}).get(SKETCHES)
    for name in memory.files[:MAX_FILES]:
        if "*" not in name and not os.path.lexists(os.path.join(root, name)):
            return f"{name} is gone"
        then = sketches.get(name) if isinstance(sketches, dict) else None
        if isinstance(then, list) and len(then) > 1 and all(isinstance(number, int) for number in then):
            now, (count, *sample) = _lines(root, name), then
            kept = count * len(now.intersection(sample)) / len(sample)
            if kept < SAME_ENOUGH * max(count, len(now)):
                return f"{name} has changed much"
    return None


def _lines(root: str, name: str) -> set[int]:
    """Indentation and line endings aside."""
    path = os.path.join(root, name)
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return set()
    with open(path, "rb") as file:
        return {crc32(line.strip()) for line in file.read(MAX_BYTES).splitlines() if line.strip()}
