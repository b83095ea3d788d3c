"""The off switches. Each is a file, so that it holds even when the store cannot be read."""

from __future__ import annotations

import os

from lstack.core import files, paths


def any_is_set() -> bool:
    return os.path.isdir(paths.inside("memory", "off"))


def is_off(name: str) -> bool:
    """`name` is a session's id, a project's id or a checkout's path."""
    return os.path.exists(_path(name))


def set_off(name: str, off: bool) -> None:
    if off:
        files.replace(_path(name), name.encode(errors="replace"))
    else:
        files.remove(_path(name))


def _path(name: str) -> str:
    from zlib import crc32

    return paths.inside("memory", "off", f"{crc32(name.encode(errors='replace')):08x}")
