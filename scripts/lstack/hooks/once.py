"""Telling the user of a problem once in a session. A file keeps track, since the store may be the problem."""

from __future__ import annotations

import sys
from zlib import crc32

from lstack.core import files, paths

REMEMBERED = 200


def untold(session: str, problems: list[str]) -> list[str]:
    path = paths.inside("logs", "lstack-told.log")
    marks = {f"{crc32(f'{session} {problem}'.encode(errors='replace')):08x}".encode(): problem for problem in problems}
    try:
        told = (files.read_bytes(path) or b"").split()
        marks = {mark: problem for mark, problem in marks.items() if mark not in told}
        if marks:
            files.replace(path, b"\n".join([*told, *marks][-REMEMBERED:]))
    except OSError as error:  # better to tell twice than never
        print(f"lstack: cannot use {path}: {error.strerror}", file=sys.stderr)
    return list(marks.values())
