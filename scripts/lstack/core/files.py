"""Reading files as people save them, and writing ours so that a crash leaves no half."""

from __future__ import annotations

import json
import os

from lstack.core.errors import LstackError

TYPE_CHECKING = False  # importing typing costs a hook half a Python start
if TYPE_CHECKING:
    from typing import Any


def read_bytes(path: str) -> bytes | None:
    """The file's content, or None when there is no such file."""
    try:
        with open(path, "rb") as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError):
        return None


def decode(data: bytes, name: str) -> str:
    """UTF-8 with or without a BOM, or the UTF-16 that PowerShell writes."""
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise LstackError(f"{name}, line {line}: this is not UTF-8. Save the file as UTF-8.") from None


def parse_object(data: bytes | None, name: str) -> dict[str, Any]:
    """A file that holds one JSON object. A missing or blank file is an empty one."""
    text = decode(data, name) if data else ""
    if not text.strip():
        return {}
    try:
        value = json.loads(text)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise LstackError(f"{name}, {place}: not valid JSON ({error.msg}). Correct it.") from None
    if not isinstance(value, dict):
        raise LstackError(f"{name}, line 1, column 1: expected a JSON object, {{...}}. Correct it.")
    return value


def read_object(path: str) -> dict[str, Any]:
    return parse_object(read_bytes(path), path)


def open_private(path: str, flags: int) -> int:
    """Open or create a file that only its owner can read, and its folder with it."""
    flags |= os.O_CREAT | getattr(os, "O_BINARY", 0)
    try:
        return os.open(path, flags, 0o600)
    except FileNotFoundError:
        os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
        return os.open(path, flags, 0o600)


def append(path: str, text: str) -> None:
    with open(open_private(path, os.O_WRONLY | os.O_APPEND), "wb") as file:
        file.write(text.encode("utf-8", "replace"))


def replace(path: str, data: bytes, mode: int = 0o600) -> None:
    """Write a whole file in one step. A symlink stays, and its target is replaced."""
    path = os.path.realpath(path)
    draft = f"{path}.{os.getpid()}.tmp"
    try:
        with open(open_private(draft, os.O_WRONLY | os.O_TRUNC), "wb") as file:
            file.write(data)
        os.chmod(draft, mode)
        os.replace(draft, path)
    finally:
        remove(draft)


def remove(path: str) -> bool:
    try:
        os.remove(path)
    except FileNotFoundError:
        return False
    return True


def names_in(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return []
